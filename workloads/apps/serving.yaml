# A latency-critical job; run it beside background.yaml. Each request fetches its input from a
# neighbour, walks a graph, and agrees on the best answer with the other nodes. A request's latency
# is the job's iteration_ns.
jobs:
  - name: service
    repeat: 4
    arrival: 20 us
    qos: 0.8
    steps:
      - get: {name: query, to: -x, size: 4 KiB}
      - kernel: {name: walk, launch: ../kernels/random_walk.small.yaml, with: {grid: [64, 1, 1]}}
      - allreduce: {name: answer, size: 256 B, op: max, into: host}
