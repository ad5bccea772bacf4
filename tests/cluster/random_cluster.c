#include "cluster/random_cluster.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

enum { NODES_MAX = 18, GPU_NODES_MAX = 6, BUFFER_BYTES = 160 << 10 };

typedef struct {
    fixture *f;
    ws_random random;
    random_cluster cluster;
    random_job *job;  /* the one being made, */
    uint32_t members; /* and its nodes, as a set of bits */
} maker;

#define TEXT(m, ...) ws_arena_printf(&(m)->f->arena, __VA_ARGS__)

static uint32_t between(maker *m, uint32_t least, uint32_t most)
{
    return least + (uint32_t)ws_random_below(&m->random, most - least + 1);
}

static bool one_in(maker *m, uint32_t chances)
{
    return between(m, 1, chances) == 1;
}

static const char *choose(maker *m, const char *options)
{
    char *rest;
    uint32_t least = (uint32_t)strtoul(options, &rest, 10), count = 1;

    if (*rest == '~')
        return TEXT(m, "%u", between(m, least, (uint32_t)strtoul(rest + 1, NULL, 10)));
    for (const char *at = options; *at != '>'; at++)
        count += *at == '|';
    for (uint32_t skip = between(m, 0, count - 1); skip > 0; skip--)
        options = strchr(options, '|') + 1;
    return TEXT(m, "%.*s", (int)strcspn(options, "|>"), options);
}

/* Replaces each `<a|b|c>` by one of them, and each `<1~9>` by a number in that range. */
static const char *vary(maker *m, const char *form)
{
    const char *text = "";

    for (const char *open; (open = strchr(form, '<')); form = strchr(open, '>') + 1)
        text = TEXT(m, "%s%.*s%s", text, (int)(open - form), form, choose(m, open + 1));
    return TEXT(m, "%s%s", text, form);
}

static const char *make_fabric(maker *m)
{
    random_cluster *c = &m->cluster;

    do {
        for (uint32_t d = 0; d < 3; d++)
            c->radix[d] = between(m, 1, 5 - d);
        c->nodes = c->radix[0] * c->radix[1] * c->radix[2];
    } while (c->nodes > (c->has_gpu ? GPU_NODES_MAX : NODES_MAX));
    c->ideal = one_in(m, 8);
    c->mesh = !c->ideal && one_in(m, 3);
    return TEXT(m,
                "fabric: {topology: %s, shape: [%u, %u, %u], routing: %s,\n"
                "  clock: <156.25|175|333|1000> MHz, vc_depth: <1|2|5|8|30|72|300>,\n"
                "  link_latency: <1|2|7|28> cycles, credit_delay: <0~3> cycles,\n"
                "  terminal_latency: <0~2> cycles, ejection_width: <1|1|2|7>,\n"
                "  pipeline: {route: <0~3> cycles, allocate: <0~2> cycles, lookup: <1~4> cycles,\n"
                "             traverse: <1~3> cycles},\n"
                "  flit_payload: <16|24|64|128>, header_flits: <0~2>, footer_flits: <0~1>,\n"
                "  arbitration: <round_robin|priority|oldest>, counters: <totals|links|buffers>,\n"
                "  collectives: <static|online|unicast>, scheduler: <balanced|balanced|ocr|rpm>,\n"
                "  pool: {slots: <0|3|64|1024>, window: <1|4|128|128>},\n"
                "  unicast: {algorithm: <auto|tree|ring>, segment: <40|256|1024|8192>,\n"
                "            relay_delay: <0|0|3|700> cycles}}\n",
                c->ideal  ? "ideal"
                : c->mesh ? "mesh"
                          : "torus",
                c->radix[0], c->radix[1], c->radix[2],
                c->mesh
                    ? "<dor, vcs: 1|dor, vcs: 3|adaptive, vcs: 2|adaptive, vcs: 4>"
                    : "<dor, vcs: 2|dor, vcs: 2|dor, vcs: 6|adaptive, vcs: 3|adaptive, vcs: 5>");
}

