gpu: {sms: 4, clock: 1.2 GHz, sharing: {policy: nura, steady: True}}
nic:
  tlb: &tlb {enabled: true, entries: 32}
fabric:
  <<: {topology: mesh, shape: [2, 2]}
  link_latency: 1e1 cycles
cluster: {direct: {eager_limit: 64KiB}}
#set fabric.shape.0=3
#set nic.tlb={entries: 0x10}
