#include "fabric/terminal/streams.h"

#include "fabric/block.h"
#include "fabric/study/batch.h"
#include "fabric/switch/trees.h"
#include "fabric/values.h"

static uint64_t chunk_number(const ws_tree *tree, uint64_t sequence)
{
    return (sequence & UINT32_MAX) * tree->stripes + tree->stripe;
}

WS_INLINE ws_chunk describe(const ws_fabric *fabric, const ws_tree *tree, uint64_t sequence)
{
    const ws_plan *plan = &fabric->graph.plans.items[tree->plan];
    const ws_flow *flow = &plan->demand.flows[tree->flow];
    uint64_t offset = chunk_number(tree, sequence) * plan->chunk_bytes;
    uint32_t sources = plan->demand.kind == WS_SPREAD ? 1 : flow->count;

    return (ws_chunk){
        .demand = &plan->demand,
        .key = ws_splitmix64(((sequence >> 32) * WS_GOLDEN_GAMMA) ^ (uint64_t)tree->plan << 32 ^
                             tree->flow),
        .offset = offset,
        .bytes = (uint32_t)WS_MIN(flow->bytes - offset, plan->chunk_bytes),
        .sources = sources,
        .additions = WS_MIN(sources, fabric->rosters.items[tree->plan].additions),
    };
}

static void list_awake(ws_terminal *terminal, uint32_t index)
{
    ws_stream *streams = terminal->block->fabric->streams.items;
    uint32_t *at = &terminal->streams;

    while (*at && *at - 1 < index)
        at = &streams[*at - 1].next_awake;
    streams[index].awake = true;
    streams[index].next_awake = *at;
    *at = index + 1;
}

void ws_stream_wake(ws_block *block, uint32_t index)
{
    const ws_stream *stream = &block->fabric->streams.items[index];

    if (!stream->awake)
        list_awake(&block->fabric->terminals[stream->node], index);
    ws_wheel_add(&block->wheel, block->cycle, WS_Q_TERMINALS, stream->node);
}

uint32_t ws_stream_supply(ws_terminal *terminal, const ws_packet *packet)
{
    ws_block *block = terminal->block;
    uint32_t index = ws_stream_find(block->fabric, packet->collective, terminal->node);
    ws_stream *stream = &block->fabric->streams.items[index];

    WS_ASSERT(stream->sends.chunks && !packet->bytes == !stream->sends.bytes);
    if (ws_block_grew(block, WS_RING_PUSH(block->wheel.arena, &stream->unsent, *packet)))
        stream->supplied += WS_MAX(packet->bytes, 1);
    return index;
}

/* Tells the endpoint of the packets that lie within the first `bytes` supplied. */
static void acknowledge(const ws_terminal *terminal, ws_stream *stream, uint64_t bytes)
{
    for (; stream->unsent.count; WS_RING_POP(&stream->unsent)) {
        const ws_packet *packet = &WS_RING_FRONT(&stream->unsent);
        uint64_t end = stream->acknowledged + WS_MAX(packet->bytes, 1);

        if (end > bytes)
            return;
        stream->acknowledged = end;
        terminal->endpoint.sent(terminal->endpoint.component, packet,
                                ws_now(&terminal->block->component));
    }
}

/* Waves go in order at every node. The deadlock argument rests on that. */
static void take_step(const ws_fabric *fabric, ws_stream *stream)
{
    do {
        if (++stream->step < stream->step_count)
            continue;
        stream->step = 0;
        if (++stream->wave == stream->waves) {
            stream->wave = 0;
            stream->round++;
        }
    } while (fabric->graph.trees.items[stream->steps[stream->step].tree].chunks <= stream->wave);
}

static bool is_at_horizon(const ws_fabric *fabric, const ws_stream *stream)
{
    return (uint64_t)stream->round * stream->waves + stream->wave ==
           fabric->rosters.items[stream->plan].horizon;
}

/* The last member to reach the horizon moves it on. */
static void await_others(ws_block *block, const ws_stream *stream)
{
    ws_roster *roster = &block->fabric->rosters.items[stream->plan];

    if (++roster->at_horizon < roster->streams.end - roster->streams.first)
        return;
    roster->at_horizon = 0;
    roster->horizon += WS_ENDPOINT_WINDOW;
    WS_EACH_IN (s, roster->streams)
        ws_stream_wake(block, s);
}

