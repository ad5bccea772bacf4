/* libyaml drops comments and layout, so the text is edited where the parser said each value was.
 * The result is parsed again, and is written only if it differs in the pins alone. */
#include "study/pins.h"

#include "base/json.h"
#include "base/output.h"
#include "config/yaml.h"
#include "report/measure.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    ws_arena *arena;
    const char *text; /* NULL once memory has run out */
    const char *newline;
} document;

static ws_status read_text(ws_arena *arena, const char *path, const char **text, ws_error *err)
{
    FILE *file = fopen(path, "r");
    char *all = NULL;
    size_t size = 0;
    ssize_t length = file ? getdelim(&all, &size, '\0', file) : -1;
    int cause = errno;

    *text = length < 0 ? NULL : ws_arena_strdup(arena, all);
    free(all);
    if (file)
        fclose(file);
    return *text ? WS_OK
                 : ws_fail(err, WS_EIO, (ws_loc){.file = path}, "cannot read: %s", strerror(cause));
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

/* Columns count characters, not bytes. */
static const char *locate(const document *doc, ws_loc loc)
{
    const char *at = doc->text + (strncmp(doc->text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);

    for (uint32_t line = 1; line < loc.line; line++)
        at = next_line(at);
    for (uint32_t column = 1; column < loc.column && *at; column++)
        for (at++; (*at & 0xc0) == 0x80;)
            at++;
    return at;
}

static void splice(document *doc, const char *at, size_t removed, const char *added)
{
    doc->text = added ? ws_arena_printf(doc->arena, "%.*s%s%s", (int)(at - doc->text), doc->text,
                                        added, at + WS_MIN(removed, strlen(at)))
                      : NULL;
}

/* Where the last line of a block mapping ends, before its line break. */
static const char *end_of_block(const document *doc, ws_loc first_key)
{
    const char *last = locate(doc, first_key);

    for (const char *line = next_line(last); *line; line = next_line(line)) {
        size_t indent = strspn(line, " ");

        if (indent + 1 >= first_key.column && !strchr("\r\n", line[indent]))
            last = line;
        else if (!strchr("#\r\n", line[indent]))
            break;
    }
    return last + strcspn(last, "\r\n");
}

/* Adds `key: value` to a mapping: on a new last line, or first within its braces. */
static void add_entry(document *doc, const ws_node *mapping, const char *entry)
{
    const char *start = locate(doc, mapping->loc);

    if (*start == '&') {
        start += strcspn(start, " \r\n");
        start += strspn(start, " \r\n");
    }
    if (*start == '{' || !mapping->first)
        splice(doc, start + 1, 0,
               ws_arena_printf(doc->arena, "%s%s", entry, mapping->first ? ", " : ""));
    else
        splice(doc, end_of_block(doc, mapping->first->key_loc), 0,
               ws_arena_printf(doc->arena, "%s%*s%s", doc->newline,
                               (int)mapping->first->key_loc.column - 1, "", entry));
}

static void write_pin(document *doc, const ws_claim *claim, const char *figure)
{
    const ws_node *pin = claim->pinned.node, *value = ws_node_find(pin, "value");
    char entry[128];

    if (value) {
        const char *at = locate(doc, value->loc);

        splice(doc, at + (*at == '"' || *at == '\''), strlen(value->text), figure);
    } else if (pin && pin->type == WS_MAPPING) {
        snprintf(entry, sizeof entry, "value: %s", figure);
        add_entry(doc, pin, entry);
    } else {
        snprintf(entry, sizeof entry, "pinned: {value: %s, within: %g%%}", figure,
                 100 * WS_PIN_TOLERANCE);
        if (pin)
            splice(doc, locate(doc, pin->key_loc), strlen("pinned:"), entry);
        else
            add_entry(doc, claim->node, entry);
    }
}

/* Six digits, or all of them if the tolerance is tighter. NULL if the pin needs no change. */
static const char *new_figure(ws_arena *arena, const ws_claim *claim)
{
    ws_measure_text figure = ws_number_text(claim->measured);

    if (claim->pinned.within >= 1e-4)
        snprintf(figure.text, sizeof figure.text, "%.6g", claim->measured);
    if (isnan(claim->measured) || strtod(figure.text, NULL) == claim->pinned.value)
        return NULL;
    return ws_arena_strdup(arena, figure.text);
}

/* Whether the claim as parsed again has the pin wanted, and is otherwise what it was. */
static bool is_repinned(ws_arena *arena, const ws_claim *claim, const char *figure,
                        const ws_node *again)
{
    const ws_node *value = ws_node_find(again, "pinned.value");
    json_t *before = ws_json_keep(arena, ws_node_to_json(claim->node));
    json_t *after = again ? ws_json_keep(arena, ws_node_to_json(again)) : NULL;

    if (figure) {
        json_object_del(before, "pinned");
        json_object_del(after, "pinned");
    }
    return json_equal(before, after) &&
           (!figure || (value && value->text && strcmp(value->text, figure) == 0));
}

static ws_status verify(const document *doc, const ws_claim *claims, uint32_t count, ws_error *err)
{
    ws_node *root;
    bool parses = ws_yaml_parse(doc->arena, "", doc->text, &root, err) == WS_OK;
    const ws_node *again = parses ? ws_node_find(root, "claims.0") : NULL;

    for (uint32_t i = 0; i < count; i++, again = again->next)
        if (!is_repinned(doc->arena, &claims[i], new_figure(doc->arena, &claims[i]), again) ||
            !again)
            return ws_fail(err, WS_EINPUT, claims[i].node->loc,
                           "cannot update the pin of '%s', so the file is unchanged; give each "
                           "claim a 'pinned: {value: 0}' of its own, not through an alias",
                           claims[i].id);
    return WS_OK;
}

static bool note_change(ws_table *changes, ws_claim *claim, const char *figure)
{
    const ws_node *old = ws_node_find(claim->pinned.node, "value");

    claim->pinned.value = strtod(figure, NULL);
    return ws_table_add_row(changes) && ws_table_set(changes, "claim", claim->id) &&
           ws_table_set(changes, "was", old ? old->text : "none") &&
           ws_table_set(changes, "now", figure);
}

static ws_status update_file(ws_claim *claims, uint32_t count, ws_table *changes, ws_error *err)
{
    const char *path = claims->node->loc.file;
    document doc = {.arena = changes->arena};
    bool changed = false;
    ws_output output;

    WS_TRY(read_text(doc.arena, path, &doc.text, err));
    doc.newline = strstr(doc.text, "\r\n") ? "\r\n" : "\n";
    /* From the end, so that the places of those still to come stay as they were. */
    for (uint32_t i = count; doc.text && i-- > 0;) {
        const char *figure = new_figure(doc.arena, &claims[i]);

        if (figure)
            write_pin(&doc, &claims[i], figure);
        changed |= figure != NULL;
    }
    if (!changed || !doc.text)
        return doc.text ? WS_OK : ws_fail_memory(err);
    WS_TRY(verify(&doc, claims, count, err));
    for (uint32_t i = 0; i < count; i++) {
        const char *figure = new_figure(doc.arena, &claims[i]);

        if (figure && !note_change(changes, &claims[i], figure))
            return ws_fail_memory(err);
    }
    WS_TRY(ws_output_open(&output, path, err));
    fputs(doc.text, output.stream);
    return ws_output_close(&output, WS_OK, err);
}

ws_status ws_pins_update(ws_claims *claims, ws_table *changes, ws_error *err)
{
    for (uint32_t first = 0, end = 0; first < claims->count; first = end) {
        while (claims->items[end++].node->next)
            continue;
        WS_TRY(update_file(&claims->items[first], end - first, changes, err));
    }
    return WS_OK;
}
