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
  # Shapes of work that strain one part each.
  - <<: *gpu
    name: GPU, 50,000 one-warp CTAs
    command: >-
      run h100.yaml tests/bench/inputs/kernel.yaml
      --set 'jobs.0.steps.0.kernel.synthetic={grid: 50000, block: 32, instructions: 4}'
  - <<: *gpu
    name: GPU, 500,000 one-warp CTAs
    command: >-
      run h100.yaml tests/bench/inputs/kernel.yaml
      --set 'jobs.0.steps.0.kernel.synthetic={grid: 500000, block: 32, instructions: 4}'
  - <<: *gpu
    name: GPU, 2,000 tiny launches
    command: >-
      run h100.yaml tests/bench/inputs/kernel.yaml --set jobs.0.repeat=2000
      --set 'jobs.0.steps.0.kernel.synthetic={grid: 1, block: 32, instructions: 4}'
  - <<: *gpu
    name: GPU, 20,000 tiny launches
    command: >-
      run h100.yaml tests/bench/inputs/kernel.yaml --set jobs.0.repeat=20000
      --set 'jobs.0.steps.0.kernel.synthetic={grid: 1, block: 32, instructions: 4}'
  - <<: *gpu
    name: GPU, one warp waiting on DRAM
    command: >-
      run h100.yaml tests/bench/inputs/kernel.yaml
      --set 'jobs.0.steps.0.kernel.synthetic={grid: 1, block: 32, instructions: 500000, dependency_distance: 1, mix: {load: 1}}'
  - <<: *gpu
    name: GPU, atomics on one line
    command: >-
      run h100.yaml tests/bench/inputs/kernel.yaml
      --set 'jobs.0.steps.0.kernel.synthetic={grid: 528, instructions: 100, footprint: 128, mix: {atomic: 1}}'
  - <<: *gpu
    name: GPU, barriers and shared memory
    command: >-
      run h100.yaml tests/bench/inputs/kernel.yaml
      --set 'jobs.0.steps.0.kernel.synthetic={grid: 1056, instructions: 500, mix: {barrier: 1, shared_load: 1}}'
  - <<: *gpu
    name: GPU, random reads and writes in deep DRAM queues
    command: >-
      run h100.yaml tests/bench/inputs/kernel.yaml
      --set 'jobs.0.steps.0.kernel.synthetic={grid: 264, instructions: 40, pattern: random, footprint: 1 GiB, mix: {load: 1, store: 1}}'
