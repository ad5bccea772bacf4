/* One job's address space on one node: its registered buffers and the pages behind them. */
#ifndef WS_NIC_SPACE_H
#define WS_NIC_SPACE_H

#include "nic/config.h"
#include "nic/page_table.h"

/* Host and GPU buffers share one virtual space; the GPU has the upper half. */
#define WS_GPU_BASE (UINT64_C(1) << (WS_VIRTUAL_BITS - 1))

typedef struct {
    ws_nic_buffer buffer;
    bool registered;
    uint32_t position; /* if exposed: how many buffers the firmware's search passes over first */
    uint32_t frames_before; /* that the node had handed out; its pages take the next ones */
} ws_registration;

/* Zeroed means empty. */
typedef struct {
    WS_VEC(ws_registration) registrations;
    ws_map index; /* by address */
    uint32_t exposed;
    ws_page_table tables[WS_MEMORIES]; /* each indexed from the start of its half */
} ws_space;

/* A node's physical memory. Frames are handed out in a scrambled order, and not used again until
 * 2^30 have been, so a stale translation cannot be right by chance. */
typedef struct {
    uint32_t taken[WS_MEMORIES];
} ws_frames;

static inline ws_memory_kind ws_memory_of(uint64_t address)
{
    return address >= WS_GPU_BASE ? WS_IN_GPU : WS_IN_HOST;
}

static inline bool ws_fits(uint64_t offset, uint64_t bytes, uint64_t buffer_bytes)
{
    return offset <= buffer_bytes && bytes <= buffer_bytes - offset;
}

/* The ring for unexpected messages, which lies below every job's own buffers. */
ws_nic_buffer ws_eager_ring(const ws_nic_config *config);

uint64_t ws_buffer_pages(const ws_nic_config *config, ws_nic_buffer buffer);

/* Registers a buffer that is not registered; false if memory ran out. */
bool ws_space_add(ws_space *space, const ws_nic_config *config, ws_arena *arena, ws_frames *frames,
                  ws_nic_buffer buffer);

/* Deregisters a buffer that is registered. */
void ws_space_remove(ws_space *space, const ws_nic_config *config, uint64_t address);

/* The buffer that is registered at `address`, or NULL. It lasts until the next ws_space_add. */
const ws_registration *ws_space_find(const ws_space *space, uint64_t address);

/* The same, but NULL also unless it holds all of `bytes` from the region's offset. */
const ws_registration *ws_space_cover(const ws_space *space, ws_nic_region region, uint64_t bytes);

/* The leaf entry for an address within a registered buffer, or NULL if memory ran out. An entry is
 * written when it is first needed, so that pages which nothing touches cost the host nothing. */
uint32_t *ws_space_entry(ws_space *space, const ws_nic_config *config, ws_arena *arena,
                         const ws_registration *owner, uint64_t address);

static inline uint64_t ws_physical(uint32_t entry, uint32_t page_bits, uint64_t address)
{
    return (uint64_t)(entry & WS_PTE_FRAME) << page_bits | address % ws_bit(page_bits);
}

#endif
