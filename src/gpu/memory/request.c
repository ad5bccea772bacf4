#include "gpu/memory/request.h"

enum { CHUNK = 2 * WS_OP_MAX_LINES };

bool ws_requests_grow(ws_request_pool *pool)
{
    ws_request *chunk = WS_NEW(pool->arena, ws_request, CHUNK);

    if (!chunk) {
        (void)ws_fail_memory(pool->err);
        return false;
    }
    for (uint32_t i = CHUNK; i-- > 0;)
        ws_request_give(pool, &chunk[i]);
    pool->total += CHUNK;
    return true;
}
