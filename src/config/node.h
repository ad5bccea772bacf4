/* A tree of YAML values in which each value remembers where it was written. Aliases and merge keys
 * are already expanded, so every node has one parent and may be changed. */
#ifndef WS_CONFIG_NODE_H
#define WS_CONFIG_NODE_H

#include "base/arena.h"

#include <jansson.h>

typedef enum { WS_NULL, WS_SCALAR, WS_SEQUENCE, WS_MAPPING } ws_node_type;

struct ws_node {
    ws_node_type type;
    ws_loc loc;
    const char *text; /* of a scalar; NULL otherwise */
    const char *key;  /* if the parent is a mapping */
    ws_loc key_loc;
    ws_node *first, *last; /* children, in the file's order */
    ws_node *next;         /* sibling */
    uint32_t count;        /* of children */
};

#define WS_EACH_CHILD(child, parent)                                                               \
    for (const ws_node *(child) = (parent)->first; (child); (child) = (child)->next)

/* These return NULL if memory ran out. */
ws_node *ws_node_new(ws_arena *arena, ws_node_type type, ws_loc loc);
ws_node *ws_node_copy(ws_arena *arena, const ws_node *node);
json_t *ws_node_to_json(const ws_node *node);

/* A value on one line, as YAML's flow style has it. NULL if memory ran out. */
const char *ws_node_text(ws_arena *arena, const ws_node *node);

void ws_node_append(ws_node *parent, ws_node *child);

/* The value under the first `length` bytes of `key`, dots and all, or NULL. */
ws_node *ws_node_child(const ws_node *mapping, const char *key, size_t length);

/* The value at a dotted path, or NULL, also if `node` is NULL. In a sequence, a part of the path
 * is an index or an item's `name`; an item `- put: {name: halo}` answers to `halo`. */
ws_node *ws_node_find(const ws_node *node, const char *path);

/* Lays `over` on `base`: mappings merge key by key, anything else replaces. Takes `over` apart. */
void ws_node_merge(ws_node *base, ws_node *over);

/* Lays `value` on what is at `path`, making the mappings on the way if they are absent. */
ws_status ws_node_set(ws_arena *arena, ws_node *root, const char *path, ws_node *value,
                      ws_error *err);

#endif
