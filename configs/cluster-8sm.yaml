# cluster.yaml with a tenth of each GPU, which the small launches fill as large ones fill a card.
include: [cluster.yaml, v100-8sm.yaml]
gpu:
  sharing: {policy: nura, steady: false}
