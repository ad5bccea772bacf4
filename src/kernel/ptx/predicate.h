/* If-conversion: ptxas guards a few instructions rather than branch around them. */
#ifndef WS_KERNEL_PTX_PREDICATE_H
#define WS_KERNEL_PTX_PREDICATE_H

#include "kernel/ptx/module.h"

/* Simplifies the function's branches in place, and drops the labels that none uses. The values
 * computed stay the same. False if memory ran out. */
bool ws_ptx_predicate(ws_arena *scratch, ptx_function *function);

#endif
