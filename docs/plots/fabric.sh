#!/bin/bash
# Draws the plots of fabric.md. `./dev plots` runs this from the checkout's root.
set -euo pipefail
for sweep in fabric-latency fabric-pool; do
    build/weftsim sweep "configs/sweeps/$sweep.yaml" --out "build/plots/$sweep" | tail -n 1
done
build/weftsim plot build/plots/fabric-latency/results.csv --out docs/plots/fabric-latency.svg \
    --x traffic.load --x-label 'offered load' \
    --y fabric.packet_latency_cycles.mean --y-label 'mean latency' --log-y \
    --by traffic.pattern --by fabric.routing --title '8x8 mesh, 4 VCs, 4-flit packets'
build/weftsim plot build/plots/fabric-pool/results.csv --out docs/plots/fabric-pool.svg \
    --x fabric.pool.slots --x-label 'shared slots at an input' --log-x \
    --y fabric.cycles --y-label 'batch time' --by fabric.scheduler --title 'All-to-all multicast on 4x4x4'
