# Seven nodes write to one at once. Its receive buffer fills, and holds back the links and the
# senders. It needs eight nodes: on apenet.yaml, add --set 'fabric.shape=[2, 2, 2]'.
jobs:
  - name: incast
    nodes: [1, 2, 3, 4, 5, 6, 7]
    steps:
      - put: {name: data, to: 0, size: 64 KiB, count: 16, from: host, into: host}
