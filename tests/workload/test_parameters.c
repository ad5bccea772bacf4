/* Every key of a job, a buffer and each kind of step moves a result the way that it should. */
#include "base/bits.h"
#include "cluster/machines.h"
#include "support/effects.h"
#include "workload/job_reader.h"
#include "workload/step_syntax.h"

#include <string.h>

#define TIME "time_ns"
#define REJECTED "jobs.0.protection_errors"
#define INSTRUCTIONS "jobs.0.kernels.0.warp_instructions"

static const char *write_goal(fixture *f, const char *name, const char *size)
{
    return scratch_file(
        f, name,
        ws_arena_printf(&f->arena, "num_ranks 2\nrank 0 {send %s to 1}\nrank 1 {recv 1b from 0}\n",
                        size));
}

static void the_keys_of_a_job_and_a_buffer_have_effects(void **state)
{
    fixture *f = *state;
    const char *const *puts =
        WORDS("apenet.yaml",
              "jobs: [{buffers: {buffer: {size: 4 KiB}}, steps: [put: {to: +x, buffer: buffer}]}]");
    const char *const *goal = WORDS("apenet.yaml", write_goal(f, "a.goal", "4096b"));
    /* After the metadata, one compute node of 5 or 9 microseconds. */
    const char *const *chakra =
        WORDS("apenet.yaml", scratch_file(f, "a.et", "\x02\x10\x01\x04\x18\x04\x38\x05"));
    const char *longer = scratch_file(f, "b.et", "\x02\x10\x01\x04\x18\x04\x38\x09");
    const effect rows[] = {
        {puts, "jobs.0.name=other", "jobs.0.name", DIFFERS, .covers = "job.name"},
        {puts, "jobs.0.nodes=[0]", "jobs.0.messages", FALLS, .covers = "job.nodes"},
        {puts, "jobs.0.repeat=2", "jobs.0.messages", RISES, .covers = "job.repeat"},
        {puts, "jobs.0.arrival=1 us", TIME, RISES, .covers = "job.arrival"},
        {puts, "jobs.0.qos=0.5", "jobs.0.qos_met", DIFFERS, .covers = "job.qos"},
        {puts, "jobs.0.steps=[compute: 1 ns]", TIME, FALLS, .covers = "job.steps"},
        {puts, "jobs.0.buffers={buffer: {size: 8}}", "jobs.0.bytes", FALLS,
         .covers = "job.buffers"},
        {puts, "jobs.0.buffers.buffer.size=8 KiB", "jobs.0.bytes", .moves = RISES},
        {puts, "jobs.0.buffers.buffer.in=host", TIME, FALLS,
         .given = "jobs.0.steps.0.put.local=buffer"},
        {puts, "jobs.0.buffers.buffer.registered=false", REJECTED, .moves = RISES},
        {goal, ws_arena_printf(&f->arena, "jobs.0.goal=%s", write_goal(f, "b.goal", "8b")),
         "jobs.0.bytes", FALLS, .covers = "job.goal"},
        {goal, "jobs.0.in=gpu", TIME, RISES, .covers = "job.in"},
        {chakra, ws_arena_printf(&f->arena, "jobs.0.chakra=%s", longer), TIME, RISES,
         .covers = "job.chakra"},
    };

    assert_schema_has_rows(f, rows, WS_LENGTH(rows), &ws_job_schema);
    assert_schema_has_rows(f, rows, WS_LENGTH(rows), &ws_job_buffer_schema);
    assert_effects(f, rows, WS_LENGTH(rows));
}

/* What a step holds at first, and the change to each key. The first row that fits is taken, and a
 * NULL kind fits all. */
static const char *const bodies[][2] = {
    {"kernel", KERNEL_KEYS},
    {"compute", "time: 1 us"},
    {"register", "buffer: known"},
    {"deregister", "buffer: known"},
    {"put", "to: +x, size: 1 KiB"},
    {"get", "to: +x, size: 1 KiB"},
    {"barrier", ""},
    {NULL, "size: 1 KiB"},
};

