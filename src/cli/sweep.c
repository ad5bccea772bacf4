/* weftsim sweep */
#include "cli/study_setup.h"

#include <limits.h>
#include <stdlib.h>

static ws_status sweep(ws_arguments *arguments, const ws_study_options *study, ws_error *err)
{
    ws_sweep_options options = {.study = *study,
                                .task_list = ws_option_text(arguments, "task-list")};
    char program[PATH_MAX];
    uint64_t task = 0;

    if (!study->folder)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "`sweep` needs --out DIR, for its results");
    WS_TRY(ws_option_number(arguments, "task", 0, UINT32_MAX, &task, err));
    options.task = (uint32_t)task;
    WS_TRY(ws_option_list(arguments, "slurm-option", &options.slurm_options, err));
    if (ws_option_text(arguments, "slurm")) {
        options.slurm_program = realpath("/proc/self/exe", program);
        if (!options.slurm_program)
            return ws_fail(err, WS_EIO, WS_NOWHERE, "cannot find this program's own file");
    } else if (*options.slurm_options) {
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "--slurm-option needs --slurm");
    }
    return ws_run_sweep(arguments->operands[0], &options, &arguments->found_failure, err);
}

static ws_status run(ws_arguments *arguments, ws_error *err)
{
    return ws_study_command(arguments, sweep, err);
}

static const ws_option options[] = {
    {"out", "DIR", "Write results.csv and report.html there, and reuse the points that it has."},
    WS_STUDY_OPTIONS,
    {"slurm", NULL, "Run the points as a Slurm job array, and wait for it."},
    {"slurm-option", "NAME=VALUE", "Give sbatch --NAME=VALUE, such as time=30; may be repeated."},
    {"task-list", "FILE", "Used by the array's tasks: the runs that were submitted."},
    {"task", "N", "Used by the array's tasks: which share of those to run."},
    {0},
};

const ws_command ws_sweep_command = {
    .name = "sweep",
    .operands = "SWEEP.yaml --out DIR",
    .least_operands = 1,
    .most_operands = 1,
    .doc = "Run every point of a sweep, and gather the results into a table and a report.",
    .options = options,
    .run = run,
};
