/* What the libFuzzer targets share. A target is a file fuzz/NAME.c. It starts from the files in
 * fuzz/cases/NAME/, and from any that its opening comment lists after "Seeds:", as shell patterns
 * from the root of the checkout with `?*` for `*` after a slash. The tests replay the former, so an
 * input that found a fault belongs there. */
#ifndef WS_TESTS_FUZZ_HARNESS_H
#define WS_TESTS_FUZZ_HARNESS_H

#include "study/study.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A scratch folder, which lasts as long as the process. */
const char *fuzz_folder(void);

/* Writes a file there, and returns its path. */
const char *fuzz_file(ws_arena *arena, const char *name, const void *data, size_t size);

/* Whether `status` is WS_OK. Aborts on an internal error, and on one that gives no cause. */
bool fuzz_accepts(ws_status status, const ws_error *err);

/* Aborts unless `status` is WS_OK. */
void fuzz_require(ws_status status, const ws_error *err);

/* A study with the built-in policies, whose `inputs` find the checkout's presets. */
ws_study fuzz_study(ws_arena *arena);

/* Applies each line of the form `#set path=value` to the tree, as --set would. */
ws_status fuzz_apply_settings(ws_arena *arena, const uint8_t *data, size_t size, ws_node *root,
                              ws_error *err);

/* Reads the file or folder as a workload for the preset cluster-8sm.yaml, with the settings that
 * `data` holds. */
void fuzz_read_workload(ws_arena *arena, const char *path, const uint8_t *data, size_t size);

/* A stream that discards what it is given. */
FILE *fuzz_sink(void);

#endif
