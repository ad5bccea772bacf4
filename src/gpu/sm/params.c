#include "gpu/sm/params.h"

#include "gpu/memory/cache.h"

/* The defaults have the sizes and latencies of Accel-Sim's V100, without its quirks. */

static const ws_param sm_params[] = {
    {"clock", WS_FIELD(ws_sm_config, clock_hz), WS_FREQUENCY, .fallback = "1132 MHz",
     .min = "10 MHz", .max = "4 GHz", .doc = "The clock of the SMs, the crossbar and L2."},
    {"sms", WS_FIELD(ws_sm_config, sms), WS_COUNT, .fallback = "80", .min = "1", .max = "1024",
     .doc = "Streaming multiprocessors."},
    {"max_ctas_per_sm", WS_FIELD(ws_sm_config, max_ctas), WS_COUNT, .fallback = "32", .min = "1",
     .max = "64", .doc = "CTA slots in an SM."},
    {"max_threads_per_sm", WS_FIELD(ws_sm_config, max_threads), WS_COUNT, .fallback = "2048",
     .min = "32", .max = "2048", .doc = "Thread slots in an SM."},
    {"registers_per_sm", WS_FIELD(ws_sm_config, registers), WS_COUNT, .fallback = "65536",
     .min = "256", .max = "16777216", .doc = "32-bit registers, divided among the schedulers."},
    {"register_granule", WS_FIELD(ws_sm_config, register_granule), WS_COUNT, .fallback = "256",
     .min = "32", .max = "8192", .doc = "A warp's registers come in multiples of this."},
    {"launch_latency", WS_FIELD(ws_sm_config, launch_latency), WS_CYCLES, .fallback = "0 cycles",
     .doc = "From a kernel's launch to its first CTA. It counts in the kernel's cycles."},
    {"launch_bytes", WS_FIELD(ws_sm_config, launch_bytes), WS_BYTES, .fallback = "0",
     .max = "1 MiB",
     .doc =
         "Constants that a launch then reads through L2, with the kernel's code; 0 reads neither."},
    {"warp_interval", WS_FIELD(ws_sm_config, warp_interval), WS_CYCLES, .fallback = "0 cycles",
     .max = "100 cycles", .doc = "Between the starts of a CTA's warps."},
    {"cta_turnaround", WS_FIELD(ws_sm_config, cta_turnaround), WS_CYCLES, .fallback = "2 cycles",
     .max = "100000 cycles", .doc = "From a CTA's end to its successor's first instruction."},
    {"cta_interval", WS_FIELD(ws_sm_config, cta_interval), WS_REAL, .fallback = "0", .min = "0",
     .max = "1000", .doc = "Cycles between CTA launches, over the whole GPU."},
    {"schedulers", WS_FIELD(ws_sm_config, schedulers), WS_COUNT, .fallback = "4", .min = "1",
     .max = "8",
     .doc = "Sub-cores in an SM. Each issues one instruction a cycle to its own pipes."},
    {"scheduler", WS_FIELD(ws_sm_config, scheduler), WS_POLICY, .fallback = "lrr",
     .policy_kind = WS_WARP_SCHEDULER_POLICY, .doc = "Chooses the warp that issues."},
    {"collectors", WS_FIELD(ws_sm_config, collectors), WS_COUNT, .fallback = "0", .max = "4",
     .doc = "Operand collectors for each scheduler, which an instruction holds until its pipe has "
            "room; 0 if instructions issue straight into their pipes."},
    {"pipe_queue", WS_FIELD(ws_sm_config, pipe_queue), WS_CYCLES, .fallback = "4 cycles",
     .max = "256 cycles", .doc = "Work that may wait, already issued, in front of a pipe."},
    {"lsu_queue", WS_FIELD(ws_sm_config, lsu_queue), WS_CYCLES, .fallback = "8 cycles",
     .max = "256 cycles", .doc = "The same for the load/store unit."},
    {"jump_stall", WS_FIELD(ws_sm_config, jump_stall), WS_CYCLES, .fallback = "1 cycle",
     .min = "1 cycle", .max = "1000 cycles",
     .doc = "From a taken branch to the warp's next issue."},
    {"branch_stall", WS_FIELD(ws_sm_config, branch_stall), WS_CYCLES, .fallback = "1 cycle",
     .min = "1 cycle", .max = "1000 cycles",
     .doc = "The same for control flow that falls through."},
    {"lsu_stall", WS_FIELD(ws_sm_config, lsu_stall), WS_CYCLES, .fallback = "1 cycle",
     .min = "1 cycle", .max = "1000 cycles", .doc = "Between a warp's loads and stores."},
    {"register_banks", WS_FIELD(ws_sm_config, register_banks), WS_COUNT, .fallback = "4",
     .min = "1", .max = "8", .doc = "Banks in each scheduler's register file."},
    {"bank_ports", WS_FIELD(ws_sm_config, bank_ports), WS_COUNT, .fallback = "2", .min = "1",
     .max = "4", .doc = "Operands that a bank gives in a cycle; more hold the pipe longer."},
    {"operand_reuse", WS_FIELD(ws_sm_config, operand_reuse), WS_BOOL, .fallback = "false",
     .doc = "An operand that the warp's previous instruction read needs no bank."},
    {"wide_registers", WS_FIELD(ws_sm_config, wide_registers), WS_BOOL, .fallback = "false",
     .doc = "The scoreboard tracks every register of a wide result, not only the first."},
    {"exit_waits_for_stores", WS_FIELD(ws_sm_config, exit_waits_for_stores), WS_BOOL,
     .fallback = "true", .doc = "A warp keeps its slot until L2 has acknowledged its stores."},
    {"atomics_block", WS_FIELD(ws_sm_config, atomics_block), WS_BOOL, .fallback = "false",
     .doc = "A warp issues nothing more until its global atomic has been answered."},
    {"fence", WS_FIELD(ws_sm_config, fence), WS_CHOICE, .fallback = "drain",
     .choices = "drain|invalidate",
     .doc = "Besides waiting for the warp's loads, a fence waits for its stores, or empties L1."},
    {"barrier.latency", WS_FIELD(ws_sm_config, barrier_latency), WS_CYCLES, .fallback = "1 cycle",
     .min = "1 cycle", .max = "1000 cycles", .doc = "From the last arrival to the release."},
    {"barrier.interval", WS_FIELD(ws_sm_config, barrier_interval), WS_CYCLES,
     .fallback = "0 cycles", .max = "100 cycles",
     .doc = "Time that an SM's barrier unit takes over each arrival."},
    {"shared.size", WS_FIELD(ws_sm_config, shared_size), WS_BYTES, .fallback = "96 KiB",
     .max = "16 MiB", .doc = "The most shared memory in an SM."},
    {"shared.granule", WS_FIELD(ws_sm_config, shared_granule), WS_BYTES, .fallback = "256",
     .min = "1", .max = "64 KiB", .doc = "A CTA's shared memory comes in multiples of this."},
    {"shared.reserved", WS_FIELD(ws_sm_config, shared_reserved), WS_BYTES, .fallback = "0",
     .max = "64 KiB", .doc = "Shared memory that the system keeps for each CTA."},
    {"shared.latency", WS_FIELD(ws_sm_config, shared_latency), WS_CYCLES, .fallback = "25 cycles",
     .min = "1 cycle", .max = "10000 cycles", .doc = "From a load to an instruction that uses it."},
    {"shared.conflict_latency", WS_FIELD(ws_sm_config, conflict_latency), WS_CYCLES,
     .fallback = "1 cycle", .max = "100 cycles",
     .doc = "What each further pass through the 32 banks adds to that."},
};

