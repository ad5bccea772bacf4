# One A100 (SXM4, 80 GB), true to the real card.
include: [gpu/a100.yaml]
