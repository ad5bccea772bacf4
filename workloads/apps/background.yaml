# A batch job to run beside another: it prices options, and passes the prices along a ring.
jobs:
  - name: batch
    repeat: 4
    steps:
      - kernel: {name: price, launch: ../kernels/black_scholes.small.yaml}
      - put: {name: prices, to: +x, size: 32 KiB}
