# Each source of kernels at several sizes. kernel_inputs.sh makes the files.
common: &made
  count: jobs.*.kernels.*.warp_instructions
  unit: warp instructions
  needs: build/bench/sources
cases:
  - <<: *made
    name: source plain trace, 16 CTAs
    command: run v100.yaml build/bench/sources/ctas16.traceg
  - <<: *made
    name: source plain trace, 1600 CTAs
    command: run v100.yaml build/bench/sources/ctas1600.traceg
  - <<: *made
    name: source plain trace, 16000 CTAs
    command: run v100.yaml build/bench/sources/ctas16000.traceg
  - <<: *made
    name: source gzip trace, 16 CTAs
    command: run v100.yaml build/bench/sources/ctas16.traceg.gz
  - <<: *made
    name: source gzip trace, 1600 CTAs
    command: run v100.yaml build/bench/sources/ctas1600.traceg.gz
  - <<: *made
    name: source gzip trace, 16000 CTAs
    command: run v100.yaml build/bench/sources/ctas16000.traceg.gz
  - <<: *made
    name: source xz trace, 16 CTAs
    command: run v100.yaml build/bench/sources/ctas16.traceg.xz
  - <<: *made
    name: source xz trace, 1600 CTAs
    command: run v100.yaml build/bench/sources/ctas1600.traceg.xz
  - <<: *made
    name: source xz trace, 16000 CTAs
    command: run v100.yaml build/bench/sources/ctas16000.traceg.xz
  - <<: *made
    name: source trace, 2 long CTAs
    command: run v100.yaml build/bench/sources/long.traceg
  - <<: *made
    name: source trace, 2 CTAs ten times as long
    command: run v100.yaml build/bench/sources/longer.traceg
  - <<: *made
    name: source trace list, 100 kernels
    command: run v100.yaml build/bench/sources/kernels100.g
  - <<: *made
    name: source trace list, 1000 kernels
    command: run v100.yaml build/bench/sources/kernels1000.g
  - <<: *made
    name: source PTX, a function of 2000 loops
    command: run v100.yaml build/bench/sources/loops2000.yaml
  - <<: *made
    name: source PTX, a function of 20000 loops
    command: run v100.yaml build/bench/sources/loops20000.yaml
  - <<: *made
    name: source PTX, mandelbrot.small
    command: run h100.yaml kernels/mandelbrot.small.yaml
  - <<: *made
    name: source PTX, ten times mandelbrot.small
    command: run h100.yaml kernels/mandelbrot.small.yaml --set jobs.0.repeat=10
  - <<: *made
    name: source synthetic, 16 CTAs
    command: run v100.yaml synthetic/compute.yaml --set jobs.0.steps.0.kernel.synthetic.grid=16
  - <<: *made
    name: source synthetic, 1600 CTAs
    command: run v100.yaml synthetic/compute.yaml --set jobs.0.steps.0.kernel.synthetic.grid=1600
  - <<: *made
    name: source synthetic, 16000 CTAs
    command: run v100.yaml synthetic/compute.yaml --set jobs.0.steps.0.kernel.synthetic.grid=16000
