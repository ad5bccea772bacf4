#include "plain_router.h"

#include "base/bits.h"
#include "base/vec.h"

enum { PORTS = 7, TERMINAL = 6, NONE = -1 };

typedef struct {
    int packet, number, arrives;
} flit;

typedef struct {
    WS_RING(flit) flits; /* those on the wire too */
    enum { IDLE, ROUTED, SENDING } state;
    int ready; /* the cycle from which it may bid */
    int port, first_vc, vc_count, vc;
    int pointer;
} input_vc;

typedef struct {
    WS_RING(int) credits; /* the cycle from which each can be used */
    bool held;
    int pointer;
} output_vc;

typedef struct {
    input_vc in[PORTS][PLAIN_VCS_MAX];
    output_vc out[PORTS][PLAIN_VCS_MAX], source[PLAIN_VCS_MAX];
    int vc_pointer[PORTS], out_pointer[PORTS], in_pointer[PORTS];
    int packet, sent, vc; /* the source's */
} router;

typedef struct {
    ws_arena *arena;
    plain_config c;
    plain_packet *packets;
    int count, left, now, peak;
    router *routers;
} network;

static int stride(const network *n, int d)
{
    return d ? n->c.radix[d - 1] * stride(n, d - 1) : 1;
}

static int coordinate(const network *n, int node, int d)
{
    return node / stride(n, d) % n->c.radix[d];
}

static router *beyond(const network *n, int node, int port)
{
    int d = port / 2, k = n->c.radix[d], at = coordinate(n, node, d);

    return &n->routers[node + ((at + (port % 2 ? k - 1 : 1)) % k - at) * stride(n, d)];
}

static void give_credit(const network *n, output_vc *vc, int cycle)
{
    assert_true(WS_RING_PUSH(n->arena, &vc->credits, cycle));
}

static bool has_credit(const network *n, const output_vc *vc)
{
    return vc->credits.count && WS_RING_FRONT(&vc->credits) <= n->now;
}

static int flits_in(const network *n, const input_vc *vc)
{
    uint32_t count = vc->flits.count;

    while (count && WS_RING_AT(&vc->flits, count - 1).arrives > n->now)
        count--;
    return (int)count;
}

static void route(const network *n, int node, int port, int number, input_vc *vc)
{
    int destination = n->packets[WS_RING_FRONT(&vc->flits).packet].destination;

    *vc = (input_vc){vc->flits, ROUTED, n->now + n->c.route, TERMINAL, 0,
                     n->c.vcs,  NONE,   vc->pointer};
    for (int d = 0; d < 3; d++) {
        int k = n->c.radix[d], way = coordinate(n, destination, d) - coordinate(n, node, d);

        if (!way)
            continue;
        vc->port = 2 * d + (n->c.torus ? (way + k) % k > k / 2 : way < 0);
        if (n->c.torus) {
            vc->vc_count = n->c.vcs / 2;
            vc->first_vc = (port / 2 == d ? number >= vc->vc_count : way < 0) ? vc->vc_count : 0;
        }
        return;
    }
}

static void allocate_vcs(const network *n, router *r)
{
    int v = n->c.vcs, all = PORTS * v, wants[PORTS * PLAIN_VCS_MAX];
    uint64_t wanted = 0;

    for (int i = 0; i < all; i++) {
        const input_vc *vc = &r->in[i / v][i % v];

        wants[i] = NONE;
        for (int turn = 0;
             vc->state == ROUTED && vc->ready <= n->now && turn < all && wants[i] == NONE; turn++) {
            int o = (vc->pointer + turn) % all, offset = o % v - vc->first_vc;

            if (o / v == vc->port && offset >= 0 && offset < vc->vc_count &&
                !r->out[o / v][o % v].held)
                wanted |= ws_bit((uint32_t)(wants[i] = o));
        }
    }
    while (wanted) {
        int o = (int)ws_take_lowest(&wanted);
        output_vc *out = &r->out[o / v][o % v];
        int i = out->pointer % all;

        while (wants[i] != o)
            i = (i + 1) % all;

        input_vc *vc = &r->in[i / v][i % v];

        out->held = true;
        out->pointer = i + 1;
        vc->state = SENDING;
        vc->ready = n->now + n->c.allocate;
        vc->vc = o % v;
        vc->pointer = o + 1;
    }
}

