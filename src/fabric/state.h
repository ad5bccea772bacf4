/* The fabric while it runs. Links, lanes and arcs have a sending end and a receiving end, which may
 * be in different partitions; each field belongs to one end, and only that end touches it. */
#ifndef WS_FABRIC_STATE_H
#define WS_FABRIC_STATE_H

#include "base/pool.h"
#include "base/random.h"
#include "fabric/schedule/graph.h"
#include "fabric/wheel.h"

/* A node's links are numbered as its input ports are, and go on with these. The source's queue
 * poses as an input, so that the injection link is won and credited like any other. */
enum { WS_SOURCE_LINK = WS_PORTS, WS_FIRST_SINK_LINK };

typedef struct {
    /* The sender's. */
    uint32_t out_bid;  /* the best bid for it in this cycle, or 0 */
    uint32_t forward;  /* the queue that a flit sent on it joins, relative to this cycle's first */
    uint16_t free_vcs; /* held by no packet */
    uint8_t out_port;  /* ejection channels count on from WS_TERMINAL_PORT */
    uint8_t last_in;   /* the input that it last took a flit from */
    uint8_t takers;    /* packets that hold one of its VCs, plus 1 if trees want it */
    bool closed;       /* an ejection channel whose endpoint has no room */
    /* The receiver's. */
    uint32_t node;
    uint8_t in_port;
    uint8_t senders;             /* its lanes that hold a VC of an output */
    uint8_t last_out, last_lane; /* of the last flit to leave it: the port, the lane's low bits */
    uint32_t in_bid;             /* the best bid among its lanes in this cycle, or 0 */
    uint32_t backward;           /* like `forward`, for the credit of a flit that leaves it */
} ws_link;

/* One VC of a link. Body flits say nothing that a count does not, so a buffer is a count of flits
 * and a queue of the packets whose heads are in it or on their way. */
typedef struct {
    /* The receiver's. */
    uint32_t count;
    uint32_t remaining; /* flits yet to leave, of the packet that holds `out`; 0 if none does */
    uint32_t out;       /* a lane */
    uint32_t packets;   /* a queue of worms */
    uint16_t rank, peak;
    uint8_t out_vc_pointer;
    /* The sender's. */
    uint8_t in_vc_pointer;
    uint16_t credits;
    uint32_t waiter; /* who sleeps until a credit comes: see switch/lanes.h */
    uint32_t vc_bid; /* the best bid for it in this cycle, or 0 */
} ws_lane;

/* Kinds of worm: a study's, an endpoint's, and a unicast collective's. */
enum { WS_MEASURED, WS_UNMEASURED, WS_MESSAGE, WS_CHUNK };

/* A worm: a unicast packet, stretched over the lanes that it holds. */
typedef struct {
    uint32_t next;
    uint32_t flits;
    uint64_t created, injected; /* cycles */
    uint32_t cargo;             /* of a WS_MESSAGE its ws_packet, and of a WS_CHUNK its token */
    uint16_t destination, hops;
    uint8_t kind, coins;
    uint8_t channel; /* by which it was ejected */
} ws_worm;

/* The room for a token's data is a multiple of this. */
enum { WS_TOKEN_STRIDE = 16 };

/* A chunk of a collective's data. */
typedef struct {
    uint32_t next;
    uint32_t arc;
    uint64_t sequence;          /* round << 32 | its number among its tree's chunks */
    uint64_t created, injected; /* cycles, of its earliest contribution */
    uint32_t bytes;
    uint32_t copies; /* in a switch: outputs that have yet to send it */
    uint64_t data[];
} ws_token;

/* Large graphs miss the host's cache, so these two hold all that a flit needs of its ws_arc and
 * its ws_vertex, each in half a line. */
typedef struct {
    uint32_t from, to, link;
    uint32_t stream; /* if one end is the terminal */
    uint16_t rank;   /* of all its flits or, if `ages_count`, the height to rank each by */
    /* The sender's. */
    bool starved;         /* its flit found no slot left, and waits apart */
    uint32_t next;        /* the token to send; later ones follow it */
    uint32_t outstanding; /* slots that it holds at the receiver */
    /* The receiver's: tokens that wait for the vertex's other inputs, queued as worms are. */
    uint32_t waiting;
} ws_arc_state;

typedef struct {
    uint32_t node, tree, first_out, first_in;
    uint8_t outs, ins;
    uint8_t present;   /* inputs that have the next chunk */
    uint32_t last;     /* in a switch: the latest token that it made, while that is still there */
    uint64_t sequence; /* of the next chunk */
} ws_vertex_state;

/* The longest that a batch's packet took to any of its destinations. */
typedef struct {
    uint64_t since_created, since_injected;
} ws_batch_latency;

/* A partition's counts. */
typedef struct {
    ws_histogram packet_latency, network_latency;
    uint64_t last_arrival;
    uint64_t hops, packets;  /* of the unicast packets that were measured */
    uint64_t flits_accepted; /* in the window of measurement */
    uint64_t values_checked, values_checksum;
    uint64_t traffic_owed; /* measured packets under way, and sources that may send more */
    ws_batch_latency *batch;
} ws_fabric_counts;

typedef WS_VEC(uint64_t) ws_outbox;

