# Eight nodes on a torus, each with a V100, an APEnet+ NIC and a Novo-G switch, and with the three
# papers' ideas turned on.
include: [gpu/v100.yaml, nic/apenet.yaml, fabric/novo-g.yaml]
gpu:
  sharing:
    policy: nura            # or spatial, for no lending
nic:
  tlb:
    enabled: true
    fill: registration      # assumed: else the first touch of every page would miss
fabric:
  shape: [2, 2, 2]
  collectives: static       # or online, or unicast
  arbitration: round_robin  # assumed: under the paper's strict priority one job can starve another
  unicast:
    relay_delay: 4.4 us     # assumed: what this NIC and its hosts add to a small put
