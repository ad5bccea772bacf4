/* The path of a single unicast flit: landing in a buffer, and a separable input-first switch
 * allocator. Whether a flit is a head or a tail is close to random, so these loops append to lists
 * without branching, and leave the rare work to loops of its own. */
#include "fabric/block.h"
#include "fabric/switch/lanes.h"
#include "fabric/switch/runs.h"
#include "fabric/switch/trees.h"

/* A run is worth starting with this many flits and credits in hand. */
enum { RUN_IN_HAND = 3 };

void ws_wake_waiter(ws_block *block, uint32_t index)
{
    ws_lane *lane = &block->fabric->lanes[index];

    if (lane->waiter == WS_TERMINAL_WAITS)
        ws_wheel_add(&block->wheel, block->cycle, WS_Q_TERMINALS,
                     ws_lane_node(block->fabric, index));
    else
        ws_wheel_add(&block->wheel, block->cycle, WS_Q_BIDS, lane->waiter - 1);
    lane->waiter = 0;
}

WS_INLINE void land_credits(ws_block *block, ws_lane *lanes, ws_queue credits)
{
    for (uint32_t i = 0; i < credits.count; i++) {
        ws_lane *lane = &lanes[credits.items[i]];

        lane->credits++;
        if (WS_UNLIKELY(lane->waiter))
            ws_wake_waiter(block, credits.items[i]);
    }
}

WS_INLINE void land_flits(ws_block *block, ws_lane *lanes, ws_queue flits)
{
    const ws_wheel *wheel = &block->wheel;
    ws_queue *head_queue =
        ws_wheel_at(wheel, block->cycle + block->config->route_cycles, WS_Q_HEADS);
    ws_queue *bid_queue = ws_wheel_at(wheel, block->cycle, WS_Q_BIDS);

    if (!ws_queue_reserve(wheel, head_queue, flits.count) ||
        !ws_queue_reserve(wheel, bid_queue, flits.count))
        return;

    uint32_t *heads = head_queue->items, *bids = bid_queue->items;
    size_t head_count = head_queue->count, bid_count = bid_queue->count;

    for (uint32_t i = 0; i < flits.count; i++) {
        uint32_t index = flits.items[i];
        uint32_t ahead = lanes[index].count++;
        size_t is_head = (ahead | lanes[index].remaining) == 0;

        heads[head_count] = bids[bid_count] = index;
        head_count += is_head;
        bid_count += (ahead == 0) - is_head;
    }
    head_queue->count = (uint32_t)head_count;
    bid_queue->count = (uint32_t)bid_count;
    ws_wheel_mark(wheel, block->cycle + block->config->route_cycles);
}

WS_MULTIVERSION void ws_lanes_land(ws_block *block)
{
    const ws_fabric_delays *delays = &block->config->delays;
    ws_lane *lanes = block->fabric->lanes;
    ws_queue from_sinks = ws_wheel_take(&block->wheel, block->cycle, WS_Q_SINK_CREDITS);
    ws_queue flits = ws_wheel_take(&block->wheel, block->cycle, WS_Q_FLITS);

    ws_count_accepted(block, block->cycle - (delays->eject_credit - delays->eject), 1,
                      from_sinks.count);
    land_credits(block, lanes, from_sinks);
    land_credits(block, lanes, ws_wheel_take(&block->wheel, block->cycle, WS_Q_CREDITS));
    if (flits.count)
        land_flits(block, lanes, flits);
}

/* Copies of what the loops read, so that their stores cannot be taken to change it. */
typedef struct {
    ws_block *block;
    ws_lane *lanes;
    ws_link *links;
    uint32_t bits;
    ws_queue *queues;
    uint32_t now, mask; /* this cycle's first queue, and the wheel's mask */
    uint32_t *again;    /* the end of the next cycle's bids */
    uint32_t *tails;
} allocator;

WS_INLINE ws_queue *queue_after(const allocator *a, uint32_t offset)
{
    return &a->queues[(a->now + offset) & a->mask];
}

WS_INLINE void turn_pointers(uint32_t lane, ws_link *input, ws_link *output)
{
    output->last_in = input->in_port;
    input->last_out = output->out_port;
    input->last_lane = (uint8_t)lane;
}

/* Both queues have room. */
WS_INLINE void move_flit(allocator *a, uint32_t index, uint32_t out, ws_queue *forward,
                         ws_queue *backward)
{
    ws_lane *lane = &a->lanes[index];
    uint32_t count = lane->count - 1, remaining = lane->remaining - 1;
    uint32_t sent = forward->count, credited = backward->count;

    lane->count = count;
    lane->remaining = remaining;
    a->lanes[out].credits--;
    forward->count = sent + 1;
    backward->count = credited + 1;
    forward->items[sent] = out;
    backward->items[credited] = *a->again = *a->tails = index;
    a->again += WS_MIN(count, remaining) != 0;
    a->tails += remaining == 0;
}

