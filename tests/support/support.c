#include "support/support.h"

#include "base/json.h"
#include "config/yaml.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHARED_DIR WS_SOURCE_DIR "/../shared"

int fixture_setup(void **state)
{
    static const char *const presets[] = {WS_SOURCE_DIR "/configs", WS_SOURCE_DIR "/workloads",
                                          NULL};
    fixture *f = *state = calloc(1, sizeof *f);

    if (!f)
        return -1;
    f->inputs = ws_inputs_create(&f->arena, presets);
    f->folder = mkdtemp(ws_arena_strdup(&f->arena, WS_BINARY_DIR "/scratch-XXXXXX"));
    return f->inputs && f->folder ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int fixture_teardown(void **state)
{
    fixture *f = *state;
    int failed = nftw(f->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

    ws_arena_free(&f->arena);
    free(f);
    return failed;
}

const char *scratch_path(fixture *f, const char *name)
{
    return ws_arena_printf(&f->arena, "%s/%s", f->folder, name);
}

const char *scratch_bytes(fixture *f, const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(f, name);
    FILE *file = fopen(path, "wb");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *scratch_file(fixture *f, const char *name, const char *text)
{
    return scratch_bytes(f, name, text, strlen(text));
}

const char *file_text(fixture *f, const char *path)
{
    FILE *file = fopen(path, "r");
    char *all = NULL;
    size_t size = 0;

    if (!file) {
        fail_msg("cannot read %s", path);
        return "";
    }

    const char *text = ws_arena_strdup(&f->arena, getdelim(&all, &size, 0, file) < 0 ? "" : all);
    free(all);
    fclose(file);
    return text;
}

ws_node *parse_yaml(fixture *f, const char *text)
{
    ws_node *root = NULL;

    assert_ok(f, ws_yaml_parse(&f->arena, "test.yaml", text, &root, &f->err));
    return root;
}

const char *shared_path(fixture *f, const char *name)
{
    return ws_arena_printf(&f->arena, SHARED_DIR "/%s", name);
}

bool shared_is_absent(void)
{
    if (access(SHARED_DIR, R_OK) == 0)
        return false;
    print_message("skipped: there is no reference data in " SHARED_DIR "\n");
    return true;
}

json_t *json_at(json_t *root, const char *path)
{
    json_t *value = ws_json_find(root, path);

    if (!value)
        fail_msg("the results have no '%s'", path);
    return value;
}

double number_at(json_t *root, const char *path)
{
    json_t *value = json_at(root, path);

    if (!json_is_number(value))
        fail_msg("'%s' is not a number", path);
    return json_number_value(value);
}

void check_ok(const fixture *f, ws_status actual, const char *file, int line)
{
    if (actual == WS_OK)
        return;
    print_error("%s:%u:%u: %s\n", f->err.file, f->err.line, f->err.column, f->err.message);
    _fail(file, line);
}

void check_fails(const fixture *f, ws_status actual, ws_status expected, const char *text,
                 const char *file, int line)
{
    if (actual == expected && strstr(f->err.message, text))
        return;
    print_error("expected status %d with '%s', got %d with '%s'\n", expected, text, actual,
                actual == WS_OK ? "" : f->err.message);
    _fail(file, line);
}

void check_near(double actual, double expected, double tolerance, const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance * fabs(expected))
        return;
    print_error("%.9g is not within %g%% of %.9g\n", actual, 100 * tolerance, expected);
    _fail(file, line);
}
