# The Tesla V100 (PCIe, 16 GB).
#   published: NVIDIA's Volta whitepaper and CUDA guide, or Jia et al., arXiv:1804.06826.
#   measured:  from D. Ernst's gpu-benches results for this card.
#   calibrated: unpublished, and fitted to what the comment names.
#   assumed:   no source; taken from Accel-Sim's QV100 or from the H100's microbenchmarks.
gpu:
  clock: 1380 MHz              # measured
  sms: 80                      # published, like the next four
  max_ctas_per_sm: 32
  max_threads_per_sm: 2048
  registers_per_sm: 65536
  schedulers: 4
  scheduler: gto               # assumed
  launch_latency: 3000 cycles  # assumed
  cta_turnaround: 275 cycles   # measured: the store-only stream at one warp
  cta_interval: 1.2            # assumed
  lsu_queue: 128 cycles        # assumed
  pipe_queue: 0 cycles         # assumed
  jump_stall: 12 cycles        # assumed, like the next three
  branch_stall: 5 cycles
  lsu_stall: 4 cycles
  warp_interval: 2 cycles
  register_banks: 2            # published, like the next three
  bank_ports: 2
  operand_reuse: true
  wide_registers: true
  exit_waits_for_stores: false # assumed
  barrier: {latency: 12 cycles, interval: 2 cycles}                   # assumed
  shared: {size: 96 KiB, latency: 19 cycles, conflict_latency: 2 cycles} # published
  ops:                         # published, except where marked
    int: {pipe: alu, latency: 4 cycles, interval: 2 cycles}
    imad: {pipe: fma, latency: 5 cycles, interval: 2 cycles}
    fp32: {pipe: fma, latency: 4 cycles, interval: 2 cycles}
    fcmp: {pipe: alu, latency: 4 cycles, interval: 2 cycles}
    fp16: {pipe: tensor, latency: 6 cycles, interval: 2 cycles}
    fp64: {pipe: fp64, latency: 8 cycles, interval: 4 cycles}
    sfu: {pipe: sfu, latency: 14 cycles, interval: 8 cycles}
    convert: {pipe: sfu, latency: 14 cycles, interval: 8 cycles}
    special: {pipe: texture, latency: 24 cycles, interval: 2 cycles} # assumed, like the rest
    shuffle: {pipe: lsu, latency: 23 cycles, interval: 1 cycle}
    guard: {pipe: alu, latency: 13 cycles, interval: 2 cycles}
    tensor: {pipe: tensor, latency: 10 cycles, interval: 2 cycles}
    uniform: {pipe: uniform, latency: 4 cycles, interval: 2 cycles}
    branch: {pipe: branch, latency: 4 cycles, interval: 2 cycles}
  l1:
    size: 128 KiB              # published
    latency: 28 cycles         # measured
    lines_per_cycle: 4         # assumed
    sector_banks: false        # assumed
    miss_queue: 4 cycles       # assumed
    mshrs: 1024                # assumed
    line_mshrs: true           # assumed
  crossbar: {request_bytes_per_cycle: 32, reply_bytes_per_cycle: 64} # assumed
  l2:
    size: 6 MiB                # published
    slices: 64                 # assumed
    latency: 184 cycles        # measured: 212 cycles, less L1's
    bytes_per_cycle: 28        # measured: 2.45 TB/s
    atomic_cycles: 1.9         # assumed, like the next two
    fetch_sectors: 2
    write_policy: fetch_on_evict
  dram:
    clock: 877 MHz             # published: 898 GB/s with 32 channels
    channels: 32
    queue: 192                 # calibrated, like the two turnarounds: the `scale` stream
    timing:
      read_to_write: 14 ns
      write_to_read: 25 ns
      refresh: 200 ns          # assumed, like the next: usual for HBM
      refresh_interval: 3.9 us
    latency: 155 cycles        # measured: 432 cycles, less L2's and the DRAM's own timing
