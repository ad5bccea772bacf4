/* Real traces against Accel-Sim's figures, and occupancy against NVIDIA's calculator. */
#include "gpu/config.h"
#include "gpu/rig.h"
#include "kernel/sources.h"
#include "support/reference_rows.h"

#include <math.h>
#include <string.h>

static void recorded_traces_agree_with_accel_sim(void **state)
{
    fixture *f = *state;
    double error_sum = 0, traces = 0;

    for (reference_rows rows = open_rows(f, "accelsim/reference.csv"); next_reference_row(&rows);) {
        const char *name = cell_text(&rows, "trace");
        if (strcmp(cell_text(&rows, "kernel"), "all") != 0 ||
            !strstr(cell_text(&rows, "config"), "QV100") || strstr(name, "big_"))
            continue;

        const char *folder = shared_path(f, ws_arena_printf(&f->arena, "accelsim/traces/%s", name));
        gpu_rig rig = {"{launch_latency: 0}", "v100-accelsim.yaml",
                       .jobs = {traced_kernels(f, folder)}};
        json_t *results = NULL;
        assert_ok(f, rig_run(f, &rig, &results));
        assert_near(sum_over_kernels(results, "warp_instructions"),
                    cell_number(&rows, "trace_warp_insts"), 0);
        assert_near(sum_over_kernels(results, "thread_instructions"),
                    cell_number(&rows, "trace_thread_insts"), 0);
        assert_near(sum_over_kernels(results, "l1_sectors"), cell_number(&rows, "l1_accesses"), 0);
        assert_near(sum_over_kernels(results, "l2_sectors"), cell_number(&rows, "l2_accesses"),
                    0.01);
        assert_near(sum_over_kernels(results, "cycles"), cell_number(&rows, "cycles_launch0"), 0.1);
        error_sum +=
            fabs(sum_over_kernels(results, "cycles") / cell_number(&rows, "cycles_launch0") - 1);
        traces++;
    }
    assert_near(traces, 10, 0);
    assert_true(error_sum / traces < 0.04);
}

static void the_raw_and_grouped_forms_of_one_recording_agree(void **state)
{
    fixture *f = *state;
    const char *raw =
        shared_path(f, "accelsim/traces/decoder_block_sm89/kernel-1-ctx_0x55ddb0567af0.trace.xz");

    assert_true(json_equal(
        run_alone(f, "{}", traced_kernels(f, raw)),
        run_alone(f, "{}",
                  traced_kernels(f, shared_path(f, "accelsim/traces/decoder_block_sm89")))));
}

static void the_cut_short_sample_is_refused(void **state)
{
    fixture *f = *state;
    ws_kernel_list kernels;

    assert_fails(f,
                 ws_trace_load(&f->arena, f->inputs,
                               shared_path(f, "accelsim/traces/atax_v6_fragment"), WS_NOWHERE,
                               &kernels, &f->err),
                 WS_EINPUT, "truncated");
    assert_true(f->err.line > 80);
}

static void check_occupancy(fixture *f, gpu_rig rig, const char *column)
{
    const ws_gpu_config *config = NULL;
    int count = 0;

    assert_ok(f, rig_config(f, &rig, &config));
    for (reference_rows rows = open_rows(f, "h100/measured/occupancy_oracle.csv");
         config && next_reference_row(&rows); count++) {
        ws_kernel kernel = {.threads = (uint32_t)cell_number(&rows, "threads"),
                            .registers = (uint32_t)cell_number(&rows, "registers"),
                            .shared_bytes = (uint32_t)cell_number(&rows, "shared_bytes")};
        assert_near(ws_occupancy(&config->sm, &kernel), cell_number(&rows, column), 0);
    }
    assert_int_equal(count, 420);
}

static void occupancy_equals_the_calculators(void **state)
{
    check_occupancy(*state, (gpu_rig){.preset = "v100-accelsim.yaml"}, "sm_70");
    check_occupancy(*state, (gpu_rig){.preset = "v100.yaml"}, "sm_70");
    check_occupancy(*state, (gpu_rig){.preset = "a100.yaml"}, "sm_80");
    check_occupancy(*state, (gpu_rig){.preset = "h100.yaml"}, "sm_90");
    check_occupancy(*state, (gpu_rig){.preset = "h100-pcie.yaml"}, "sm_90");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(recorded_traces_agree_with_accel_sim),
        TEST(the_raw_and_grouped_forms_of_one_recording_agree),
        TEST(the_cut_short_sample_is_refused),
        TEST(occupancy_equals_the_calculators),
    };
    return shared_is_absent() ? SKIPPED : cmocka_run_group_tests(tests, NULL, NULL);
}
