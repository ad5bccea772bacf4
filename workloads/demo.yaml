# Two jobs share every GPU, NIC and link of the cluster. Try them with
#   --set gpu.sharing.policy=spatial, --set nic.tlb.enabled=false or --set fabric.collectives=unicast
jobs:
  - name: borrower       # short of shared memory, with thread slots to spare
    steps:
      - kernel: {launch: kernels/random_walk.small.yaml}
      - put: {name: halo, to: +x, size: 64 KiB}
      - allreduce: {size: 4 KiB}
  - name: lender         # uses no shared memory
    steps:
      - kernel: {launch: kernels/stream_triad.small.yaml}
      - put: {name: halo, to: +y, size: 64 KiB}
      - allreduce: {size: 4 KiB}
