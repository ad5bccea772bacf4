# Arithmetic with a little shared memory, at full occupancy.
jobs:
  - name: compute
    steps:
      - kernel:
          synthetic:
            grid: 640
            block: 256
            instructions: 1000
            mix: {fp32: 10, int: 6, sfu: 1, shared_load: 2}
            dependency_distance: 3
