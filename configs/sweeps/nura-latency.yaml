# What lending gains as the lender gets further away. A limit of 0 is spatial multitasking.
include: [sharing/24-pairs.yaml]
set: {gpu.sharing.policy: nura}
axes:
  zip:
    gpu.sharing.lending.limit: [0, 8, 8, 8, 8, 8, 8]
    gpu.sharing.remote.latency:
      [180 cycles, 45 cycles, 90 cycles, 180 cycles, 360 cycles, 720 cycles, 1440 cycles]
metrics: [sharing.stp]
