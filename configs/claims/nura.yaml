# Darabi et al., "NURA: A Framework for Supporting Non-Uniform Resource Accesses in GPUs", POMACS
# 2022. The figures are those of its abstract. Its kernels and machine are unknown, so these run our
# 24 pairs; docs/nura.md has all 153.
experiments:
  - &pairs ../sweeps/sharing/24-pairs.yaml

claims:
  - id: nura-throughput-over-spatial
    source: &paper Darabi et al., POMACS 2022
    kind: predicted
    note: Few of our kernels gain from more CTAs; the next claim is the bound.
    experiment: *pairs
    set: {gpu.sharing.policy: nura}
    metric: sharing.stp
    over: &spatial {gpu.sharing.policy: spatial}
    published: {value: 1.26, within: 5%}
    pinned: {value: 1.03153, within: 0.5%}

  - id: nura-throughput-with-free-access
    source: &ours weftsim
    kind: predicted
    experiment: *pairs
    set:
      gpu.sharing.policy: nura
      gpu.sharing.lending.policy: always
      gpu.sharing.remote.free: true
    metric: sharing.stp
    over: *spatial
    pinned: {value: 1.05965, within: 0.5%}

  - id: nura-worst-pair-over-spatial
    source: *ours
    kind: calibrated
    note: The thresholds of gpu.sharing.lending.paying were chosen on these kernels.
    experiment: *pairs
    set: {gpu.sharing.policy: nura}
    metric: sharing.stp
    over: *spatial
    reduce: min
    published: {at_least: 0.98}
    pinned: {value: 0.989671, within: 0.5%}

  - id: nura-fairness-over-spatial
    source: *paper
    kind: predicted
    note: The paper says only "close".
    experiment: *pairs
    set: {gpu.sharing.policy: nura}
    metric: sharing.fairness
    over: *spatial
    reduce: geomean
    published: {at_least: 0.9}
    pinned: {value: 1.04634, within: 0.5%}

  - id: nura-fairness-over-smk
    source: *paper
    kind: predicted
    note: Contention for DRAM sets fairness here, and separate SMs do not protect against it.
    experiment: *pairs
    set: {gpu.sharing.policy: nura}
    metric: sharing.fairness
    over: {gpu.sharing.policy: smk}
    reduce: geomean
    published: {value: 1.76, within: 10%}
    pinned: {value: 1.17974, within: 0.5%}

  - id: nura-added-storage
    source: *paper
    kind: input
    note: An estimate, and a share of on-chip memory; the paper's figure is a share of the die.
    experiment:
      machine: v100-8sm.yaml
      workloads: [kernels/mandelbrot.small.yaml, kernels/random_walk.small.yaml]
    metric: sharing.lending_storage_estimate.share
    published: {at_most: 1.07%}
    pinned: {value: 0.0183824, within: 0.5%}

  - id: fair-fairness
    source: *ours
    kind: calibrated
    note: The constants of the slowdown estimate and of the controller were fitted on these kernels.
    experiment: *pairs
    set: {gpu.sharing.policy: fair}
    metric: sharing.fairness
    published: {at_least: 0.9}
    pinned: {value: 0.933279, within: 0.5%}

  - id: fair-throughput-over-spatial
    source: *ours
    kind: calibrated
    experiment: *pairs
    set: {gpu.sharing.policy: fair}
    metric: sharing.stp
    over: *spatial
    published: {at_least: 1}
    pinned: {value: 1.03509, within: 0.5%}
