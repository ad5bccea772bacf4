/* How each measurement on a real card is repeated in the simulator. */
#include "hardware/comparison.h"

#include "base/bits.h"
#include "base/json.h"

#include <math.h>
#include <string.h>

#define H100 "tests/hardware/h100/"
#define PUBLISHED "../shared/hardware/"
#define FORMAT(...) ws_arena_printf(c->arena, __VA_ARGS__)
#define KERNEL(launch, with) "{kernel: {launch: " launch ", with: {" with "}}}"

enum { KIB = 1024, MIB = KIB * KIB };

typedef struct {
    const char *name, *machine;
    uint32_t l2_mib;
} card;

static const card cards[] = {
    {"V100", "v100.yaml", 6}, {"A100-80", "a100.yaml", 40}, {"H100-PCIe", "h100-pcie.yaml", 50}};

static const card *card_named(const char *name)
{
    for (size_t i = 0; i < WS_LENGTH(cards); i++)
        if (strcmp(cards[i].name, name) == 0)
            return &cards[i];
    return NULL;
}

/* Runs one job, and gives the results of its last kernel. */
static ws_status run_steps(comparison *c, const char *machine, const char *gpu, const char *steps,
                           json_t **kernel)
{
    json_t *results;

    WS_TRY(run_jobs(c, machine, gpu, FORMAT("[{name: job, steps: [%s]}]", steps), &results));
    json_t *kernels =
        json_object_get(json_array_get(json_object_get(results, "jobs"), 0), "kernels");
    *kernel = json_array_get(kernels, json_array_size(kernels) - 1);
    return WS_OK;
}

/* Runs a warm-up kernel and a timed one with no launch latency, and gives the second's cycles. */
static ws_status time_after(comparison *c, const char *machine, const char *gpu, const char *first,
                            const char *second, double *cycles)
{
    json_t *kernel;

    WS_TRY(run_steps(c, machine, FORMAT("{launch_latency: 0 cycles, launch_bytes: 0, %s}", gpu),
                     FORMAT("%s, %s", first, second), &kernel));
    *cycles = result_at(kernel, "cycles");
    return WS_OK;
}

static ws_status launches(comparison *c)
{
    static const char *const metrics[] = {"warp_instructions", "dram_read_bytes"};
    ws_table table;
    json_t *kernel;

    WS_TRY(read_figures(c, H100 "launches.csv", &table));
    for (uint32_t row = 0; row < table.rows.count; row++) {
        const char *size = text_in(&table, row, "size");
        const char *name = FORMAT("%s.%s", text_in(&table, row, "kernel"), size);

        if (!is_wanted(c, name))
            continue;
        WS_TRY(
            run_steps(c, "h100.yaml", "{}", FORMAT(KERNEL("kernels/%s.yaml", ""), name), &kernel));
        WS_TRY(add_point(c, size, name, number_in(&table, row, "cycles"),
                         result_at(kernel, "cycles")));
        for (size_t i = 0; i < WS_LENGTH(metrics); i++)
            WS_TRY(add_point(c, metrics[i], name, number_in(&table, row, metrics[i]),
                             result_at(kernel, metrics[i])));
    }
    return WS_OK;
}

/* As on the card, unused shared memory holds the CTAs down, in the carve-out that the card chose.
 */
static ws_status occupancy(comparison *c)
{
    ws_table table;
    json_t *kernel;

    WS_TRY(read_figures(c, H100 "occupancy_scaling.csv", &table));
    for (uint32_t row = 0; row < table.rows.count; row++) {
        const char *name = text_in(&table, row, "kernel");
        const char *carveout = text_in(&table, row, "carveout_bytes");
        const char *label = FORMAT("%s %s KiB %s CTAs", name, text_in(&table, row, "carveout_kib"),
                                   text_in(&table, row, "ctas_per_sm"));

        if (!is_wanted(c, label))
            continue;
        WS_TRY(run_steps(c, "h100.yaml",
                         FORMAT("{shared: {size: %s}, l1: {carveouts: [%s]}}", carveout, carveout),
                         FORMAT(KERNEL("kernels/%s.large.yaml", "dynamic_shared_bytes: %s"), name,
                                text_in(&table, row, "dynamic_shared_bytes")),
                         &kernel));
        WS_TRY(add_point(c, "cycles", label, number_in(&table, row, "cycles"),
                         result_at(kernel, "cycles")));
    }
    return WS_OK;
}

static const char *job_of(comparison *c, const char *name, const char *kernel)
{
    return FORMAT("{name: %s, steps: [{kernel: {launch: kernels/%s.large.yaml}}]}", name, kernel);
}

/* `times` remembers each kernel's. */
static ws_status time_on_half(comparison *c, json_t *times, const char *kernel, double *ns)
{
    json_t *results;

    if (!json_object_get(times, kernel)) {
        WS_TRY(run_jobs(c, "h100.yaml", "{sms: 66}", FORMAT("[%s]", job_of(c, "a", kernel)),
                        &results));
        json_object_set(times, kernel, json_object_get(results, "time_ns"));
    }
    *ns = json_number_value(json_object_get(times, kernel));
    return WS_OK;
}