static const char nic_form[] =
    "nic: {max_payload: <200|1024|4096>, dma_engines: <1~3>, send_buffer: <4|9|32> KiB,\n"
    "  receive_buffer: <4|9|32> KiB, eager: {limit: <0|600|65535>, buffer: <4|128> KiB},\n"
    "  processor: {clock: <200|700> MHz, request: <0|100> cycles, completion: <0|60> cycles},\n"
    "  tlb: {enabled: <true|true|false>, entries: <2|4|32>, ways: <0|1|2>,\n"
    "        hit_latency: <0|124> ns, replacement: <lru|fifo|random|mru>,\n"
    "        fill: <miss|registration>, invalidate: <buffer|all>, hit_under_miss: <true|false>},\n"
    "  pcie: {generation: <1~5>, lanes: <4|8|16>, read_request: <128|512|4096>, tags: <1|3|32>,\n"
    "         latency: <0|250> ns},\n"
    "  host: {page: <4|4|2048> KiB, post: <0|200|2600> ns, pin: <0|5> us},\n"
    "  gpu: {page: <4|64> KiB, access: <peer_to_peer|staged>, read_window: <4|32> KiB,\n"
    "        copy_latency: <0|1|5> us}}\n";

static const char gpu_form[] =
    "include: [v100.yaml]\n"
    "gpu: {sms: <3~5>, scheduler: <gto|lrr|two_level>, launch_latency: <0|300|3000> cycles,\n"
    "  l2: {size: 64 KiB, slices: <1|2|4>}, dram: {channels: 1},\n"
    "  sharing: {policy: <serial|leftover|spatial|smk|nura|fair>, epoch: <200|5000> cycles,\n"
    "            lending: {policy: <paying|always>}, steady: %s}}\n";

static void make_machine(maker *m)
{
    random_cluster *c = &m->cluster;

    *c = (random_cluster){.radix = {1, 1, 1}, .nodes = 1};
    c->has_gpu = one_in(m, 3);
    c->has_nic = !one_in(m, 3);
    c->has_fabric = !one_in(m, 12);
    c->steady = c->has_gpu && one_in(m, 5);

    const char *fabric = c->has_fabric ? make_fabric(m) : "";
    c->machine = vary(
        m,
        TEXT(m,
             "%s%s%scluster: {mapping: <linear|spread|random>, reuse_kernels: <false|false|true>,\n"
             "  direct: {eager_limit: <0|600|65535>, packet_payload: <100|1024|4096>}}\n",
             c->has_gpu ? TEXT(m, gpu_form, c->steady ? "true" : "false") : "",
             c->has_nic ? nic_form : "", fabric));
}

/* Some of a set of nodes, and at least one. */
static uint32_t some_of(maker *m, uint32_t nodes)
{
    uint32_t some = (uint32_t)ws_random_next(&m->random) & nodes;

    return some ? some : nodes;
}

static const char *list_nodes(maker *m, uint32_t nodes)
{
    uint64_t left = nodes;
    const char *text = TEXT(m, "%u", ws_take_lowest(&left));

    while (left) {
        uint32_t node = ws_take_lowest(&left);
        text = one_in(m, 2) ? TEXT(m, "%s, %u", text, node) : TEXT(m, "%u, %s", node, text);
    }
    return text;
}

/* As likely to be tiny as large, and sometimes empty. */
static uint32_t some_bytes(maker *m, uint32_t most_bits)
{
    return between(m, 0, 1U << between(m, 1, most_bits));
}

static const char *make_compute(maker *m, uint32_t takers)
{
    uint32_t ns = some_bytes(m, 14);

    (void)takers;
    m->job->least_ns = WS_MAX(m->job->least_ns, ns);
    return TEXT(m, "compute: {time: %u ns, cpu: <0~1>, ", ns);
}

static const char *make_kernel(maker *m, uint32_t takers)
{
    uint32_t grid = between(m, 1, 12), threads = between(m, 1, 128), length = between(m, 1, 30);

    m->job->warp_instructions += ws_popcount(takers) * grid * ws_ceil_div(threads, 32) * length;
    return TEXT(m,
                "kernel: {synthetic: {grid: %u, block: %u, instructions: %u, registers: <16|255>,"
                " shared_bytes: <0|0|40|60> KiB, pattern: <stream|random|broadcast>, mix: {fp32: 6,"
                " load: <0~2>, store: <0~1>, atomic: <0~1>, shared_load: <0~1>, barrier: <0~1>}}, ",
                grid, threads, length);
}

