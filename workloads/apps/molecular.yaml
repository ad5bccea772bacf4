# Molecular dynamics by atom decomposition. Each node multicasts its atoms' positions to all the
# others and computes its share of the forces, which are then reduced to the atoms' owners. Node 0
# runs the thermostat.
jobs:
  - name: molecular
    repeat: 4
    steps:
      - allgather: {name: positions, size: 4 KiB}
      - kernel: {name: pairs, launch: ../kernels/nbody.small.yaml}
      - reduce_scatter: {name: forces, size: 32 KiB}
      - reduce: {name: energy, size: 8 B, type: f64, into: host, after: pairs}
      - compute: {name: thermostat, time: 2 us, nodes: [0]}
      - multicast: {name: scale, size: 8 B, from: host}
