# Hit rate against entries, for a loop over 256 pages.
machine: apenet.yaml
workloads: [many-buffers.yaml]
axes:
  nic.tlb.replacement: [lru, random, mru]
  nic.tlb.entries: [8, 16, 32, 64, 96, 128, 160, 192, 224, 255, 256, 320]
metrics: [nic.tlb_hit_rate, jobs.bytes_per_s]