WS_INLINE bool is_unopposed(const ws_link *input, const ws_link *output)
{
    return (input->senders | output->takers) == 1;
}

WS_INLINE bool can_run(const ws_lane *lane, const ws_lane *out)
{
    return WS_UNLIKELY(lane->remaining >= WS_RUN_SHORTEST) && lane->count >= RUN_IN_HAND &&
           out->credits >= RUN_IN_HAND;
}

/* Most packets have both their ports to themselves and need no arbiter. This loop calls nothing, so
 * that it stays in registers: whatever is out of the ordinary it lists, for the general case. */
WS_INLINE uint32_t move_ordinary(allocator *a, ws_queue ready, ws_switch_bid *others)
{
    ws_switch_bid *rest = others;

    for (const uint32_t *at = ready.items, *end = at + ready.count; at < end; at++) {
        uint32_t index = *at;
        const ws_lane *lane = &a->lanes[index];
        uint32_t out = lane->out;
        ws_link *input = &a->links[index >> a->bits], *output = &a->links[out >> a->bits];
        ws_queue *forward = queue_after(a, output->forward),
                 *backward = queue_after(a, input->backward);

        if (WS_UNLIKELY(!is_unopposed(input, output) || lane->count - 1 >= lane->peak ||
                        !a->lanes[out].credits || can_run(lane, &a->lanes[out]) ||
                        forward->count == forward->capacity ||
                        backward->count == backward->capacity)) {
            rest++->lane = index;
            continue;
        }
        turn_pointers(index, input, output);
        move_flit(a, index, out, forward, backward);
    }
    return (uint32_t)(rest - others);
}

/* A buffer is fullest just before a flit leaves it. */
WS_INLINE void take_turn(const allocator *a, uint32_t index, ws_link *input, ws_link *output)
{
    ws_lane *lane = &a->lanes[index];

    if (WS_UNLIKELY(lane->count > lane->peak)) {
        uint32_t held = ws_true_count(a->block, index);

        lane->peak = (uint16_t)WS_MAX(lane->peak, held);
    }
    turn_pointers(index, input, output);
}

/* Each input picks an output, and among its lanes that want that output, one. */
WS_INLINE uint32_t bid_at_inputs(const allocator *a, ws_switch_bid *bids, uint32_t bidders)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < bidders; i++) {
        uint32_t lane = bids[i].lane, out = a->lanes[lane].out;
        ws_link *input = &a->links[lane >> a->bits], *output = &a->links[out >> a->bits];

        if (!a->lanes[lane].count) /* the run that was filling it has ended */
            continue;
        if (!a->lanes[out].credits) {
            a->lanes[out].waiter = lane + 1;
            continue;
        }

        if (can_run(&a->lanes[lane], &a->lanes[out]) && is_unopposed(input, output)) {
            take_turn(a, lane, input, output);
            ws_run_start(a->block, lane);
            continue;
        }

        uint32_t port_turns = ws_turns_away(output->out_port, input->last_out);
        uint32_t vc_turns = ws_turns_away(lane, input->last_lane) & ((1U << a->bits) - 1);
        uint32_t bid = ws_bid(a->lanes[lane].rank, port_turns << WS_VC_BITS_MAX | vc_turns);

        input->in_bid = WS_MAX(input->in_bid, bid);
        bids[count++] = (ws_switch_bid){lane, out, bid};
    }
    return count;
}

/* Keeps a bid that won, and has a loser bid again in the next cycle. The winner clears the arbiter,
 * and those who come after it lose to the 0. */
WS_INLINE uint32_t settle(allocator *a, uint32_t *arbiter, ws_switch_bid bid)
{
    uint32_t won = *arbiter == bid.bid;

    *arbiter &= won - 1;
    *a->again = bid.lane;
    a->again += !won;
    return won;
}

WS_INLINE uint32_t bid_at_outputs(allocator *a, ws_switch_bid *bids, uint32_t bidders)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < bidders; i++) {
        ws_switch_bid bid = bids[i];
        ws_link *input = &a->links[bid.lane >> a->bits], *output = &a->links[bid.out >> a->bits];
        uint32_t won = settle(a, &input->in_bid, bid);

        bid.bid = ws_bid(bid.bid >> 16, ws_turns_away(input->in_port, output->last_in)) & -won;
        output->out_bid = WS_MAX(output->out_bid, bid.bid);
        bids[count] = bid;
        count += won;
    }
    return count;
}

