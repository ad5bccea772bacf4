# One node streams messages into one buffer of its neighbour. Read jobs.0.bytes_per_s.
jobs:
  - name: stream
    nodes: [0]
    steps:
      - put: {name: data, to: 1, size: 64 KiB, count: 100, from: host, into: host}
