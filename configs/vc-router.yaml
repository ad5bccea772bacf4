# A plain virtual-channel router, cycle for cycle BookSim's: routing, VC allocation, switch allocation
# and traversal take a cycle each, and both allocators are separable, input first and round-robin.
# "Published" here means as in the BookSim runs that weftsim is checked against.
fabric:
  topology: torus             # published
  shape: [4, 4, 4]            # published
  clock: 1 GHz                # assumed: BookSim counts only cycles
  vcs: 2                      # published
  vc_depth: 8                 # published
  link_latency: 2 cycles      # published: a folded torus; BookSim's mesh links take 1
  credit_delay: 1 cycle       # published
  terminal_latency: 1 cycle   # published
  pipeline:                   # published
    route: 1 cycle
    allocate: 1 cycle
    traverse: 2 cycles
  ejection_width: 1           # published
  routing: dor                # published
  arbitration: round_robin    # published
