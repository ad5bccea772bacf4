/* Small traces of our own, for each form and each kind of instruction. */
#include "base/json.h"
#include "gpu/rig.h"
#include "kernel/sources.h"
#include "support/end_to_end.h"

#include <string.h>

static const char *header(fixture *f, const char *version, int ctas, int threads, const char *more)
{
    return ws_arena_printf(
        &f->arena,
        "-kernel name = k\n-grid dim = (%d,1,1)\n-block dim = (%d,1,1)\n"
        "-shmem = 0\n-nregs = 16\n-binary version = 80\n"
        "-shmem base_addr = 0x7f1000000000\n-local mem base_addr = 0x7f2000000000\n"
        "-accelsim tracer version = %s\n%s\n#traces format = whatever\n",
        ctas, threads, version, more);
}

static const char *one_warp(fixture *f, const char *version, const char *more, const char *lines)
{
    int count = 0;

    for (const char *at = lines; (at = strchr(at, '\n')); at++)
        count++;
    return ws_arena_printf(&f->arena,
                           "%s#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = %d\n%s#END_TB\n",
                           header(f, version, 1, 32, more), count, lines);
}

static json_t *run_text(fixture *f, const char *machine, const char *text)
{
    return run_alone(f, machine, traced_kernels(f, scratch_file(f, "kernel-1.traceg", text)));
}

static json_t *run_lines(fixture *f, const char *lines)
{
    return run_text(f, "{sms: 1}", one_warp(f, "5", "", lines));
}

static ws_status try_text(fixture *f, const char *text)
{
    gpu_rig rig = {.machine = "{sms: 2}"};
    json_t *results;

    WS_TRY(ws_trace_load(&f->arena, f->inputs, scratch_file(f, "bad.traceg", text), WS_NOWHERE,
                         &rig.jobs[0], &f->err));
    return rig_run(f, &rig, &results);
}

static void every_version_and_address_mode_gives_one_result(void **state)
{
    fixture *f = *state;
    const char *forms[] = {
        one_warp(f, "3", "",
                 "0000 00000007 1 R1 LDG.E 1 R2 4 0 0x1000 0x1040 0x1080 \n0010 00000007 0 EXIT 1 "
                 "R1 0 \n"),
        one_warp(f, "1.2", "",
                 "0 0 0 0 0000 00000007 1 R1 LDG.E 1 R2 4 1 0x0000000000001000 64 \n0 0 0 0 0010 "
                 "00000007 0 EXIT 1 R1 0 \n"),
        one_warp(f, "4", "-enable lineinfo = 1",
                 "17 0000 00000007 1 R1 LDG.E 1 R2 4 2 0x1000 64 64\r\n18 0010 00000007 0 EXIT 1 "
                 "R1 0\r\n"),
        one_warp(
            f, "5", "",
            "0000 00000007  1 R1\tLDG.E 1 R2 4 1 0x1000 64 -1 \n  0010 00000007 0 EXIT 1 R1 0 0\n"),
        one_warp(f, "6", "",
                 "0000 00000007 1 R1 LDG.E 2 R2 UR4 4 1 0x1000 64 0 0 Val 1 7\n0010 00000007 0 "
                 "EXIT 2 UR63 R1 0 0 0 NoVal \n"),
        ws_arena_printf(&f->arena,
                        "%s0 0 0 0 0000 00000007 1 R1 LDG.E 1 R2 4 1 0x1000 64\n\n0 0 0 0 0010 "
                        "00000007 0 EXIT 1 R1 0",
                        header(f, "3", 1, 32, "")),
    };
    json_t *first = run_text(f, "{}", forms[0]);

    assert_near(number_at(first, "thread_instructions"), 6, 0);
    assert_near(number_at(first, "dram_read_bytes"), 3 * 32, 0);
    for (size_t i = 1; i < WS_LENGTH(forms); i++)
        assert_true(json_equal(run_text(f, "{}", forms[i]), first));
}

