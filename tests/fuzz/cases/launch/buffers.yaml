ptx: k.ptx
entry: copy
grid: [2, 3, 1]
block: [8, 2]
registers: 10
dynamic_shared_bytes: 1 KiB
max_instructions: 1e3
host_vectors: false
args:
  - {buffer: to, type: f16, count: 64, init: {uniform: {min: -1, max: 1.5, seed: 7}}}
  - {buffer: from, type: i32, count: 32, init: {iota: {start: -5, step: -2}}}
  - {u32: 8}
  - {f32: 2.5e-3}
