# Each collective in each way, and some at ten times the data or on larger and uneven shapes.
common: &hops {count: fabric.flit_hops, unit: flit-hops}
cases:
  - <<: *hops
    name: static, one small of each kind
    command: run novo-g.yaml network/collectives.yaml --threads 1 --set fabric.collectives=static
  - <<: *hops
    name: static multicast of 512 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[multicast: {size: 512 KiB}]' --set fabric.collectives=static
  - <<: *hops
    name: static reduce of 256 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[reduce: {size: 256 KiB}]' --set fabric.collectives=static
  - <<: *hops
    name: static allreduce of 128 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allreduce: {size: 128 KiB}]' --set fabric.collectives=static
  - <<: *hops
    name: static allgather of 4 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allgather: {size: 4 KiB}]' --set fabric.collectives=static
  - <<: *hops
    name: static reduce_scatter of 128 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[reduce_scatter: {size: 128 KiB}]' --set fabric.collectives=static
  - <<: *hops
    name: static alltoall of 64 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[alltoall: {size: 64 KiB}]' --set fabric.collectives=static
  - <<: *hops
    name: static barrier, 2,000 times
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1 --set 'jobs.0.steps=[barrier]'
      --set fabric.collectives=static --set jobs.0.repeat=2000
  - <<: *hops
    name: static allreduce of 1280 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allreduce: {size: 1280 KiB}]' --set fabric.collectives=static
  - <<: *hops
    name: static allgather on 8x8x8
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allgather: {size: 128}]' --set fabric.collectives=static
      --set 'fabric.shape=[8, 8, 8]'
  - <<: *hops
    name: static i64 max on a 9x5x3 mesh
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[reduce_scatter: {size: 50000, op: max, type: i64}]'
      --set fabric.collectives=static --set 'fabric={topology: mesh, shape: [9, 5, 3]}'
  - <<: *hops
    name: online, one small of each kind
    command: run novo-g.yaml network/collectives.yaml --threads 1 --set fabric.collectives=online
  - <<: *hops
    name: online multicast of 512 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[multicast: {size: 512 KiB}]' --set fabric.collectives=online
  - <<: *hops
    name: online reduce of 256 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[reduce: {size: 256 KiB}]' --set fabric.collectives=online
  - <<: *hops
    name: online allreduce of 128 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allreduce: {size: 128 KiB}]' --set fabric.collectives=online
  - <<: *hops
    name: online allgather of 4 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allgather: {size: 4 KiB}]' --set fabric.collectives=online
  - <<: *hops
    name: online reduce_scatter of 128 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[reduce_scatter: {size: 128 KiB}]' --set fabric.collectives=online
  - <<: *hops
    name: online alltoall of 64 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[alltoall: {size: 64 KiB}]' --set fabric.collectives=online
  - <<: *hops
    name: online barrier, 2,000 times
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1 --set 'jobs.0.steps=[barrier]'
      --set fabric.collectives=online --set jobs.0.repeat=2000
  - <<: *hops
    name: online allreduce of 1280 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allreduce: {size: 1280 KiB}]' --set fabric.collectives=online
  - <<: *hops
    name: online allgather on 8x8x8
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allgather: {size: 128}]' --set fabric.collectives=online
      --set 'fabric.shape=[8, 8, 8]'
  - <<: *hops
    name: online i64 max on a 9x5x3 mesh
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[reduce_scatter: {size: 50000, op: max, type: i64}]'
      --set fabric.collectives=online --set 'fabric={topology: mesh, shape: [9, 5, 3]}'
  - <<: *hops
    name: unicast, one small of each kind
    command: run novo-g.yaml network/collectives.yaml --threads 1 --set fabric.collectives=unicast
  - <<: *hops
    name: unicast multicast of 512 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[multicast: {size: 512 KiB}]' --set fabric.collectives=unicast
  - <<: *hops
    name: unicast reduce of 256 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[reduce: {size: 256 KiB}]' --set fabric.collectives=unicast
  - <<: *hops
    name: unicast allreduce of 128 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allreduce: {size: 128 KiB}]' --set fabric.collectives=unicast
  - <<: *hops
    name: unicast allgather of 4 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allgather: {size: 4 KiB}]' --set fabric.collectives=unicast
  - <<: *hops
    name: unicast reduce_scatter of 128 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[reduce_scatter: {size: 128 KiB}]' --set fabric.collectives=unicast
  - <<: *hops
    name: unicast alltoall of 64 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[alltoall: {size: 64 KiB}]' --set fabric.collectives=unicast
  - <<: *hops
    name: unicast barrier, 2,000 times
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1 --set 'jobs.0.steps=[barrier]'
      --set fabric.collectives=unicast --set jobs.0.repeat=2000
  - <<: *hops
    name: unicast allreduce of 1280 KiB
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allreduce: {size: 1280 KiB}]' --set fabric.collectives=unicast
  - <<: *hops
    name: unicast allgather on 8x8x8
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allgather: {size: 128}]' --set fabric.collectives=unicast
      --set 'fabric.shape=[8, 8, 8]'
  - <<: *hops
    name: unicast i64 max on a 9x5x3 mesh
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[reduce_scatter: {size: 50000, op: max, type: i64}]'
      --set fabric.collectives=unicast --set 'fabric={topology: mesh, shape: [9, 5, 3]}'
  - <<: *hops
    name: static alltoall on 8x8x8
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[alltoall: {size: 8 KiB}]' --set 'fabric.shape=[8, 8, 8]'
  - name: static barrier on 65,536 nodes
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1 --set 'jobs.0.steps=[barrier]'
      --set 'fabric.shape=[64, 32, 32]'
  - <<: *hops
    name: static barrier after each second
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[compute: 1 s, barrier]' --set jobs.0.repeat=2000
  - <<: *hops
    name: static allreduce through NICs
    command: >-
      run apenet.yaml network/collectives.yaml --threads 1 --set 'fabric.shape=[4, 4, 4]'
      --set 'jobs.0.steps=[allreduce: {size: 128 KiB}]'
  - name: allreduce of 16 MiB on the ideal topology
    command: >-
      run novo-g.yaml network/collectives.yaml
      --set 'jobs.0.steps=[allreduce: {size: 16 MiB}]' --set fabric.topology=ideal
  - name: allreduce on the ideal topology
    command: >-
      run novo-g.yaml network/collectives.yaml --threads 1
      --set 'jobs.0.steps=[allreduce: {size: 256 KiB}]' --set fabric.topology=ideal
