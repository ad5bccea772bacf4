# Bandwidth against message size, for each pairing of memories, with and without the TLB.
machine: apenet.yaml
workloads: [bandwidth.yaml]
set: {jobs.stream.steps.data.count: 50}
axes:
  jobs.stream.steps.data:
    from: [host, gpu]
    into: [host, gpu]
  nic.tlb.enabled: [true, false]
  jobs.stream.steps.data.size: {from: 64 B, to: 4 MiB, factor: 2}
metrics: [jobs.bytes_per_s, nic.tlb_hit_rate, nic.processor_load]
