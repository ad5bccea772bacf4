/* The three sources of kernels. What they load lives in `arena`, and keeps `inputs`. */
#ifndef WS_KERNEL_SOURCES_H
#define WS_KERNEL_SOURCES_H

#include "config/node.h"
#include "kernel/kernel.h"

/* Whether the path names an Accel-Sim kernel list or kernel trace, or a folder with such a list. */
bool ws_is_trace(const char *path);

/* Loads a kernel list, a folder that holds one, or one kernel's trace. Only headers are read. */
ws_status ws_trace_load(ws_arena *arena, ws_inputs *inputs, const char *name, ws_loc from,
                        ws_kernel_list *out, ws_error *err);

/* Makes a kernel from the mapping under `synthetic`. */
ws_status ws_synthetic_load(ws_arena *arena, const ws_node *mapping, ws_kernel_list *out,
                            ws_error *err);

extern const ws_schema ws_synthetic_schema;

/* Loads a kernel from the root of a launch file, which has the key `ptx`. */
ws_status ws_ptx_load(ws_arena *arena, ws_inputs *inputs, const ws_node *launch,
                      ws_kernel_list *out, ws_error *err);

extern const ws_schema ws_ptx_schema;

#endif
