# Three and four jobs under every policy.
include: [sharing/groups.yaml, sharing/policies.yaml]
