# Every static split, which shows the targets that one could meet.
include: [sharing/24-pairs.yaml]
set: {gpu.sharing.policy: spatial}
axes:
  gpu.sharing.split: [[1, 7], [2, 6], [3, 5], [4, 4], [5, 3], [6, 2], [7, 1]]
metrics: [jobs.slowdown]
