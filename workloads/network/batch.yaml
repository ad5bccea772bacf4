# The collectives paper's batch: every node multicasts 64 one-flit packets to all the others. Set
# batch.op and batch.pattern for the rest of its experiments.
batch:
  op: multicast
  pattern: all_to_all
  packets: 64
