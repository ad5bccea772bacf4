/* libyaml drops comments and layout, so the text is edited where the parser said each value was.
 * The result is parsed again, and is written only if it differs in the pins alone. */
#include "study/pins.h"

#include "base/output.h"
#include "config/yaml.h"
#include "report/measure.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A file being copied from start to end, with changes on the way. */
typedef struct {
    ws_arena *arena;
    const char *text, *newline;
    const char *copied; /* what stands before it is in `edited` */
    WS_VEC(char) edited;
    bool memory_ran_out;
    ws_loc last_loc; /* with its place in the text, from which the next search goes on */
    const char *last_at;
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
    at += strcspn(at, "\r\n");
    at += *at == '\r';
    return at + (*at == '\n');
}

/* Columns count characters, not bytes. */
static const char *locate(document *doc, ws_loc loc)
{
    ws_loc *from = &doc->last_loc;
    const char *at = doc->last_at;

    if (!at || loc.line < from->line || (loc.line == from->line && loc.column < from->column)) {
        at = doc->text + (strncmp(doc->text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
        *from = (ws_loc){.line = 1, .column = 1};
    }
    for (; from->line < loc.line; from->line++, from->column = 1)
        at = next_line(at);
    for (; from->column < loc.column && *at; from->column++)
        for (at++; (*at & 0xc0) == 0x80;)
            at++;
    return doc->last_at = at;
}

/* A place that is already passed, as one reached through an alias, is left to `verify`. */
static void splice(document *doc, const char *at, size_t removed, const char *added)
{
    if (at < doc->copied)
        return;
    for (; doc->copied < at; doc->copied++)
        doc->memory_ran_out |= !WS_VEC_PUSH(doc->arena, &doc->edited, *doc->copied);
    for (; added && *added; added++)
        doc->memory_ran_out |= !WS_VEC_PUSH(doc->arena, &doc->edited, *added);
    doc->memory_ran_out |= !added;
    doc->copied += strnlen(at, removed);
}

/* Where the last line of a block mapping ends, before its line break. */
static const char *end_of_block(document *doc, ws_loc first_key)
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
        splice(doc, start + (*start != '\0'), 0,
               ws_arena_printf(doc->arena, "%s%s", entry, mapping->first ? ", " : ""));
    else
        splice(doc, end_of_block(doc, mapping->first->key_loc), 0,
               ws_arena_printf(doc->arena, "%s%*s%s", doc->newline,
                               (int)mapping->first->key_loc.column - 1, "", entry));
}

/* Its value is nothing, `~` or `null`. */
static void replace_empty_pin(document *doc, const ws_node *pin, const char *entry)
{
    const char *key = locate(doc, pin->key_loc), *value = locate(doc, pin->loc);

    if (value >= key)
        splice(doc, key, (size_t)(value - key) + strspn(value, "~nulNUL"), entry);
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
            replace_empty_pin(doc, pin, entry);
        else
            add_entry(doc, claim->node, entry);
    }
}

/* Six digits, or all of them if the tolerance is tighter. Empty if the pin needs no change. */
static ws_measure_text new_figure(const ws_claim *claim)
{
    ws_measure_text figure = ws_number_text(claim->measured);

    if (claim->pinned.within >= 1e-4)
        snprintf(figure.text, sizeof figure.text, "%.6g", claim->measured);
    if (isnan(claim->measured) || strtod(figure.text, NULL) == claim->pinned.value)
        *figure.text = '\0';
    return figure;
}

static const ws_node *past(const ws_node *child, const char *key)
{
    return child && key && strcmp(child->key, key) == 0 ? child->next : child;
}

/* Whether two values say the same, apart from what they hold under the key `except`, which
 * is NULL unless `one` is a mapping. */
static bool is_same(const ws_node *one, const ws_node *other, const char *except)
{
    if (one->type != other->type || (one->text && strcmp(one->text, other->text) != 0))
        return false;
    for (const ws_node *a = one->first, *b = other->first;; a = a->next, b = b->next) {
        a = past(a, except);
        b = past(b, except);
        if (!a || !b)
            return !a && !b;
        if ((a->key && strcmp(a->key, b->key) != 0) || !is_same(a, b, NULL))
            return false;
    }
}

/* Whether the claim as parsed again has the pin wanted, and is otherwise what it was. */
static bool is_repinned(const ws_claim *claim, const ws_node *again)
{
    ws_measure_text figure = new_figure(claim);
    const ws_node *value = ws_node_find(again, "pinned.value");

    if (!*figure.text)
        return is_same(claim->node, again, NULL);
    return is_same(claim->node, again, "pinned") && value && value->text &&
           strcmp(value->text, figure.text) == 0;
}

static ws_status verify(const document *doc, const ws_claim *claims, uint32_t count, ws_error *err)
{
    ws_node *root;
    ws_status parsed = ws_yaml_parse(doc->arena, "", doc->edited.items, &root, err);
    const ws_node *again = parsed == WS_OK ? ws_node_find(root, "claims.0") : NULL;

    if (parsed == WS_ENOMEM)
        return parsed;
    for (uint32_t i = 0; i < count; i++, again = again->next)
        if (!again || !is_repinned(&claims[i], again))
            return ws_fail(err, WS_EINPUT, claims[i].node->loc,
                           "cannot update the pin of '%s', so the file is unchanged; it must be "
                           "plain UTF-8, and give each claim a 'pinned: {value: 0}' of its own, "
                           "not through an alias",
                           claims[i].id);
    return WS_OK;
}

static bool note_change(ws_table *changes, ws_claim *claim, const char *figure)
{
    const ws_node *old = ws_node_find(claim->pinned.node, "value");

    claim->pinned.value = strtod(figure, NULL);
    return ws_table_add_row(changes) && ws_table_set(changes, "claim", claim->id) &&
           ws_table_set(changes, "was", old ? old->text : "none") &&
           ws_table_set(changes, "now", ws_arena_strdup(changes->arena, figure));
}

static ws_status update_file(ws_claim *claims, uint32_t count, ws_table *changes, ws_error *err)
{
    const char *path = claims->node->loc.file;
    document doc = {.arena = changes->arena};
    bool changed = false;
    ws_output output;

    WS_TRY(read_text(doc.arena, path, &doc.text, err));
    doc.copied = doc.text;
    doc.newline = strstr(doc.text, "\r\n") ? "\r\n" : strchr(doc.text, '\r') ? "\r" : "\n";
    for (uint32_t i = 0; i < count; i++) {
        ws_measure_text figure = new_figure(&claims[i]);

        if (*figure.text)
            write_pin(&doc, &claims[i], figure.text);
        changed |= *figure.text != '\0';
    }
    splice(&doc, strchr(doc.copied, '\0'), 0, "");
    if (doc.memory_ran_out || !WS_VEC_PUSH(doc.arena, &doc.edited, '\0'))
        return ws_fail_memory(err);
    if (!changed)
        return WS_OK;
    WS_TRY(verify(&doc, claims, count, err));
    for (uint32_t i = 0; i < count; i++) {
        ws_measure_text figure = new_figure(&claims[i]);

        if (*figure.text && !note_change(changes, &claims[i], figure.text))
            return ws_fail_memory(err);
    }
    WS_TRY(ws_output_open(&output, path, err));
    fputs(doc.edited.items, output.stream);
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
