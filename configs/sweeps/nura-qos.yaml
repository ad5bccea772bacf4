# The first job of each pair has a target.
include: [sharing/24-pairs.yaml]
axes:
  gpu.sharing.policy: [spatial, nura]
  jobs.0.qos: [0.5, 0.6, 0.7, 0.8, 0.9]
metrics: [jobs.slowdown, sharing.stp]
