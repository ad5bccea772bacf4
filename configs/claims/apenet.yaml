# Ammendola et al., "Virtual-to-Physical Address Translation for an FPGA-based Interconnect with
# Host and GPU Remote DMA Capabilities", FPT 2013. The figures are those of its abstract.
experiments:
  - &stream {machine: apenet.yaml, workloads: [bandwidth.yaml]}
  - &sizes
    <<: *stream
    axes:
      jobs.stream.steps.data.size: {from: 4 KiB, to: 256 KiB, factor: 2}

claims:
  - id: translation-firmware
    source: &paper Ammendola et al., FPT 2013
    kind: input
    experiment: *stream
    set: {nic.tlb.enabled: false}
    metric: nic.translation_ns.p50
    published: {value: 1.9 us, within: 1%}
    pinned: {value: 1900, within: 0.5%}

  - id: translation-tlb
    source: *paper
    kind: input
    experiment: *stream
    metric: nic.translation_ns.p50
    published: {value: 124 ns, within: 1%}
    pinned: {value: 124, within: 0.5%}

  - id: translation-share
    source: *paper
    kind: calibrated
    note: Fitted through nic.processor.dma_setup.
    experiment: *sizes
    set: {nic.tlb.enabled: false}
    metric: nic.translation_share
    reduce: max
    published: {value: 70%, within: 5%}
    pinned: {value: 0.702484, within: 0.5%}

  - id: tlb-gain-host
    source: *paper
    kind: calibrated
    note: &fitted >-
      Fitted through nic.processor.dma_setup, nic.pcie.latency and nic.host.read_latency.
    experiment: *sizes
    metric: jobs.0.bytes_per_s
    over: {nic.tlb.enabled: false}
    reduce: max
    published: {value: 1.6, within: 10%}
    pinned: {value: 1.66157, within: 0.5%}

  - id: tlb-gain-gpu
    source: *paper
    kind: calibrated
    note: *fitted
    experiment: *sizes
    set: {jobs.stream.steps.data.into: gpu}
    metric: jobs.0.bytes_per_s
    over: {nic.tlb.enabled: false}
    reduce: max
    published: {value: 1.6, within: 10%}
    pinned: {value: 1.66157, within: 0.5%}

  # The abstract says only that the gain holds at some sizes. These two pin the shape that we find.
  - id: tlb-gain-small-messages
    source: *paper
    kind: predicted
    note: Posting takes nearly as long as the firmware. This rests on the assumed nic.host.post.
    experiment: *stream
    set: {jobs.stream.steps.data.size: 256 B}
    metric: jobs.0.bytes_per_s
    over: {nic.tlb.enabled: false}
    pinned: {value: 1.1597, within: 0.5%}

  - id: tlb-gain-past-its-reach
    source: *paper
    kind: predicted
    note: 256 pages loop through 32 LRU entries, so each look-up misses and only adds time.
    experiment: *stream
    set: {jobs.stream.steps.data: {size: 1 MiB, count: 10}}
    metric: jobs.0.bytes_per_s
    over: {nic.tlb.enabled: false}
    pinned: {value: 0.939689, within: 0.5%}
