/* Small machines and kernels that keep whole-cluster tests quick. */
#ifndef WS_TESTS_CLUSTER_MACHINES_H
#define WS_TESTS_CLUSTER_MACHINES_H

#include "support/end_to_end.h"

#define IDEAL "fabric: {topology: ideal, shape: [4]}"
#define RING "{include: [fabric/novo-g.yaml], fabric: {shape: [4]}}"
#define SMALL_GPU "gpu: {sms: 4, l2: {size: 256 KiB, slices: 4}, dram: {channels: 2}}"
#define ONE_GPU ("{include: [v100.yaml], " SMALL_GPU "}")
#define CLUSTER ("{include: [cluster.yaml], " SMALL_GPU "}")

#define KERNEL_KEYS "synthetic: {grid: 16, block: 128, instructions: 200, mix: {fp32: 8, load: 1}}"
#define KERNEL "{kernel: {" KERNEL_KEYS "}}"

#endif
