# Three and four jobs, taken from the 18 kernels in alphabetical order at strides of 6 and 5.
machine: v100-8sm.yaml
axes:
  workloads:
    - [&black_scholes kernels/black_scholes.small.yaml, &nw_align kernels/nw_align.small.yaml, &sgemm_tiled kernels/sgemm_tiled.small.yaml]
    - [&histogram kernels/histogram.small.yaml, &ode_rk4_f64 kernels/ode_rk4_f64.small.yaml, &spmv_csr kernels/spmv_csr.small.yaml]
    - [&hotspot kernels/hotspot.small.yaml, &pathfinder kernels/pathfinder.small.yaml, &stencil3d kernels/stencil3d.small.yaml]
    - [&lbm_d3q19 kernels/lbm_d3q19.small.yaml, &random_walk kernels/random_walk.small.yaml, &stream_triad kernels/stream_triad.small.yaml]
    - [&mandelbrot kernels/mandelbrot.small.yaml, &reduce_sum kernels/reduce_sum.small.yaml, &strided_copy kernels/strided_copy.small.yaml]
    - [&nbody kernels/nbody.small.yaml, &sgemm_regblock kernels/sgemm_regblock.small.yaml, &transpose kernels/transpose.small.yaml]
    - [*black_scholes, *nbody, *reduce_sum, *stream_triad]
    - [*lbm_d3q19, *pathfinder, *spmv_csr, *black_scholes]
    - [*nw_align, *sgemm_regblock, *strided_copy, *lbm_d3q19]
    - [*random_walk, *stencil3d, *histogram, *nw_align]
    - [*sgemm_tiled, *transpose, *mandelbrot, *random_walk]
    - [*stream_triad, *hotspot, *ode_rk4_f64, *sgemm_tiled]
