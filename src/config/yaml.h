/* From YAML text to a tree of nodes. */
#ifndef WS_CONFIG_YAML_H
#define WS_CONFIG_YAML_H

#include "base/reader.h"
#include "config/inputs.h"
#include "config/node.h"

/* Finds the file (see ws_inputs_find), records its checksum and parses it. Its root must be a
 * mapping. The files that its `include` lists are laid under it, later over earlier. */
ws_status ws_yaml_load(ws_arena *arena, ws_inputs *inputs, const char *name, ws_loc from,
                       ws_node **root, ws_error *err);

/* What has been parsed, with aliases expanded. A file and those that it includes share one limit.
 */
typedef struct {
    uint32_t nodes;
    size_t text_bytes;
} ws_yaml_extent;

/* Parses one file, and leaves its `include` as a key like any other. */
ws_status ws_yaml_read(ws_arena *arena, ws_reader *reader, ws_yaml_extent *so_far, ws_node **root,
                       ws_error *err);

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