static bool has_room(const ws_terminal *terminal, const ws_stream *stream, uint32_t arc)
{
    const ws_arc_state *arcs = terminal->block->fabric->arcs.items;

    if (terminal->block->config->in_switches)
        return !stream->chunks_sent || !arcs[stream->last_arc].next;
    return arcs[arc].outstanding < WS_ENDPOINT_WINDOW && terminal->started >= stream->queue_mark &&
           !is_at_horizon(terminal->block->fabric, stream);
}

static void emit(ws_terminal *terminal, ws_stream *stream, const ws_chunk *chunk, uint64_t created)
{
    ws_block *block = terminal->block;
    const ws_injection *step = &stream->steps[stream->step];
    uint32_t arc = step->arc, token = ws_block_take(block, &block->tokens);

    if (!token)
        return;
    *ws_token_at(block, token) =
        (ws_token){.arc = arc,
                   .sequence = (uint64_t)stream->round << 32 | stream->wave,
                   .created = created,
                   .injected = block->cycle,
                   .bytes = chunk->bytes};
    ws_values_contribute(chunk, step->rank, ws_token_at(block, token)->data);
    stream->chunks_sent++;
    stream->last_arc = arc;
    take_step(block->fabric, stream);
    if (block->config->in_switches) {
        ws_trees_inject(block, token);
        return;
    }
    block->fabric->arcs.items[arc].outstanding++;

    uint64_t queued = terminal->queued;

    ws_relay(block, token);
    if (terminal->queued > queued)
        stream->queue_mark = terminal->queued;
    if (is_at_horizon(block->fabric, stream))
        await_others(block, stream);
}

/* Sends the stream's next chunk, if it can go now. */
static bool send_next(ws_terminal *terminal, ws_stream *stream, uint32_t index)
{
    ws_block *block = terminal->block;
    const ws_fabric *fabric = block->fabric;
    const ws_plan *plan = &fabric->graph.plans.items[stream->plan];
    bool opens_round = !stream->wave && !stream->step;

    if (opens_round && stream->supplied == stream->consumed)
        return false;

    const ws_injection *step = &stream->steps[stream->step];

    if (!has_room(terminal, stream, step->arc))
        return false;

    ws_chunk chunk = describe(fabric, &fabric->graph.trees.items[step->tree],
                              (uint64_t)stream->round << 32 | stream->wave);
    uint64_t needed = stream->sends.bytes ? chunk.bytes : opens_round;
    uint64_t created =
        fabric->batch ? ws_batch_creation(fabric->batch, stream->chunks_sent) : block->cycle;
    uint64_t due = created;

    /* The start of a chunk waits in the terminal, so that the endpoint may send the rest. */
    if (stream->supplied - stream->consumed < needed) {
        acknowledge(terminal, stream, stream->supplied);
        return false;
    }
    if (opens_round)
        stream->round_start = block->cycle;
    if (plan->paced) {
        uint64_t slot = (uint64_t)stream->wave * plan->period + step->time;

        due = WS_MAX(due, stream->round_start + slot - WS_MIN(slot, plan->head_start));
    }
    if (due > block->cycle) {
        if (stream->alarm != due)
            ws_block_schedule(block, stream->alarm = due, WS_Q_STREAMS, index);
        return false;
    }
    stream->consumed += needed;
    emit(terminal, stream, &chunk, created);
    acknowledge(terminal, stream, stream->consumed);
    return block->wheel.error->status == WS_OK;
}

static void deliver(ws_terminal *terminal, ws_stream *stream, uint64_t bytes)
{
    ws_packet packet = {.source = stream->node,
                        .destination = stream->node,
                        .collective = stream->plan,
                        .round = stream->receive_round,
                        .bytes = (uint32_t)bytes,
                        .offset = stream->delivered};

    stream->delivered += bytes;
    if (terminal->endpoint.deliver)
        ws_terminal_deliver(terminal, &packet, stream->last_arrival);
}