static const char *make_copy(maker *m, uint32_t takers)
{
    (void)takers;
    return TEXT(m, "copy: {size: %u, into: <host|gpu><|, buffer: b>, ", some_bytes(m, 17));
}

static const char *make_registration(maker *m, uint32_t takers)
{
    (void)takers;
    return vary(m, "<register|deregister>: {buffer: c, ");
}

/* At the edge of a mesh a node has nobody to send to. */
static uint32_t count_senders(const random_cluster *c, uint32_t takers, uint32_t direction)
{
    uint32_t d = direction / 2, stride = d == 0 ? 1 : c->radix[0] * (d == 1 ? 1 : c->radix[1]);
    uint32_t edge = direction % 2 ? 0 : c->radix[d] - 1, count = 0;

    for (uint64_t left = takers; left;)
        count += ws_take_lowest(&left) / stride % c->radix[d] != edge || !c->mesh;
    return count;
}

static const char *make_transfer(maker *m, uint32_t takers)
{
    static const char *const directions[] = {"+x", "-x", "+y", "-y", "+z", "-z"};
    uint32_t bytes = some_bytes(m, 15), count = one_in(m, 3) ? between(m, 2, 4) : 1;
    uint32_t direction = between(m, 0, 7), where = between(m, 0, 9);
    uint64_t messages = count * (direction < 6 ? count_senders(&m->cluster, takers, direction)
                                               : ws_popcount(takers));
    const char *ends = "from: <host|gpu>, into: <host|gpu>, offset: <0|0|4090>";

    m->job->messages += messages;
    m->job->transfers += messages;
    m->job->bytes += messages * bytes;
    if (where < 2) {
        ends = "buffer: <a|b>, offset: <0~70000>, local: <a|b>, local_offset: <0~70000>";
    } else if (where == 2 && m->cluster.has_nic) {
        ends = "buffer: c";
        m->job->races = true;
    } else if (where == 3 && bytes && m->cluster.has_nic) {
        ends = TEXT(m, "buffer: <a|b>, offset: %u", BUFFER_BYTES - bytes + 1);
        m->job->overruns += messages;
    }
    return TEXT(m, "<put|get>: {to: %s, size: %u, count: %u, %s, ",
                direction < 6 ? directions[direction] : TEXT(m, "<0~%u>", m->cluster.nodes - 1),
                bytes, count, ends);
}

static const char *make_collective(maker *m, uint32_t takers)
{
    enum { MULTICAST, REDUCE, ALLREDUCE, REDUCE_SCATTER, ALLGATHER, ALLTOALL, BARRIER };
    static const char *const names[] = {"multicast", "reduce",   "allreduce", "reduce_scatter",
                                        "allgather", "alltoall", "barrier"};
    uint32_t kind = between(m, MULTICAST, BARRIER), members = ws_popcount(takers);
    uint32_t bytes = kind == BARRIER ? 0 : some_bytes(m, kind == ALLGATHER ? 10 : 13);
    bool reduces = kind >= REDUCE && kind <= REDUCE_SCATTER;
    uint32_t senders = kind == MULTICAST ? 1 : members;

    /* What is only moved goes nowhere among one node, and an all-to-all's own share stays. */
    if (members > 1 || reduces || kind == BARRIER) {
        m->job->messages += senders;
        m->job->bytes += (uint64_t)bytes * (senders - (kind == ALLTOALL));
    }
    if (kind == BARRIER)
        return "barrier: {";
    return TEXT(m, "%s: {size: %u, from: <host|gpu>, <into: host|into: gpu|buffer: a>%s%s, ",
                names[kind], bytes, reduces ? ", op: <sum|min|max>, type: <f32|f64|i32|i64>" : "",
                kind <= REDUCE ? TEXT(m, ", root: %u", ws_lowest(some_of(m, takers))) : "");
}

