# The error of reusing kernel timings, for jobs alone (alone_ns) and together (time_ns).
axes:
  machine: [cluster.yaml, cluster-8sm.yaml]
  workloads:
    - [apps/stencil.yaml, apps/background.yaml]
    - [apps/molecular.yaml, apps/background.yaml]
    - [apps/training.yaml, apps/background.yaml]
    - [apps/serving.yaml, apps/background.yaml]
  cluster.reuse_kernels: [false, true]
set: {fabric.shape: [2, 2]}
metrics: [jobs.alone_ns, jobs.time_ns]
