# Each collective once, on every node. Compare the values of fabric.collectives on it.
jobs:
  - name: tour
    nodes: all
    steps:
      - multicast: {size: 16 KiB, root: 0}
      - reduce: {size: 16 KiB, root: 0}
      - allreduce: {size: 16 KiB}
      - allgather: {size: 256 B}
      - reduce_scatter: {size: 16 KiB}
      - alltoall: {size: 16 KiB}
      - barrier: {}
