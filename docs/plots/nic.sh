#!/bin/bash
# Draws the plots of nic.md. `./dev plots` runs this from the checkout's root.
set -euo pipefail
for sweep in nic-bandwidth nic-latency nic-tlb; do
    build/weftsim sweep "configs/sweeps/$sweep.yaml" --out "build/plots/$sweep" | tail -n 1
done

# against_size SWEEP STEP SOURCE METRIC LABEL TITLE [OPTION...]
against_size() {
    build/weftsim plot "build/plots/$1/results.csv" --out "docs/plots/$1-$3.svg" \
        --x "$2.size" --x-label 'message size' --log-x --where "$2.from=$3" \
        --y "$4" --y-label "$5" --title "$6, from $3 memory" \
        --by "$2.into" --by nic.tlb.enabled "${@:7}"
}

for source in host gpu; do
    against_size nic-bandwidth jobs.stream.steps.data $source jobs.bytes_per_s bandwidth \
        '50 puts into one buffer'
    against_size nic-latency jobs.rally.steps.ping $source nic.message_ns.p50 latency \
        'Ping-pong, median one way' --log-y
done
build/weftsim plot build/plots/nic-tlb/results.csv --out docs/plots/nic-tlb.svg \
    --x nic.tlb.entries --x-label 'TLB entries' --y nic.tlb_hit_rate --y-label 'hit rate' \
    --by nic.tlb.replacement --title 'Hit rate over 20 laps of 256 pages'
