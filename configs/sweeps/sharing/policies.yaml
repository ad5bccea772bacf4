# Every sharing policy, and the upper bound on lending.
axes:
  zip:
    gpu.sharing.policy: [serial, leftover, spatial, smk, smk, nura, nura, fair]
    gpu.sharing.smk.quotas: [true, true, true, false, true, true, true, true]
    gpu.sharing.remote.free: [false, false, false, false, false, false, true, false]
    gpu.sharing.lending.policy: [paying, paying, paying, paying, paying, paying, always, paying]
metrics: [sharing.stp, sharing.antt, sharing.fairness]
