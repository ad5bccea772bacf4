# Lending, the TLB and static collectives, each on and off, for each application beside a batch job.
machine: cluster-8sm.yaml
axes:
  workloads:
    - [apps/stencil.yaml, apps/background.yaml]
    - [apps/molecular.yaml, apps/background.yaml]
    - [apps/training.yaml, apps/background.yaml]
    - [apps/serving.yaml, apps/background.yaml]
  gpu.sharing.policy: [spatial, nura]
  nic.tlb.enabled: [false, true]
  fabric.collectives: [unicast, static]
set: {jobs.0.repeat: 2, jobs.1.repeat: 2}
metrics: [jobs.time_ns, jobs.slowdown, sharing.stp, sharing.loans]
