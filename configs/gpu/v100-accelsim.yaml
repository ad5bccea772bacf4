# Accel-Sim's SM7_QV100 configuration, with its uniform unit on.
#   published: a value of that configuration.
#   measured:  Accel-Sim's behaviour on a microbenchmark trace, where that comes from its pipeline
#              stages, buffers or code rather than from one parameter.
gpu:
  clock: 1132 MHz              # published, like the next nine
  sms: 80
  max_ctas_per_sm: 32
  max_threads_per_sm: 2048
  registers_per_sm: 65536
  launch_latency: 5000 cycles
  schedulers: 4
  scheduler: lrr
  collectors: 2
  register_banks: 4
  bank_ports: 2                # measured, like the next eight
  pipe_queue: 2 cycles
  lsu_queue: 12 cycles
  cta_turnaround: 1 cycle
  jump_stall: 1 cycle
  wide_registers: false
  exit_waits_for_stores: true
  atomics_block: true
  fence: invalidate
  shared:
    size: 96 KiB               # published
    latency: 25 cycles         # measured: the published 20, and five pipeline stages
  ops:                         # published; each latency has the same five stages added
    int: {pipe: alu, latency: 7 cycles, interval: 2 cycles}
    imad: {pipe: alu, latency: 7 cycles, interval: 2 cycles}
    fp32: {pipe: fma, latency: 7 cycles, interval: 2 cycles}
    fcmp: {pipe: fma, latency: 7 cycles, interval: 2 cycles}
    fp16: {pipe: fma, latency: 7 cycles, interval: 1 cycle}
    fp64: {pipe: fp64, latency: 13 cycles, interval: 4 cycles}
    sfu: {pipe: sfu, latency: 25 cycles, interval: 8 cycles}
    convert: {pipe: alu, latency: 7 cycles, interval: 2 cycles}
    special: {pipe: alu, latency: 7 cycles, interval: 2 cycles}
    shuffle: {pipe: alu, latency: 7 cycles, interval: 2 cycles}
    tensor: {pipe: tensor, latency: 7 cycles, interval: 2 cycles}
    uniform: {pipe: uniform, latency: 9 cycles, interval: 1 cycle}
    branch: {pipe: branch, latency: 9 cycles, interval: 4 cycles}
    texture: {pipe: texture, latency: 205 cycles, interval: 4 cycles}
  l1:
    size: 128 KiB              # published, like the next five
    carveouts: [0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 96 KiB]
    lines_per_cycle: 4
    mshrs: 512
    merges: 8
    write_policy: allocate
    latency: 24 cycles         # measured, like the next two
    bypass_latency: 4 cycles
    replay: 1 cycle
  crossbar:                    # published: one 40-byte flit, holding one sector, a cycle
    request_bytes_per_cycle: 32
    reply_bytes_per_cycle: 32
    sector_packets: true
    input_queued: true
  l2:
    size: 6 MiB                # published, like the next seven
    slices: 64
    ways: 24
    interleave: 256
    bytes_per_cycle: 32
    mshrs: 192
    merges: 4
    write_policy: lazy_fetch
    latency: 168 cycles        # measured: the published 160, and the crossbar's stages
    atomic_cycles: 1           # measured
  dram:
    latency: 108 cycles        # measured: the published 100, and the queues' stages
    clock: 850 MHz             # published, like the rest
    channels: 32
    bytes_per_cycle: 32
    banks: 16
    bank_groups: 4
    row_bytes: 2 KiB
    row_spread: 2
    queue: 64
    timing:
      cl: 12 cycles
      rcd: 12 cycles
      rp: 12 cycles
      ras: 28 cycles
      rrd: 3 cycles
      same_group: 2 cycles
      read_to_write: 12 cycles # these four follow from CL, WL, CDLR, WR and the burst
      write_to_read: 5 cycles
      read_to_precharge: 1 cycle
      write_to_precharge: 11 cycles
