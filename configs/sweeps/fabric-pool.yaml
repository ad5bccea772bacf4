# The all-to-all multicast batch on 4x4x4, against the slots that the trees at an input share.
machine: novo-g.yaml
workloads: [network/batch.yaml]
axes:
  fabric.scheduler: [rpm, ocr, balanced]   # rpm's trees are the online ones
  fabric.pool.slots: [16, 32, 64, 128, 256, 512, 1024]
metrics: [fabric.cycles, fabric.max_buffer_flits]
