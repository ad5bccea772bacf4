/* The files that a run reads: where they are found, their checksums, and the warnings that
 * reading them raised. Safe to share between threads. */
#ifndef WS_CONFIG_INPUTS_H
#define WS_CONFIG_INPUTS_H

#include "base/arena.h"

#include <jansson.h>

typedef struct ws_inputs ws_inputs;

/* `preset_dirs` is a NULL-terminated list of the folders of installed presets and workloads. It
 * must outlive the result, which lives in `arena`. Returns NULL if memory ran out. */
ws_inputs *ws_inputs_create(ws_arena *arena, const char *const *preset_dirs);

/* Finds the file or folder `name` beside the file of `from` (in the working folder, if there is
 * none), then among the presets. The path lasts as long as `inputs`. */
ws_status ws_inputs_find(ws_inputs *inputs, const char *name, ws_loc from, const char **path,
                         ws_error *err);

/* A checksum as results give it; NULL if memory ran out. */
json_t *ws_checksum_json(uint64_t checksum);

/* Notes the checksum of a file that was read to its end. */
ws_status ws_inputs_record(ws_inputs *inputs, const char *path, uint64_t checksum, ws_error *err);

/* Keeps a warning for the user; the same text is kept once. */
ws_status ws_inputs_warn(ws_inputs *inputs, ws_error *err, const char *format, ...) WS_PRINTF(3);

/* Adds `inputs` (path and checksum of each) and `warnings` to `results`, both sorted. */
ws_status ws_inputs_report(ws_inputs *inputs, json_t *results, ws_error *err);

#endif
