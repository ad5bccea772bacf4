# Reads and writes that stream through DRAM.
jobs:
  - name: stream
    steps:
      - kernel:
          synthetic:
            grid: 2560
            block: 256
            instructions: 100
            mix: {fp32: 7, load: 2, store: 1}
            footprint: 1 GiB
