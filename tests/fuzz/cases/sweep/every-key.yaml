workloads: [network/uniform.yaml]
set: {fabric.vc_depth: 4}
axes:
  machine: [vc-router.yaml, novo-g.yaml]
  traffic: {load: {from: 0.1, to: 0.3, step: 0.1}}
  zip:
    - {fabric.shape: [[2, 2], [4]], cluster.direct.eager_limit: {from: 1 KiB, to: 2 KiB, factor: 2}}
seeds: [1, 7]
metrics: fabric.cycles
slurm: {time: "1:00"}
