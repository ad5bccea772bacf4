#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for memmem */
#include "config/yaml.h"

#include "base/names.h"
#include "base/units.h"
#include "base/vec.h"

#include <string.h>
#include <yaml.h>

enum {
    MAX_DEPTH = 64,
    MAX_NODES = 1 << 20,       /* in a file and those that it includes, with aliases expanded */
    MAX_KEYS = 4096,           /* in a mapping */
    MAX_FILE_BYTES = 64 << 20, /* also of text, counted as the nodes are */
};

typedef struct {
    ws_arena *arena;
    ws_error *err;
    const char *file;
    bool has_lines;
    ws_reader *reader; /* NULL for text in memory */
    ws_status read_status;
    size_t bytes;
    yaml_parser_t yaml;
    yaml_event_t event;
    bool has_no_break_space;
    ws_names anchor_names;
    WS_VEC(const ws_node *) anchors;
    ws_yaml_extent *so_far;
} parser;

static ws_loc loc_of(const parser *p, yaml_mark_t mark)
{
    if (!p->has_lines)
        return (ws_loc){.file = p->file};
    return (ws_loc){p->file, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static int read_more(void *context, unsigned char *to, size_t size, size_t *got)
{
    parser *p = context;

    p->read_status = ws_reader_bytes(p->reader, to, size, got, p->err);
    p->bytes += *got;
    p->has_no_break_space |= memmem(to, *got, WS_NO_BREAK_SPACE, strlen(WS_NO_BREAK_SPACE)) != NULL;
    if (p->bytes > MAX_FILE_BYTES)
        p->read_status = ws_fail(p->err, WS_EINPUT, loc_of(p, p->yaml.mark),
                                 "a YAML file may hold at most %d MiB", MAX_FILE_BYTES >> 20);
    return p->read_status == WS_OK;
}

static ws_status next_event(parser *p)
{
    const yaml_parser_t *yaml = &p->yaml;

    yaml_event_delete(&p->event);
    if (yaml_parser_parse(&p->yaml, &p->event))
        return WS_OK;
    WS_TRY(p->read_status);
    if (yaml->error == YAML_MEMORY_ERROR)
        return ws_fail_memory(p->err);
    if (yaml->error == YAML_READER_ERROR)
        return ws_fail(p->err, WS_EINPUT, (ws_loc){.file = p->file},
                       "not UTF-8 text: %s at byte %zu", yaml->problem, yaml->problem_offset);

    bool tab = yaml->error == YAML_SCANNER_ERROR && *yaml->buffer.pointer == '\t';
    return ws_fail(p->err, WS_EINPUT, loc_of(p, yaml->problem_mark), "not valid YAML: %s%s%s%s",
                   tab ? "a tab stands where YAML wants spaces" : yaml->problem,
                   yaml->context ? " " : "", yaml->context ? yaml->context : "",
                   p->has_no_break_space
                       ? "; the file holds a no-break space, which is no space to YAML"
                       : "");
}

static ws_status count_node(parser *p, uint32_t depth)
{
    ws_loc loc = loc_of(p, p->event.start_mark);

    if (depth > MAX_DEPTH)
        return ws_fail(p->err, WS_EINPUT, loc, "nested more than %d deep", MAX_DEPTH);
    if (++p->so_far->nodes > MAX_NODES)
        return ws_fail(p->err, WS_EINPUT, loc, "more than %d values, with aliases expanded",
                       MAX_NODES);
    return WS_OK;
}

static ws_status count_text(parser *p, const char *text)
{
    p->so_far->text_bytes += text ? strlen(text) : 0;
    if (p->so_far->text_bytes <= MAX_FILE_BYTES)
        return WS_OK;
    return ws_fail(p->err, WS_EINPUT, loc_of(p, p->event.start_mark),
                   "more than %d MiB of text, with aliases expanded", MAX_FILE_BYTES >> 20);
}

static ws_status count_tree(parser *p, const ws_node *node, uint32_t depth)
{
    WS_TRY(count_node(p, depth));
    WS_TRY(count_text(p, node->key));
    WS_TRY(count_text(p, node->text));
    WS_EACH_CHILD (child, node)
        WS_TRY(count_tree(p, child, depth + 1));
    return WS_OK;
}

static ws_status expand_alias(parser *p, uint32_t depth, ws_node *node)
{
    const char *name = (const char *)p->event.data.alias.anchor;
    uint32_t index = ws_names_get(&p->anchor_names, name);

    if (index == WS_NO_NAME)
        return ws_fail(p->err, WS_EINPUT, loc_of(p, p->event.start_mark),
                       "no anchor '&%s' ends before this alias", name);
    WS_TRY(count_tree(p, p->anchors.items[index], depth));

    const ws_node *copy = ws_node_copy(p->arena, p->anchors.items[index]);
    if (!copy)
        return ws_fail_memory(p->err);
    *node = *copy;
    return WS_OK;
}

/* Keeps a copy, since a merge key takes the original apart. A name may be used again. */
static ws_status keep_anchor(parser *p, const char *name, const ws_node *node, uint32_t depth)
{
    uint32_t index = ws_names_number(&p->anchor_names, p->arena, name);

    WS_TRY(count_tree(p, node, depth));
    if (index == WS_NO_NAME ||
        (index == p->anchors.count && !WS_VEC_PUSH(p->arena, &p->anchors, NULL)))
        return ws_fail_memory(p->err);
    p->anchors.items[index] = ws_node_copy(p->arena, node);
    return p->anchors.items[index] ? WS_OK : ws_fail_memory(p->err);
}

static ws_status fill_scalar(parser *p, ws_node *node)
{
    const char *text = (const char *)p->event.data.scalar.value;

    if (strlen(text) != p->event.data.scalar.length)
        return ws_fail(p->err, WS_EINPUT, node->loc, "the text holds a zero byte");
    if (p->event.data.scalar.plain_implicit &&
        (!*text || !strcmp(text, "~") || !strcmp(text, "null") || !strcmp(text, "Null") ||
         !strcmp(text, "NULL")))
        return WS_OK;
    WS_TRY(count_text(p, text));
    node->type = WS_SCALAR;
    node->text = ws_arena_strdup(p->arena, text);
    return node->text ? WS_OK : ws_fail_memory(p->err);
}

static ws_status fill_node(parser *p, uint32_t depth, ws_node *node);

static ws_status parse_node(parser *p, uint32_t depth, ws_node **out)
{
    *out = WS_NEW(p->arena, ws_node, 1);
    return *out ? fill_node(p, depth, *out) : ws_fail_memory(p->err);
}

static ws_status fill_sequence(parser *p, uint32_t depth, ws_node *sequence)
{
    sequence->type = WS_SEQUENCE;
    for (;;) {
        ws_node *item;
        WS_TRY(next_event(p));
        if (p->event.type == YAML_SEQUENCE_END_EVENT)
            return WS_OK;
        WS_TRY(parse_node(p, depth + 1, &item));
        item->key = NULL;
        ws_node_append(sequence, item);
    }
}

/* A mapping being filled. Its first keys are searched in turn, and only any others are indexed. */
typedef struct {
    ws_node *node;
    ws_names later_keys; /* with their lines */
} open_mapping;

enum { KEYS_SEARCHED = 16 };

/* WS_NO_NAME if it lacks the key. */
static uint32_t line_of_key(const open_mapping *mapping, const char *key)
{
    const ws_node *child = mapping->node->first;

    for (uint32_t i = 0; child && i < KEYS_SEARCHED; i++, child = child->next)
        if (strcmp(child->key, key) == 0)
            return child->key_loc.line;
    return child ? ws_names_get(&mapping->later_keys, key) : WS_NO_NAME;
}

static ws_status add_key(parser *p, open_mapping *mapping, ws_node *value)
{
    if (mapping->node->count == MAX_KEYS)
        return ws_fail(p->err, WS_EINPUT, value->key_loc, "more than %d keys in one mapping",
                       MAX_KEYS);
    if (mapping->node->count >= KEYS_SEARCHED &&
        !ws_names_add(&mapping->later_keys, p->arena, value->key, value->key_loc.line))
        return ws_fail_memory(p->err);
    ws_node_append(mapping->node, value);
    return WS_OK;
}

/* YAML's `<<`: adds the keys that the mapping lacks. In a list, the earlier source wins. */
static ws_status merge_keys(parser *p, open_mapping *mapping, ws_node *source)
{
    if (source->type != WS_MAPPING && source->type != WS_SEQUENCE)
        return ws_fail(p->err, WS_EINPUT, source->loc, "'<<' takes a mapping or a list of them");
    for (ws_node *child = source->first, *next; child; child = next) {
        next = child->next;
        if (source->type == WS_SEQUENCE)
            WS_TRY(merge_keys(p, mapping, child));
        else if (line_of_key(mapping, child->key) == WS_NO_NAME)
            WS_TRY(add_key(p, mapping, child));
    }
    return WS_OK;
}

static ws_status fill_mapping(parser *p, uint32_t depth, ws_node *node)
{
    open_mapping mapping = {.node = node};
    ws_node merges = {.type = WS_SEQUENCE};

    node->type = WS_MAPPING;
    for (;;) {
        ws_node key, *value;
        WS_TRY(next_event(p));
        if (p->event.type == YAML_MAPPING_END_EVENT)
            return merge_keys(p, &mapping, &merges);
        WS_TRY(fill_node(p, depth + 1, &key));
        if (!key.text)
            return ws_fail(p->err, WS_EINPUT, key.loc, "a key must be a name");

        uint32_t twin = line_of_key(&mapping, key.text);
        if (twin != WS_NO_NAME)
            return ws_fail(p->err, WS_EINPUT, key.loc, "duplicate key '%s', first on line %u",
                           key.text, twin);
        WS_TRY(next_event(p));
        WS_TRY(parse_node(p, depth + 1, &value));
        value->key = key.text;
        value->key_loc = key.loc;
        if (strcmp(key.text, "<<") == 0)
            ws_node_append(&merges, value);
        else
            WS_TRY(add_key(p, &mapping, value));
    }
}

/* Parses the value that starts at the current event, and stops on its last event. */
static ws_status fill_node(parser *p, uint32_t depth, ws_node *node)
{
    yaml_event_type_t type = p->event.type;

    if (type == YAML_ALIAS_EVENT)
        return expand_alias(p, depth, node);
    WS_TRY(count_node(p, depth));

    const yaml_char_t *label = type == YAML_SCALAR_EVENT ? p->event.data.scalar.anchor
                               : type == YAML_SEQUENCE_START_EVENT
                                   ? p->event.data.sequence_start.anchor
                                   : p->event.data.mapping_start.anchor;
    const char *name = label ? ws_arena_strdup(p->arena, (const char *)label) : "";
    ws_loc loc = loc_of(p, p->event.start_mark);
    if (!name)
        return ws_fail_memory(p->err);
    *node = (ws_node){.type = WS_NULL, .loc = loc, .key_loc = loc};
    WS_TRY(type == YAML_SCALAR_EVENT           ? fill_scalar(p, node)
           : type == YAML_SEQUENCE_START_EVENT ? fill_sequence(p, depth, node)
                                               : fill_mapping(p, depth, node));
    return *name ? keep_anchor(p, name, node, depth) : WS_OK;
}

static ws_status parse_documents(parser *p, ws_node **root)
{
    *root = ws_node_new(p->arena, WS_NULL, loc_of(p, (yaml_mark_t){0}));
    if (!*root)
        return ws_fail_memory(p->err);
    do {
        ws_node *document;
        WS_TRY(next_event(p));
        if (p->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        WS_TRY(next_event(p));
        WS_TRY(parse_node(p, 0, &document));
        if (document->type != WS_NULL && (*root)->type != WS_NULL)
            return ws_fail(p->err, WS_EINPUT, document->loc,
                           "a second YAML document starts here; a file holds one");
        if (document->type != WS_NULL)
            *root = document;
    } while (p->event.type != YAML_STREAM_END_EVENT);
    return WS_OK;
}

static ws_status parse(parser p, const char *text, ws_node **root)
{
    ws_yaml_extent own = {0};

    p.so_far = p.so_far ? p.so_far : &own;
    if (!p.file || !yaml_parser_initialize(&p.yaml))
        return ws_fail_memory(p.err);
    if (text)
        yaml_parser_set_input_string(&p.yaml, (const unsigned char *)text, strlen(text));
    else
        yaml_parser_set_input(&p.yaml, read_more, &p);

    ws_status status = parse_documents(&p, root);
    yaml_event_delete(&p.event);
    yaml_parser_delete(&p.yaml);
    return status;
}

ws_status ws_yaml_parse(ws_arena *arena, const char *origin, const char *text, ws_node **root,
                        ws_error *err)
{
    const char *file = ws_arena_strdup(arena, origin);

    return parse((parser){.arena = arena, .err = err, .file = file, .has_lines = true}, text, root);
}

ws_status ws_yaml_set(ws_arena *arena, ws_node *root, const char *path, const char *value,
                      ws_error *err)
{
    const char *origin = ws_arena_printf(arena, "--set %s", path);
    ws_node *node;

    WS_TRY(parse((parser){.arena = arena, .err = err, .file = origin}, value, &node));

    const ws_node *present = ws_node_find(root, path);
    if (node->type == WS_NULL && present && present->type == WS_MAPPING)
        return ws_fail(err, WS_EINPUT, node->loc,
                       "an empty value does not remove a section; leave it out of the file");
    return ws_node_set(arena, root, path, node, err);
}

ws_status ws_setting_split(ws_arena *arena, const char *text, const char **path, const char **value,
                           ws_error *err)
{
    size_t length = strcspn(text, "=");

    if (!length || !text[length])
        return ws_fail(err, WS_EINPUT, WS_NOWHERE,
                       "--set %s: expected KEY=VALUE, such as gpu.sms=40", text);
    *value = text + length + 1;
    while (length && text[length - 1] == ' ')
        length--;
    *path = ws_arena_strndup(arena, text, length);
    return *path ? WS_OK : ws_fail_memory(err);
}

ws_status ws_yaml_read(ws_arena *arena, ws_reader *reader, ws_yaml_extent *so_far, ws_node **root,
                       ws_error *err)
{
    parser p = {.arena = arena,
                .err = err,
                .file = ws_reader_loc(reader).file,
                .has_lines = true,
                .reader = reader,
                .so_far = so_far};

    return parse(p, NULL, root);
}
