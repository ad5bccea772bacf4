/* The trace reader remembers lines and reads digits eight at a time. Neither may change a stream.
 */
#include "base/random.h"
#include "kernel/sources.h"
#include "ptx/drive.h"
#include "support/support.h"

#include <inttypes.h>
#include <stdio.h>

enum { CTAS = 40, WARPS = 2, LINES = 40, TEXT_BYTES = 1 << 21 };

typedef struct {
    const char *version, *blank, *end;
    enum { LOWER_CASE, UPPER_CASE, UNPADDED } mask;
    bool owners, line_numbers, listed;
} style;

static const char *header(fixture *f, const char *grid, const char *version, bool line_numbers)
{
    return ws_arena_printf(&f->arena,
                           "-grid dim = (%s)\n-block dim = (64,1,1)\n-shmem = 0\n-nregs = 16\n"
                           "-binary version = 80\n-accelsim tracer version = %s\n"
                           "-enable lineinfo = %d\n",
                           grid, version, line_numbers);
}

static char *write_addresses(char *at, style s, uint32_t mask, ws_random *random)
{
    uint64_t address = UINT64_C(0x7f0000000000);

    at += sprintf(at, " %d 0x%" PRIx64, s.listed ? 0 : 2, address);
    for (uint32_t lane = 1; lane < ws_popcount(mask); lane++) {
        int64_t delta = (int64_t)ws_random_next(random) >> (26 + ws_random_below(random, 38));

        address += (uint64_t)delta;
        at += s.listed ? sprintf(at, " 0x%" PRIx64, address) : sprintf(at, " %" PRId64, delta);
    }
    return at;
}

/* A random walk over a few instructions, of which some are longer than what is remembered. */
static char *write_warp(char *at, style s, int cta, int warp, ws_random *random)
{
    static const char *const code[] = {
        "1 R1 IADD3 2 R2 R3 0",
        "0 BRA 0 0",
        "1 R1 IADD3 2 R2 R4 0",
        "1 R4 LDG.E 1 R2 4",
        "1 R100 HMMA.16816.F32.BF16.AND.THEN.SOME.MORE 4 R100 R104 R108 R112 0",
        "1 R100 HMMA.16816.F32.BF16.AND.THEN.SOME.MORE 4 R100 R104 R108 R113 0",
        ("1 R1 IMAD.X 16 R255 R255 R255 R255 R255 R255 R255 R255 R255 R255 R255 R255 R255 R255 R255"
         "                                         R7 0"),
    };
    uint32_t mask = UINT32_MAX;

    at += sprintf(at, "warp = %d\ninsts = %d\n", warp, LINES);
    for (uint32_t line = 0, index = 0; line < LINES; line++) {
        uint64_t draw = ws_random_next(random);

        index = (index + 1 + (draw % 8 == 0)) % WS_LENGTH(code);
        mask = draw % 5 ? mask : (uint32_t)(draw >> 32) >> draw % 31 >> draw % 3;
        at += s.owners ? sprintf(at, "%d 0 0 %d ", cta, warp) : 0;
        at += s.line_numbers ? sprintf(at, "%u ", 7 * index) : 0;
        /* PCs 1 MiB apart share what is remembered. */
        at += sprintf(at, "%04x%s", index / 2 * 16 + (index % 2 << 20), s.blank);
        at += s.mask == UPPER_CASE   ? sprintf(at, "%08X", mask)
              : s.mask == LOWER_CASE ? sprintf(at, "%08x", mask)
                                     : sprintf(at, "%x", mask);
        at += sprintf(at, "%s%s", s.blank, code[index]);
        at = index == 3 ? write_addresses(at, s, mask, random) : at;
        at += sprintf(at, "%s", s.end);
    }
    return at;
}

static ws_status run_file(fixture *f, const char *path, stream_totals *totals)
{
    ws_kernel_list list;

    WS_TRY(ws_trace_load(&f->arena, f->inputs, path, WS_NOWHERE, &list, &f->err));
    return drive(list.kernels[0], NULL, 3, totals, NULL, &f->err);
}

static uint64_t digest_in(fixture *f, style s)
{
    char *text = WS_NEW(&f->arena, char, TEXT_BYTES), *at = text;
    ws_random random = {1};
    stream_totals totals;

    at += sprintf(at, "%s", header(f, "40,1,1", s.version, s.line_numbers));
    for (int cta = 0; cta < CTAS; cta++) {
        at += sprintf(at, "#BEGIN_TB\nthread block = %d,0,0\n", cta);
        for (int warp = 0; warp < WARPS; warp++)
            at = write_warp(at, s, cta, warp, &random);
        at += sprintf(at, "#END_TB\n");
    }
    assert_ok(f, run_file(f, scratch_file(f, "k.traceg", text), &totals));
    assert_int_equal(totals.instructions, CTAS * WARPS * LINES);
    return totals.digest;
}

