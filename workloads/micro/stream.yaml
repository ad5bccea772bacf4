ptx: stream.ptx
entry: triad3                  # or init, load, scale, triad4, stencil3, stencil5
grid: [8192]
block: [256]
registers: 17
args:
  - {buffer: a, type: f64, count: 2097152}
  - {buffer: b, type: f64, count: 2097152}
  - {buffer: c, type: f64, count: 2097152}
  - {buffer: d, type: f64, count: 2097152}
  - {i64: 2097152}