static const char *make_step(maker *m, uint32_t number)
{
    const random_cluster *c = &m->cluster;
    const struct {
        bool possible;
        const char *(*make)(maker *m, uint32_t takers);
    } kinds[] = {{true, make_compute},
                 {c->has_gpu, make_kernel},
                 {c->has_gpu, make_kernel},
                 {c->has_nic, make_copy},
                 {c->has_nic, make_registration},
                 {c->has_fabric, make_transfer},
                 {c->has_fabric, make_transfer},
                 {c->has_fabric, make_collective},
                 {c->has_fabric, make_collective}};
    uint32_t takers = one_in(m, 4) ? some_of(m, m->members) : m->members, kind;

    do
        kind = between(m, 0, WS_LENGTH(kinds) - 1);
    while (!kinds[kind].possible);

    const char *after =
        number && one_in(m, 4) ? TEXT(m, ", after: [s<0~%u>]", number - 1) : "<|||, after: []>";
    const char *start = kinds[kind].make(m, takers);
    return TEXT(m, "\n  %sname: s%u%s%s},", start, number, after,
                takers == m->members ? "" : TEXT(m, ", nodes: [%s]", list_nodes(m, takers)));
}

static const char *make_steps(maker *m)
{
    const char *steps = "";

    for (uint32_t number = 0, count = between(m, 1, 7); number < count; number++)
        steps = TEXT(m, "%s%s", steps, make_step(m, number));
    return TEXT(m,
                "buffers: {a: {size: %u, in: host}, b: {size: %u, in: gpu},"
                " c: {size: %u, in: <host|gpu>}}, steps: [%s]",
                BUFFER_BYTES, BUFFER_BYTES, BUFFER_BYTES, steps);
}

/* Every rank takes its part in one common order of messages, so the trace cannot deadlock. Each
 * operation waits for the rank's one before to start or to end. */
static const char *make_trace(maker *m)
{
    uint32_t ranks = ws_popcount(m->members), operations[NODES_MAX] = {0};
    const char *bodies[NODES_MAX], *text = TEXT(m, "num_ranks %u\n", ranks);

    for (uint32_t rank = 0; rank < ranks; rank++)
        bodies[rank] = "l0: calc <0|100|20000>\n";
    for (uint32_t tag = between(m, 1, 4 * ranks); ranks > 1 && tag > 0; tag--) {
        uint32_t bytes = some_bytes(m, 15), ends[2] = {between(m, 0, ranks - 1)};

        ends[1] = (ends[0] + between(m, 1, ranks - 1)) % ranks;
        for (uint32_t end = 0; end < 2; end++) {
            uint32_t label = ++operations[ends[end]];
            bodies[ends[end]] =
                TEXT(m, "%sl%u: %s %ub %s tag %u\nl%u <requires|irequires> l%u\n",
                     bodies[ends[end]], label, end ? "recv" : "send", bytes,
                     end ? TEXT(m, "from <%u|-1>", ends[0]) : TEXT(m, "to %u", ends[1]), tag, label,
                     label - 1);
        }
        m->job->messages++;
        m->job->transfers++;
        m->job->bytes += bytes;
    }
    for (uint32_t rank = 0; rank < ranks; rank++)
        text = TEXT(m, "%srank %u {\n%s}\n", text, rank, vary(m, bodies[rank]));

    const char *name = TEXT(m, "%u.goal", m->cluster.job_count);
    scratch_file(m->f, name, text);
    return TEXT(m, "goal: %s, in: <host|gpu>", name);
}

static void make_job(maker *m)
{
    random_job *job = m->job = &m->cluster.jobs[m->cluster.job_count];
    uint32_t all = (1U << m->cluster.nodes) - 1, repeat = between(m, 1, 3);

    m->members = one_in(m, 2) ? some_of(m, all) : all;

    const char *work = m->cluster.has_fabric && one_in(m, 5) ? make_trace(m) : make_steps(m);
    job->workload =
        vary(m, TEXT(m,
                     "jobs: [{name: j%u, nodes: [%s], repeat: %u, arrival: <0|0|700|9001> ns,"
                     "<||| qos: 0.8,> %s}]\n",
                     m->cluster.job_count++, list_nodes(m, m->members), repeat, work));
    job->iterations = (uint64_t)repeat * ws_popcount(m->members);
    job->messages *= repeat;
    job->bytes *= repeat;
    job->warp_instructions *= repeat;
    job->transfers *= repeat;
    job->overruns *= repeat;
    job->least_ns *= repeat;
}

random_cluster make_random_cluster(fixture *f, uint64_t seed)
{
    maker m = {.f = f, .random = ws_random_stream(seed, 0)};

    make_machine(&m);
    for (uint32_t jobs = between(&m, 1, RANDOM_JOBS_MAX); jobs > 0; jobs--)
        make_job(&m);
    return m.cluster;
}