static void each_access_goes_to_its_space(void **state)
{
    static const struct {
        const char *line;
        double l1, l2, conflicts;
    } cases[] = {
        {"ffffffff 1 R1 LDG.E.128 1 R2 16 1 0x1000 16", 16, 16, 0},
        {"ffffffff 1 R1 LDG.E 1 R2 4 1 0x107c -4", 4, 4, 0},
        {"ffffffff 1 R1 LDG.E.64 1 R2 8 1 0x107c 0", 2, 2, 0},
        {"00000000 1 R1 LDG.E 1 R2 4 1 0x0 0", 0, 0, 0},
        {"ffffffff 1 R1 LDG.E.STRONG.GPU 1 R2 4 1 0x1000 4", 0, 4, 0},
        {"ffffffff 1 R1 ATOMG.E.ADD 2 R2 R3 4 1 0x1000 0", 0, 1, 0},
        {"ffffffff 0 RED.E.ADD 2 R2 R3 4 1 0x1000 4", 0, 4, 0},
        {"ffffffff 1 R1 LDL 1 R2 4 1 0xfffc40 0", 4, 4, 0},
        {"ffffffff 0 STL.64 2 R2 R4 8 1 0xfffc40 0", 8, 8, 0},
        {"ffffffff 1 R1 LDS 1 R2 4 1 0x0 32", 0, 0, 7},
        {"ffffffff 1 R1 LDS 1 R2 4 1 0x0 132", 0, 0, 0},
        {"ffffffff 1 R1 LDS.128 1 R2 16 1 0x0 16", 0, 0, 3},
        {"0000ffff 1 R1 ATOMS.ADD 1 R2 4 1 0x0 0", 0, 0, 15},
        {"ffffffff 1 R1 LD.E 1 R2 4 1 0x7f1000000000 8", 0, 0, 1},
        {"ffffffff 0 ST.E 1 R2 4 1 0x7f2000000010 0", 4, 4, 0},
        {"ffffffff 1 R1 LD.E 1 R2 4 1 0x7f3000000000 0", 1, 1, 0},
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        json_t *kernel = run_lines(f, ws_arena_printf(&f->arena, "0000 %s 0\n", cases[i].line));
        assert_near(number_at(kernel, "l1_sectors"), cases[i].l1, 0);
        assert_near(number_at(kernel, "l2_sectors"), cases[i].l2, 0);
        assert_near(number_at(kernel, "shared_conflict_cycles"), cases[i].conflicts, 0);
    }
}

static void opcodes_take_the_latency_of_their_class(void **state)
{
    static const struct {
        const char *opcode;
        double cycles;
    } cases[] = {
        {"HMMA.16816.F32", 33}, {"DFMA", 13}, {"MUFU.RCP", 25}, {"TEX.LL", 205}, {"WIBBLE.X", 7}};
    fixture *f = *state;
    json_t *report = ws_json_keep(&f->arena, json_object());

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        const char *lines =
            ws_arena_printf(&f->arena, "0000 ffffffff 1 R1 %s 0 0\n0010 ffffffff 1 R2 %s 1 R1 0\n",
                            cases[i].opcode, cases[i].opcode);
        assert_near(number_at(run_text(f, "{ops: {tensor: {latency: 33 cycles}}}",
                                       one_warp(f, "3", "", lines)),
                              "cycles"),
                    2 * cases[i].cycles, 0);
    }
    assert_ok(f, ws_inputs_report(f->inputs, report, &f->err));
    assert_int_equal(json_array_size(json_at(report, "warnings")), 1);
    assert_non_null(strstr(json_string_value(json_at(report, "warnings.0")), "opcode WIBBLE "));
}

static void three_operands_in_one_bank_conflict_unless_reused(void **state)
{
    fixture *f = *state;
    const char *text = one_warp(f, "3", "",
                                "0000 ffffffff 1 R1 FFMA 3 R0 R4 R8 0\n"
                                "0010 ffffffff 1 R2 FFMA 3 R0 R4 R12 0\n"
                                "0020 ffffffff 1 R3 FFMA 3 R5 R5 R5 0\n");

    assert_near(number_at(run_text(f, "{}", text), "register_conflict_cycles"), 2, 0);
    assert_near(number_at(run_text(f, "{operand_reuse: true}", text), "register_conflict_cycles"),
                1, 0);
}

