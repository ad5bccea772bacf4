/* Finds the presets and bundled workloads that were built or installed with this code. */
#ifndef WS_API_PRESETS_H
#define WS_API_PRESETS_H

#include "base/arena.h"

/* The folders, ending with NULL, which is all there is if none is found. Returns NULL if memory
 * ran out. */
const char *const *ws_preset_dirs(ws_arena *arena);

#endif
