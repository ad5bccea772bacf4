# The collectives paper's fabric, with no NICs or GPUs.
include: [fabric/novo-g.yaml]
fabric:
  shape: [4, 4, 4]            # published
