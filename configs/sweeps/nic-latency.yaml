# Latency one way against message size, for each pairing of memories, with and without the TLB.
machine: apenet.yaml
workloads: [ping-pong.yaml]
axes:
  zip:
    - jobs.rally.steps.ping.from: &memories [host, gpu]
      jobs.rally.steps.pong.from: *memories
    - jobs.rally.steps.ping.into: *memories
      jobs.rally.steps.pong.into: *memories
    - jobs.rally.steps.ping.size: &sizes {from: 16 B, to: 1 MiB, factor: 2}
      jobs.rally.steps.pong.size: *sizes
  nic.tlb.enabled: [true, false]
metrics: [nic.message_ns.p50]
