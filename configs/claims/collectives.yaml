# Sheng et al., "Collective Communication on FPGA Clusters with Static Scheduling", HEART 2016. The
# figures are from the first author's working spreadsheets, and may differ from the printed paper.
# Their offline router is `ocr`, and every figure is allowed 10%. These are on the 4x4x4 torus.
experiments:
  - &batch
    machine: novo-g.yaml
    workloads: [network/batch.yaml]
    set: {fabric.scheduler: ocr}
  - &patterns
    <<: *batch
    axes:
      batch.pattern: [all_to_all, neighbor, bit_rotation]
  - &both_ways
    <<: *batch
    axes:
      batch.pattern: [all_to_all, neighbor, bit_rotation]
      fabric.collectives: [online, static]

claims:
  - id: multicast-speedup
    source: &paper Sheng et al., HEART 2016
    kind: predicted
    note: >-
      OCR puts as many trees on its busiest link as RPM does, or more, and so does the authors' own
      generator. In our switch that link sets the time. See docs/fabric.md.
    experiment: *patterns
    set: {fabric.collectives: online}
    metric: fabric.cycles
    over: {fabric.collectives: static}
    reduce: geomean
    published: {value: 1.169, within: 10%}
    pinned: {value: 0.903918, within: 0.5%}

  - id: reduction-speedup
    source: *paper
    kind: predicted
    experiment: *patterns
    set: {batch.op: reduce, fabric.collectives: online}
    metric: fabric.cycles
    over: {fabric.collectives: static}
    reduce: geomean
    published: {value: 1.036, within: 10%}
    pinned: {value: 1, within: 0.5%}

  - id: multicast-time-error
    source: *paper
    kind: predicted
    note: >-
      We are faster. Their input stalls until all of a flit's outputs have room; our pool lets other
      trees pass.
    experiment: *both_ways
    metric: time_ns
    against: [16568, 13926, 4454, 3846, 2686, 2316]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.262893, within: 0.5%}

  # Their all-to-all and neighbour figures are labelled ns, but are below the time that injection
  # alone takes, so we read them as cycles. Bit rotation's are converted at 6.4 ns a cycle.
  - id: reduction-time-error
    source: *paper
    kind: predicted
    note: >-
      Most of it is bit rotation, whose figure is below the 448 cycles that injection takes in our
      reading of the pattern.
    experiment: *both_ways
    set: {batch.op: reduce}
    metric: fabric.cycles
    against: [4742, 4496, 1963, 1896, 378, 370]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.213474, within: 0.5%}

  - id: balanced-over-bound
    source: The link bound plus the longest path, 672 + 217 cycles
    kind: predicted
    experiment: *batch
    set: {fabric.scheduler: balanced}
    metric: fabric.cycles
    against: [889]
    published: {at_most: 1.1}
    pinned: {value: 0.886389, within: 0.5%}

  - id: six-hop-latency
    source: *paper
    kind: input
    experiment: *batch
    set: {batch.rate: 0.01}
    metric: fabric.packet_latency_cycles.min
    published: {value: 217 cycles, within: 1%}   # 1,389 ns
    pinned: {value: 217, within: 0.5%}

  # From here on, their nanoseconds are converted to cycles.
  - id: light-load-latency-error
    source: *paper
    kind: predicted
    experiment:
      <<: *batch
      axes:
        zip:
          batch.pattern: [all_to_all, random, random, neighbor, bit_rotation]
          batch.fraction: [0.5, 0.5, 0.2, 0.5, 0.5]
    set: {batch.rate: 0.01}
    metric: fabric.packet_latency_cycles.mean
    against: [214.1, 193.6, 192.0, 120.8, 70.5]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.0377884, within: 0.5%}

  - id: loaded-latency-error
    source: *paper
    kind: predicted
    note: >-
      Queues grow once the rate times the trees on the busiest link passes 1, so latency there
      magnifies any difference in the trees. The random patterns' draws differ too.
    experiment:
      <<: *batch
      axes:
        zip:
          batch.pattern: [all_to_all, all_to_all, random, random, random, random, neighbor,
                          neighbor, bit_rotation, bit_rotation]
          batch.fraction: [0.5, 0.5, 0.5, 0.5, 0.2, 0.2, 0.5, 0.5, 0.5, 0.5]
          batch.rate: [0.05, 0.083333, 0.125, 0.25, 0.5, 1, 0.166667, 1, 0.5, 1]
        fabric.collectives: [online, static]
    metric: fabric.packet_latency_cycles.mean
    against: [294, 214, 839, 745, 422, 204, 687, 364, 220, 201,
              282, 236, 199, 121, 524, 455, 96, 85, 106, 106]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.276348, within: 0.5%}
