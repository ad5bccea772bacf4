/* A radix page table over 48-bit addresses, 9 bits to a level: four levels for pages of 4 KiB or
 * 64 KiB, three for 2 MiB. A table is stored only up to its last entry in use, which keeps
 * thousands of NICs small. */
#ifndef WS_NIC_PAGE_TABLE_H
#define WS_NIC_PAGE_TABLE_H

#include "base/vec.h"

enum { WS_VIRTUAL_BITS = 48, WS_LEVEL_BITS = 9 };

/* A leaf entry is a frame number with these flags above it. */
#define WS_PTE_PRESENT (UINT32_C(1) << 31)
#define WS_PTE_CACHED (UINT32_C(1) << 30) /* it has been in the TLB */
#define WS_PTE_FRAME (WS_PTE_CACHED - 1)

typedef WS_VEC(uint32_t) ws_page_directory;

/* Zeroed means empty. An inner entry is an index into `directories`, or 0, which is the root's. */
typedef struct {
    WS_VEC(ws_page_directory) directories;
} ws_page_table;

static inline uint32_t ws_page_levels(uint32_t page_bits)
{
    return (WS_VIRTUAL_BITS - page_bits + WS_LEVEL_BITS - 1) / WS_LEVEL_BITS;
}

/* The leaf entry of a virtual page number, which is 0 at first; or NULL if memory ran out. */
uint32_t *ws_page_table_walk(ws_arena *arena, ws_page_table *table, uint32_t levels, uint64_t page);

/* Zeroes the entries of `count` pages. */
void ws_page_table_clear(ws_page_table *table, uint32_t levels, uint64_t first, uint64_t count);

#endif
