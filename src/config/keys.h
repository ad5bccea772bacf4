/* Refuses keys that nothing declares. */
#ifndef WS_CONFIG_KEYS_H
#define WS_CONFIG_KEYS_H

#include "config/node.h"

/* `paths` are the dotted paths that may hold a value. `title` is the mapping's name in messages,
 * or "" for a whole file. */
ws_status ws_keys_check(const ws_node *mapping, const char *title, const char *const *paths,
                        size_t count, ws_error *err);

/* If an unknown key looks like a slip in YAML's syntax, appends which, and returns true. */
bool ws_key_explain(const ws_node *node, ws_error *err);

#endif
