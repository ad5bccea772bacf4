/* Synthetic kernels with known needs, and a GPU small enough for them to fill. */
#ifndef WS_TESTS_GPU_KERNELS_H
#define WS_TESTS_GPU_KERNELS_H

#define SMALL_GPU                                                                                  \
    "gpu: {sms: 8, l2: {size: 600 KiB, slices: 6}, dram: {channels: 3}, sharing: {steady: true}}"

/* Three CTAs fit an SM, and each waits on DRAM most of the time. */
#define BORROWER                                                                                   \
    "{grid: 96, block: 64, shared_bytes: 30 KiB, instructions: 120, dependency_distance: 1, mix: " \
    "{load: 2, shared_load: 1, fp32: 3}}"
/* The same, short of registers. */
#define REGISTER_BORROWER                                                                          \
    "{grid: 64, block: 256, registers: 128, instructions: 60, dependency_distance: 1, mix: "       \
    "{load: 1, fp32: 1}, pattern: broadcast}"
#define LENDER "{grid: 192, block: 256, registers: 16, instructions: 400, mix: {fp32: 1, int: 1}}"
#define L1_USER                                                                                    \
    "{grid: 64, block: 256, registers: 16, instructions: 200, mix: {load: 1, fp32: 1}, pattern: "  \
    "broadcast, width: 16, footprint: 96 KiB}"
#define HOG                                                                                        \
    "{grid: 256, block: 256, registers: 16, instructions: 40, mix: {load: 1, fp32: 1}, "           \
    "footprint: 1 GiB}"

#endif