/* The nodes of one partition. */
typedef struct {
    ws_component component;
    ws_fabric *fabric;
    const ws_fabric_config *config;
    uint32_t index;
    uint64_t cycle; /* the one being simulated, or the last that was */
    ws_wheel wheel; /* also names the arena, and where errors go */
    ws_pool worms, messages, tokens;
    WS_VEC(struct ws_vc_request) requests; /* head flits that wait for a VC */
    ws_pool parked;                        /* and those that have gone to sleep */
    WS_VEC(struct ws_switch_bid) bids;
    WS_VEC(uint32_t) tails;
    ws_queue busy_ports; /* links with table-routed flits to send */
    uint32_t runs;       /* lanes that are in one */
    bool has_seen_runs;  /* its own or a neighbour's; until then, counts are true as they stand */
    ws_outbox *outboxes; /* one for each partition */
    ws_fabric_counts *counts;
} ws_block;

struct ws_fabric {
    ws_arena *arena;
    const ws_fabric_config *config;
    uint64_t seed;
    ws_block **blocks;
    uint32_t block_count;
    uint32_t *block_of; /* each node */

    uint32_t links_per_node;
    uint32_t vc_bits; /* a lane is link << vc_bits | VC */
    ws_link *links;
    uint64_t *link_flits; /* of unicast packets, carried by each */
    ws_lane *lanes;
    uint32_t *parked_at;             /* each node's list of parked heads */
    struct ws_run *runs;             /* one for each lane */
    struct ws_tree_port *tree_ports; /* one for each link, once a collective is planned */
    struct ws_terminal *terminals;

    ws_graph graph;
    WS_VEC(ws_arc_state) arcs;
    WS_VEC(ws_u128) set_aside; /* by arc: the offer of a flit that found no slot */
    WS_VEC(ws_vertex_state) vertices;
    WS_VEC(struct ws_stream) streams;
    WS_VEC(struct ws_roster) rosters; /* one for each plan */

    struct ws_traffic *traffic; /* at most one of these two is set */
    struct ws_batch *batch;
    uint64_t measure_from, measure_until; /* cycles */
};

static inline ws_block *ws_block_of(const ws_fabric *fabric, uint32_t node)
{
    return fabric->blocks[fabric->block_of[node]];
}

static inline uint32_t ws_node_link(const ws_fabric *fabric, uint32_t node, uint32_t number)
{
    return node * fabric->links_per_node + number;
}

/* The link that leaves a node by a port which has one. */
static inline uint32_t ws_output_link(const ws_fabric *fabric, uint32_t node, uint32_t port)
{
    return ws_node_link(fabric, fabric->config->grid.nodes[node].neighbor[port], port ^ 1);
}

static inline uint32_t ws_lane_node(const ws_fabric *fabric, uint32_t lane)
{
    return fabric->links[lane >> fabric->vc_bits].node;
}

static inline ws_worm *ws_worm_at(const ws_block *block, uint32_t index)
{
    return (ws_worm *)(void *)block->worms.items + index;
}

static inline ws_token *ws_token_at(const ws_block *block, uint32_t index)
{
    return ws_pool_at(&block->tokens, index);
}

/* A record of one of the block's pools, or 0 if memory ran out, which fails the run. */
static inline uint32_t ws_block_take(ws_block *block, ws_pool *pool)
{
    return ws_pool_take(pool, block->wheel.arena, block->wheel.error);
}

/* Takes a record and fills its first `bytes` from outside the pool. */
static inline uint32_t ws_block_store(ws_block *block, ws_pool *pool, const void *record,
                                      size_t bytes)
{
    uint32_t index = ws_block_take(block, pool);

    if (index)
        memcpy(ws_pool_at(pool, index), record, bytes);
    return index;
}

static inline size_t ws_token_size(const ws_token *token)
{
    return sizeof *token + ws_round_up(token->bytes, sizeof *token->data);
}

/* Counts `flits` that reach sinks in each of `cycles` cycles, as far as those are measured. */
static inline void ws_count_accepted(const ws_block *block, uint64_t first, uint32_t cycles,
                                     uint32_t flits)
{
    uint64_t from = WS_MAX(first, block->fabric->measure_from);
    uint64_t until = WS_MIN(first + cycles, block->fabric->measure_until);

    if (from < until)
        block->counts->flits_accepted += (until - from) * flits;
}

/* Passes on the result of growing a container, and fails the run if it is false. */
static inline bool ws_block_grew(const ws_block *block, bool grew)
{
    if (WS_UNLIKELY(!grew))
        (void)ws_fail_memory(block->wheel.error);
    return grew;
}

/* A queue of worms is the index of the last, whose `next` is the first; 0 if empty. */
static inline void ws_worms_append(ws_worm *worms, uint32_t *queue, uint32_t index)
{
    ws_worm *worm = &worms[index];

    worm->next = index;
    if (*queue) {
        worm->next = worms[*queue].next;
        worms[*queue].next = index;
    }
    *queue = index;
}

static inline uint32_t ws_worms_pop(ws_worm *worms, uint32_t *queue)
{
    ws_worm *last = &worms[*queue];
    uint32_t first = last->next;

    if (first == *queue)
        *queue = 0;
    else
        last->next = worms[first].next;
    return first;
}

#endif
