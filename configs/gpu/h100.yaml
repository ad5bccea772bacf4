gpu:
  clock: 1980 MHz
  sms: 132
  max_ctas_per_sm: 32
  max_threads_per_sm: 2048
  registers_per_sm: 65536
  schedulers: 4
  scheduler: gto
  launch_latency: 4300 cycles
  cta_turnaround: 290 cycles
  cta_interval: 1.2
  pipe_queue: 0 cycles
  jump_stall: 12 cycles
  branch_stall: 5 cycles
  lsu_stall: 4 cycles
  launch_bytes: 2304
  warp_interval: 2 cycles
  register_banks: 2
  bank_ports: 3
  operand_reuse: true
  wide_registers: true
  exit_waits_for_stores: false
  barrier: {latency: 12 cycles, interval: 2 cycles}
  shared: {size: 228 KiB, granule: 128, reserved: 1 KiB, latency: 23 cycles, conflict_latency: 2 cycles}
  ops:
    int: {pipe: alu, latency: 4 cycles, interval: 2 cycles}
    guard: {pipe: alu, latency: 13 cycles, interval: 2 cycles}
    imad: {pipe: imad, latency: 4 cycles, interval: 2 cycles}
    fp32: {pipe: fma, latency: 4 cycles, interval: 1 cycles}
    fcmp: {pipe: alu, latency: 4 cycles, interval: 2 cycles}
    fp16: {pipe: fma, latency: 6 cycles, interval: 1 cycles}
    fp64: {pipe: fp64, latency: 8 cycles, interval: 2 cycles}
    sfu: {pipe: sfu, latency: 17 cycles, interval: 8 cycles}
    convert: {pipe: sfu, latency: 17 cycles, interval: 8 cycles}
    special: {pipe: texture, latency: 24 cycles, interval: 2 cycles}
    shuffle: {pipe: lsu, latency: 26 cycles, interval: 1 cycle}
    tensor: {pipe: tensor, latency: 24 cycles, interval: 2 cycles}
    uniform: {pipe: uniform, latency: 4 cycles, interval: 2 cycles}
    branch: {pipe: branch, latency: 4 cycles, interval: 2 cycles}
  l1:
    size: 256 KiB
    carveouts: [32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]
    latency: 32 cycles
    lines_per_cycle: 4
    sector_banks: false
    mshrs: 1536
    line_mshrs: true
  crossbar: {request_bytes_per_cycle: 32, reply_bytes_per_cycle: 64, groups: 8, group_bytes_per_cycle: 258}
  l2:
    size: 50 MiB
    slices: 80
    ways: 16
    dirty_ways: 7
    bytes_per_cycle: 54.4
    port_sectors: 2
    fetch_sectors: 2
    write_policy: fetch_on_evict
    mshrs: 512
    latency: 253 cycles
    atomic_cycles: 1.9
    partitions: 2
    partition_latency: 174 cycles
  dram:
    clock: 1309.5 MHz
    channels: 80
    bytes_per_cycle: 31.2
    latency: 235 cycles
    banks: 32
    queue: 384
    write_batch: 160
    timing: {cl: 14 ns, rcd: 14 ns, rp: 14 ns, ras: 32 ns, rrd: 2 cycles, same_group: 1 cycle, read_to_write: 6 ns, write_to_read: 18 ns, write_to_precharge: 15 ns, refresh: 200 ns, refresh_interval: 3.9 us}