WS_INLINE void move_winners(allocator *a, ws_switch_bid *bids, uint32_t bidders)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < bidders; i++) {
        ws_switch_bid bid = bids[i];

        bids[count] = bid;
        count += settle(a, &a->links[bid.out >> a->bits].out_bid, bid);
    }
    for (const ws_switch_bid *bid = bids; bid < bids + count; bid++) {
        ws_link *input = &a->links[bid->lane >> a->bits], *output = &a->links[bid->out >> a->bits];
        ws_queue *forward = queue_after(a, output->forward),
                 *backward = queue_after(a, input->backward);

        if (!ws_queue_reserve(&a->block->wheel, forward, 1) ||
            !ws_queue_reserve(&a->block->wheel, backward, 1))
            return;
        take_turn(a, bid->lane, input, output);
        move_flit(a, bid->lane, bid->out, forward, backward);
    }
}

WS_INLINE void end_packet(ws_block *block, const allocator *a, uint32_t index)
{
    const ws_fabric_config *config = block->config;
    const ws_lane *lane = &a->lanes[index];
    ws_link *input = &a->links[index >> a->bits], *output = &a->links[lane->out >> a->bits];

    input->senders--;
    output->takers--;
    output->free_vcs |= (uint16_t)(1U << (lane->out & ((1U << a->bits) - 1)));
    if (WS_UNLIKELY(block->parked.live))
        ws_wake_heads(block, input->node);
    if (lane->count)
        ws_wheel_add(&block->wheel, block->cycle + 1 + config->route_cycles, WS_Q_HEADS, index);
    if (output->out_port >= WS_TERMINAL_PORT) {
        uint32_t worm = ws_worms_pop(ws_worm_at(block, 0), &a->lanes[lane->out].packets);
        uint32_t relay = ws_worm_at(block, worm)->kind == WS_CHUNK ? config->relay_cycles : 0;

        ws_block_schedule(block, block->cycle + config->delays.eject + relay, WS_Q_ARRIVALS, worm);
    } else if (input->backward == WS_Q_NOWHERE) {
        ws_wheel_add(&block->wheel, block->cycle + 1, WS_Q_TERMINALS, input->node);
    }
}

/* The cycles in which the flits that were moved, and their credits, can have given work. */
WS_INLINE void mark_arrivals(ws_wheel wheel, uint64_t cycle, ws_fabric_delays delays)
{
    ws_wheel_mark(&wheel, cycle + 1);
    ws_wheel_mark(&wheel, cycle + delays.hop);
    ws_wheel_mark(&wheel, cycle + delays.hop_credit);
    ws_wheel_mark(&wheel, cycle + delays.terminal);
    ws_wheel_mark(&wheel, cycle + delays.eject_credit);
}

WS_INLINE bool allocate(ws_block *block, uint32_t vc_bits)
{
    const ws_fabric *fabric = block->fabric;
    const ws_wheel *wheel = &block->wheel;
    ws_queue ready = ws_wheel_take(wheel, block->cycle, WS_Q_BIDS);
    ws_queue *next = ws_wheel_at(wheel, block->cycle + 1, WS_Q_BIDS);

    if (!ws_block_grew(block, ws_queue_reserve(wheel, next, ready.count) &&
                                  WS_VEC_RESERVE(wheel->arena, &block->bids, ready.count) &&
                                  WS_VEC_RESERVE(wheel->arena, &block->tails, ready.count)))
        return false;

    ws_switch_bid *bids = block->bids.items;
    allocator a = {.block = block,
                   .lanes = fabric->lanes,
                   .links = fabric->links,
                   .bits = vc_bits,
                   .queues = wheel->queues,
                   .now = (uint32_t)block->cycle * WS_QUEUES,
                   .mask = wheel->mask,
                   .again = next->items + next->count,
                   .tails = block->tails.items};
    uint32_t opposed = move_ordinary(&a, ready, bids);

    if (opposed | block->busy_ports.count) {
        opposed = bid_at_outputs(&a, bids, bid_at_inputs(&a, bids, opposed));
        if (block->busy_ports.count)
            ws_trees_send(block);
        move_winners(&a, bids, opposed);
    }
    next->count = (uint32_t)(a.again - next->items);
    ws_wheel_take(wheel, block->cycle, WS_Q_NOWHERE);
    mark_arrivals(*wheel, block->cycle, block->config->delays);
    for (const uint32_t *tail = block->tails.items; tail < a.tails; tail++)
        end_packet(block, &a, *tail);
    return a.tails != block->tails.items;
}

WS_MULTIVERSION bool ws_allocate_switch(ws_block *block)
{
    return WS_FOR_VC_BITS(allocate, block);
}
