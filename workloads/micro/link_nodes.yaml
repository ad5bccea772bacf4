ptx: chase.ptx
entry: link_nodes
grid: [256]
block: [128]
registers: 12
args:
  - {buffer: nodes, type: u64, count: 524288}
  - {u32: 32768}
