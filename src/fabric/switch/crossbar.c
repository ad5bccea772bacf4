/* The path of every unicast flit: landing in a buffer, and a separable input-first switch
 * allocator. Whether a flit is a head or a tail is close to random, so these loops append to lists
 * without branching, and leave the rare work to loops of its own. */
#include "fabric/switch/lanes.h"
#include "fabric/switch/trees.h"

WS_INLINE void land_credits(ws_block *block, ws_lane *lanes, ws_queue credits)
{
    for (uint32_t i = 0; i < credits.count; i++) {
        ws_lane *lane = &lanes[credits.items[i]];

        lane->credits++;
        if (WS_LIKELY(!lane->waiter))
            continue;
        if (lane->waiter == WS_TERMINAL_WAITS)
            ws_wheel_add(&block->wheel, block->cycle, WS_Q_TERMINALS,
                         ws_lane_node(block->fabric, credits.items[i]));
        else
            ws_wheel_add(&block->wheel, block->cycle, WS_Q_BIDS, lane->waiter - 1);
        lane->waiter = 0;
    }
}

WS_INLINE void land_flits(ws_block *block, ws_lane *lanes, ws_queue flits)
{
    const ws_wheel *wheel = &block->wheel;
    uint32_t head_queue =
        ws_wheel_queue(wheel, block->cycle + block->config->route_cycles, WS_Q_HEADS);
    uint32_t bid_queue = ws_wheel_queue(wheel, block->cycle, WS_Q_BIDS);
    uint32_t *heads = ws_wheel_open(wheel, head_queue, flits.count);
    uint32_t *bids = ws_wheel_open(wheel, bid_queue, flits.count);

    if (!heads || !bids)
        return;
    for (uint32_t i = 0; i < flits.count; i++) {
        uint32_t index = flits.items[i];
        ws_lane *lane = &lanes[index];
        uint32_t count = ++lane->count;
        bool in_front = count == 1, is_head = lane->remaining == 0;

        if (WS_UNLIKELY(count > lane->peak))
            lane->peak = (uint16_t)count;
        *heads = *bids = index;
        heads += in_front & is_head;
        bids += in_front & !is_head;
    }
    ws_wheel_close(wheel, head_queue, heads);
    ws_wheel_close(wheel, bid_queue, bids);
}

WS_MULTIVERSION void ws_lanes_land(ws_block *block)
{
    const ws_fabric *fabric = block->fabric;
    const ws_fabric_delays *delays = &block->config->delays;
    ws_queue from_sinks = ws_wheel_take(&block->wheel, block->cycle, WS_Q_SINK_CREDITS);
    ws_queue flits = ws_wheel_take(&block->wheel, block->cycle, WS_Q_FLITS);
    uint64_t accepted_at = block->cycle - (delays->eject_credit - delays->eject);

    if (accepted_at >= fabric->measure_from && accepted_at < fabric->measure_until)
        block->counts->flits_accepted += from_sinks.count;
    land_credits(block, fabric->lanes, from_sinks);
    land_credits(block, fabric->lanes, ws_wheel_take(&block->wheel, block->cycle, WS_Q_CREDITS));
    if (flits.count)
        land_flits(block, fabric->lanes, flits);
}

/* Copies of what the loops read, so that their stores cannot be taken to change it. */
typedef struct {
    ws_lane *lanes;
    ws_link *links;
    uint32_t bits, vc_mask;
    ws_switch_bid *bids;
    ws_move *moves;  /* the end of this cycle's */
    uint32_t *again; /* the end of the next cycle's bids */
} allocator;

WS_INLINE void move_flit(allocator *a, uint32_t index, uint32_t out)
{
    ws_link *input = &a->links[index >> a->bits], *output = &a->links[out >> a->bits];
    ws_lane *lane = &a->lanes[index];

    *a->moves++ =
        (ws_move){index, out, output->forward, input->backward, --lane->count, --lane->remaining};
    a->lanes[out].credits--;
    output->last_in = input->in_port;
    input->last_out = output->out_port;
    input->last_lane = (uint8_t)index;
}

/* Most flits have both their ports to themselves and need no arbiter. This moves those, having used
 * the arbiters' words to count bidders, and returns how many are left. */
WS_INLINE uint32_t move_unopposed(allocator *a, ws_queue ready)
{
    ws_switch_bid *rest = a->bids, *end = a->bids + ready.count;

    for (uint32_t i = 0; i < ready.count; i++)
        a->bids[i] = (ws_switch_bid){.lane = ready.items[i], .out = a->lanes[ready.items[i]].out};
    for (const ws_switch_bid *bid = a->bids; bid < end; bid++) {
        ws_link *input = &a->links[bid->lane >> a->bits], *output = &a->links[bid->out >> a->bits];

        input->in_bid++;
        output->out_bid++;
    }
    for (const ws_switch_bid *bid = a->bids; bid < end; bid++) {
        uint32_t lane = bid->lane, out = bid->out;
        ws_link *input = &a->links[lane >> a->bits], *output = &a->links[out >> a->bits];
        bool alone = input->in_bid * output->out_bid == 1;

        input->in_bid = output->out_bid = 0;
        if (WS_LIKELY(alone && a->lanes[out].credits))
            move_flit(a, lane, out);
        else
            *rest++ = *bid;
    }
    return (uint32_t)(rest - a->bids);
}

