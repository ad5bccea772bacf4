/* Sweeps through stand-ins for Slurm's commands. `./dev slurm` runs the real ones. */
#include "study/harness.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SWEEP SMALL_PUTS "axes: {nic.tlb.entries: [1, 2, 3, 4, 5]}\n"

/* Notes its arguments and runs the array's tasks in turn, but for the one that $LOST names. */
static const char sbatch[] = "#!/bin/bash\nprintf '%s\\n' \"$@\" >submitted\n"
                             "while [[ $1 == --* ]]; do last=${1#--array=0-}; shift; done\n"
                             "echo 'sbatch: a warning'; echo '42;site'\n"
                             "for task in $(seq 0 $last); do\n"
                             "  [[ $task == \"$LOST\" ]] || SLURM_ARRAY_TASK_ID=$task sh \"$@\"\n"
                             "done\n";

static void install(fixture *f, const char *name, const char *script)
{
    assert_int_equal(chmod(scratch_file(f, name, script), 0755), 0);
}

static void install_slurm(fixture *f, const char *slurm_section)
{
    install(f, "sbatch", sbatch);
    install(f, "scontrol", "#!/bin/sh\nprintf 'A = 1\\nMaxArraySize   = 3\\n'\n");
    install(f, "scancel", "#!/bin/sh\necho \"$@\" >cancelled\n");
    scratch_file(f, "s.yaml", ws_arena_printf(&f->arena, SWEEP "slurm: %s\n", slurm_section));
}

static program_run submit(fixture *f, const char *lost, const char *option)
{
    return run_command(
        f, "env", ws_arena_printf(&f->arena, "PATH=%s:%s", f->folder, getenv("PATH")),
        ws_arena_printf(&f->arena, "LOST=%s", lost), WEFTSIM_PROGRAM, "sweep", "s.yaml", "--out",
        "100% out", "--slurm", "--set", "nic.pcie.tags=2", option);
}

static void an_array_gives_the_results_of_a_local_sweep(void **state)
{
    fixture *f = *state;

    install_slurm(f, "{partition: short, exclusive: true, requeue: false}");
    program_run run = submit(f, "", "--slurm-option=time=30");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "Slurm job 42 ran as 3 tasks");
    assert_contains(file_text(f, scratch_path(f, "submitted")),
                    "\n--partition=short\n--exclusive\n--time=30\n--array=0-2\n");
    assert_contains(file_text(f, scratch_path(f, "submitted")), "/100%% out/slurm-");

    assert_int_equal(
        run_weftsim(f, "sweep", "s.yaml", "--out=local", "--set=nic.pcie.tags=2").status, 0);
    assert_string_equal(file_text(f, scratch_path(f, "100% out/results.csv")),
                        file_text(f, scratch_path(f, "local/results.csv")));
}

static void only_the_runs_of_a_lost_task_are_submitted_again(void **state)
{
    fixture *f = *state;

    install_slurm(f, "{tasks: 2}");
    program_run run = submit(f, "1", NULL);
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "2 failed");
    assert_contains(submit(f, "", NULL).out, "2 simulated, 3 reused, 0 failed");
    assert_null(strstr(submit(f, "", NULL).out, "Slurm job"));
}

static void what_slurm_cannot_take_is_refused(void **state)
{
    static const char *const cases[][2] = {{"{arr: 1-9}", "cannot be passed on"},
                                           {"{time: [1]}", "expected one value"},
                                           {"short", "expected options"},
                                           {"{tasks: many}", "not a whole number"}};
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        install_slurm(f, cases[i][0]);
        assert_contains(submit(f, "", NULL).err, cases[i][1]);
    }
    install_slurm(f, "");
    install(f, "sbatch", "#!/bin/sh\necho 'no such partition' >&2; exit 1\n");
    assert_contains(submit(f, "", NULL).err, "sbatch refused the job: no such partition");
    install(f, "scontrol", "#!/bin/sh\necho 'no controller'; exit 1\n");
    assert_contains(submit(f, "", NULL).err, "scontrol failed: no controller");
    assert_contains(run_weftsim(f, "sweep", "s.yaml", "--out=x", "--slurm-option=a").err,
                    "needs --slurm");
}

static void an_interrupt_cancels_the_array(void **state)
{
    fixture *f = *state;

    install_slurm(f, "");
    install(f, "sbatch", "#!/bin/sh\necho 42; kill -INT $PPID; exec sleep 60\n");
    assert_int_equal(submit(f, "", NULL).status, 128 + SIGINT);
    assert_string_equal(file_text(f, scratch_path(f, "cancelled")), "42\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_array_gives_the_results_of_a_local_sweep),
        TEST(only_the_runs_of_a_lost_task_are_submitted_again),
        TEST(what_slurm_cannot_take_is_refused),
        TEST(an_interrupt_cancels_the_array),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
