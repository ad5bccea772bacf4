# Agreement with a real H100: cycles of one cold launch of each of the 18 kernels, as Nsight Compute
# counted them. `./dev hardware` makes the wider comparison of docs/hardware.md.
experiments:
  - &small
    machine: h100.yaml
    axes:
      workloads:
        - [kernels/black_scholes.small.yaml]
        - [kernels/histogram.small.yaml]
        - [kernels/hotspot.small.yaml]
        - [kernels/lbm_d3q19.small.yaml]
        - [kernels/mandelbrot.small.yaml]
        - [kernels/nbody.small.yaml]
        - [kernels/nw_align.small.yaml]
        - [kernels/ode_rk4_f64.small.yaml]
        - [kernels/pathfinder.small.yaml]
        - [kernels/random_walk.small.yaml]
        - [kernels/reduce_sum.small.yaml]
        - [kernels/sgemm_regblock.small.yaml]
        - [kernels/sgemm_tiled.small.yaml]
        - [kernels/spmv_csr.small.yaml]
        - [kernels/stencil3d.small.yaml]
        - [kernels/stream_triad.small.yaml]
        - [kernels/strided_copy.small.yaml]
        - [kernels/transpose.small.yaml]
  - &large
    machine: h100.yaml
    axes:
      workloads:
        - [kernels/black_scholes.large.yaml]
        - [kernels/histogram.large.yaml]
        - [kernels/hotspot.large.yaml]
        - [kernels/lbm_d3q19.large.yaml]
        - [kernels/mandelbrot.large.yaml]
        - [kernels/nbody.large.yaml]
        - [kernels/nw_align.large.yaml]
        - [kernels/ode_rk4_f64.large.yaml]
        - [kernels/pathfinder.large.yaml]
        - [kernels/random_walk.large.yaml]
        - [kernels/reduce_sum.large.yaml]
        - [kernels/sgemm_regblock.large.yaml]
        - [kernels/sgemm_tiled.large.yaml]
        - [kernels/spmv_csr.large.yaml]
        - [kernels/stencil3d.large.yaml]
        - [kernels/stream_triad.large.yaml]
        - [kernels/strided_copy.large.yaml]
        - [kernels/transpose.large.yaml]

claims:
  - id: h100-small-mean-error
    source: &card An H100 SXM
    kind: calibrated
    note: &fitted The fitted parameters are listed in docs/hardware.md.
    experiment: *small
    metric: jobs.0.kernels.0.cycles
    against: &small_cycles
      [8502, 55865, 13504, 11013, 13230, 21463, 24460, 12078, 15840, 32808, 12479, 17538, 14523,
       23099, 19179, 11832, 11642, 16553]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.0541229, within: 0.5%}

  - id: h100-small-max-error
    source: *card
    kind: calibrated
    note: *fitted
    experiment: *small
    metric: jobs.0.kernels.0.cycles
    against: *small_cycles
    reduce: max_error
    published: {at_most: 30%}
    pinned: {value: 0.140153, within: 0.5%}

  - id: h100-large-mean-error
    source: *card
    kind: calibrated
    note: *fitted
    experiment: *large
    metric: jobs.0.kernels.0.cycles
    against: &large_cycles
      [62753, 219086, 72211, 108328, 46126, 113024, 98387, 92715, 84417, 140059, 68744, 102782,
       142658, 298837, 78544, 106265, 296099, 171012]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.0745531, within: 0.5%}

  - id: h100-large-max-error
    source: *card
    kind: calibrated
    note: *fitted
    experiment: *large
    metric: jobs.0.kernels.0.cycles
    against: *large_cycles
    reduce: max_error
    published: {at_most: 30%}
    pinned: {value: 0.156769, within: 0.5%}
