#include "base/reader.h"
#include "support/support.h"

#include <lzma.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { LINES = 50000 };

static char *numbered_lines(fixture *f)
{
    char *text = WS_NEW(&f->arena, char, LINES * 16);
    char *at = text + sprintf(text, "\xef\xbb\xbf");

    for (int i = 0; i < LINES; i++)
        at += sprintf(at, "line %d%s", i, i == LINES - 1 ? "" : i % 2 ? "\r\n" : "\n");
    return text;
}

static const char *gzip_file(fixture *f, const char *text)
{
    const char *path = scratch_path(f, "lines.gz");
    gzFile file = gzopen(path, "wb");

    assert_true(gzputs(file, text) > 0);
    assert_int_equal(gzclose(file), Z_OK);
    return path;
}

static const char *xz_file(fixture *f, const char *text)
{
    size_t room = strlen(text) + 1024, size = 0;
    uint8_t *packed = WS_NEW(&f->arena, uint8_t, room);

    assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (const uint8_t *)text,
                                             strlen(text), packed, &size, room),
                     LZMA_OK);
    return scratch_bytes(f, "lines.xz", packed, size);
}

static ws_status read_numbered(fixture *f, const char *path, uint32_t *lines, uint64_t *checksum)
{
    ws_reader *reader;
    ws_status status;
    char *line, expected[32];

    WS_TRY(ws_reader_open(path, WS_NOWHERE, &reader, &f->err));
    for (*lines = 0; (status = ws_reader_line(reader, &line, &f->err)) == WS_OK && line; ++*lines) {
        snprintf(expected, sizeof expected, "line %u", *lines);
        assert_string_equal(line, expected);
        assert_int_equal(ws_reader_loc(reader).line, *lines + 1);
    }
    *checksum = ws_reader_checksum(reader);
    ws_reader_close(reader);
    return status;
}

static void plain_gzip_and_xz_read_alike(void **state)
{
    fixture *f = *state;
    const char *text = numbered_lines(f);
    const char *paths[] = {scratch_file(f, "lines", text), gzip_file(f, text), xz_file(f, text)};

    for (size_t i = 0; i < 3; i++) {
        uint32_t lines = 0;
        uint64_t checksum = 0;
        assert_ok(f, read_numbered(f, paths[i], &lines, &checksum));
        assert_int_equal(lines, LINES);
        assert_int_equal(checksum, lzma_crc64((const uint8_t *)text, strlen(text), 0));
    }
}

static void a_cut_archive_is_an_error(void **state)
{
    fixture *f = *state;
    const char *paths[] = {gzip_file(f, numbered_lines(f)), xz_file(f, numbered_lines(f))};
    uint32_t lines;
    uint64_t checksum;

    for (size_t i = 0; i < 2; i++) {
        struct stat file;
        assert_int_equal(stat(paths[i], &file), 0);
        assert_int_equal(truncate(paths[i], file.st_size / 2), 0);
        assert_fails(f, read_numbered(f, paths[i], &lines, &checksum), WS_EINPUT, "truncated");
    }
}

static void refuses_what_is_not_lines_of_text(void **state)
{
    fixture *f = *state;
    char *wide = memset(WS_NEW(&f->arena, char, WS_LINE_MAX + 2), 'x', WS_LINE_MAX + 1);
    uint32_t lines;
    uint64_t checksum;

    assert_fails(f, read_numbered(f, scratch_file(f, "wide", wide), &lines, &checksum), WS_EINPUT,
                 "longer than");
    assert_fails(f, read_numbered(f, scratch_bytes(f, "utf16", "l\0i\0", 4), &lines, &checksum),
                 WS_EINPUT, "zero byte");
    assert_fails(f, read_numbered(f, f->folder, &lines, &checksum), WS_EIO, "directory");
    assert_fails(f, read_numbered(f, scratch_path(f, "absent"), &lines, &checksum), WS_EIO,
                 "cannot open");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(plain_gzip_and_xz_read_alike),
        TEST(a_cut_archive_is_an_error),
        TEST(refuses_what_is_not_lines_of_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