static const struct {
    const char *kind, *key, *value, *result;
    direction moves;
    const char *given; /* keys for both runs */
} changes[] = {
    {"kernel", "synthetic", "{grid: 32}", INSTRUCTIONS, .moves = RISES},
    {"kernel", "launch", "micro/stream.yaml", "jobs.0.kernels.0.name", DIFFERS,
     "launch: micro/empty.yaml, with: {grid: [2]}"},
    {"kernel", "with", "{grid: [7, 1, 1]}", INSTRUCTIONS, DIFFERS,
     "launch: micro/empty.yaml, with: {grid: [2]}"},
    {"kernel", "trace", "two.traceg", INSTRUCTIONS, RISES, "trace: one.traceg"},
    {"compute", "time", "2 us", TIME, .moves = RISES},
    {"compute", "cpu", "1", TIME, RISES, "time: 1 us, after: []"},
    {"copy", "into", "host", TIME, .moves = DIFFERS},
    {"copy", "buffer", "known", "past the end", REFUSES, "size: 1 MiB"},
    {"copy", "offset", "1 KiB", TIME, FALLS, "buffer: known"},
    {"register", "buffer", "large", TIME, .moves = RISES},
    {"deregister", "buffer", "large", TIME, .moves = RISES},
    {NULL, "name", "first", "already has a step named", .moves = REFUSES},
    {NULL, "after", "[]", TIME, .moves = FALLS},
    {NULL, "nodes", "[0, 1]", "jobs.0.iteration_ns.min", .moves = FALLS},
    {NULL, "size", "4 KiB", TIME, .moves = RISES},
    {NULL, "from", "gpu", TIME, .moves = DIFFERS},
    {NULL, "into", "gpu", TIME, .moves = DIFFERS},
    {NULL, "to", "0", "fabric.link_flits", .moves = DIFFERS},
    {NULL, "count", "2", "jobs.0.messages", .moves = RISES},
    {NULL, "root", "1", "fabric.link_flits", .moves = DIFFERS},
    {NULL, "op", "max", "fabric.values_checksum", .moves = DIFFERS},
    {NULL, "type", "f64", "fabric.values_checksum", .moves = DIFFERS},
    {NULL, "buffer", "unknown", REJECTED, .moves = RISES},
    {NULL, "local", "unknown", REJECTED, .moves = RISES},
    {NULL, "offset", "1 MiB", REJECTED, RISES, "+buffer: known"},
    {NULL, "local_offset", "1 MiB", REJECTED, RISES, "+local: known"},
};

static bool fits(const char *row_kind, const char *kind)
{
    return !row_kind || strcmp(row_kind, kind) == 0;
}

/* `given` takes the place of the usual keys or, after a plus, joins them. */
static const char *workload_with(fixture *f, const char *kind, const char *given)
{
    size_t row = 0;

    while (!fits(bodies[row][0], kind))
        row++;
    return scratch_file(
        f, "workload.yaml",
        ws_arena_printf(
            &f->arena,
            "jobs:\n- buffers: {known: {size: 8 KiB}, large: {size: 8 MiB}, unknown: {size: 8 KiB, "
            "registered: no}}\n"
            "  steps:\n  - compute: {name: first, time: 1 ms, cpu: 1}\n  - %s: {%s%s%s}\n",
            kind, given && *given != '+' ? "" : bodies[row][1], given && *given == '+' ? ", " : "",
            given ? given + (*given == '+') : ""));
}

static void assert_key_has_effect(fixture *f, const char *kind, const char *key)
{
    for (size_t i = 0; i < WS_LENGTH(changes); i++) {
        if (!fits(changes[i].kind, kind) || strcmp(changes[i].key, key) != 0)
            continue;

        const char *folder = strcmp(key, "trace") == 0 ? scratch_path(f, "") : "";
        effect row = {WORDS(CLUSTER, workload_with(f, kind, changes[i].given), "fabric.shape=[4]"),
                      ws_arena_printf(&f->arena, "jobs.0.steps.1.%s.%s=%s%s", kind, key, folder,
                                      changes[i].value),
                      changes[i].result, .moves = changes[i].moves};
        assert_effects(f, &row, 1);
        return;
    }
    fail_msg("%s.%s has no row", kind, key);
}

static void the_keys_of_each_step_have_effects(void **state)
{
#define TRACE(instructions)                                                                        \
    "-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n-shmem = 0\n-nregs = 8\n"       \
    "-binary version = 70\n-accelsim tracer version = 3\n#BEGIN_TB\nthread block = 0,0,0\n"        \
    "warp = 0\n" instructions "0010 ffffffff 0 EXIT 0 0\n#END_TB\n"
    scratch_file(*state, "one.traceg", TRACE("insts = 1\n"));
    scratch_file(*state, "two.traceg", TRACE("insts = 2\n0000 ffffffff 1 R1 MOV 0 0\n"));
    for (size_t i = 0; ws_step_schema(i); i++)
        for (size_t key = 0; key < ws_step_schema(i)->count; key++)
            assert_key_has_effect(*state, ws_step_schema(i)->section,
                                  ws_step_schema(i)->params[key].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_keys_of_a_job_and_a_buffer_have_effects),
        TEST(the_keys_of_each_step_have_effects),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
