# The A100 SXM4 (80 GB). What is not here is assumed to be as on the H100.
#   published: NVIDIA's Ampere whitepaper and CUDA guide.
#   measured:  from D. Ernst's gpu-benches results for this card.
include: [h100-pcie.yaml]
gpu:
  clock: 1410 MHz              # measured
  sms: 108                     # published, like shared, ops and L1's sizes
  cta_turnaround: 270 cycles   # measured: the read stream at one warp
  shared: {size: 164 KiB}
  ops:
    imad: {pipe: fma}
    fp32: {interval: 2 cycles}
    fp64: {interval: 4 cycles}
  l1:
    size: 192 KiB
    carveouts: [32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB]
    latency: 33 cycles         # measured
  l2:
    size: 40 MiB               # published
    latency: 172 cycles        # measured: 205 cycles, less L1's
    partition_latency: 148 cycles # published: Luo et al., arXiv:2501.12084
    bytes_per_cycle: 48        # measured: 5.4 TB/s
  dram:
    bytes_per_cycle: 14.7      # measured: 1,870 GB/s of the published 2,039
    latency: 220 cycles        # measured: 550 cycles, less L2's and the DRAM's own timing
