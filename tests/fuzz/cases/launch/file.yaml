{ptx: k.ptx, entry: _Z4copyPjS_if, grid: 1, block: 33,
 args: [{buffer: a, type: u8, init: {file: k.bin}}, {buffer: a, type: f64}, {i32: 4}, {f32: 0}]}
