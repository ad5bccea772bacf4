/* Messages between partitions: a header and then plain records, each padded to whole words. */
#include "fabric/block.h"

/* In place of a queue's kind: a packet joins the queue of a lane, ahead of its head flit. */
enum { WORM = WS_QUEUES };

typedef struct {
    uint64_t cycle;
    uint32_t kind, item;
} header;

static size_t words_in(size_t bytes)
{
    return ws_ceil_div(bytes, sizeof(uint64_t));
}

static void write_record(ws_block *block, uint32_t node, const void *record, size_t bytes)
{
    ws_outbox *outbox = &block->outboxes[block->fabric->block_of[node]];

    if (!ws_block_grew(block, WS_VEC_RESERVE(block->wheel.arena, outbox, words_in(bytes))))
        return;
    memcpy(outbox->items + outbox->count, record, bytes);
    outbox->count += (uint32_t)words_in(bytes);
}

void ws_cross_event(ws_block *block, uint32_t node, uint64_t cycle, ws_queue_kind kind,
                    uint32_t item)
{
    write_record(block, node, &(header){cycle, kind, item}, sizeof(header));
}

static void move_out(ws_block *block, uint32_t node, ws_pool *pool, uint32_t index)
{
    const void *record = ws_pool_at(pool, index);

    write_record(block, node, record, pool == &block->tokens ? ws_token_size(record) : pool->size);
    ws_pool_give(pool, index);
}

static uint32_t move_in(ws_block *block, ws_pool *pool, const uint64_t **at)
{
    const void *record = *at;
    size_t bytes = pool == &block->tokens ? ws_token_size(record) : pool->size;

    *at += words_in(bytes);
    return ws_block_store(block, pool, record, bytes);
}

static ws_pool *cargo_pool(ws_block *block, const ws_worm *worm)
{
    return worm->kind == WS_MESSAGE ? &block->messages
           : worm->kind == WS_CHUNK ? &block->tokens
                                    : NULL;
}

void ws_cross_worm(ws_block *block, uint32_t lane, uint32_t worm)
{
    uint32_t node = ws_lane_node(block->fabric, lane), cargo = ws_worm_at(block, worm)->cargo;
    ws_pool *pool = cargo_pool(block, ws_worm_at(block, worm));

    write_record(block, node, &(header){.kind = WORM, .item = lane}, sizeof(header));
    move_out(block, node, &block->worms, worm);
    if (pool)
        move_out(block, node, pool, cargo);
}

void ws_cross_token(ws_block *block, uint32_t node, uint64_t cycle, uint32_t token)
{
    ws_cross_event(block, node, cycle, WS_Q_TOKENS, 0);
    move_out(block, node, &block->tokens, token);
}

void ws_cross_flits_and_credits(ws_block *block)
{
    const ws_fabric *fabric = block->fabric;
    const ws_fabric_delays *delays = &block->config->delays;
    ws_queue flits = ws_wheel_take(&block->wheel, block->cycle, WS_Q_FAR_FLITS);
    ws_queue credits = ws_wheel_take(&block->wheel, block->cycle, WS_Q_FAR_CREDITS);

    for (uint32_t i = 0; i < flits.count; i++)
        ws_cross_event(block, ws_lane_node(fabric, flits.items[i]), block->cycle + delays->hop,
                       WS_Q_FLITS, flits.items[i]);
    for (uint32_t i = 0; i < credits.count; i++) {
        uint32_t lane = credits.items[i], port = fabric->links[lane >> fabric->vc_bits].in_port;

        ws_cross_event(block, block->config->grid.nodes[ws_lane_node(fabric, lane)].neighbor[port],
                       block->cycle + delays->hop_credit, WS_Q_CREDITS, lane);
    }
}

static bool receive_worm(ws_block *block, uint32_t lane, const uint64_t **at)
{
    uint32_t worm = move_in(block, &block->worms, at);

    if (!worm)
        return false;

    ws_pool *pool = cargo_pool(block, ws_worm_at(block, worm));

    ws_worms_append(ws_worm_at(block, 0), &block->fabric->lanes[lane].packets, worm);
    return !pool || (ws_worm_at(block, worm)->cargo = move_in(block, pool, at));
}

uint64_t ws_cross_receive(ws_block *block)
{
    uint64_t first = UINT64_MAX;

    for (uint32_t from = 0; from < block->fabric->block_count; from++) {
        ws_outbox *outbox = &block->fabric->blocks[from]->outboxes[block->index];

        if (!outbox->count)
            continue;
        for (const uint64_t *at = outbox->items; at < outbox->items + outbox->count;) {
            header message;

            memcpy(&message, at, sizeof message);
            at += words_in(sizeof message);
            if (message.kind == WORM) {
                if (!receive_worm(block, message.item, &at))
                    break;
                continue;
            }
            if (message.kind == WS_Q_TOKENS &&
                !(message.item = move_in(block, &block->tokens, &at)))
                break;
            ws_wheel_add(&block->wheel, message.cycle, message.kind, message.item);
            first = WS_MIN(first, message.cycle);
        }
        outbox->count = 0;
    }
    return first;
}
