# The H100 SXM (80 GB HBM3). docs/hardware.md compares it with the real card.
#   published:  NVIDIA's Hopper whitepaper and CUDA guide, or the card's own attributes.
#   measured:   read off a microbenchmark on the card, or off the stall counts that ptxas encodes.
#   calibrated: unpublished, and fitted to what the comment names.
#   assumed:    no source.
gpu:
  clock: 1980 MHz              # published, like the next five
  sms: 132
  max_ctas_per_sm: 32
  max_threads_per_sm: 2048
  registers_per_sm: 65536
  schedulers: 4
  scheduler: gto               # assumed
  launch_latency: 4300 cycles  # measured: the quickest empty kernel, under the profiler
  launch_bytes: 2304           # calibrated: the small launches' DRAM reads, less data and code
  cta_interval: 1.2            # measured, like the next: empty CTAs
  warp_interval: 2 cycles
  cta_turnaround: 340 cycles   # measured: 380 between clock reads, less the instructions around them
  jump_stall: 12 cycles        # measured: a loop's overhead
  branch_stall: 5 cycles       # measured: ptxas
  lsu_stall: 4 cycles          # measured: ptxas
  lsu_queue: 128 cycles        # calibrated: transpose and hotspot against occupancy
  pipe_queue: 0 cycles         # assumed
  register_banks: 2            # assumed, like the next four: ptxas avoids bank conflicts
  bank_ports: 3
  operand_reuse: true
  wide_registers: true
  exit_waits_for_stores: false
  barrier: {latency: 12 cycles, interval: 2 cycles} # measured
  shared:
    size: 228 KiB              # published, like the next two
    granule: 128
    reserved: 1 KiB
    latency: 23 cycles         # measured, like the next
    conflict_latency: 2 cycles
  ops:                         # measured, except where marked
    int: {pipe: alu, latency: 4 cycles, interval: 2 cycles}
    imad: {pipe: imad, latency: 4 cycles, interval: 2 cycles}
    fp32: {pipe: fma, latency: 4 cycles, interval: 1 cycle}
    fp64: {pipe: fp64, latency: 8 cycles, interval: 2 cycles}
    sfu: {pipe: sfu, latency: 17 cycles, interval: 8 cycles}
    convert: {pipe: sfu, latency: 17 cycles, interval: 8 cycles}
    shuffle: {pipe: lsu, latency: 26 cycles, interval: 1 cycle}
    guard: {pipe: alu, latency: 13 cycles, interval: 2 cycles}
    special: {pipe: texture, latency: 40 cycles, interval: 2 cycles} # calibrated
    fcmp: {pipe: alu, latency: 4 cycles, interval: 2 cycles} # assumed, like the rest
    fp16: {pipe: fma, latency: 6 cycles, interval: 1 cycle}
    tensor: {pipe: tensor, latency: 24 cycles, interval: 2 cycles}
    uniform: {pipe: uniform, latency: 4 cycles, interval: 2 cycles}
    branch: {pipe: branch, latency: 4 cycles, interval: 2 cycles}
  l1:
    size: 256 KiB              # published
    # Published. The card's driver gave no kernel of ours less than 32 KiB.
    carveouts: [32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]
    latency: 32 cycles         # measured
    lines_per_cycle: 4         # assumed, like the next two
    sector_banks: false
    line_mshrs: true
    miss_queue: 4 cycles       # calibrated: transpose and sgemm_tiled against occupancy
    mshrs: 1536                # calibrated: DRAM reads from a few SMs, and the co-run slowdowns
  crossbar:
    request_bytes_per_cycle: 32 # measured, like the rest: L2 bandwidth against SMs
    reply_bytes_per_cycle: 64
    groups: 8
    group_bytes_per_cycle: 258
  l2:
    size: 50 MiB               # published, like the next
    partitions: 2
    slices: 80                 # assumed, like the next five
    ways: 16
    mshrs: 1280
    port_sectors: 2
    fetch_sectors: 2
    write_policy: fetch_on_evict
    dirty_ways: 7              # calibrated: the bytes that write-only kernels leave in L2
    bytes_per_cycle: 54.4      # measured: 4,350 in all
    latency: 253 cycles        # measured: 285 cycles, less L1's
    partition_latency: 174 cycles # measured: the plateau between half of L2 and all of it
    atomic_cycles: 1.9         # measured
  dram:
    clock: 1309.5 MHz          # published: 3,352 GB/s with 80 channels of 32 bytes
    channels: 80
    bytes_per_cycle: 31.2      # measured: the peak rate of writes
    latency: 235 cycles        # measured: 687 cycles, less L2's and the DRAM's own timing
    banks: 32                  # assumed
    # Calibrated, down to write_to_read: the rate of copies, and launches that mix reads and writes
    # at low occupancy.
    queue: 1024
    write_batch: 512
    timing:
      read_to_write: 18 ns
      write_to_read: 42 ns
      cl: 14 ns                # assumed, like the rest: usual for HBM
      rcd: 14 ns
      rp: 14 ns
      ras: 32 ns
      rrd: 2 cycles
      same_group: 1 cycle
      write_to_precharge: 15 ns
      refresh: 200 ns
      refresh_interval: 3.9 us
