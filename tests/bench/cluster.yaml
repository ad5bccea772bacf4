cases:
  - {name: start-up, command: run apenet.yaml ping-pong.yaml --set jobs.0.repeat=1}
  - &lammps
    name: LAMMPS lj, 64 ranks at flit level
    command: run novo-g.yaml apps/lammps_lj_64.goal.xz
    count: fabric.flit_hops
    unit: flit-hops
  - <<: *lammps
    name: LAMMPS lj, ten times over
    command: run novo-g.yaml apps/lammps_lj_64.goal.xz --set jobs.0.repeat=10
  - <<: *lammps
    name: LAMMPS pppm, 64 ranks at flit level
    command: run novo-g.yaml apps/lammps_pppm_64.goal.xz
  - <<: *lammps
    name: LAMMPS pppm, through NICs
    command: run cluster.yaml apps/lammps_pppm_64.goal.xz --set 'fabric.shape=[4, 4, 4]'
  - name: Chakra, one PyTorch rank
    command: run novo-g.yaml ../shared/network/chakra/pytorch_rank0.et.gz
    needs: ../shared/network
  - &stencil
    name: stencil on 64 GPUs, one thread
    command: run cluster.yaml apps/stencil.yaml --set 'fabric.shape=[4, 4, 4]' --threads 1
    count: jobs.*.kernels.*.warp_instructions
    unit: warp instructions
  - <<: *stencil
    name: stencil on 64 GPUs, two threads
    command: run cluster.yaml apps/stencil.yaml --set 'fabric.shape=[4, 4, 4]' --threads 2
  - <<: *lammps
    name: stencil on 4,096 nodes, reusing kernel timings
    command: >-
      run cluster.yaml apps/stencil.yaml --set 'fabric.shape=[16, 16, 16]'
      --set jobs.stencil.repeat=2 --set cluster.reuse_kernels=true
