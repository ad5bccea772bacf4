# All pairs under every policy.
include: [sharing/all-pairs.yaml, sharing/policies.yaml]
