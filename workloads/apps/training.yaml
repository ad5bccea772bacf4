# Data-parallel training of two layers. The second layer's gradients are all-reduced while the first
# layer's are still being computed, and the next batch is copied in meanwhile.
jobs:
  - name: training
    repeat: 4
    buffers:
      batch: {size: 256 KiB, registered: false}
    steps:
      - copy: {name: prefetch, buffer: batch, into: gpu}
      - kernel: {name: forward, launch: ../kernels/sgemm_tiled.small.yaml, after: []}
      - kernel: {name: backward2, launch: ../kernels/sgemm_regblock.small.yaml}
      - allreduce: {name: gradients2, size: 128 KiB}
      - kernel: {name: backward1, launch: ../kernels/sgemm_regblock.small.yaml, after: backward2}
      - allreduce: {name: gradients1, size: 128 KiB}
      - barrier: {name: step, after: [gradients1, gradients2, prefetch]}
