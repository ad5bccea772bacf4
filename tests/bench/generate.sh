#!/usr/bin/env bash
# Writes the inputs of interfaces.yaml into the folder named, each in three sizes.
set -euo pipefail
export LC_ALL=C

steps() {
    awk -v n="$1" 'BEGIN {
        print "jobs:\n  - buffers:"
        for (i = 0; i < n / 50; i++) printf "      field_%d: {size: 4 KiB, in: host}\n", i
        print "    steps:"
        for (i = 0; i < n / 2; i++) {
            printf "      - compute: {name: work_%d, time: %d ns}\n", i, 100 + i % 900
            printf "      - put: {to: +x, size: 64, buffer: field_%d}\n", i % (n / 50)
        }
    }'
}

many_jobs() {
    awk -v n="$1" 'BEGIN {
        print "jobs:"
        for (i = 0; i < n; i++)
            printf "  - {arrival: %d us, steps: [compute: 1 us, put: {to: +x, size: 64}]}\n", i
    }'
}

kernels_at_once() {
    awk -v n="$1" 'BEGIN {
        print "jobs:\n  - steps:"
        for (i = 0; i < n; i++)
            print "      - kernel: {after: [], synthetic: {grid: 8, instructions: 20}}"
    }'
}

# A ring of ranks, each of which passes on 100 messages.
goal() {
    awk -v n="$1" 'BEGIN {
        print "num_ranks " n
        for (r = 0; r < n; r++) {
            print "rank " r " {"
            for (i = 0; i < 100; i++) {
                printf "c%d: calc %d\n", i, 500 + (i * r) % 97
                printf "s%d: send 64b to %d tag %d\ns%d requires c%d\n", i, (r + 1) % n, i, i, i
                printf "r%d: recv 64b from %d tag %d\n", i, (r + n - 1) % n, i
                if (i) printf "c%d requires r%d\n", i, i - 1
            }
            print "}"
        }
    }'
}

# chakra NODES FOLDER. Eight ranks, each a chain of operators with an all-reduce in every hundred.
chakra() {
    mkdir -p "$2"
    awk -v n="$1" '
    function varint(x) { return x < 128 ? sprintf("%c", x) : sprintf("%c", 128 + x % 128) varint(int(x / 128)) }
    function number(field, x) { return varint(8 * field) varint(x) }
    function sized(bytes) { return varint(length(bytes)) bytes }
    function text(field, bytes) { return varint(8 * field + 2) sized(bytes) }
    BEGIN {
        printf "%s", sized(text(1, "1.0"))
        for (i = 1; i <= n; i++) {
            node = number(1, i) text(2, "aten::addmm") (i > 1 ? number(5, i - 1) : "")
            if (i % 100) node = node number(3, 4) number(7, 1 + i % 50)
            else node = node number(3, 7) text(10, text(1, "comm_size") number(9, 4 * i / 100))
            printf "%s", sized(node)
        }
    }' | tee "$2"/trace.{0..6}.et >"$2/trace.7.et"
}

table() {
    awk -v n="$1" 'BEGIN {
        print "size,time_ns,policy,seed,note"
        for (i = 0; i < n; i++)
            printf "%d KiB,%.3f,policy_%d,%d,\"a, b\"\n", 1 + int(i / 500), 1000 + i * 0.37, i % 100, i % 5
    }'
}

small_run="machine: apenet.yaml, workloads: [ping-pong.yaml], set: {jobs.0.repeat: 1}"

sweep() {
    echo "{$small_run, axes: {nic.pcie.latency: {from: 1 ns, to: $(($1 / 10)) ns, step: 1 ns},"
    echo " nic.tlb.entries: [8, 16, 32, 64, 128]}, seeds: 2}"
}

claims() {
    awk -v n="$1" -v run="$small_run" 'BEGIN {
        print "claims:"
        for (i = 0; i < n; i++) {
            printf "  - id: claim-%d\n    kind: predicted\n    metric: time_ns\n", i
            printf "    experiment: {%s}\n    set: {nic.pcie.latency: %d ns}\n", run, 1 + i / 10
        }
    }'
}

mkdir -p "$1"
cd "$1"
rm -rf scratch
mkdir scratch
echo "fabric: {topology: ideal, shape: [8]}" >ideal.yaml
for size in small:1 large:10 larger:100; do
    name=${size%:*} scale=${size#*:}
    steps $((1000 * scale)) >"steps-$name.yaml"
    many_jobs $((10 * scale)) >"jobs-$name.yaml"
    kernels_at_once $((200 * scale)) >"kernels-$name.yaml"
    goal $((40 * scale)) >"ring-$name.goal"
    chakra $((1000 * scale)) "chakra-$name"
    table $((10000 * scale)) >"table-$name.csv"
    sweep $((10 * scale)) >"sweep-$name.yaml"
    claims $((10 * scale)) >"claims-$name.yaml"
done
