/* How a DMA engine reaches a modelled memory on its own node. The requester bounds the accesses
 * that it has in flight; each notice returns one of those credits. */
#ifndef WS_ENGINE_MEMORY_PORT_H
#define WS_ENGINE_MEMORY_PORT_H

#include "engine/engine.h"

typedef struct {
    uint64_t address; /* physical */
    uint32_t bytes;   /* at least 1 */
    bool write;
    ws_notice done; /* posted when the last byte has been read or written */
} ws_memory_access;

typedef struct {
    ws_component *memory; /* NULL where the memory is not modelled */
    void (*access)(ws_component *memory, const ws_memory_access *access); /* starts at ws_now */
} ws_memory_port;

#endif
