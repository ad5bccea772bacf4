# Follows the cycle that link_nodes.yaml has made earlier in the job.
ptx: chase.ptx
entry: chase
grid: [1]
block: [1]
registers: 20
args:
  - {buffer: nodes, type: u64}
  - {u32: 32768}
  - {u32: 0}
  - {u32: 32768}
