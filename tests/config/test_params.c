#include "base/bits.h"
#include "base/json.h"
#include "config/params.h"
#include "support/support.h"

#include <stdlib.h>

typedef struct {
    uint64_t clock_hz;
    uint32_t latency, mode;
    bool enabled;
    double load;
    ws_list shape;
    const ws_policy *arbiter;
} link_config;

static const ws_param params[] = {
    {"clock", WS_FIELD(link_config, clock_hz), WS_FREQUENCY, .fallback = "250 MHz"},
    {"wire.latency", WS_FIELD(link_config, latency), WS_CYCLES, .fallback = "2 cycles",
     .min = "1 cycle", .max = "100 cycles"},
    {"mode", WS_FIELD(link_config, mode), WS_CHOICE, .fallback = "mesh", .choices = "torus|mesh"},
    {"enabled", WS_FIELD(link_config, enabled), WS_BOOL, .fallback = "false"},
    {"load", WS_FIELD(link_config, load), WS_REAL, .fallback = "50%", .max = "1"},
    {"shape", WS_FIELD(link_config, shape), WS_COUNT, .fallback = "[2, 3]", .min = "1"},
    {"arbiter", WS_FIELD(link_config, arbiter), WS_POLICY, .fallback = "oldest",
     .policy_kind = "arbiter"},
};

static const ws_schema schema = WS_SCHEMA("link", link_config, params);
static const ws_policy oldest = {.kind = "arbiter", .name = "oldest"};

static ws_status read_link(fixture *f, const char *yaml, link_config *out, json_t *resolved)
{
    ws_catalog catalog = {(const ws_schema *const[]){&schema}, 1,
                          (const ws_policy *const[]){&oldest}, 1};
    ws_config config = {&f->arena, parse_yaml(f, yaml), &catalog, resolved};

    WS_TRY(ws_config_check(&config, &f->err));
    return ws_config_read(&config, &schema, 0, out, &f->err);
}

static void defaults_fill_what_is_absent(void **state)
{
    fixture *f = *state;
    link_config link = {0};

    assert_ok(f, read_link(f, "link:", &link, NULL));
    assert_int_equal(link.latency, 2);
    assert_int_equal(link.mode, 1);
    assert_int_equal(link.shape.count, 2);
    assert_int_equal(link.shape.items[1], 3);
    assert_true(link.load == 0.5);
    assert_ptr_equal(link.arbiter, &oldest);
}

static void the_resolved_configuration_reads_back_the_same(void **state)
{
    fixture *f = *state;
    json_t *resolved = ws_json_keep(&f->arena, json_object());
    link_config first = {0}, second = {0};

    assert_ok(
        f, read_link(f, "link: {clock: 0.5 GHz, wire: {latency: 62 ns}, enabled: True, shape: [7]}",
                     &first, resolved));
    assert_int_equal(first.latency, 31);
    assert_true(first.enabled);
    assert_string_equal(json_string_value(json_at(resolved, "link.wire.latency")), "31 cycles");

    char *text = json_dumps(resolved, 0);
    assert_ok(f, read_link(f, text, &second, NULL));
    free(text);
    assert_int_equal(second.clock_hz, 500000000);
    assert_int_equal(second.latency, 31);
    assert_int_equal(second.shape.items[0], 7);
}

static void each_mistake_is_named_with_its_place(void **state)
{
    static const char *const cases[][2] = {
        {"wire: {latncy: 1}", "unknown key 'link.wire.latncy'; did you mean 'latency'?"},
        {"wire.latency: 1 cycle", "nested keys"},
        {"wire: 3", "link.wire: expected 'key: value' pairs"},
        {"wire: {latency: 0}", "0 is outside [1 cycle, 100 cycles]"},
        {"mode: tours", "did you mean 'torus'?"},
        {"mode:", "found none"},
        {"arbiter: eldest", "'eldest' is not one of oldest"},
        {"enabled: 2", "neither true nor false"},
        {"load: 1.5", "outside"},
        {"{load: 0,5}", "decimal point"},
        {"shape: 4", "expected a list"},
    };
    fixture *f = *state;
    link_config link;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        assert_fails(
            f, read_link(f, ws_arena_printf(&f->arena, "link:\n  %s\n", cases[i][0]), &link, NULL),
            WS_EINPUT, cases[i][1]);
        assert_string_equal(f->err.file, "test.yaml");
        assert_int_equal(f->err.line, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(defaults_fill_what_is_absent),
        TEST(the_resolved_configuration_reads_back_the_same),
        TEST(each_mistake_is_named_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
