common: &ptx {count: jobs.*.kernels.*.warp_instructions, unit: warp instructions}
cases:
  - {<<: *ptx, name: ptx black_scholes.large, command: run h100.yaml kernels/black_scholes.large.yaml}
  - {<<: *ptx, name: ptx histogram.large, command: run h100.yaml kernels/histogram.large.yaml}
  - {<<: *ptx, name: ptx hotspot.large, command: run h100.yaml kernels/hotspot.large.yaml}
  - {<<: *ptx, name: ptx lbm_d3q19.large, command: run h100.yaml kernels/lbm_d3q19.large.yaml}
  - {<<: *ptx, name: ptx mandelbrot.large, command: run h100.yaml kernels/mandelbrot.large.yaml}
  - {<<: *ptx, name: ptx nbody.large, command: run h100.yaml kernels/nbody.large.yaml}
  - {<<: *ptx, name: ptx nw_align.large, command: run h100.yaml kernels/nw_align.large.yaml}
  - {<<: *ptx, name: ptx ode_rk4_f64.large, command: run h100.yaml kernels/ode_rk4_f64.large.yaml}
  - {<<: *ptx, name: ptx pathfinder.large, command: run h100.yaml kernels/pathfinder.large.yaml}
  - {<<: *ptx, name: ptx random_walk.large, command: run h100.yaml kernels/random_walk.large.yaml}
  - {<<: *ptx, name: ptx reduce_sum.large, command: run h100.yaml kernels/reduce_sum.large.yaml}
  - {<<: *ptx, name: ptx sgemm_regblock.large, command: run h100.yaml kernels/sgemm_regblock.large.yaml}
  - {<<: *ptx, name: ptx sgemm_tiled.large, command: run h100.yaml kernels/sgemm_tiled.large.yaml}
  - {<<: *ptx, name: ptx spmv_csr.large, command: run h100.yaml kernels/spmv_csr.large.yaml}
  - {<<: *ptx, name: ptx stencil3d.large, command: run h100.yaml kernels/stencil3d.large.yaml}
  - {<<: *ptx, name: ptx stream_triad.large, command: run h100.yaml kernels/stream_triad.large.yaml}
  - {<<: *ptx, name: ptx strided_copy.large, command: run h100.yaml kernels/strided_copy.large.yaml}
  - {<<: *ptx, name: ptx transpose.large, command: run h100.yaml kernels/transpose.large.yaml}
