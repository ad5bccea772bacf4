# Two nodes answer each other. nic.message_ns.p50 is the latency one way, with a warm TLB.
jobs:
  - name: rally
    nodes: [0, 1]
    repeat: 10
    steps:
      - put: {name: ping, nodes: [0], to: 1, size: 32 B, from: host, into: host}
      - put: {name: pong, nodes: [1], to: 0, size: 32 B, from: host, into: host}
