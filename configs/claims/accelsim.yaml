# Agreement with Accel-Sim 1.x (SM7_QV100, launch latency 0), whose figures we measured. The traces
# are other people's and are not bundled, so these claims are skipped unless the reference data lies
# beside the checkout. `./dev bench` makes the four big ones from it.
experiments:
  - &recorded
    machine: v100-accelsim.yaml
    set: {gpu.launch_latency: 0}
    axes:
      workloads:
        - [../../../shared/accelsim/traces/backprop_sm90/kernelslist.g]
        - [../../../shared/accelsim/traces/bfs_sm80/kernelslist.g]
        - [../../../shared/accelsim/traces/decoder_block_sm89/kernelslist.g]
        - [../../../shared/accelsim/traces/fma_chain_sm90/kernelslist.g]
        - [../../../shared/accelsim/traces/matmul_sm61/kernelslist.g]
        - [../../../shared/accelsim/traces/torch_forward_sm70/kernelslist.g]
        - [../../../shared/accelsim/traces/torch_randn_sm70/kernelslist.g]
        - [../../../shared/accelsim/traces/vecadd_f64_sm75/kernelslist.g]
        - [../../../shared/accelsim/traces/vecadd_raw_sm61/kernelslist]
        - [../../../shared/accelsim/traces/vectoradd_sm80/kernelslist.g]
  - &big
    <<: *recorded
    axes:
      workloads:
        - [../../build/bench/big_compute/kernelslist.g]
        - [../../build/bench/big_divergent/kernelslist.g]
        - [../../build/bench/big_memory/kernelslist.g]
        - [../../build/bench/big_shared/kernelslist.g]

claims:
  - id: accelsim-recorded-mean-error
    source: Accel-Sim
    kind: calibrated
    note: &fitted Latencies and buffers were set from microbenchmark traces run through Accel-Sim.
    experiment: *recorded
    metric: time_ns
    against: &recorded_ns [84425.8, 37419.6, 4389.6, 31720.0, 2663.4, 4680.2, 1169.6, 3236.7, 3383.4, 1057.4]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.0209066, within: 0.5%}

  - id: accelsim-recorded-max-error
    source: Accel-Sim
    kind: calibrated
    note: *fitted
    experiment: *recorded
    metric: time_ns
    against: *recorded_ns
    reduce: max_error
    published: {at_most: 25%}
    pinned: {value: 0.0625406, within: 0.5%}

  - id: accelsim-big-mean-error
    source: Accel-Sim
    kind: calibrated
    note: *fitted
    experiment: *big
    metric: time_ns
    against: &big_ns [7724.4, 12290.6, 103804.8, 11780.0]
    reduce: mean_error
    published: {at_most: 10%}
    pinned: {value: 0.0358186, within: 0.5%}

  - id: accelsim-big-max-error
    source: Accel-Sim
    kind: calibrated
    note: *fitted
    experiment: *big
    metric: time_ns
    against: *big_ns
    reduce: max_error
    published: {at_most: 25%}
    pinned: {value: 0.0782125, within: 0.5%}
