# Uniform random traffic. Sweep traffic.load for a latency curve, or set traffic.pattern.
traffic:
  pattern: uniform
  load: 0.2
  packet_flits: 4
  warmup_cycles: 2500
  measure_cycles: 7500
