# A 3D stencil solver. Each iteration sweeps the node's block, swaps its six faces with the
# neighbours, and sums the residual over all nodes.
jobs:
  - name: stencil
    repeat: 4
    steps:
      - kernel: {name: sweep, launch: ../kernels/stencil3d.small.yaml}
      - put: {name: east, to: +x, size: 64 KiB, after: sweep}
      - put: {name: west, to: -x, size: 64 KiB, after: sweep}
      - put: {name: north, to: +y, size: 64 KiB, after: sweep}
      - put: {name: south, to: -y, size: 64 KiB, after: sweep}
      - put: {name: up, to: +z, size: 64 KiB, after: sweep}
      - put: {name: down, to: -z, size: 64 KiB, after: sweep}
      - allreduce: {name: residual, size: 8 B, type: f64, after: [east, west, north, south, up, down]}
