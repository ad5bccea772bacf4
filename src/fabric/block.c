#include "fabric/block.h"

#include "fabric/switch/lanes.h"
#include "fabric/switch/runs.h"
#include "fabric/switch/trees.h"
#include "fabric/terminal/streams.h"
#include "fabric/terminal/terminal.h"

/* Work beyond the wheel's reach waits in the engine, as event TIMER + its queue's kind. */
enum { TIMER = 1 };

static bool is_ideal(const ws_block *block)
{
    return block->config->topology == WS_IDEAL;
}

uint64_t ws_block_coming_cycle(const ws_block *block)
{
    return is_ideal(block) ? 0
                           : ws_clock_cycle(block->config->clock, ws_now(&block->component) + 1);
}

ws_time ws_block_time(const ws_block *block, uint64_t cycle)
{
    ws_time time = ws_clock_time(block->config->clock, cycle), now = ws_now(&block->component);

    return WS_MAX(time, now);
}

void ws_block_interrupt(ws_block *block, uint64_t cycle, ws_queue_kind kind, uint32_t item)
{
    ws_wheel_add(&block->wheel, cycle, kind, item);
    ws_wake_at(&block->component, ws_block_time(block, cycle));
}

void ws_block_schedule(ws_block *block, uint64_t cycle, ws_queue_kind kind, uint32_t item)
{
    if (cycle - block->cycle < ws_wheel_cycles(&block->wheel))
        ws_wheel_add(&block->wheel, cycle, kind, item);
    else
        ws_post(&block->component, ws_clock_time(block->config->clock, cycle - 1), TIMER + kind,
                item);
}

static void serve_terminals(ws_block *block)
{
    const ws_wheel *wheel = &block->wheel;
    ws_queue streams = ws_wheel_take(wheel, block->cycle, WS_Q_STREAMS);
    ws_queue *terminals = ws_wheel_at(wheel, block->cycle, WS_Q_TERMINALS);

    for (uint32_t i = 0; i < streams.count; i++)
        ws_stream_wake(block, streams.items[i]);
    for (uint32_t i = 0; i < terminals->count; i++) /* serving one may add others */
        ws_terminal_serve(block, terminals->items[i]);
    terminals->count = 0;
}

/* Returns whether a head flit that waits for a VC may fare better in the next cycle. */
static bool run_cycle(ws_block *block)
{
    const ws_queue *due = ws_wheel_at(&block->wheel, block->cycle, 0);
    bool changed = false;

    if (due[WS_Q_CREDITS].count | due[WS_Q_SINK_CREDITS].count | due[WS_Q_FLITS].count)
        ws_lanes_land(block);
    if (due[WS_Q_FLIT_RUNS].count | due[WS_Q_CREDIT_RUNS].count | due[WS_Q_RUN_ALARMS].count)
        ws_runs_land(block);
    if (due[WS_Q_SLOTS].count | due[WS_Q_TOKENS].count)
        ws_trees_land(block);
    if (due[WS_Q_ARRIVALS].count)
        ws_terminals_land(block);
    if (due[WS_Q_STREAMS].count | due[WS_Q_TERMINALS].count)
        serve_terminals(block);
    if (due[WS_Q_HEADS].count | block->requests.count)
        changed = ws_allocate_vcs(block);
    if (due[WS_Q_BIDS].count)
        changed |= ws_allocate_switch(block);
    else if (block->busy_ports.count)
        ws_trees_send(block);
    if (due[WS_Q_FAR_FLITS].count | due[WS_Q_FAR_CREDITS].count)
        ws_cross_flits_and_credits(block);
    return changed && block->requests.count;
}

static void handle(ws_component *component, uint32_t kind, uint64_t argument)
{
    ws_block *block = (ws_block *)component;
    ws_clock clock = block->config->clock;

    if (kind != WS_ALARM) {
        ws_block_interrupt(block, ws_block_coming_cycle(block), kind - TIMER, (uint32_t)argument);
        return;
    }
    block->cycle = ws_clock_cycle(clock, ws_now(component));
    for (;;) {
        bool goes_on = run_cycle(block) || block->busy_ports.count;
        uint64_t next = goes_on ? block->cycle + 1 : ws_wheel_next(&block->wheel, block->cycle);

        if (next == UINT64_MAX || !ws_advance(component, ws_clock_time(clock, next)))
            return;
        block->cycle = next;
    }
}

/* The ideal topology has terminals but no switches, and its clock stays at cycle 0. */
static void handle_at_once(ws_component *component, uint32_t kind, uint64_t argument)
{
    (void)kind;
    (void)argument;
    serve_terminals((ws_block *)component);
}

static void exchange(ws_component *component)
{
    ws_block *block = (ws_block *)component;
    uint64_t first = ws_cross_receive(block);

    if (first != UINT64_MAX)
        ws_wake_at(component, ws_clock_time(block->config->clock, first));
}

/* The most cycles by which work is queued ahead, other than through ws_block_schedule. */
static uint32_t reach(const ws_fabric_config *config)
{
    const ws_fabric_delays *delays = &config->delays;
    const uint32_t each[] = {delays->tree_hop,         delays->tree_inject,
                             delays->hop_credit,       delays->eject_credit,
                             1 + config->route_cycles, config->allocate_cycles};
    uint32_t longest = 0;

    for (size_t i = 0; i < WS_LENGTH(each); i++)
        longest = WS_MAX(longest, each[i]);
    return longest + 1;
}

ws_status ws_block_create(ws_fabric *fabric, ws_partition *partition, uint32_t index, ws_error *err)
{
    static const ws_component_type alone = {handle, NULL, ws_block_describe_wait},
                                   among_others = {handle, exchange, ws_block_describe_wait},
                                   ideal = {handle_at_once, NULL, ws_block_describe_wait};
    const ws_fabric_config *config = fabric->config;
    ws_arena *arena = ws_partition_arena(partition);
    ws_block *block = fabric->blocks[index] = WS_NEW(arena, ws_block, 1);

    if (!block)
        return ws_fail_memory(err);
    *block = (ws_block){.fabric = fabric,
                        .config = config,
                        .index = index,
                        .worms.size = sizeof(ws_worm),
                        .parked.size = sizeof(ws_parked_head),
                        .messages.size = sizeof(ws_packet),
                        .outboxes = WS_NEW(arena, ws_outbox, fabric->block_count),
                        .counts = WS_NEW(arena, ws_fabric_counts, 1)};

    const ws_component_type *linked = fabric->block_count > 1 ? &among_others : &alone;

    WS_TRY(ws_component_init(&block->component, is_ideal(block) ? &ideal : linked, partition,
                             WS_RANK_FABRIC, index, err));
    if (!block->outboxes || !block->counts ||
        !ws_wheel_init(&block->wheel, reach(config), arena, ws_component_error(&block->component)))
        return ws_fail_memory(err);
    return WS_OK;
}
