/* What must hold of any jobs on any machine, tried on seeded random ones. Every run also makes the
 * models' own checks of conservation.
 *
 *     cluster.properties [FIRST_SEED COUNT]
 */
#include "base/bits.h"
#include "base/json.h"
#include "cluster/random_cluster.h"
#include "support/end_to_end.h"

#include <stdlib.h>

/* The builds with assertions are those with sanitizers, and many times slower. */
#ifdef NDEBUG
enum { USUAL_SEEDS = 200 };
#else
enum { USUAL_SEEDS = 50 };
#endif

typedef struct {
    uint64_t next, end;
    fixture *fixture; /* of the seed being tried */
} campaign;

static double or_zero(json_t *root, const char *path)
{
    return json_number_value(ws_json_find(root, path));
}

/* Of one member of each item or, without one, of all the numbers in nested lists. */
static double sum_of(json_t *items, const char *member)
{
    double sum = 0;
    size_t index;
    json_t *item;

    json_array_foreach (items, index, item)
        sum += member ? number_at(item, member) : json_number_value(item) + sum_of(item, NULL);
    return sum;
}

static void check_critical_path(json_t *job)
{
    double sum = 0;
    const char *name;
    json_t *part;

    json_object_foreach (json_at(job, "critical_path"), name, part)
        sum += json_number_value(part);
    assert_near(sum, number_at(job, "time_ns"), 1e-12);
}

static void check_job(const random_cluster *cluster, const random_job *wanted, json_t *job)
{
    assert_near(number_at(job, "messages"), wanted->messages, 0);
    assert_near(number_at(job, "bytes"), wanted->bytes, 0);
    assert_near(number_at(job, "iteration_ns.count"), wanted->iterations, 0);
    assert_near(sum_of(json_at(job, "kernels"), "warp_instructions"), wanted->warp_instructions, 0);
    assert_true(number_at(job, "time_ns") >= wanted->least_ns);
    assert_true(number_at(job, "time_ns") >= or_zero(job, "iteration_ns.max"));
    check_critical_path(job);

    /* Each message lands or is refused. These two counts take in relaunches and failed
     * deregistrations too. */
    double landed = number_at(job, "message_ns.count"),
           refused = number_at(job, "protection_errors");
    assert_true(landed + refused >= (double)wanted->transfers);
    assert_true(refused >= (double)wanted->overruns);
    if (!cluster->steady && !wanted->races)
        assert_near(landed, wanted->transfers - wanted->overruns, 0);
}

static void check_nic(json_t *results)
{
    json_t *nic = json_at(results, "nic");
    double look_ups = number_at(nic, "tlb_hits") + number_at(nic, "tlb_misses.compulsory") +
                      number_at(nic, "tlb_misses.capacity") + number_at(nic, "tlb_misses.conflict");

    assert_near(look_ups,
                json_is_true(json_at(results, "config.nic.tlb.enabled"))
                    ? number_at(nic, "translation_ns.count")
                    : 0,
                0);
    assert_true(or_zero(nic, "mean_processor_load") <= or_zero(nic, "processor_load") + 1e-12);
    assert_true(or_zero(nic, "processor_load") <= 1);
    assert_true(or_zero(nic, "pcie_load") <= 1);
    assert_true(number_at(nic, "max_receive_bytes") <= 32 << 10);
}

static void check_fabric(const random_cluster *cluster, json_t *fabric)
{
    json_t *links = json_object_get(fabric, "link_flits");

    if (links)
        assert_near(sum_of(links, NULL), number_at(fabric, "flit_hops"), 0);
    if (cluster->ideal)
        assert_near(number_at(fabric, "flit_hops"), 0, 0);
    assert_true(or_zero(fabric, "max_link_load") <= 1);
    assert_true(or_zero(fabric, "network_latency_cycles.max") <=
                or_zero(fabric, "packet_latency_cycles.max"));
}

static json_t *run(fixture *f, const random_cluster *cluster, const char *threads)
{
    const char *words[RANDOM_JOBS_MAX + 3] = {cluster->machine, threads};

    for (uint32_t job = 0; job < cluster->job_count; job++)
        words[job + 2] = cluster->jobs[job].workload;
    return must_simulate(f, words);
}

static void check_cluster(fixture *f, const random_cluster *cluster, uint64_t seed)
{
    json_t *results = run(f, cluster, "--threads=1");
    double end = 0;

    for (uint32_t i = 0; i < cluster->job_count; i++) {
        json_t *job = json_array_get(json_at(results, "jobs"), i);

        check_job(cluster, &cluster->jobs[i], job);
        end = WS_MAX(end, number_at(job, "arrival_ns") + number_at(job, "time_ns"));
    }
    assert_near(number_at(results, "time_ns"), end, 1e-12);
    if (cluster->has_nic)
        check_nic(results);
    if (cluster->has_fabric)
        check_fabric(cluster, json_at(results, "fabric"));
    assert_same_results(results, run(f, cluster, seed % 4 ? "--threads=2" : "--threads=5"));

    /* A baseline shares no GPU and arrives at 0, but is otherwise the job by itself. */
    if (cluster->job_count > 1 && !cluster->has_gpu)
        assert_near(number_at(results, "jobs.0.alone_ns"),
                    number_at(simulate(f, cluster->machine, cluster->jobs[0].workload,
                                       "jobs.0.arrival=0 ns"),
                              "time_ns"),
                    0);
}

static void random_clusters_keep_the_invariants(void **state)
{
    campaign *c = *state;

    for (; c->next < c->end; c->next++) {
        assert_int_equal(fixture_setup((void **)&c->fixture), 0);
        random_cluster cluster = make_random_cluster(c->fixture, c->next);
        check_cluster(c->fixture, &cluster, c->next);
        assert_int_equal(fixture_teardown((void **)&c->fixture), 0);
    }
}

/* Leaves the scratch folder, so that the failure can be run again from its files. */
static int name_failure(void **state)
{
    campaign *c = *state;

    if (c->next < c->end)
        print_error("Seed %llu fails; its files are in %s\n", (unsigned long long)c->next,
                    c->fixture->folder);
    return 0;
}

int main(int argc, char **argv)
{
    campaign c = {.end = USUAL_SEEDS};
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate_setup_teardown(
        random_clusters_keep_the_invariants, NULL, name_failure, &c)};

    if (argc == 3) {
        c.next = strtoull(argv[1], NULL, 10);
        c.end = c.next + strtoull(argv[2], NULL, 10);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
