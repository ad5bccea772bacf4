#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity */
#include "base/cores.h"

#include "base/bits.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* cgroup v2 writes "QUOTA PERIOD", or "max PERIOD" for no limit. */
static uint64_t quota_in_cores(void)
{
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "r");
    char line[64];
    char *rest = line;
    uint64_t quota = file && fgets(line, sizeof line, file) ? strtoull(line, &rest, 10) : 0;
    uint64_t period = quota ? strtoull(rest, NULL, 10) : 0;

    if (file)
        fclose(file);
    return period ? quota / period : UINT32_MAX;
}

uint32_t ws_core_count(void)
{
    cpu_set_t allowed;
    uint64_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint64_t)CPU_COUNT(&allowed) : 1;
    uint64_t quota = quota_in_cores();

    return (uint32_t)WS_MAX(WS_MIN(cores, quota), 1);
}
