/* A job's named buffers on one node. They keep their contents from one kernel to the next, and take
 * host memory only once a kernel uses them. */
#ifndef WS_KERNEL_BUFFERS_H
#define WS_KERNEL_BUFFERS_H

#include "kernel/kernel.h"

/* The bits of an address above WS_REGION_SHIFT say which buffer it is in, so that a stray access is
 * caught. The bits below run on from one buffer to the next, as a real allocator's do. Regions
 * below WS_FIRST_BUFFER_REGION are left to the kernel's source. */
enum { WS_REGION_SHIFT = 36, WS_FIRST_BUFFER_REGION = 8, WS_REGIONS = 1024 };

#define WS_BUFFER_MAX_BYTES (UINT64_C(1) << 32)

typedef struct {
    const char *name;
    uint64_t address, bytes;
    bool declared;   /* by the job, so that a kernel may use less than all of it */
    char *contents;  /* NULL until ws_buffers_back */
    uint64_t origin; /* for its users: a digest of how it was first filled */
} ws_buffer;

/* The result and the contents live in `arena`. Returns NULL if memory ran out. */
ws_buffers *ws_buffers_new(ws_arena *arena);

/* Adds a buffer that the job declares. `name` must outlive `buffers`. */
ws_status ws_buffers_declare(ws_buffers *buffers, const char *name, uint64_t bytes, ws_loc loc,
                             ws_error *err);

/* Adds a buffer that a kernel brings. */
ws_status ws_buffers_add(ws_buffers *buffers, const char *name, uint64_t bytes, ws_loc loc,
                         ws_buffer **out, ws_error *err);

/* The declared buffer of that name; or else the one of that name and size, where a size of 0 takes
 * the latest; or else NULL. */
ws_buffer *ws_buffers_find(const ws_buffers *buffers, const char *name, uint64_t bytes);

/* The buffer whose region holds `address`, or NULL. */
ws_buffer *ws_buffers_at(const ws_buffers *buffers, uint64_t address);

/* Gives a buffer that has no contents yet its zeroed host memory. */
ws_status ws_buffers_back(ws_buffers *buffers, ws_buffer *buffer, ws_error *err);

#endif