const ws_schema ws_sm_schema = WS_SCHEMA("gpu", ws_sm_config, sm_params);

/* clang-format off */
#define OP(name, kind, unit, cycles, gap, what)                                                    \
    {name ".pipe", WS_FIELD(ws_sm_config, ops[kind].pipe), WS_CHOICE, .fallback = (unit),          \
     .choices = "alu|fma|fp64|sfu|tensor|uniform|branch|texture|imad|lsu",                              \
     .doc = "The pipe that runs " what "."},                                                       \
    {name ".latency", WS_FIELD(ws_sm_config, ops[kind].latency), WS_CYCLES,                        \
     .fallback = #cycles " cycles", .min = "1 cycle", .max = "10000 cycles",                       \
     .doc = "From issue to the issue of a dependent instruction."},                                \
    {name ".interval", WS_FIELD(ws_sm_config, ops[kind].interval), WS_CYCLES,                      \
     .fallback = #gap " cycles", .min = "1 cycle", .max = "1000 cycles",                           \
     .doc = "How long it holds the pipe."}
/* clang-format on */

static const ws_param ops_params[] = {
    OP("int", WS_OP_INT, "alu", 7, 2, "integer adds, logic, compares and moves"),
    OP("imad", WS_OP_IMAD, "alu", 7, 2, "integer multiplies"),
    OP("fp32", WS_OP_FP32, "fma", 7, 2, "FP32 adds and multiplies"),
    OP("fcmp", WS_OP_FCMP, "fma", 7, 2, "FP32 compares and selects"),
    OP("fp16", WS_OP_FP16, "fma", 7, 1, "half-precision arithmetic"),
    OP("fp64", WS_OP_FP64, "fp64", 13, 4, "double-precision arithmetic"),
    OP("sfu", WS_OP_SFU, "sfu", 25, 8, "special functions"),
    OP("convert", WS_OP_CONVERT, "alu", 7, 2, "conversions and bit counts"),
    OP("special", WS_OP_SPECIAL, "alu", 7, 2, "reads of special registers and constants"),
    OP("shuffle", WS_OP_SHUFFLE, "alu", 7, 2, "exchanges between lanes"),
    OP("tensor", WS_OP_TENSOR, "tensor", 7, 2, "matrix instructions"),
    OP("uniform", WS_OP_UNIFORM, "uniform", 9, 1, "the scalar datapath's instructions"),
    OP("branch", WS_OP_BRANCH, "branch", 9, 4, "control flow"),
    OP("guard", WS_OP_GUARD, "alu", 7, 2, "PTX's compares whose predicate is a guard"),
    OP("texture", WS_OP_TEXTURE, "texture", 205, 4, "texture fetches, as a fixed delay"),
};