static void move(network *n, int node, int port, int number)
{
    const plain_config *c = &n->c;
    router *r = &n->routers[node];
    input_vc *vc = &r->in[port][number];
    output_vc *out = &r->out[vc->port][vc->vc];
    flit moved = WS_RING_FRONT(&vc->flits);
    bool tail = moved.number == n->packets[moved.packet].flits - 1;

    WS_RING_POP(&vc->flits);
    WS_RING_POP(&out->credits);
    if (port == TERMINAL)
        give_credit(n, &r->source[number], n->now + 1 + c->terminal);
    else
        give_credit(n, &beyond(n, node, port)->out[port ^ 1][number],
                    n->now + 1 + c->link + c->credit);
    moved.arrives = n->now + c->traverse + (vc->port == TERMINAL ? c->terminal : c->link);
    if (vc->port == TERMINAL) {
        give_credit(n, out, moved.arrives + 1 + c->terminal + c->credit);
        n->packets[moved.packet].arrived = moved.arrives;
        n->left -= tail;
    } else {
        input_vc *next = &beyond(n, node, vc->port)->in[vc->port ^ 1][vc->vc];

        assert_true(WS_RING_PUSH(n->arena, &next->flits, moved));
    }
    if (tail) {
        out->held = false;
        vc->state = IDLE;
    }
}

/* The VC that an input puts forward, or NONE. */
static int pick_vc(const network *n, const router *r, int port)
{
    int for_output[PORTS] = {NONE, NONE, NONE, NONE, NONE, NONE, NONE};

    for (int turn = n->c.vcs; turn-- > 0;) {
        int number = (r->vc_pointer[port] + turn) % n->c.vcs;
        const input_vc *vc = &r->in[port][number];

        if (vc->state == SENDING && vc->ready <= n->now && flits_in(n, vc) &&
            has_credit(n, &r->out[vc->port][vc->vc]))
            for_output[vc->port] = number;
    }
    for (int turn = 0; turn < PORTS; turn++)
        if (for_output[(r->out_pointer[port] + turn) % PORTS] != NONE)
            return for_output[(r->out_pointer[port] + turn) % PORTS];
    return NONE;
}

static void allocate_switch(network *n, int node)
{
    router *r = &n->routers[node];
    int picked[PORTS];

    for (int port = 0; port < PORTS; port++)
        picked[port] = pick_vc(n, r, port);
    for (int output = 0; output < PORTS; output++)
        for (int turn = 0; turn < PORTS; turn++) {
            int port = (r->in_pointer[output] + turn) % PORTS;

            if (picked[port] == NONE || r->in[port][picked[port]].port != output)
                continue;
            r->vc_pointer[port] = picked[port] + 1;
            r->out_pointer[port] = output + 1;
            r->in_pointer[output] = port + 1;
            move(n, node, port, picked[port]);
            break;
        }
}

static void inject(const network *n, int node)
{
    router *r = &n->routers[node];

    while (r->packet < n->count && n->packets[r->packet].source != node)
        r->packet++;
    if (r->packet == n->count || n->packets[r->packet].created > n->now)
        return;
    for (int turn = 1; !r->sent && turn <= n->c.vcs; turn++)
        if (has_credit(n, &r->source[(r->vc + turn) % n->c.vcs])) {
            r->vc = (r->vc + turn) % n->c.vcs;
            break;
        }
    if (!has_credit(n, &r->source[r->vc]))
        return;
    WS_RING_POP(&r->source[r->vc].credits);
    assert_true(WS_RING_PUSH(n->arena, &r->in[TERMINAL][r->vc].flits,
                             (flit){r->packet, r->sent, n->now + 1 + n->c.terminal}));
    if (++r->sent == n->packets[r->packet].flits) {
        r->packet++;
        r->sent = 0;
    }
}

static void step(network *n, int node)
{
    router *r = &n->routers[node];

    inject(n, node);
    for (int port = 0; port < PORTS; port++)
        for (int number = 0; number < n->c.vcs; number++) {
            input_vc *vc = &r->in[port][number];
            int held = flits_in(n, vc);

            n->peak = WS_MAX(n->peak, held);
            if (vc->state == IDLE && held)
                route(n, node, port, number, vc);
        }
    allocate_vcs(n, r);
    allocate_switch(n, node);
}

int plain_run(fixture *f, const plain_config *config, plain_packet *packets, int count)
{
    network n = {
        .arena = &f->arena, .c = *config, .packets = packets, .count = count, .left = count};
    int nodes = stride(&n, 3);

    n.routers = WS_NEW(n.arena, router, (size_t)nodes);
    for (router *r = n.routers; r < n.routers + nodes; r++) {
        r->vc = NONE + n.c.vcs;
        for (int i = 0; i < n.c.vcs * n.c.depth; i++)
            for (int port = 0; port <= PORTS; port++)
                give_credit(&n, port < PORTS ? &r->out[port][i % n.c.vcs] : &r->source[i % n.c.vcs],
                            0);
    }
    for (; n.left; n.now++)
        for (int node = 0; node < nodes; node++)
            step(&n, node);
    return n.peak;
}
