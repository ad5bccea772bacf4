# One H100 PCIe, true to the real card.
include: [gpu/h100-pcie.yaml]
