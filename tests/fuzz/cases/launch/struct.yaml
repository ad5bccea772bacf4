ptx: k.ptx
entry: packed
grid: 4
block: 2
args:
  - struct:
      - {i8: -128}
      - {bf16: 3}
      - {buffer: b, type: i64, count: 3, init: {uniform: {min: -9, max: 9223372036854775807}}}
      - struct: [{u16: 65535}, {i32: -1}]
variables:
  - {name: weights, type: f32, count: 4, init: {constant: 0.5}}
  - {name: total, type: u64, init: zeros}
