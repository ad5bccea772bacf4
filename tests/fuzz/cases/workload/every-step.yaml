jobs:
  - name: a
    nodes: [0, 1, 2]
    repeat: 2
    qos: 80%
    arrival: 1 µs
    buffers: {edge: {size: 1 MiB, in: gpu}}
    steps:
      - put: {name: halo, to: +x, size: 64 KiB, buffer: edge, offset: 4KiB, count: 2}
      - get: {to: 1, size: 8, after: [halo]}
      - deregister: {buffer: edge}
      - register: {buffer: edge}
      - copy: {size: 1 KiB, from: host, into: gpu}
      - compute: 3 us
      - barrier
      - multicast: {size: 64, root: 1}
      - reduce: {size: 64, op: max, type: f32}
      - allreduce: {size: 4 KiB}
      - allgather: {size: 64}
      - reduce_scatter: {size: 96}
      - alltoall: {size: 96}
#set jobs.a.steps.halo.size=1KiB
