# One V100 as Accel-Sim models it (SM7_QV100), for comparisons with that simulator.
include: [gpu/v100-accelsim.yaml]
