# Latency against load on a mesh, for both routing policies under two patterns.
machine: vc-router.yaml
workloads: [network/uniform.yaml]
set:
  fabric: {topology: mesh, shape: [8, 8], vcs: 4, link_latency: 1 cycle}
  traffic.inject_during_drain: false
axes:
  traffic.pattern: [uniform, transpose]
  fabric.routing: [dor, adaptive]
  traffic.load: {from: 0.04, to: 0.44, step: 0.04}
metrics: [fabric.packet_latency_cycles.mean, fabric.accepted_load]
