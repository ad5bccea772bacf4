# Schedules, batches, and traffic under each policy. booksim.yaml has more sizes and loads.
common: &hops {count: fabric.flit_hops, unit: flit-hops}
cases:
  - name: schedule all-to-all on 4x4x4
    command: schedule novo-g.yaml network/batch.yaml --set 'fabric.shape=[4, 4, 4]'
  - name: schedule all-to-all on 8x8x8
    command: schedule novo-g.yaml network/batch.yaml --set 'fabric.shape=[8, 8, 8]'
  - name: schedule all-to-all on 12x12x11
    command: schedule novo-g.yaml network/batch.yaml --set 'fabric.shape=[12, 12, 11]'
  - name: schedule by ocr on 8x8x8
    command: >-
      schedule novo-g.yaml network/batch.yaml --set 'fabric.shape=[8, 8, 8]'
      --set fabric.scheduler=ocr
  - name: schedule neighbours on 32x32x32
    command: >-
      schedule novo-g.yaml network/batch.yaml --set 'fabric.shape=[32, 32, 32]'
      --set batch.pattern=neighbor
  - <<: *hops
    name: multicast batch on 4x4x4
    command: run novo-g.yaml network/batch.yaml --threads 1
  - <<: *hops
    name: multicast batch, 640 packets
    command: run novo-g.yaml network/batch.yaml --threads 1 --set batch.packets=640
  - <<: *hops
    name: multicast batch on 8x8x8, 8 packets
    command: >-
      run novo-g.yaml network/batch.yaml --threads 1 --set 'fabric.shape=[8, 8, 8]'
      --set batch.packets=8
  - <<: *hops
    name: reduction batch on 8x8x8, 8 packets
    command: >-
      run novo-g.yaml network/batch.yaml --threads 1 --set 'fabric.shape=[8, 8, 8]'
      --set 'batch={op: reduce, packets: 8}'
  - <<: *hops
    name: random batch on 7x6x5, slowly
    command: >-
      run novo-g.yaml network/batch.yaml --threads 1 --set 'fabric.shape=[7, 6, 5]'
      --set 'batch={pattern: random, rate: 1e-4}'
  - <<: *hops
    name: dor, round_robin, on 8x8x8
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8], vcs: 2, routing: dor, arbitration: round_robin}'
  - <<: *hops
    name: dor, priority, on 8x8x8
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8], vcs: 2, routing: dor, arbitration: priority}'
  - <<: *hops
    name: dor, oldest, on 8x8x8
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8], vcs: 2, routing: dor, arbitration: oldest}'
  - <<: *hops
    name: adaptive, round_robin, on 8x8x8
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8], vcs: 4, routing: adaptive, arbitration: round_robin}'
  - <<: *hops
    name: adaptive, priority, on 8x8x8
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8], vcs: 4, routing: adaptive, arbitration: priority}'
  - <<: *hops
    name: adaptive, oldest, on 8x8x8
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8], vcs: 4, routing: adaptive, arbitration: oldest}'
  - <<: *hops
    name: saturated tornado on 8x8x8
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1 --set 'fabric.shape=[8, 8, 8]'
      --set 'traffic={pattern: tornado, load: saturate, inject_during_drain: false}'
  - <<: *hops
    name: long packets on a 13x7 mesh
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={topology: mesh, shape: [13, 7], vc_depth: 64}'
      --set 'traffic={packet_flits: 200, measure_cycles: 200000}'
  - <<: *hops
    name: a billion nearly idle cycles
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'traffic={load: 1e-5, measure_cycles: 1e9}'
  - <<: *hops
    name: incast of 64 KiB on 8x8x8
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[put: {to: 0, size: 64 KiB}]' --set 'fabric.shape=[8, 8, 8]'
  - <<: *hops
    name: one put of 1 GiB, without a NIC
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[put: {nodes: [0], to: 1, size: 1 GiB}]'
