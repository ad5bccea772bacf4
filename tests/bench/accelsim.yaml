# The traces that Accel-Sim was timed on. `./dev bench` makes them if the reference data is at hand.
peer: Accel-Sim's speed recorded on another machine, so only a guide
common: &trace {count: jobs.*.kernels.*.warp_instructions, unit: warp instructions}
cases:
  - <<: *trace
    name: trace big_compute
    command: run v100-accelsim.yaml build/bench/big_compute/kernelslist.g
    needs: build/bench/big_compute
    peer: 112770
  - <<: *trace
    name: trace big_divergent
    command: run v100-accelsim.yaml build/bench/big_divergent/kernelslist.g
    needs: build/bench/big_divergent
    peer: 20328
  - <<: *trace
    name: trace big_memory
    command: run v100-accelsim.yaml build/bench/big_memory/kernelslist.g
    needs: build/bench/big_memory
    peer: 3840
  - <<: *trace
    name: trace big_shared
    command: run v100-accelsim.yaml build/bench/big_shared/kernelslist.g
    needs: build/bench/big_shared
    peer: 44634
