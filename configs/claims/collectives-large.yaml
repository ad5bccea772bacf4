# Sheng et al., "Collective Communication on FPGA Clusters with Static Scheduling", HEART 2016. The
# figures are from the first author's working spreadsheets, and may differ from the printed paper.
# Their offline router is `ocr`, and every figure is allowed 10%. These are on the 8x8x8 torus.
experiments:
  - &batch
    machine: novo-g.yaml
    workloads: [network/batch.yaml]
    set: {fabric.scheduler: ocr, fabric.shape: [8, 8, 8], batch.radius: 2}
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
  - id: multicast-speedup-8x8x8
    source: &paper Sheng et al., HEART 2016
    kind: predicted
    note: >-
      OCR gains on bit rotation, as published. On the other two patterns it puts as many trees on its
      busiest link as RPM does, or more. See docs/fabric.md.
    experiment: *patterns
    set: {fabric.collectives: online}
    metric: fabric.cycles
    over: {fabric.collectives: static}
    reduce: geomean
    published: {value: 1.151, within: 10%}
    pinned: {value: 1.0098, within: 0.5%}

  - id: reduction-speedup-8x8x8
    source: *paper
    kind: predicted
    experiment: *patterns
    set: {batch.op: reduce, fabric.collectives: online}
    metric: fabric.cycles
    over: {fabric.collectives: static}
    reduce: geomean
    published: {value: 1.043, within: 10%}
    pinned: {value: 0.999959, within: 0.5%}

  - id: multicast-time-error-8x8x8
    source: *paper
    kind: predicted
    note: >-
      Most of it is bit rotation, where their generator leaves out a third of the rotations.
    experiment: *both_ways
    metric: time_ns
    against: [75728, 69450, 17359, 14362, 6691, 5790]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.297431, within: 0.5%}

  # Their all-to-all and neighbour figures are labelled ns, but are below the time that injection
  # alone takes, so we read them as cycles. Bit rotation's are converted at 6.4 ns a cycle.
  - id: reduction-time-error-8x8x8
    source: *paper
    kind: predicted
    note: >-
      Nearly all of it is bit rotation, whose figure is below the 1,664 cycles that injection takes in
      our reading of the pattern.
    experiment: *both_ways
    set: {batch.op: reduce}
    metric: fabric.cycles
    against: [36591, 35018, 8931, 8519, 750, 724]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.610582, within: 0.5%}

  - id: balanced-over-bound-8x8x8
    source: The link bound plus the longest path, 5,451 + 427 cycles
    kind: predicted
    experiment: *batch
    set: {fabric.scheduler: balanced}
    metric: fabric.cycles
    against: [5878]
    published: {at_most: 1.1}
    pinned: {value: 0.951004, within: 0.5%}
