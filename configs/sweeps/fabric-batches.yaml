# The collectives paper's batches, run online and under each offline scheduler.
machine: novo-g.yaml
workloads: [network/batch.yaml]
axes:
  zip:
    fabric.shape: [[4, 4, 4], [4, 4, 4], [4, 4, 4], [8, 8, 8], [8, 8, 8], [8, 8, 8]]
    batch.pattern: [all_to_all, neighbor, bit_rotation, all_to_all, neighbor, bit_rotation]
    batch.radius: [1, 1, 1, 2, 2, 2]
  batch.op: [multicast, reduce]
  fabric.scheduler: [rpm, ocr, balanced]   # rpm's trees are the online ones
metrics: [fabric.cycles, fabric.max_buffer_flits]
