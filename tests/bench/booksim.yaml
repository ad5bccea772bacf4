# The networks that BookSim was timed on, under uniform traffic, run for long enough that start-up is
# negligible.
peer: BookSim's speed recorded on another machine, so only a guide
common: &hops {count: fabric.flit_hops, unit: flit-hops}
cases:
  - <<: *hops
    name: torus 8x8x8, load 0.01
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8]}'
      --set 'traffic={load: 0.01, packet_flits: 4, warmup_cycles: 0, measure_cycles: 200000}'
    peer: 147000
  - <<: *hops
    name: torus 8x8x8, load 0.1
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8]}'
      --set 'traffic={load: 0.1, packet_flits: 4, warmup_cycles: 0, measure_cycles: 20000}'
    peer: 343000
  - <<: *hops
    name: torus 8x8x8, load 0.28
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8]}'
      --set 'traffic={load: 0.28, packet_flits: 4, warmup_cycles: 0, measure_cycles: 8000}'
    peer: 318000
  - <<: *hops
    name: torus 8x8x8, load 0.1, 1-flit packets
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8]}'
      --set 'traffic={load: 0.1, packet_flits: 1, warmup_cycles: 0, measure_cycles: 10000}'
    peer: 104000
  - <<: *hops
    name: torus 8x8x8, load 0.1, 16-flit packets
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [8, 8, 8]}'
      --set 'traffic={load: 0.1, packet_flits: 16, warmup_cycles: 0, measure_cycles: 20000}'
    peer: 372000
  - <<: *hops
    name: torus 16x16x16, load 0.05
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={shape: [16, 16, 16]}'
      --set 'traffic={load: 0.05, packet_flits: 4, warmup_cycles: 0, measure_cycles: 4000}'
    peer: 102000
  - <<: *hops
    name: mesh 23x23, load 0.01
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={topology: mesh, shape: [23, 23], link_latency: 1 cycle}'
      --set 'traffic={load: 0.01, packet_flits: 4, warmup_cycles: 0, measure_cycles: 90000}'
    peer: 272000
  - <<: *hops
    name: mesh 23x23, load 0.1
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={topology: mesh, shape: [23, 23], link_latency: 1 cycle}'
      --set 'traffic={load: 0.1, packet_flits: 4, warmup_cycles: 0, measure_cycles: 9000}'
    peer: 343000
  - <<: *hops
    name: mesh 23x23, load 0.1, 16-flit packets and buffers
    command: >-
      run vc-router.yaml network/uniform.yaml --threads 1
      --set 'fabric={topology: mesh, shape: [23, 23], link_latency: 1 cycle, vc_depth: 16}'
      --set 'traffic={load: 0.1, packet_flits: 16, warmup_cycles: 0, measure_cycles: 9000}'
    peer: 578000
