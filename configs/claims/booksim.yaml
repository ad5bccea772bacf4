# Agreement with BookSim 2 (commit 28f43299), whose figures we measured with the same router.
experiments:
  - &router {machine: vc-router.yaml, workloads: [network/uniform.yaml]}
  # Saturated runs with no randomness.
  - &exact
    <<: *router
    set: {traffic: {load: saturate, inject_during_drain: false}}
    axes:
      zip:
        fabric:
          topology: [mesh, mesh, mesh, mesh, torus, torus, torus, torus]
          shape: [[8, 8], [8, 8], [8, 8], [8, 8], [4, 4, 4], [4, 4, 4], [4, 4, 4], [8, 8, 8]]
          vcs: [2, 2, 4, 4, 2, 2, 4, 4]
          link_latency: [1 cycle, 1 cycle, 1 cycle, 1 cycle, 2 cycles, 2 cycles, 2 cycles, 2 cycles]
        traffic:
          pattern: [transpose, transpose, bitcomp, tornado, neighbor, neighbor, bitcomp, tornado]
          packet_flits: [1, 4, 16, 4, 1, 16, 4, 4]
          warmup_cycles: [500, 500, 500, 500, 500, 500, 500, 200]
          measure_cycles: [1000, 1000, 1000, 1000, 1000, 1000, 1000, 400]

claims:
  - id: booksim-exact-latency
    source: &booksim BookSim 2
    kind: predicted
    experiment: *exact
    metric: fabric.packet_latency_cycles.mean
    against: [652.809, 907.221, 1324.76, 1385.53, 730, 999.5, 776.5, 932.478]
    reduce: max_error
    published: {at_most: 0.001%}   # its six printed digits
    pinned: {value: 2.04706e-06, within: 0.5%}

  - id: booksim-exact-throughput
    source: *booksim
    kind: predicted
    experiment: *exact
    metric: fabric.accepted_load
    against: [0.229156, 0.343531, 0.2305, 0.146391, 0.333, 0.8, 1, 0.0507568]
    reduce: max_error
    published: {at_most: 0.001%}   # its six printed digits
    pinned: {value: 2.56163e-06, within: 0.5%}

  # Every point of one curve below its knee. BookSim's figures are of one seed each.
  - id: booksim-latency-curve
    source: *booksim
    kind: predicted
    experiment:
      <<: *router
      set: {fabric: {topology: torus, shape: [4, 4, 4], vcs: 2, link_latency: 2 cycles}}
      axes:
        traffic.load: [0.005, 0.1, 0.2, 0.3, 0.4, 0.45, 0.5]
      seeds: 5
    metric: fabric.packet_latency_cycles.mean
    against: [27.7279, 29.0772, 30.1783, 31.8314, 34.6191, 36.5547, 40.0903]
    reduce: mean_error
    published: {at_most: 1%}
    pinned: {value: 0.00374202, within: 0.5%}
