# The same eight ways for the LAMMPS traces.
machine: cluster-8sm.yaml
axes:
  workloads: [[apps/lammps_lj_64.goal.xz], [apps/lammps_pppm_64.goal.xz]]
  gpu.sharing.policy: [spatial, nura]
  nic.tlb.enabled: [false, true]
  fabric.collectives: [unicast, static]
set: {fabric.shape: [4, 4, 4]}
metrics: [jobs.time_ns]
