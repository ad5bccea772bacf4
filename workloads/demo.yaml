# Two jobs share every GPU, NIC and link of the cluster. Try them with
#   --set gpu.sharing.policy=spatial, --set nic.tlb.enabled=false or --set fabric.collectives=unicast
jobs:
  - name: borrower       # short of shared memory, with thread slots to spare
    steps:
      - kernel: {launch: kernels/random_walk.small.yaml}
      - put: {name: halo, to: +x, size: 8 KiB}
      - allreduce: {size: 256 B}
  - name: lender         # uses no shared memory
    steps:
      - kernel: {launch: kernels/ode_rk4_f64.small.yaml}
      - put: {name: halo, to: +y, size: 8 KiB}
      - allreduce: {size: 256 B}