static void a_wait_covers_only_the_older_groups_of_copies(void **state)
{
    fixture *f = *state;
    const char *copy =
        "0000 ffffffff 0 LDGSTS.E 2 R1 R2 4 1 0x1000 4 0\n0010 ffffffff 0 LDGDEPBAR 0 0 0\n";
    const char *after = "0030 ffffffff 1 R3 TEX 0 0 0\n";
    double spared =
        number_at(run_lines(f, ws_arena_printf(&f->arena, "%s0020 ffffffff 0 DEPBAR.LE 0 0 1\n%s",
                                               copy, after)),
                  "cycles");
    double awaited =
        number_at(run_lines(f, ws_arena_printf(&f->arena, "%s0020 ffffffff 0 DEPBAR.LE 0 0 0\n%s",
                                               copy, after)),
                  "cycles");

    assert_near(awaited - spared, 205, 0.02);
}

static void the_raw_form_keeps_one_line_of_each_copy(void **state)
{
    fixture *f = *state;
    json_t *kernel =
        run_text(f, "{}",
                 ws_arena_printf(&f->arena,
                                 "%s0 0 0 0 0000 ffffffff 0 LDGSTS.E 2 R1 R2 4 1 0x0 0\n"
                                 "0 0 0 1 0010 ffffffff 0 EXIT 0 0\n"
                                 "0 0 0 0 0000 ffffffff 0 LDGSTS.E 2 R1 R2 4 1 0x1000 4\n"
                                 "0 0 0 0 0010 ffffffff 0 EXIT 0 0\n",
                                 header(f, "3", 1, 64, "")));

    assert_near(number_at(kernel, "warp_instructions"), 3, 0);
    assert_near(number_at(kernel, "dram_read_bytes"), 128, 0);
}

static void a_barrier_does_not_wait_for_warps_that_ended(void **state)
{
    fixture *f = *state;
    json_t *kernel = run_text(
        f, "{}",
        ws_arena_printf(
            &f->arena,
            "%s#BEGIN_TB\nthread block = 0,0,0\n"
            "warp = 0\ninsts = 2\n0000 ffffffff 0 BAR.SYNC 0 0\n0010 ffffffff 1 R1 TEX 0 0\n"
            "warp = 2\ninsts = 0\n"
            "warp = 1\ninsts = 2\n0020 ffffffff 1 R1 TEX 0 0\n0030 ffffffff 0 EXIT 1 R1 "
            "0\n#END_TB\n",
            header(f, "3", 1, 96, "")));

    assert_near(number_at(kernel, "cycles"), 2 * 205, 0.01);
}

static void streams_overlap_and_one_stream_does_not(void **state)
{
    fixture *f = *state;
    const char *line = "0000 ffffffff 1 R1 TEX 0 0\n";
    json_t *results = NULL;

    scratch_file(f, "a.traceg", one_warp(f, "3", "-cuda stream id = 1", line));
    scratch_file(f, "b b.traceg", one_warp(f, "3", "-cuda stream id = 94558123", line));
    scratch_file(f, "kernelslist.g",
                 "MemcpyHtoD,0x1000,4\r\na.traceg \r\n\r\nb b.traceg\r\na.traceg");
    assert_ok(f, rig_run(f, &(gpu_rig){"{clock: 1 GHz}", .jobs = {traced_kernels(f, f->folder)}},
                         &results));
    assert_near(sum_over_kernels(results, "cycles"), 3 * 205, 0);
    assert_near(number_at(results, "jobs.0.time_ns"), 2 * 205, 0);
}

static void a_folder_of_raw_traces_is_a_workload(void **state)
{
    fixture *f = *state;

    scratch_file(f, "a.traceg", one_warp(f, "3", "", "0000 ffffffff 0 EXIT 0 0\n"));
    scratch_file(f, "kernelslist", "a.traceg\n");
    assert_near(
        number_at(simulate(f, "v100.yaml", f->folder), "jobs.0.kernels.0.warp_instructions"), 1, 0);
}

