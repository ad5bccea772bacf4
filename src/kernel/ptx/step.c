#include "kernel/ptx/step.h"

#include <stdarg.h>
#include <stdio.h>

bool ws_ptx_fault(const ptx_machine *machine, const ptx_step *step, uint32_t lane,
                  const char *format, ...)
{
    const uint32_t *ids = machine->thread_ids + lane, *cta = machine->cta;
    ws_loc loc = {machine->program->module.path, step->instruction->line,
                  step->instruction->column};
    char cause[WS_ERROR_MESSAGE_MAX];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    ws_error_set(machine->err, WS_EINPUT, loc, "%s, in thread (%u, %u, %u) of CTA (%u, %u, %u)",
                 cause, ids[0], ids[WS_WARP_LANES], ids[2 * WS_WARP_LANES], cta[0], cta[1], cta[2]);
    return false;
}

bool ws_ptx_has_host_vectors(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("popcnt");
#else
    return false;
#endif
}
