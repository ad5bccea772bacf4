/* weftsim check */
#include "cli/result_file.h"
#include "cli/study_setup.h"

static ws_status check_to_json(ws_arguments *arguments, ws_check_options *options, ws_error *err)
{
    ws_output json;

    WS_TRY(ws_result_file_open(&json, ws_option_text(arguments, "json"), err));
    options->json = json.stream;
    if (options->json == stdout || options->junit == stdout)
        options->study.text = NULL;

    ws_status status = ws_check_claims((const char *const *)arguments->operands, options,
                                       &arguments->found_failure, err);
    return ws_result_file_close(&json, status, err);
}

static ws_status check(ws_arguments *arguments, const ws_study_options *study, ws_error *err)
{
    ws_check_options options = {.study = *study, .update = ws_option_text(arguments, "update")};
    ws_output junit;

    WS_TRY(ws_result_file_open(&junit, ws_option_text(arguments, "junit"), err));
    options.junit = junit.stream;
    return ws_result_file_close(&junit, check_to_json(arguments, &options, err), err);
}

static ws_status run(ws_arguments *arguments, ws_error *err)
{
    return ws_study_command(arguments, check, err);
}

static const ws_option options[] = {
    {"json", "FILE", "Write the verdicts; - is standard output, without the table."},
    {"junit", "FILE", "Write them as JUnit XML."},
    {"update", NULL, "Pin what is measured, in the claims files, and show what changed."},
    {"out", "DIR", "Keep the runs there, and reuse those that it has."},
    WS_STUDY_OPTIONS,
    {0},
};

const ws_command ws_check_command = {
    .name = "check",
    .operands = "CLAIMS.yaml...",
    .least_operands = 1,
    .most_operands = WS_ANY_NUMBER,
    .doc = "Measure claimed figures, and fail if one has left its pinned value.",
    .options = options,
    .run = run,
};
