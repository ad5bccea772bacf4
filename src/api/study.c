#include "api/presets.h"
#include "base/c_locale.h"
#include "base/output.h"
#include "study/check.h"
#include "study/sweep.h"

static ws_status open_study(ws_study *study, ws_arena *arena, const ws_study_options *options,
                            ws_error *err)
{
    const char *const *preset_dirs = ws_preset_dirs(arena);

    return preset_dirs ? ws_study_init(study, arena, preset_dirs, options, err)
                       : ws_fail_memory(err);
}

ws_status ws_run_sweep(const char *path, const ws_sweep_options *options, bool *failed,
                       ws_error *err)
{
    ws_arena arena = {0};
    ws_study study;
    locale_t locale = ws_c_locale_enter();
    ws_status status = open_study(&study, &arena, &options->study, err);

    if (status == WS_OK)
        status = ws_sweep(&study, path, options, failed, err);
    ws_c_locale_leave(locale);
    ws_arena_free(&arena);
    return status == WS_OK ? ws_stream_check(options->study.text, "the summary", err) : status;
}

ws_status ws_check_claims(const char *const *paths, const ws_check_options *options, bool *failed,
                          ws_error *err)
{
    ws_arena arena = {0};
    ws_study study;
    locale_t locale = ws_c_locale_enter();
    ws_status status = open_study(&study, &arena, &options->study, err);

    if (status == WS_OK)
        status = ws_check(&study, paths, options, failed, err);
    ws_c_locale_leave(locale);
    ws_arena_free(&arena);
    WS_TRY(status);
    WS_TRY(ws_stream_check(options->json, "the JSON", err));
    WS_TRY(ws_stream_check(options->junit, "the JUnit XML", err));
    return ws_stream_check(options->study.text, "the summary", err);
}
