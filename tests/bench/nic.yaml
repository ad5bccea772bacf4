common: &nic {count: fabric.flit_hops, unit: flit-hops}
cases:
  - <<: *nic
    name: nic, one put of 1 GiB
    command: "run apenet.yaml bandwidth.yaml --set 'jobs.0.steps.data={size: 1 GiB, count: 1}'"
  - name: nic, a million puts of 8 bytes
    command: "run apenet.yaml bandwidth.yaml --set 'jobs.0.steps.data={size: 8, count: 1e6}'"
    count: nic.packets
    unit: packets
  - <<: *nic
    name: nic, 4,096 nodes put 4 KiB each
    command: >-
      run apenet.yaml bandwidth.yaml --set 'fabric.shape=[16, 16, 16]' --set jobs.0.nodes=all
      --set 'jobs.0.steps.data={to: +x, size: 4 KiB, count: 1}' --threads 1
  - name: sweep of 1,000 small runs, unstored
    command: check tests/bench/sweep/thousand.yaml
