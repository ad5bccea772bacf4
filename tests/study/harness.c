#include "study/harness.h"

static FILE *create(fixture *f, const char *name)
{
    FILE *file = fopen(scratch_path(f, name), "w");

    assert_non_null(file);
    return file;
}

outcome sweep(fixture *f, const char *yaml, const char *out)
{
    ws_sweep_options options = {
        .study = {.folder = scratch_path(f, out), .jobs = 2, .text = create(f, "printed")}};
    outcome result = {0};

    result.status =
        ws_run_sweep(scratch_file(f, "sweep.yaml", yaml), &options, &result.failed, &f->err);
    fclose(options.study.text);
    result.text = file_text(f, scratch_path(f, "printed"));
    return result;
}

ws_table *read_table(fixture *f, const char *name)
{
    ws_table *table = WS_NEW(&f->arena, ws_table, 1);

    table->arena = &f->arena;
    assert_ok(f, ws_csv_read(table, scratch_path(f, name), &f->err));
    return table;
}

const char *cell_at(const ws_table *table, uint32_t row, const char *column)
{
    assert_true(row < table->rows.count);
    assert_int_not_equal(ws_table_find(table, column), WS_NO_COLUMN);
    return ws_table_cell(table, row, ws_table_find(table, column));
}

outcome check(fixture *f, const char *path, const char *setting, bool update)
{
    ws_check_options options = {.study = {.jobs = 2,
                                          .settings = (const char *[]){setting, NULL},
                                          .text = create(f, "printed")},
                                .json = create(f, "check.json"),
                                .junit = create(f, "check.xml"),
                                .update = update};
    outcome result = {0};

    result.status =
        ws_check_claims((const char *[]){path, NULL}, &options, &result.failed, &f->err);
    fclose(options.study.text);
    fclose(options.json);
    fclose(options.junit);
    result.text = file_text(f, scratch_path(f, "printed"));
    return result;
}

json_t *checked_claims(fixture *f)
{
    return json_at(parse_json(f, file_text(f, scratch_path(f, "check.json"))), "claims");
}

const char *compile_plugin(fixture *f, const char *source_path, const char *name)
{
    const char *plugin = scratch_path(f, name);
    const char *include = "-I" WS_SOURCE_DIR "/include";
    program_run compiler =
        run_command(f, "cc", "-shared", "-fPIC", "-O2", include, source_path, "-o", plugin);

    assert_string_equal(compiler.err, "");
    assert_int_equal(compiler.status, 0);
    return plugin;
}
