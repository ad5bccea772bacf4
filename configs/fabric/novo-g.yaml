# The seven-stage switch of Sheng et al., "Collective communication on FPGA clusters with static
# scheduling" (HEART 2016). "Published" here means taken from the first author's working design.
fabric:
  topology: torus             # published
  clock: 156.25 MHz           # published
  flit_payload: 16 B          # published: half of a 256-bit flit
  link_latency: 28 cycles     # published
  terminal_latency: 0 cycles  # published: d hops take 28d + 7(d + 1) cycles
  credit_delay: 1 cycle       # assumed: their links have no flow control
  pipeline:
    lookup: 4 cycles          # published: FIFO read, routing table, multicast table, hand-off
    traverse: 3 cycles        # published: arbitration, reduction table, send
    route: 3 cycles           # assumed: unicast packets take the same seven stages
    allocate: 1 cycle         # assumed
  ejection_width: 7           # published: one flit from each input
  arbitration: priority       # published
  vcs: 2                      # assumed: their switch has none, and no unicast routing of its own
  vc_depth: 72                # assumed: covers the credit loop of 61 cycles and a head's 4 stages
  pool:
    slots: 1024               # published: the smaller of their input FIFOs
    window: 128               # assumed: twice the credit loop
  tables:                     # assumed: their index has 16 bits
    routing: 4096
    multicast: 4096
    reduction: 4096
