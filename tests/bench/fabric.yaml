common: &hops {count: fabric.flit_hops, unit: flit-hops}
cases:
  - name: schedule all-to-all multicast on 8x8x8
    command: schedule novo-g.yaml network/batch.yaml --set 'fabric.shape=[8, 8, 8]'
  - {<<: *hops, name: multicast batch on 4x4x4, command: run novo-g.yaml network/batch.yaml --threads 1}
  - <<: *hops
    name: multicast batch on 8x8x8, 8 packets
    command: >-
      run novo-g.yaml network/batch.yaml --threads 1
      --set 'fabric.shape=[8, 8, 8]' --set batch.packets=8
  - <<: *hops
    name: static collectives on 4x4x4
    command: run novo-g.yaml network/collectives.yaml --threads 1
  - <<: *hops
    name: unicast collectives on 4x4x4
    command: run novo-g.yaml network/collectives.yaml --threads 1 --set fabric.collectives=unicast
  - <<: *hops
    name: adaptive routing on 8x8x8, load 0.3
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1 --set traffic.load=0.3
      --set 'fabric={shape: [8, 8, 8], vcs: 4, routing: adaptive}'
