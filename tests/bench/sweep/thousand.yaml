# As a claim, a sweep runs in a fresh folder each time.
claims:
  - id: thousand
    kind: predicted
    metric: fabric.accepted_load
    experiment:
      machine: vc-router.yaml
      workloads: [network/uniform.yaml]
      set: {fabric.shape: [4, 4], traffic: {warmup_cycles: 200, measure_cycles: 1000}}
      axes:
        traffic.load: {from: 0.01, to: 0.5, step: 0.01}
        fabric.vcs: [2, 4]
      seeds: 10
