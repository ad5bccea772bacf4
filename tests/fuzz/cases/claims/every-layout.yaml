experiments:
  - &e {machine: apenet.yaml, workloads: ping-pong.yaml}
claims:
  - id: block # µ
    kind: input
    experiment: *e
    metric: time_ns
    published: {value: 1 us, within: 10%}
  - {id: flow, kind: predicted, experiment: *e, metric: a, against: [2], reduce: max_error}
  - id: quoted
    kind: calibrated
    experiment: *e
    metric: a
    over: {nic.tlb.enabled: false}
    pinned: {value: "2"}
  - id: empty
    kind: input
    experiment: *e
    metric: a
    published: {at_least: 1, at_most: 2}
    pinned:
