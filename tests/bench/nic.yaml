# Each path through the NIC. The host's 4 KiB pages thrash the TLB, and the GPU's do not.
common: &packets {count: nic.packets, unit: packets}
cases:
  - <<: *packets
    name: nic, one put of 1 MiB
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1 --set 'jobs.0.steps=[put: {to: 1, size: 1 MiB}]'
  - <<: *packets
    name: nic, one put of 100 MiB
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1 --set 'jobs.0.steps=[put: {to: 1, size: 100 MiB}]'
  - <<: *packets
    name: nic, one put of 1 GiB
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1 --set 'jobs.0.steps=[put: {to: 1, size: 1 GiB}]'
  - <<: *packets
    name: nic, 100 MiB that hit the TLB
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[put: {to: 1, size: 64 KiB, count: 1600}]'
  - <<: *packets
    name: nic, 100 MiB without a TLB
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1 --set 'jobs.0.steps=[put: {to: 1, size: 100 MiB}]'
      --set nic.tlb.enabled=false
  - <<: *packets
    name: nic, 100 MiB from GPU to GPU
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[put: {to: 1, size: 100 MiB, from: gpu, into: gpu}]'
  - <<: *packets
    name: nic, 100 MiB staged
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[put: {to: 1, size: 64 KiB, count: 1600, from: gpu, into: gpu}]'
      --set nic.gpu.access=staged
  - <<: *packets
    name: nic, 100 MiB through modelled GPUs
    command: >-
      run cluster.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[put: {to: 1, size: 100 MiB, from: gpu, into: gpu}]'
  - <<: *packets
    name: nic, 100 MiB on PCIe 5
    command: >-
      run apenet-modern.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[put: {to: 1, size: 100 MiB}]'
  - <<: *packets
    name: nic, one get of 100 MiB
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1 --set 'jobs.0.steps=[get: {to: 1, size: 100 MiB}]'
  - <<: *packets
    name: nic, 100,000 puts of 8 bytes
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[put: {to: 1, size: 8, count: 1e5}]'
  - <<: *packets
    name: nic, a million puts of 8 bytes
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[put: {to: 1, size: 8, count: 1e6}]'
  - <<: *packets
    name: nic, 100,000 gets of 777 bytes
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[get: {to: 1, size: 777, count: 1e5}]'
  - <<: *packets
    name: nic, 64 buffers in a random TLB
    command: >-
      run apenet.yaml many-buffers.yaml --set jobs.0.repeat=100 --set nic.tlb.replacement=random
  - name: nic, a million copies
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1 --set 'jobs.0.steps=[copy: {size: 1 MiB}]'
      --set jobs.0.repeat=1e6
  - name: nic, a copy of 128 MiB into a GPU
    command: >-
      run cluster.yaml bandwidth.yaml --threads 1 --set 'jobs.0.steps=[copy: {size: 128 MiB}]'
  - name: nic, 100,000 registrations of 1 GiB
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[register: {buffer: a}, deregister: {buffer: a}]'
      --set 'jobs.0={repeat: 1e5, buffers: {a: {size: 1 GiB, in: host}}}'
  - <<: *packets
    name: nic, eager sends of LAMMPS
    command: run apenet.yaml apps/lammps_lj_64.goal.xz --threads 1 --set 'fabric.shape=[4, 4, 4]'
  - <<: *packets
    name: nic, rendezvous sends of LAMMPS
    command: >-
      run apenet.yaml apps/lammps_lj_64.goal.xz --threads 1 --set 'fabric.shape=[4, 4, 4]'
      --set nic.eager.limit=0
  - <<: *packets
    name: nic, sends of LAMMPS, ten times over
    command: >-
      run apenet.yaml apps/lammps_lj_64.goal.xz --threads 1 --set 'fabric.shape=[4, 4, 4]'
      --set jobs.0.repeat=10
  - <<: *packets
    name: nic, incast of 128 KiB on 8x8x8
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1
      --set 'jobs.0.steps=[put: {to: 0, size: 64 KiB, count: 2}]' --set jobs.0.nodes=all
      --set 'fabric.shape=[8, 8, 8]'
  - <<: *packets
    name: nic, 4,096 nodes put 4 KiB each
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1 --set 'jobs.0.steps=[put: {to: +x, size: 4 KiB}]'
      --set jobs.0.nodes=all --set 'fabric.shape=[16, 16, 16]'
  - <<: *packets
    name: nic, 40,960 nodes put 4 KiB each
    command: >-
      run apenet.yaml bandwidth.yaml --threads 1 --set 'jobs.0.steps=[put: {to: +x, size: 4 KiB}]'
      --set jobs.0.nodes=all --set 'fabric.shape=[40, 32, 32]'
  - <<: *packets
    name: nic, 100 jobs share two nodes
    command: run apenet.yaml $(yes ping-pong.yaml | head -n 100)
  - <<: *packets
    name: nic, 1,000 jobs share two nodes
    command: run apenet.yaml $(yes ping-pong.yaml | head -n 1000)