static void a_broken_trace_is_refused_at_its_line(void **state)
{
#define START "#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\n"
#define EXIT "0000 ffffffff 0 EXIT 0 0\n"
    static const struct {
        const char *body, *cause;
        uint32_t line; /* within the body */
    } cases[] = {
        {START "insts = 2\n" EXIT, "truncated", 5},
        {START "insts = 1\n0000 ffffffff 1 R1 LD", "truncated", 5},
        {START "insts = 2\n" EXIT "#END_TB\n", "expected another instruction", 6},
        {START "insts = 1\n" EXIT EXIT "#END_TB\n", "expected #END_TB", 6},
        {START "insts = 1\n" EXIT "#END_TB\n", "ends after 1 of 2 thread blocks", 6},
        {START "insts = 0\n#END_TB\n" START, "already traced", 7},
        {"#BEGIN_TB\nthread block = 2,0,0\n", "outside the grid", 2},
        {"#BEGIN_TB\nthread block = 0,0,0\nwarp = 1\n", "outside a block of 1 warps", 3},
        {"#BEGIN_TB\nthread block = 0,0,0\n#END_TB\n", "after 0 of its 1 warps", 3},
        {START "insts = 1\n0000 00000007 1 R1 LDG 0 4 0 0x10 0x20\n", "for each active lane", 5},
        {START "insts = 1\n0000 00000007 1 R1 LDG 0 4 3 0x10\n", "address mode", 5},
        {START "insts = 1\n0000 1ffffffff 0 EXIT 0 0\n", "mask", 5},
        {START "insts = 1\n0000 ffffffff 1 R256 MOV 0 0\n", "a register", 5},
        {"0 0 0 0 " EXIT, "does not end in EXIT", 1},
    };
    enum { HEADER_LINES = 11 };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        assert_fails(f,
                     try_text(f, ws_arena_printf(&f->arena, "%s%s", header(f, "3", 2, 32, ""),
                                                 cases[i].body)),
                     WS_EINPUT, cases[i].cause);
        assert_string_equal(f->err.file, scratch_path(f, "bad.traceg"));
        assert_int_equal(f->err.line, HEADER_LINES + cases[i].line);
    }
    assert_fails(f, try_text(f, "-kernel name = k\n"), WS_EINPUT, "lacks '-grid dim ='");
    assert_fails(f, try_text(f, header(f, "3", 1, 2048, "")), WS_EINPUT, "between 1 and 1024");
}

static void a_large_trace_streams_and_is_still_checked(void **state)
{
    enum { CTAS = 5000 };
    fixture *f = *state;
    char *text = WS_NEW(&f->arena, char, CTAS * 200);
    char *at = stpcpy(text, header(f, "3", CTAS, 32, ""));

    for (int cta = 0; cta < CTAS; cta++)
        at += sprintf(at,
                      "#BEGIN_TB\nthread block = %d,0,0\nwarp = 0\ninsts = 1\n0000 ffffffff 1 R1 "
                      "LDG 0 4 1 0x%x 4\n#END_TB\n",
                      cta, cta * 128);
    assert_near(number_at(run_text(f, "{sms: 2}", text), "dram_read_bytes"), CTAS * 128, 0);
    at[-30] = '\0';
    assert_fails(f, try_text(f, text), WS_EINPUT, "truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_version_and_address_mode_gives_one_result),
        TEST(each_access_goes_to_its_space),
        TEST(opcodes_take_the_latency_of_their_class),
        TEST(three_operands_in_one_bank_conflict_unless_reused),
        TEST(a_wait_covers_only_the_older_groups_of_copies),
        TEST(the_raw_form_keeps_one_line_of_each_copy),
        TEST(a_barrier_does_not_wait_for_warps_that_ended),
        TEST(streams_overlap_and_one_stream_does_not),
        TEST(a_folder_of_raw_traces_is_a_workload),
        TEST(a_broken_trace_is_refused_at_its_line),
        TEST(a_large_trace_streams_and_is_still_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
