# Two nodes, each with an APEnet+ NIC, and the link between them. GPU memory can be a source or a
# target, but the GPU itself is not modelled.
include: [nic/apenet.yaml]
fabric:
  topology: torus             # published
  shape: [2]
  clock: 175 MHz              # with the flit, the 2.8 GB/s published for a sibling card's router
  flit_payload: 16 B          # assumed: the width of a later design's header
  header_flits: 1             # published for that design
  footer_flits: 1             # published for that design
  vcs: 2                      # assumed
  link_latency: 28 cycles     # assumed: 160 ns of transceivers and cable
  vc_depth: 64                # assumed: covers the credit loop