static ws_status corun(comparison *c)
{
    json_t *halves = ws_json_keep(c->arena, json_object()), *results;
    ws_table table;

    WS_TRY(read_figures(c, H100 "corun.csv", &table));
    for (uint32_t row = 0; row < table.rows.count; row++) {
        const char *pair[] = {text_in(&table, row, "kernel_a"), text_in(&table, row, "kernel_b")};

        if (!is_wanted(c, FORMAT("%s beside %s", pair[0], pair[1])))
            continue;
        WS_TRY(run_jobs(c, "h100.yaml", "{sharing: {policy: spatial, steady: true}}",
                        FORMAT("[%s, %s]", job_of(c, "a", pair[0]), job_of(c, "b", pair[1])),
                        &results));
        for (int side = 0; side < 2; side++) {
            double half;

            WS_TRY(time_on_half(c, halves, pair[side], &half));
            WS_TRY(add_point(c, "slowdown", FORMAT("%s beside %s", pair[side], pair[!side]),
                             number_in(&table, row, side ? "b_split_us" : "a_split_us") /
                                 number_in(&table, row, side ? "b_half_us" : "a_half_us"),
                             result_at(results, FORMAT("jobs.%d.time_ns", side)) / half));
        }
    }
    return WS_OK;
}

/* The figure that was measured at the footprint nearest to `kib`. */
static double latency_near(const ws_table *table, const char *name, const char *column, double kib)
{
    double nearest = INFINITY, latency = 0;

    for (uint32_t row = 0; row < table->rows.count; row++) {
        double distance = fabs(log(number_in(table, row, "footprint_kib") / kib));

        if ((!name || strcmp(text_in(table, row, "card"), name) == 0) && distance < nearest) {
            nearest = distance;
            latency = number_in(table, row, column);
        }
    }
    return latency;
}

/* The warm-up runs on two SMs, and so in both of L2's partitions. */
static ws_status plateaus(comparison *c, card is, const ws_table *table, const char *column)
{
    enum { NODE_BYTES = 128, HOPS = 16384, LINKING_THREADS = 128 };
    static const struct {
        const char *level;
        uint32_t kib;
    } levels[] = {{"L1", 16}, {"L2", HOPS * NODE_BYTES / KIB}, {"DRAM", 128 * KIB}};

    for (size_t i = 0; i < WS_LENGTH(levels); i++) {
        const char *name = FORMAT("%s %s", is.name, levels[i].level);
        uint32_t nodes = levels[i].kib * KIB / NODE_BYTES;
        double cycles;

        if (!is_wanted(c, name))
            continue;
#define CHASE                                                                                      \
    KERNEL("micro/chase.yaml", "grid: [%d], args.1.u32: %u, args.2.u32: %d, args.3.u32: %d")
        WS_TRY(time_after(c, is.machine, "",
                          FORMAT(KERNEL("micro/link_nodes.yaml",
                                        "grid: [%u], args.0.count: %u, args.1.u32: %u") ", " CHASE,
                                 nodes / LINKING_THREADS, nodes * (NODE_BYTES / 8), nodes, 2, nodes,
                                 0, HOPS),
                          FORMAT(CHASE, 1, nodes, HOPS, 2 * HOPS), &cycles));
        WS_TRY(add_point(c, is.name, name,
                         latency_near(table, is.l2_mib ? is.name : NULL, column, levels[i].kib),
                         cycles / (2 * HOPS)));
    }
    return WS_OK;
}

static ws_status h100_latency(comparison *c)
{
    ws_table table;

    WS_TRY(read_figures(c, H100 "load_latency.csv", &table));
    return plateaus(c, (card){"H100", "h100.yaml", 0}, &table, "latency_cycles");
}

static ws_status published_latency(comparison *c)
{
    ws_table table;

    WS_TRY(read_figures(c, PUBLISHED "latency.csv", &table));
    for (size_t i = 0; i < WS_LENGTH(cards); i++)
        WS_TRY(plateaus(c, cards[i], &table, "cycles_per_load"));
    return WS_OK;
}

static uint32_t streams_of(const char *kernel)
{
    if (strncmp(kernel, "triad", strlen("triad")) == 0)
        return (uint32_t)(kernel[strlen("triad")] - '0');
    return kernel[0] == 's' ? 2 : 1;
}

/* `arrays` tells this launch's buffers from another's. */
static const char *stream_step(comparison *c, const char *kernel, uint32_t ctas, uint32_t threads,
                               int arrays)
{
    const char *step =
        FORMAT("{kernel: {launch: micro/stream.yaml, with: {entry: %s, grid: [%u], "
               "block: [%u], args.4.i64: %u",
               strcmp(kernel, "read") == 0 ? "load" : kernel, ctas, threads, ctas * threads);

    for (int i = 0; i < 4; i++)
        step = FORMAT("%s, args.%d.buffer: array%d, args.%d.count: %u", step, i, 4 * arrays + i, i,
                      ctas * threads);
    return FORMAT("%s}}}", step);
}

