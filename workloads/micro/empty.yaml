ptx: empty.ptx
grid: [16896]
block: [256]
registers: 4
