#include "config/node.h"

#include "base/json.h"

#include <stdlib.h>
#include <string.h>

ws_node *ws_node_new(ws_arena *arena, ws_node_type type, ws_loc loc)
{
    ws_node *node = WS_NEW(arena, ws_node, 1);

    if (node)
        *node = (ws_node){.type = type, .loc = loc, .key_loc = loc};
    return node;
}

void ws_node_append(ws_node *parent, ws_node *child)
{
    child->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
}

ws_node *ws_node_copy(ws_arena *arena, const ws_node *node)
{
    ws_node *copy = ws_node_new(arena, node->type, node->loc);

    if (!copy)
        return NULL;
    copy->text = node->text;
    copy->key = node->key;
    copy->key_loc = node->key_loc;
    WS_EACH_CHILD (child, node) {
        ws_node *child_copy = ws_node_copy(arena, child);
        if (!child_copy)
            return NULL;
        ws_node_append(copy, child_copy);
    }
    return copy;
}

json_t *ws_node_to_json(const ws_node *node)
{
    if (node->type == WS_NULL)
        return json_null();
    if (node->type == WS_SCALAR)
        return ws_json_text(node->text);

    json_t *json = node->type == WS_MAPPING ? json_object() : json_array();
    WS_EACH_CHILD (child, node) {
        json_t *value = ws_node_to_json(child);
        if (node->type == WS_MAPPING ? json_object_set_new(json, child->key, value)
                                     : json_array_append_new(json, value)) {
            json_decref(json);
            return NULL;
        }
    }
    return json;
}

static void write_flow(FILE *out, const ws_node *node)
{
    bool mapping = node->type == WS_MAPPING;

    if (!mapping && node->type != WS_SEQUENCE) {
        fputs(node->text ? node->text : "null", out);
        return;
    }
    fputc(mapping ? '{' : '[', out);
    WS_EACH_CHILD (child, node) {
        if (mapping)
            fprintf(out, "%s: ", child->key);
        write_flow(out, child);
        fputs(child->next ? ", " : "", out);
    }
    fputc(mapping ? '}' : ']', out);
}

const char *ws_node_text(ws_arena *arena, const ws_node *node)
{
    char *text = NULL;
    size_t length;
    FILE *out = node->text ? NULL : open_memstream(&text, &length);

    if (!out)
        return node->text;
    write_flow(out, node);

    bool whole = !ferror(out);
    const char *copy = fclose(out) == 0 && whole && text ? ws_arena_strdup(arena, text) : NULL;
    free(text);
    return copy;
}

static bool equals(const char *text, const char *part, size_t length)
{
    return text && (!length || *text == *part) && strncmp(text, part, length) == 0 && !text[length];
}

ws_node *ws_node_child(const ws_node *mapping, const char *key, size_t length)
{
    ws_node *child = mapping->type == WS_MAPPING ? mapping->first : NULL;

    while (child && !equals(child->key, key, length))
        child = child->next;
    return child;
}

static bool is_named(const ws_node *node, const char *part, size_t length)
{
    const ws_node *name = ws_node_child(node, "name", strlen("name"));

    return name && equals(name->text, part, length);
}

static ws_node *find_item(const ws_node *sequence, const char *part, size_t length)
{
    for (ws_node *item = sequence->first; item; item = item->next) {
        /* In `- put: {name: halo}` the path goes on inside the step. */
        ws_node *body = item->type == WS_MAPPING && item->count == 1 ? item->first : NULL;
        if (is_named(item, part, length))
            return item;
        if (body && is_named(body, part, length))
            return body;
    }
    if (length == 0 || strspn(part, "0123456789") < length)
        return NULL;

    ws_node *item = sequence->first;
    for (unsigned long long index = strtoull(part, NULL, 10); item && index; index--)
        item = item->next;
    return item;
}

static ws_node *find_part(const ws_node *node, const char *part, size_t length)
{
    return (node->type == WS_SEQUENCE ? find_item : ws_node_child)(node, part, length);
}

ws_node *ws_node_find(const ws_node *node, const char *path)
{
    while (node) {
        size_t length = strcspn(path, ".");
        ws_node *child = find_part(node, path, length);
        if (!path[length])
            return child;
        node = child;
        path += length + 1;
    }
    return NULL;
}

void ws_node_merge(ws_node *base, ws_node *over)
{
    /* A section with nothing under it, as when its lines are commented out, changes nothing. */
    if (base->type == WS_MAPPING && over->type == WS_NULL)
        return;
    if (base->type != WS_MAPPING || over->type != WS_MAPPING) {
        over->key = base->key;
        over->next = base->next;
        *base = *over;
        return;
    }
    for (ws_node *child = over->first, *next; child; child = next) {
        ws_node *same = ws_node_child(base, child->key, strlen(child->key));
        next = child->next;
        if (same)
            ws_node_merge(same, child);
        else
            ws_node_append(base, child);
    }
}

ws_status ws_node_set(ws_arena *arena, ws_node *root, const char *path, ws_node *value,
                      ws_error *err)
{
    enum { DEEPEST = 64 };
    ws_node *node = root;
    const char *part = path;

    for (uint32_t depth = 0; depth < DEEPEST; depth++) {
        size_t length = strcspn(part, ".");
        ws_node *child = find_part(node, part, length);

        if (length == 0)
            break;
        if (!child && (node->type == WS_SCALAR || node->type == WS_SEQUENCE))
            return ws_fail(err, WS_EINPUT, value->loc, "'%.*s' has no %s '%.*s'",
                           (int)(part - path - (part > path)), path,
                           node->type == WS_SEQUENCE ? "item" : "key", (int)length, part);
        if (!child) {
            child = ws_node_new(arena, WS_NULL, value->loc);
            if (!child || !(child->key = ws_arena_strndup(arena, part, length)))
                return ws_fail_memory(err);
            node->type = WS_MAPPING;
            ws_node_append(node, child);
        }
        if (!part[length]) {
            ws_node_merge(child, value);
            return WS_OK;
        }
        node = child;
        part += length + 1;
    }
    return ws_fail(err, WS_EINPUT, value->loc, "'%s' is not a path, such as gpu.sms", path);
}
