/* From YAML text to a tree of nodes. */
#ifndef WS_CONFIG_YAML_H
#define WS_CONFIG_YAML_H

#include "config/inputs.h"
#include "config/node.h"

/* Finds the file (see ws_inputs_find), records its checksum and parses it. Its root must be a
 * mapping. The files that its `include` lists are laid under it, later over earlier. */
ws_status ws_yaml_load(ws_arena *arena, ws_inputs *inputs, const char *name, ws_loc from,
                       ws_node **root, ws_error *err);

/* Parses text in memory; `origin` stands as the file name in errors. */
ws_status ws_yaml_parse(ws_arena *arena, const char *origin, const char *text, ws_node **root,
                        ws_error *err);

/* Takes `path=value` apart. */
ws_status ws_setting_split(ws_arena *arena, const char *text, const char **path, const char **value,
                           ws_error *err);

/* Applies an override to a tree. `value` is YAML, so `[4, 4]` is a list. */
ws_status ws_yaml_set(ws_arena *arena, ws_node *root, const char *path, const char *value,
                      ws_error *err);

#endif
