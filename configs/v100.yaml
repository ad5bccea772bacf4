# One Tesla V100, true to the real card.
include: [gpu/v100.yaml]
