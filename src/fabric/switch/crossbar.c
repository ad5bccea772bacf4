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
    uint32_t *again; /* the end of the next cycle's bids */
    uint32_t *tails;
} allocator;

/* Each input picks an output, and among its lanes that want that output, one. */
WS_INLINE uint32_t bid_at_inputs(const allocator *a, ws_queue ready)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < ready.count; i++) {
        uint32_t lane = ready.items[i], out = a->lanes[lane].out;
        ws_link *input = &a->links[lane >> a->bits];

        if (WS_UNLIKELY(!a->lanes[out].credits)) {
            a->lanes[out].waiter = lane + 1;
            continue;
        }

        uint32_t bid = ws_bid(a->lanes[lane].rank,
                              ws_turns_away(a->links[out >> a->bits].out_port, input->out_pointer)
                                      << WS_VC_BITS_MAX |
                                  ws_turns_away(lane & a->vc_mask, input->vc_pointer));

        input->in_bid = WS_MAX(input->in_bid, bid);
        a->bids[count++] = (ws_switch_bid){lane, out, bid};
    }
    return count;
}

WS_INLINE uint32_t bid_at_outputs(allocator *a, uint32_t bidders)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < bidders; i++) {
        ws_switch_bid bid = a->bids[i];
        ws_link *input = &a->links[bid.lane >> a->bits], *output = &a->links[bid.out >> a->bits];

        if (WS_UNLIKELY(input->in_bid != bid.bid)) {
            *a->again++ = bid.lane;
            continue;
        }
        input->in_bid = 0;
        bid.bid = ws_bid(bid.bid >> 16, ws_turns_away(input->in_port, output->in_pointer));
        output->out_bid = WS_MAX(output->out_bid, bid.bid);
        a->bids[count++] = bid;
    }
    return count;
}

WS_INLINE void move_flits(allocator *a, const ws_block *block, uint32_t bidders)
{
    const ws_wheel wheel = block->wheel;
    uint32_t now = ws_wheel_queue(&wheel, block->cycle, 0);

    for (uint32_t i = 0; i < bidders; i++) {
        ws_switch_bid bid = a->bids[i];
        ws_link *input = &a->links[bid.lane >> a->bits], *output = &a->links[bid.out >> a->bits];
        ws_lane *lane = &a->lanes[bid.lane];

        *a->again = *a->tails = bid.lane;
        if (WS_UNLIKELY(output->out_bid != bid.bid)) {
            a->again++;
            continue;
        }

        uint32_t count = --lane->count, remaining = --lane->remaining;

        a->again += (count != 0) & (remaining != 0);
        a->tails += remaining == 0;
        a->lanes[bid.out].credits--;
        output->out_bid = 0;
        output->in_pointer = (uint8_t)(input->in_port + 1);
        input->out_pointer = (uint8_t)(output->out_port + 1);
        input->vc_pointer = (uint8_t)((bid.lane & a->vc_mask) + 1);
        ws_wheel_push(&wheel, (now + output->forward) & wheel.mask, bid.out);
        ws_wheel_push(&wheel, (now + input->backward) & wheel.mask, bid.lane);
    }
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
                                  WS_VEC_RESERVE(wheel->arena, &block->tails, ready.count)))
        return false;

    allocator a = {.lanes = fabric->lanes,
                   .links = fabric->links,
                   .bits = fabric->vc_bits,
                   .vc_mask = (1U << fabric->vc_bits) - 1,
                   .bids = block->bids.items,
                   .again = again,
                   .tails = block->tails.items};
    uint32_t bidders = bid_at_outputs(&a, bid_at_inputs(&a, ready));

    if (block->busy_ports.count)
        ws_trees_send(block);
    move_flits(&a, block, bidders);
    ws_wheel_close(wheel, next, a.again);
    ws_wheel_take(wheel, block->cycle, WS_Q_NOWHERE);
    for (const uint32_t *tail = block->tails.items; tail < a.tails; tail++)
        end_packet(block, &a, *tail);
    return a.tails != block->tails.items;
}