/* The first launch leaves L2 as a long run would, with its share of dirty lines. */
static ws_status stream(comparison *c)
{
    ws_table table;

    WS_TRY(read_figures(c, PUBLISHED "stream.csv", &table));
    for (uint32_t row = 0; row < table.rows.count; row++) {
        const card *is = card_named(text_in(&table, row, "card"));
        const char *kernel = text_in(&table, row, "kernel");
        const char *name = FORMAT("%s %s %s warps", text_in(&table, row, "card"), kernel,
                                  text_in(&table, row, "warps_per_sm"));
        uint32_t threads = (uint32_t)number_in(&table, row, "block_threads");
        uint32_t cta_bytes = threads * streams_of(kernel) * (uint32_t)sizeof(double);
        json_t *results;

        if (!is || !is_wanted(c, name))
            continue;
        uint32_t ctas = WS_MAX(is->l2_mib, 24) * MIB / cta_bytes;
        WS_TRY(run_jobs(c, is->machine,
                        FORMAT("{launch_latency: 0 cycles, launch_bytes: 0, max_ctas_per_sm: %s}",
                               text_in(&table, row, "blocks_per_sm")),
                        FORMAT("[{name: job, steps: [%s, %s]}]",
                               stream_step(c, kernel, is->l2_mib * MIB / cta_bytes, threads, 0),
                               stream_step(c, kernel, ctas, threads, 1)),
                        &results));
        double warm_up = result_at(results, "jobs.0.kernels.0.cycles");
        double timed = result_at(results, "jobs.0.kernels.1.cycles");
        double ns = result_at(results, "time_ns") * timed / (warm_up + timed);
        WS_TRY(add_point(c, is->name, name, number_in(&table, row, "gb_per_s"),
                         (double)ctas * cta_bytes / ns));
    }
    return WS_OK;
}

static ws_status bandwidth(comparison *c)
{
    enum { ROUND_BYTES_A_WARP = 32 * 8 * 16, MOVED = 64 * MIB };
    ws_table table;

    WS_TRY(read_figures(c, H100 "bandwidth.csv", &table));
    for (uint32_t row = 0; row < table.rows.count; row++) {
        const char *test = text_in(&table, row, "test"), *access = strchr(test, '_');
        uint32_t sms = (uint32_t)number_in(&table, row, "sms");
        uint32_t warps = (uint32_t)number_in(&table, row, "warps_per_sm");
        uint32_t round_bytes = sms * warps * ROUND_BYTES_A_WARP, rounds = MOVED / round_bytes + 1;
        uint32_t mask = (test[0] == 'l' ? 8 : 256) * MIB / 16 - 1;
        const char *name = FORMAT("%s %u SMs %u warps", test, sms, warps);
        double cycles;

        if (!is_wanted(c, name))
            continue;
#define SWEEP                                                                                      \
    KERNEL("micro/sweep.yaml", "entry: sweep%s, grid: [%u], block: [%u], args.1.u32: %u, "         \
                               "args.2.u32: %u, args.3.u32: %u")
        WS_TRY(time_after(c, "h100.yaml", "",
                          FORMAT(SWEEP, access, sms, 32 * warps, mask, 0, rounds),
                          FORMAT(SWEEP, access, sms, 32 * warps, mask, rounds, rounds), &cycles));
        WS_TRY(
            add_point(c, test, name, number_in(&table, row, "bytes_per_cycle"),
                      (strcmp(access, "_copy") == 0 ? 2.0 : 1.0) * round_bytes * rounds / cycles));
    }
    return WS_OK;
}

static ws_status dispatch(comparison *c)
{
    ws_table table;
    json_t *kernel;

    WS_TRY(read_figures(c, H100 "empty_kernel.csv", &table));
    for (uint32_t row = 0; row < table.rows.count; row++) {
        const char *ctas = text_in(&table, row, "ctas"), *threads = text_in(&table, row, "threads");
        const char *name = FORMAT("%s CTAs of %s", ctas, threads);

        if (!is_wanted(c, name))
            continue;
        WS_TRY(run_steps(
            c, "h100.yaml", "{}",
            FORMAT(KERNEL("micro/empty.yaml", "grid: [%s], block: [%s]"), ctas, threads), &kernel));
        WS_TRY(add_point(c, "cycles", name, number_in(&table, row, "cycles"),
                         result_at(kernel, "cycles")));
    }
    return WS_OK;
}

const experiment experiments[] = {
    {"dispatch", "H100: cycles of an empty kernel", false, dispatch},
    {"latency", "H100: cycles a load", false, h100_latency},
    {"bandwidth", "H100: bytes a cycle", false, bandwidth},
    {"launches", "H100: the 18 kernels", false, launches},
    {"occupancy", "H100: cycles with residency held down", false, occupancy},
    {"corun", "H100: slowdown beside another kernel", false, corun},
    {"cards-latency", "Other cards: cycles a load", true, published_latency},
    {"cards-stream", "Other cards: GB/s against occupancy", true, stream},
    {0},
};
