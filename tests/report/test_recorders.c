/* The timeline and the history, fed by hand. */
#include "base/json.h"
#include "base/random.h"
#include "report/history.h"
#include "report/timeline.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

enum { SPANS = 2000, LANE_IDS = 4096 };

static json_t *record_random_spans(fixture *f)
{
    FILE *out = fopen(scratch_path(f, "trace.json"), "w");
    ws_timeline *timeline = ws_timeline_open(&f->arena, out, NULL);
    ws_recorder *recorder = ws_timeline_recorder(timeline);
    ws_random random = {0};

    for (uint32_t i = 0; i < SPANS; i++) {
        ws_time start = i * 1000 + ws_random_below(&random, 20000);

        recorder->span(recorder, (ws_place){i % 2, "a \"job\"\n\xff", "steps"}, "</script>", start,
                       start + ws_random_below(&random, 30000));
    }
    recorder->level(recorder, (ws_place){0, "job", WS_LEVEL_SMS}, 1500, 40);
    assert_ok(f, ws_timeline_close(timeline, &f->err));
    fclose(out);
    return ws_json_keep(&f->arena, json_load_file(scratch_path(f, "trace.json"), 0, NULL));
}

static void lanes_never_overlap(void **state)
{
    fixture *f = *state;
    double *free_at = WS_NEW(&f->arena, double, LANE_IDS);
    uint32_t spans = 0, lanes = 0;
    json_t *events = json_at(record_random_spans(f), "traceEvents"), *event;
    size_t index;

    json_array_foreach (events, index, event) {
        lanes += strcmp(json_string_value(json_at(event, "name")), "thread_name") == 0;
        if (strcmp(json_string_value(json_at(event, "ph")), "X") != 0)
            continue;

        double *lane = &free_at[(uint32_t)number_at(event, "tid") % LANE_IDS];
        assert_true(round(number_at(event, "ts") * 1000) >= *lane);
        *lane = round((number_at(event, "ts") + number_at(event, "dur")) * 1000);
        spans++;
    }
    assert_int_equal(spans, SPANS);
    assert_in_range(lanes, 10, 100);
    assert_near(number_at(json_array_get(events, json_array_size(events) - 1), "args.value"), 40,
                0);
}

static void a_history_keeps_the_area_under_the_lowest_nodes_curve(void **state)
{
    fixture *f = *state;
    ws_history *history = ws_history_new(&f->arena);
    ws_recorder *recorder = ws_history_recorder(history);
    ws_series series = {0};
    double area = 0;

    for (uint64_t step = 0; step < 10000; step++) {
        recorder->level(recorder, (ws_place){5, "job", WS_LEVEL_SMS}, step * 7000, 1000);
        recorder->level(recorder, (ws_place){2, "job", WS_LEVEL_SMS}, step * 7000, step % 2 * 10);
    }
    assert_true(ws_history_series(history, "job", WS_LEVEL_SMS, 70000, &f->arena, &series));
    assert_in_range(series.points.count, 256, 513);
    for (const ws_plot_point *at = series.points.items + 1;
         at < series.points.items + series.points.count; at++)
        area += at[-1].y * (at->x - at[-1].x);
    assert_near(area, 5 * 70000, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(lanes_never_overlap),
        TEST(a_history_keeps_the_area_under_the_lowest_nodes_curve),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
