ptx: sweep.ptx
entry: sweep_read              # or sweep_write, sweep_copy
grid: [132]
block: [1024]
registers: 56
args:
  - {buffer: data, type: u32, count: 134217728}
  - {u32: 16777215}            # 256 MiB
  - {u32: 0}
  - {u32: 4}
