# A tenth of a V100, for sharing studies: the small launches fill it as the large ones fill a card.
include: [gpu/v100.yaml]
gpu:
  sms: 8
  l2: {size: 614400 B, slices: 6, bytes_per_cycle: 29.867}  # a tenth of 64 slices of 28
  dram: {channels: 3, bytes_per_cycle: 34.133}              # a tenth of 32 channels of 32
  sharing:
    steady: true
    remote:
      latency: 180 cycles      # measured on an H100: 210 from another SM, less 32 from its own
      bytes_per_cycle: 21      # measured on an H100: one SM streaming from another
      cache_entries: 64        # assumed: 8 KiB, which keeps the added storage near 2% of the chip's
      prefetch_depth: 8        # assumed
