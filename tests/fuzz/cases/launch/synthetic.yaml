synthetic:
  name: s
  grid: [65535, 2, 3]
  block: 70
  registers: 8
  shared_bytes: 1 KiB
  mix: {fp32: 2, int: 1, load: 2, store: 1, atomic: 1, shared_load: 1, barrier: 0.5}
  dependency_distance: 3
  pattern: stream
  width: 12
  stride: 200
  footprint: 5000
  bank_conflicts: 2
  seed: 9
