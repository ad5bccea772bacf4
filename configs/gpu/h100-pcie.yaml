# The H100 PCIe: the SXM card's SM and caches, with fewer SMs, a lower clock and HBM2e.
#   published: NVIDIA's Hopper whitepaper.
#   measured:  from D. Ernst's gpu-benches and Project Akita's results for this card.
#   calibrated: unpublished, and fitted to what the comment names.
include: [h100.yaml]
gpu:
  clock: 1755 MHz              # measured
  sms: 114                     # published
  launch_latency: 3900 cycles  # measured: an empty kernel
  cta_interval: 1.15           # measured
  cta_turnaround: 335 cycles   # measured: the store-only stream at two warps
  l1: {latency: 34 cycles}     # measured
  l2:
    latency: 231 cycles        # measured: 265 cycles, less L1's
    partition_latency: 156 cycles # published: Luo et al., arXiv:2501.12084
    bytes_per_cycle: 50        # measured: 7.0 TB/s
  dram:
    clock: 1593 MHz            # published: 2,039 GB/s
    bytes_per_cycle: 15.75     # measured: 2,007 GB/s of that
    latency: 238 cycles        # measured: 650 cycles, less L2's and the DRAM's own timing
    queue: 384                 # calibrated, like the rest: the `scale` stream
    write_batch: 224
    timing: {read_to_write: 30 ns, write_to_read: 60 ns}
