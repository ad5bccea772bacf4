/* From the addresses of a warp's lanes to what the memory system sees. `addresses` holds one entry
 * for each of the `lanes` active lanes, lowest lane first; `width` is bytes a lane, 1 to 32. */
#ifndef WS_KERNEL_COALESCE_H
#define WS_KERNEL_COALESCE_H

#include "kernel/op.h"

/* Writes a word for each line touched, at most WS_OP_MAX_LINES, and returns how many. */
uint32_t ws_coalesce(const uint64_t *addresses, uint32_t lanes, uint32_t width, ws_word *lines);

/* The same for lanes that are `stride` bytes apart, without listing them. */
uint32_t ws_coalesce_strided(uint64_t base, int64_t stride, uint32_t lanes, uint32_t width,
                             ws_word *lines);

/* The common case: one unbroken run of bytes. */
uint32_t ws_coalesce_run(uint64_t address, uint64_t bytes, ws_word *lines);

/* As ws_coalesce, and counts the lanes that meet on one address. */
uint32_t ws_coalesce_atomic(const uint64_t *addresses, uint32_t lanes, uint32_t width,
                            ws_word *lines);

/* The passes that a shared-memory access needs: the most words asked of one bank. Lanes that read
 * or write one word share a pass; `atomic` lanes take turns. */
uint32_t ws_bank_passes(const uint64_t *addresses, uint32_t lanes, uint32_t width, bool atomic);

/* Local memory is interleaved by word, so that lanes at one offset share a line. Writes the lines
 * for the lanes of `mask` at their `offsets`, counted from WS_LOCAL_FIRST_LINE. */
uint32_t ws_coalesce_local(const uint64_t *offsets, uint32_t mask, uint32_t width, ws_word *lines);

#endif
