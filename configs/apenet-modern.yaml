# apenet.yaml as it might be built today: PCIe 5 and 400 Gbit/s links. Every value is assumed.
include: [apenet.yaml, nic/modern.yaml]
fabric:
  clock: 400 MHz
  flit_payload: 128 B
  footer_flits: 0
  link_latency: 60 cycles
  vc_depth: 128
