common: &gpu {count: jobs.*.kernels.*.warp_instructions, unit: warp instructions}
cases:
  - {<<: *gpu, name: synthetic compute, command: run v100.yaml synthetic/compute.yaml}
  - {<<: *gpu, name: synthetic stream, command: run v100.yaml synthetic/stream.yaml}
  - <<: *gpu
    name: synthetic stream, ten times the grid
    command: run v100.yaml synthetic/stream.yaml --set jobs.0.steps.0.kernel.synthetic.grid=25600
  - <<: *gpu
    name: synthetic random accesses
    command: >-
      run v100.yaml synthetic/stream.yaml
      --set 'jobs.0.steps.0.kernel.synthetic={grid: 160, pattern: random}'
  - <<: *gpu
    name: trace bfs_sm80, a small one
    command: run v100-accelsim.yaml ../shared/accelsim/traces/bfs_sm80/kernelslist.g
    needs: ../shared/accelsim