const ws_schema ws_ops_schema = WS_SCHEMA("gpu.ops", ws_sm_config, ops_params);

static const ws_param l1_params[] = {
    {"size", WS_FIELD(ws_l1_config, size), WS_BYTES, .fallback = "128 KiB", .min = "4 KiB",
     .max = "32 MiB", .doc = "L1 and shared memory together."},
    {"carveouts", WS_FIELD(ws_l1_config, carveouts), WS_BYTES,
     .fallback = "[0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 96 KiB]", .max = "16 MiB",
     .doc = "The sizes that shared memory may take. An SM picks the least that will do."},
    {"latency", WS_FIELD(ws_l1_config, latency), WS_CYCLES, .fallback = "24 cycles",
     .min = "1 cycle", .max = "10000 cycles", .doc = "From a hit to an instruction that uses it."},
    {"bypass_latency", WS_FIELD(ws_l1_config, bypass_latency), WS_CYCLES, .optional = true,
     .min = "1 cycle", .max = "10000 cycles",
     .doc = "The same part of an access that bypasses L1; `latency` if absent."},
    {"lines_per_cycle", WS_FIELD(ws_l1_config, lines_per_cycle), WS_COUNT, .fallback = "4",
     .min = "1", .max = "4",
     .doc = "Tags looked up in a cycle, if their sectors lie in different banks."},
    {"sector_banks", WS_FIELD(ws_l1_config, sector_banks), WS_BOOL, .fallback = "true",
     .doc = "A bank holds a sector. If not it holds a word, and the data takes a cycle for each "
            "128 bytes."},
    {"mshrs", WS_FIELD(ws_l1_config, mshrs), WS_COUNT, .fallback = "512", .min = "1", .max = "1e6",
     .doc = "Sectors that an SM may have in flight. Beyond that the load/store unit stalls."},
    {"line_mshrs", WS_FIELD(ws_l1_config, line_mshrs), WS_BOOL, .fallback = "false",
     .doc = "A request takes a whole line's worth of those, whatever its sectors."},
    {"merges", WS_FIELD(ws_l1_config, merges), WS_COUNT, .fallback = "0", .max = "255",
     .doc =
         "Loads that may wait for one miss before the load/store unit stalls; 0 for any number."},
    {"replay", WS_FIELD(ws_l1_config, replay), WS_CYCLES, .fallback = "0 cycles",
     .max = "100 cycles",
     .doc = "The time to hand a filled sector to each load that waited for it."},
    {"miss_queue", WS_FIELD(ws_l1_config, miss_queue), WS_CYCLES, .fallback = "512 cycles",
     .max = "10000 cycles", .doc = "Work that may wait for the SM's crossbar port."},
    {"write_policy", WS_FIELD(ws_l1_config, write_policy), WS_CHOICE, .fallback = "allocate",
     .choices = "allocate|no_allocate|evict",
     .doc = "What a store leaves in L1. Every store is written through."},
};

const ws_schema ws_l1_schema = WS_SCHEMA("gpu.l1", ws_l1_config, l1_params);

static void derive(ws_sm_config *out)
{
    for (uint32_t kind = 0; kind < WS_OP_FIXED_KINDS; kind++)
        out->ops[kind].stall = kind == WS_OP_BRANCH ? out->branch_stall : 1;
    out->ops[WS_OP_JUMP] = out->ops[WS_OP_BRANCH];
    out->ops[WS_OP_JUMP].stall = out->jump_stall;
    for (uint32_t kind = WS_OP_FIXED_KINDS; kind < WS_OP_KINDS; kind++)
        out->ops[kind] =
            kind <= WS_OP_ATOMIC ? (ws_op_timing){.pipe = WS_PIPE_LSU} : out->ops[WS_OP_INT];
    if (!out->l1.bypass_latency)
        out->l1.bypass_latency = out->l1.latency;
    out->l1_sets = out->l1.size / WS_LINE_BYTES / WS_CACHE_MAX_WAYS;
    for (uint32_t number = 0; number < WS_NO_REGISTER; number++)
        out->bank_weights[number] = 1U << 4 * (number % out->register_banks);
    out->bank_bias = 0x11111111 * (7 - out->bank_ports);
}

ws_status ws_sm_config_read(const ws_config *config, ws_sm_config *out, ws_error *err)
{
    WS_TRY(ws_config_read(config, &ws_sm_schema, 0, out, err));
    WS_TRY(ws_config_read(config, &ws_ops_schema, out->clock_hz, out, err));
    WS_TRY(ws_config_read(config, &ws_l1_schema, out->clock_hz, &out->l1, err));
    WS_TRY(
        ws_config_read_policy(config, out->scheduler, out->clock_hz, &out->scheduler_params, err));
    if (out->shared_size > out->l1.size)
        return ws_fail(err, WS_EINPUT, ws_config_loc(config, "gpu.shared.size"),
                       "gpu.shared.size is part of gpu.l1.size, and cannot be larger");
    derive(out);
    return WS_OK;
}
