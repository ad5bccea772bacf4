# One node writes to 64 buffers of its neighbour in turn; each step has a buffer of its own. The
# 256 host pages outgrow a small TLB, and each miss searches half the buffer list on average.
jobs:
  - name: scatter
    nodes: [0]
    repeat: 20
    steps: [
        &put {put: {to: 1, size: 16 KiB, from: host, into: host, after: []}},
        *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put,
        *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put,
        *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put,
        *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put, *put
      ]
