#!/bin/bash
# Draws the plots of hardware.md. `./dev plots` runs this from the checkout's root.
set -euo pipefail
build/tests/compare launches occupancy corun cards-stream --out build/plots/hardware | grep 'mean'

# correlation EXPERIMENT NAME TITLE QUANTITY [OPTION...]
correlation() {
    [[ -f build/plots/hardware/$1.csv ]] || return 0
    build/weftsim plot "build/plots/hardware/$1.csv" --out "docs/plots/hardware-$2.svg" \
        --x measured --y simulated --x-label "measured $4" --y-label "simulated $4" \
        --scatter --diagonal --log-x --log-y --title "$3" "${@:5}"
}

correlation launches large 'H100: the large launches' cycles --where series=large
correlation launches small 'H100: the small launches' cycles --where series=small
correlation occupancy occupancy 'H100: with residency held down' cycles
correlation corun corun 'H100: on half of the SMs, beside another kernel' slowdown
correlation cards-stream stream 'Bandwidth against occupancy' GB/s --by series
