# Sharing should cost little more host time an instruction than running alone. With two jobs the
# program also runs each alone, so every instruction that is counted is simulated twice.
common: &gpu {count: jobs.*.kernels.*.warp_instructions, unit: warp instructions}
cases:
  - <<: *gpu
    name: sharing, the borrower alone
    command: run v100-8sm.yaml kernels/random_walk.small.yaml
  - <<: *gpu
    name: sharing, the lender alone
    command: run v100-8sm.yaml kernels/mandelbrot.small.yaml
  - <<: *gpu
    name: sharing under serial, with runs alone
    command: >-
      run v100-8sm.yaml kernels/random_walk.small.yaml kernels/mandelbrot.small.yaml
      --set gpu.sharing.steady=false --set gpu.sharing.policy=serial
  - <<: *gpu
    name: sharing under leftover, with runs alone
    command: >-
      run v100-8sm.yaml kernels/random_walk.small.yaml kernels/mandelbrot.small.yaml
      --set gpu.sharing.steady=false --set gpu.sharing.policy=leftover
  - <<: *gpu
    name: sharing under spatial, with runs alone
    command: >-
      run v100-8sm.yaml kernels/random_walk.small.yaml kernels/mandelbrot.small.yaml
      --set gpu.sharing.steady=false --set gpu.sharing.policy=spatial
  - <<: *gpu
    name: sharing under smk, with runs alone
    command: >-
      run v100-8sm.yaml kernels/random_walk.small.yaml kernels/mandelbrot.small.yaml
      --set gpu.sharing.steady=false --set gpu.sharing.policy=smk
  - <<: *gpu
    name: sharing under nura, with runs alone
    command: >-
      run v100-8sm.yaml kernels/random_walk.small.yaml kernels/mandelbrot.small.yaml
      --set gpu.sharing.steady=false --set gpu.sharing.policy=nura
  - <<: *gpu
    name: sharing under fair, with runs alone
    command: >-
      run v100-8sm.yaml kernels/random_walk.small.yaml kernels/mandelbrot.small.yaml
      --set gpu.sharing.steady=false --set gpu.sharing.policy=fair
  - <<: *gpu
    name: sharing under nura with a target, with runs alone
    command: >-
      run v100-8sm.yaml kernels/random_walk.small.yaml kernels/mandelbrot.small.yaml
      --set gpu.sharing.steady=false --set gpu.sharing.policy=nura --set jobs.0.qos=0.8
  - <<: *gpu
    name: sharing a whole V100 under nura, with runs alone
    command: >-
      run v100.yaml kernels/random_walk.large.yaml kernels/mandelbrot.large.yaml
      --set gpu.sharing.policy=nura
  - <<: *gpu
    name: sharing a whole V100 under fair, with runs alone
    command: >-
      run v100.yaml kernels/random_walk.large.yaml kernels/mandelbrot.large.yaml
      --set gpu.sharing.policy=fair
  - <<: *gpu
    name: sharing among 32 jobs under smk, with runs alone
    command: run h100.yaml $(yes kernels/mandelbrot.small.yaml | head -n 32) --set gpu.sharing.policy=smk
  - <<: *gpu
    name: sharing among 32 jobs under fair, with runs alone
    command: run h100.yaml $(yes kernels/mandelbrot.small.yaml | head -n 32) --set gpu.sharing.policy=fair
