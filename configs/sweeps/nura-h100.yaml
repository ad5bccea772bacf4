# `fair` on a GPU that it was not calibrated on: an eighth of an H100, with an L2 that the small
# launches overflow.
include: [sharing/24-pairs.yaml]
machine: h100.yaml
set:
  gpu.sms: 16
  gpu.l2.size: 1280 KiB
  gpu.l2.slices: 10
  gpu.dram.channels: 10
  gpu.crossbar.groups: 1
  gpu.sharing.steady: true
axes:
  gpu.sharing.policy: [spatial, fair]
metrics: [sharing.stp, sharing.antt, sharing.fairness]