static uint64_t packet_bytes(const ws_terminal *terminal)
{
    return terminal->endpoint.deliver ? terminal->endpoint.max_payload : UINT32_MAX;
}

/* A round's last packet waits for all its chunks, since some may be empty. */
static void deliver_results(ws_terminal *terminal, ws_stream *stream)
{
    uint64_t most = packet_bytes(terminal);

    while (stream->arrived.count) {
        ws_amount arrived = WS_RING_FRONT(&stream->arrived);

        while (arrived.bytes - stream->delivered >= most &&
               stream->receives.bytes - stream->delivered > most)
            deliver(terminal, stream, most);
        if (arrived.chunks < stream->receives.chunks)
            return;
        deliver(terminal, stream, arrived.bytes - stream->delivered);
        WS_RING_POP(&stream->arrived);
        stream->receive_round++;
        stream->delivered = 0;
    }
}

void ws_streams_advance(ws_terminal *terminal)
{
    ws_stream *streams = terminal->block->fabric->streams.items;
    uint32_t next = terminal->streams;

    for (terminal->streams = 0; next;) {
        uint32_t index = next - 1;
        ws_stream *stream = &streams[index];

        next = stream->next_awake;
        stream->awake = false;
        if (!terminal->block->fabric->links)
            acknowledge(terminal, stream, stream->supplied);
        while (send_next(terminal, stream, index))
            continue;
        deliver_results(terminal, stream);
        if (terminal->started < stream->queue_mark && !stream->awake)
            list_awake(terminal, index);
    }
}

static void check_values(ws_block *block, const ws_stream *stream, const ws_tree *tree,
                         const ws_token *token)
{
    ws_chunk chunk = describe(block->fabric, tree, token->sequence);
    ws_value_check check = ws_values_check(&chunk, token->data);

    block->counts->values_checked += check.checked;
    block->counts->values_checksum += check.checksum;
    if (check.wrong)
        ws_error_set(block->wheel.error, WS_EINTERNAL, chunk.demand->loc,
                     "%s: node %u got %u wrong values in round %u, from byte %llu on",
                     chunk.demand->name, stream->node, check.wrong,
                     (uint32_t)(token->sequence >> 32), (unsigned long long)chunk.offset);
}

static void count_result(ws_block *block, const ws_tree *tree, const ws_token *token,
                         uint64_t cycle)
{
    ws_batch_latency latency = {cycle - token->created, cycle - token->injected};

    block->counts->last_arrival = WS_MAX(block->counts->last_arrival, cycle);
    if (block->fabric->batch)
        ws_batch_count(block, tree->flow, (uint32_t)chunk_number(tree, token->sequence), latency);
    else
        ws_count_latency(block->counts, latency.since_created, latency.since_injected);
}

void ws_stream_receive(ws_block *block, uint32_t index, uint64_t cycle)
{
    const ws_fabric *fabric = block->fabric;
    const ws_token *token = ws_token_at(block, index);
    const ws_arc_state *arc = &fabric->arcs.items[token->arc];
    const ws_tree *tree = &fabric->graph.trees.items[fabric->vertices.items[arc->from].tree];
    uint32_t number = arc->stream;
    ws_stream *stream = &fabric->streams.items[number];
    uint32_t ahead = (uint32_t)(token->sequence >> 32) - stream->receive_round;

    check_values(block, stream, tree, token);
    count_result(block, tree, token, cycle);
    while (stream->arrived.count <= ahead)
        if (!ws_block_grew(block,
                           WS_RING_PUSH(block->wheel.arena, &stream->arrived, (ws_amount){0})))
            return;

    ws_amount *arrived = &WS_RING_AT(&stream->arrived, ahead);

    arrived->bytes += token->bytes;
    arrived->chunks++;
    stream->last_arrival = cycle;
    ws_pool_give(&block->tokens, index);
    if (ahead ||
        (arrived->chunks < stream->receives.chunks &&
         arrived->bytes - stream->delivered < packet_bytes(&fabric->terminals[stream->node])))
        return;
    if (cycle == block->cycle)
        ws_stream_wake(block, number);
    else
        ws_wheel_add(&block->wheel, block->cycle + 1, WS_Q_STREAMS, number);
}
