# One synthetic kernel, for cases to describe with --set.
jobs: [{steps: [kernel: {synthetic: {grid: 1}}]}]
