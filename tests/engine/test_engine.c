#include "engine/engine.h"
#include "support/support.h"

enum { NOTE = 1, FAIL };

typedef struct {
    ws_component component;
    uint64_t *log; /* a decimal digit for each event handled: its argument, or 9 for an alarm */
} probe;

static void handle(ws_component *self, uint32_t kind, uint64_t argument)
{
    uint64_t *log = ((probe *)self)->log;

    *log = *log * 10 + (kind == WS_ALARM ? 9 : argument);
    if (kind == FAIL)
        ws_error_set(ws_component_error(self), WS_EINPUT, WS_NOWHERE, "fault %d", (int)argument);
}

static void describe_wait(const ws_component *self, ws_error *err)
{
    ws_error_append(err, "\n  probe %u waits", self->order & 0xff);
}

static const ws_component_type probe_type = {handle, .describe_wait = describe_wait};

static bool answer(void *context)
{
    return *(bool *)context;
}

/* Two probes, in the first partition and in the last. */
static ws_engine *make(fixture *f, uint32_t partitions, probe probes[2], uint64_t *log)
{
    ws_engine *engine = NULL;

    assert_ok(f, ws_engine_create(&f->arena, partitions, 100, &engine, &f->err));
    for (uint32_t i = 0; i < 2; i++) {
        probes[i].log = log + i * (partitions - 1);
        assert_ok(f, ws_component_init(&probes[i].component, &probe_type,
                                       ws_engine_partition(engine, i * (partitions - 1)),
                                       WS_RANK_HOST, i, &f->err));
    }
    return engine;
}

static ws_status run(fixture *f, ws_engine *engine, bool finished)
{
    return ws_engine_run(engine, &(ws_supervisor){&finished, .finished = answer}, &f->err);
}

static void ties_break_on_component_then_sequence(void **state)
{
    fixture *f = *state;
    probe probes[2];
    uint64_t log = 0;
    ws_engine *engine = make(f, 1, probes, &log);

    ws_post(&probes[0].component, 7000, NOTE, 5);
    ws_post(&probes[1].component, 50, NOTE, 4);
    ws_post(&probes[0].component, 50, NOTE, 2);
    ws_post(&probes[0].component, 50, NOTE, 3);
    ws_post(&probes[1].component, 49, NOTE, 1);
    assert_ok(f, run(f, engine, true));
    assert_int_equal(log, 12345);
}

static void only_the_earliest_alarm_rings(void **state)
{
    fixture *f = *state;
    probe probes[2];
    uint64_t log = 0;
    ws_engine *engine = make(f, 1, probes, &log);

    ws_wake_at(&probes[0].component, 30);
    ws_wake_at(&probes[0].component, 10);
    ws_wake_at(&probes[0].component, 40);
    ws_post(&probes[0].component, 20, NOTE, 1);
    assert_ok(f, run(f, engine, true));
    assert_int_equal(log, 91);
}

static void an_empty_queue_with_work_left_is_a_deadlock(void **state)
{
    fixture *f = *state;
    probe probes[2];
    uint64_t logs[2] = {0};
    ws_engine *engine = make(f, 2, probes, logs);

    ws_post(&probes[1].component, 5000, NOTE, 1);
    assert_fails(f, run(f, engine, false), WS_EDEADLOCK,
                 "after 5 ns\n  probe 0 waits\n  probe 1 waits");
}

static void the_earliest_failure_is_reported_on_any_thread_count(void **state)
{
    fixture *f = *state;

    for (uint32_t partitions = 1; partitions <= 2; partitions++) {
        probe probes[2];
        uint64_t logs[2] = {0};
        ws_engine *engine = make(f, partitions, probes, logs);
        ws_post(&probes[0].component, 20, FAIL, 1);
        ws_post(&probes[1].component, 10, FAIL, 2);
        assert_fails(f, run(f, engine, true), WS_EINPUT, "fault 2");
    }
}

static void clocks_do_not_drift(void **state)
{
    ws_clock clock = ws_clock_of(1132000000);

    (void)state;
    assert_int_equal(ws_clock_time(clock, UINT64_C(1132000000) * 3600), 3600 * WS_PS_PER_S);
    for (uint64_t cycle = 0; cycle < ws_bit(50); cycle = cycle * 3 + 1) {
        assert_int_equal(ws_clock_cycle(clock, ws_clock_time(clock, cycle)), cycle);
        assert_int_equal(ws_clock_cycle(clock, ws_clock_time(clock, cycle) + 1), cycle + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(ties_break_on_component_then_sequence),
        TEST(only_the_earliest_alarm_rings),
        TEST(an_empty_queue_with_work_left_is_a_deadlock),
        TEST(the_earliest_failure_is_reported_on_any_thread_count),
        TEST(clocks_do_not_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
