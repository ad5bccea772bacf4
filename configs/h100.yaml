# One H100 SXM (80 GB HBM3), true to the real card.
include: [gpu/h100.yaml]