/* Each input picks an output, and among its lanes that want that output, one. */
WS_INLINE uint32_t bid_at_inputs(const allocator *a, uint32_t bidders)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < bidders; i++) {
        uint32_t lane = a->bids[i].lane, out = a->bids[i].out;
        ws_link *input = &a->links[lane >> a->bits];

        if (WS_UNLIKELY(!a->lanes[out].credits)) {
            a->lanes[out].waiter = lane + 1;
            continue;
        }

        uint32_t bid = ws_bid(a->lanes[lane].rank,
                              ws_turns_away(a->links[out >> a->bits].out_port, input->last_out)
                                      << WS_VC_BITS_MAX |
                                  (ws_turns_away(lane, input->last_lane) & a->vc_mask));

        input->in_bid = WS_MAX(input->in_bid, bid);
        a->bids[count++] = (ws_switch_bid){lane, out, bid};
    }
    return count;
}

/* Here and below, the winner clears the arbiter, and those who come after it lose to the 0. */
WS_INLINE uint32_t bid_at_outputs(allocator *a, uint32_t bidders)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < bidders; i++) {
        ws_switch_bid bid = a->bids[i];
        ws_link *input = &a->links[bid.lane >> a->bits], *output = &a->links[bid.out >> a->bits];
        uint32_t won = input->in_bid == bid.bid;

        input->in_bid &= won - 1;
        bid.bid = ws_bid(bid.bid >> 16, ws_turns_away(input->in_port, output->last_in)) & -won;
        output->out_bid = WS_MAX(output->out_bid, bid.bid);
        *a->again = bid.lane;
        a->again += !won;
        a->bids[count] = bid;
        count += won;
    }
    return count;
}

WS_INLINE void move_winners(allocator *a, uint32_t bidders)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < bidders; i++) {
        ws_switch_bid bid = a->bids[i];
        ws_link *output = &a->links[bid.out >> a->bits];
        uint32_t won = output->out_bid == bid.bid;

        output->out_bid &= won - 1;
        *a->again = bid.lane;
        a->again += !won;
        a->bids[count] = bid;
        count += won;
    }
    for (uint32_t i = 0; i < count; i++)
        move_flit(a, a->bids[i].lane, a->bids[i].out);
}

/* Sends on the flits that moved and their credits. Returns how many were tails, which it lists. */
WS_INLINE uint32_t send_moves(ws_block *block, allocator *a)
{
    const ws_wheel wheel = block->wheel;
    uint32_t now = ws_wheel_queue(&wheel, block->cycle, 0), *tails = block->tails.items;

    for (const ws_move *at = block->moves.items; at < a->moves; at++) {
        ws_move move = *at;

        *a->again = *tails = move.lane;
        a->again += WS_MIN(move.count, move.remaining) != 0;
        tails += move.remaining == 0;
        ws_wheel_push(&wheel, (now + move.forward) & wheel.mask, move.out);
        ws_wheel_push(&wheel, (now + move.backward) & wheel.mask, move.lane);
    }
    return (uint32_t)(tails - block->tails.items);
}

WS_INLINE void end_packet(ws_block *block, const allocator *a, uint32_t index)
{
    const ws_fabric_config *config = block->config;
    const ws_lane *lane = &a->lanes[index];
    ws_link *output = &a->links[lane->out >> a->bits];

    output->free_vcs |= (uint16_t)(1U << (lane->out & a->vc_mask));
    if (lane->count)
        ws_wheel_add(&block->wheel, block->cycle + 1 + config->route_cycles, WS_Q_HEADS, index);
    if (output->out_port >= WS_TERMINAL_PORT) {
        uint32_t worm = ws_worms_pop(block, &a->lanes[lane->out].packets);
        uint32_t relay = ws_worm_at(block, worm)->kind == WS_CHUNK ? config->relay_cycles : 0;

        ws_wheel_add(&block->wheel, block->cycle + config->delays.eject + relay, WS_Q_ARRIVALS,
                     worm);
    } else if (a->links[index >> a->bits].backward == WS_Q_NOWHERE) {
        ws_wheel_add(&block->wheel, block->cycle + 1, WS_Q_TERMINALS,
                     ws_lane_node(block->fabric, index));
    }
}

WS_MULTIVERSION bool ws_allocate_switch(ws_block *block)
{
    const ws_fabric *fabric = block->fabric;
    const ws_wheel *wheel = &block->wheel;
    ws_queue ready = ws_wheel_take(wheel, block->cycle, WS_Q_BIDS);
    uint32_t next = ws_wheel_queue(wheel, block->cycle + 1, WS_Q_BIDS);
    uint32_t *again = ws_wheel_open(wheel, next, ready.count);

    if (!ws_block_grew(block, again && WS_VEC_RESERVE(wheel->arena, &block->bids, ready.count) &&
                                  WS_VEC_RESERVE(wheel->arena, &block->moves, ready.count) &&
                                  WS_VEC_RESERVE(wheel->arena, &block->tails, ready.count)))
        return false;

    allocator a = {.lanes = fabric->lanes,
                   .links = fabric->links,
                   .bits = fabric->vc_bits,
                   .vc_mask = (1U << fabric->vc_bits) - 1,
                   .moves = block->moves.items,
                   .bids = block->bids.items,
                   .again = again};
    for (uint32_t i = 0; i < block->busy_ports.count; i++)
        a.links[block->busy_ports.items[i]].out_bid++;

    uint32_t opposed = move_unopposed(&a, ready);

    if (opposed | block->busy_ports.count) {
        for (uint32_t i = 0; i < block->busy_ports.count; i++)
            a.links[block->busy_ports.items[i]].out_bid = 0;
        opposed = bid_at_outputs(&a, bid_at_inputs(&a, opposed));
        ws_trees_send(block);
        move_winners(&a, opposed);
    }
    uint32_t tails = send_moves(block, &a);

    ws_wheel_close(wheel, next, a.again);
    ws_wheel_take(wheel, block->cycle, WS_Q_NOWHERE);
    for (uint32_t i = 0; i < tails; i++)
        end_packet(block, &a, block->tails.items[i]);
    return tails;
}
