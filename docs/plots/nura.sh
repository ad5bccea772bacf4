#!/bin/bash
# Runs the sharing study, draws the plot of nura.md and prints its tables. `./dev plots` runs this
# from the checkout's root.
set -euo pipefail
for sweep in pairs groups h100 latency qos splits; do
    build/weftsim sweep "configs/sweeps/nura-$sweep.yaml" --out "build/plots/nura-$sweep" | tail -n 1
done

# columns SWEEP NAME... prints those columns of each row. Quoted cells are lists; commas go from them.
columns() {
    sed -E ':list; s/^(([^"]*"[^",]*")*[^"]*"[^",]*),/\1/; tlist; s/[" ]//g' "build/plots/nura-$1/results.csv" |
        awk -F, -v names="${*:2}" '
            NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, name, " "); next }
            { for (i = 1; i <= count; i++) printf "%s%s", $at[name[i]], i < count ? " " : "\n" }'
}

# by_policy SWEEP: the means for each policy, and for pairs the gains by what limits each kernel.
by_policy() {
    columns "$1" workloads gpu.sharing.{policy,smk.quotas,remote.free} sharing.{stp,antt,fairness} | uniq |
        awk '
            function times(pattern, text) { text = $1; return gsub(pattern, "", text) }
            { policy = $2 ($3 == "false" ? " without quotas" : "") ($4 == "true" ? " with free access" : "")
              runs[policy]++; stp[policy] += $5; antt[policy] += $6; fairness[policy] += $7 }
            $2 == "spatial" { spatial = $5 }
            $2 == "nura" || $2 == "fair" {
              class = times("lbm|nbody|ode_rk4|regblock|stencil") " by registers, " \
                      times("histogram|hotspot|nw_align|pathfinder|random_walk") " by shared memory"
              for (i = 0; i < 2; i++) {
                  key = policy "; " (i ? class : "all"); gain = 100 * ($5 / spatial - 1); sum[key] += gain
                  if (!count[key]++ || gain < worst[key]) worst[key] = gain
                  if (count[key] == 1 || gain > best[key]) best[key] = gain } }
            END { for (p in runs) printf "%s: STP %.3f, ANTT %.2f, fairness %.3f\n", p,
                      stp[p] / runs[p], antt[p] / runs[p], fairness[p] / runs[p]
                  for (k in count) printf "gain of %s: %d mixes, mean %+.1f%%, from %+.1f%% to %+.1f%%\n",
                      k, count[k], sum[k] / count[k], worst[k], best[k] }' | sort
}

by_policy pairs
by_policy groups | grep -v ' by '
columns h100 workloads gpu.sharing.policy sharing.{stp,fairness} | uniq | awk '
    { runs[$2]++; stp[$2] += $3; fairness[$2] += $4 }
    END { for (p in runs) printf "%s on the H100: STP %.3f, fairness %.3f\n", p, stp[p] / runs[p], fairness[p] / runs[p] }' | sort

# A pair's rows alternate between its jobs, and the first has the target.
{
    columns splits workloads jobs.slowdown | awk 'NR % 2 { print "split", $0 }'
    columns qos gpu.sharing.policy workloads jobs.slowdown jobs.0.qos sharing.stp | awk 'NR % 2'
} | awk '
    $1 == "split" { if (1 / $3 > best[$2]) best[$2] = 1 / $3; next }
    { key = $1 " at " $4; met = 1 / $3 >= $4; static = best[$2] >= $4
      runs[key]++; all[key] += met; feasible[key] += static; kept[key] += met && static; stp[key] += $5 }
    END { for (k in runs) printf "%s: met %d; %d of the %d that a static split meets; STP %.3f\n",
              k, all[k], kept[k], feasible[k], stp[k] / runs[k] }' | sort

columns latency workloads gpu.sharing.{lending.limit,remote.latency} sharing.stp | uniq | awk '
    BEGIN { print "latency_cycles,gain,pairs" }
    $2 == 0 { spatial = $4; next }
    { gain = $4 / spatial; sum[$3 + 0] += gain; runs[$3 + 0]++; if (gain > best[$3 + 0]) best[$3 + 0] = gain }
    END { for (l in runs) print l "," sum[l] / runs[l] ",mean of 24\n" l "," best[l] ",best" }
' >build/plots/nura-latency/gain.csv
build/weftsim plot build/plots/nura-latency/gain.csv --out docs/plots/nura-latency.svg \
    --x latency_cycles --x-label 'remote latency' --log-x --y gain --y-label 'STP over spatial' \
    --by pairs --title 'What lending gains'