static void every_spelling_gives_the_stream_of_one_that_is_never_remembered(void **state)
{
    static const style styles[] = {
        {"3", " ", " \n", .mask = LOWER_CASE},
        {"3", "\t", "\r\n\r\n", .mask = UPPER_CASE},
        {"3", " ", "\n", .mask = UNPADDED, .listed = true},
        {"1.2", " ", " \n", .mask = LOWER_CASE, .owners = true},
        {"5", " ", " -1 \n", .mask = LOWER_CASE, .line_numbers = true},
        {"6", " ", " 0 0 NoVal \n", .mask = LOWER_CASE, .listed = true},
    };
    fixture *f = *state;
    uint64_t parsed = digest_in(f, (style){"3", ws_arena_printf(&f->arena, "%70s", ""), "\n",
                                           .mask = LOWER_CASE, .listed = true});

    for (size_t i = 0; i < WS_LENGTH(styles); i++)
        assert_int_equal(digest_in(f, styles[i]), parsed);
}

static void a_remembered_line_is_still_refused_with_a_bad_mask(void **state)
{
    static const char *const masks[] = {"fffgffff", "ffff:fff", "fff/ffff", "fff`ffff",
                                        "fff\346ffff"};
    fixture *f = *state;
    stream_totals totals;

    for (size_t i = 0; i < WS_LENGTH(masks); i++) {
        const char *text = ws_arena_printf(
            &f->arena,
            "%s#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = 1\n0000 ffffffff 0 EXIT 0 0\n"
            "warp = 1\ninsts = 1\n0000 %s 0 EXIT 0 0\n#END_TB\n",
            header(f, "1,1,1", "3", false), masks[i]);

        assert_fails(f, run_file(f, scratch_file(f, "k.traceg", text), &totals), WS_EINPUT,
                     "a mask of 32 lanes");
    }
}

static void a_header_that_promises_billions_is_found_out_at_the_end_of_the_file(void **state)
{
    fixture *f = *state;
    const char *huge = header(f, "65535,65535,1", "3", false);
    const char *grouped = ws_arena_printf(&f->arena,
                                          "%s#BEGIN_TB\nthread block = 65534,65534,0\nwarp = 0\n"
                                          "insts = 0\nwarp = 1\ninsts = 0\n#END_TB\n",
                                          huge);
    const char *raw = ws_arena_printf(&f->arena, "%s0 0 0 0 0000 ffffffff 0 EXIT 0 0\n", huge);
    stream_totals totals;

    assert_fails(f, run_file(f, scratch_file(f, "k.traceg", grouped), &totals), WS_EINPUT,
                 "ends after 1 of 4294836225 thread blocks");
    assert_fails(f, run_file(f, scratch_file(f, "k.trace", raw), &totals), WS_EINPUT,
                 "warp 1 of thread block number 0 does not end in EXIT");
    assert_fails(
        f, run_file(f, scratch_file(f, "k.trace", header(f, "65536,65536,1", "3", false)), &totals),
        WS_EINPUT, "between 1 and 4294967295");
}

static void a_list_skips_the_hosts_calls_but_not_a_missing_kernel(void **state)
{
    fixture *f = *state;
    const char *calls = "cudaMalloc,0x7f00,64\nMemcpyDtoH,0x7f00,64\n# note\ncudaFree,0x7f00\n";
    stream_totals totals;

    assert_fails(f, run_file(f, f->folder, &totals), WS_EINPUT, "has no kernelslist.g");
    assert_fails(f, run_file(f, scratch_file(f, "CALLS.G", calls), &totals), WS_EINPUT,
                 "names no kernel");
    assert_fails(f, run_file(f, scratch_file(f, "kernelslist.g", "kernel-9.traceg"), &totals),
                 WS_EIO, "cannot find 'kernel-9.traceg'");
    assert_fails(f, run_file(f, scratch_file(f, "kernel-1.tracez", ""), &totals), WS_EINPUT,
                 "convert it to text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_spelling_gives_the_stream_of_one_that_is_never_remembered),
        TEST(a_remembered_line_is_still_refused_with_a_bad_mask),
        TEST(a_header_that_promises_billions_is_found_out_at_the_end_of_the_file),
        TEST(a_list_skips_the_hosts_calls_but_not_a_missing_kernel),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
