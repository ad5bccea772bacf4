#!/usr/bin/env bash
# Writes the traces and the PTX that sources.yaml times into the folder named, unless it exists.
set -euo pipefail

# trace CTAS ITERATIONS: a loop of arithmetic and of strided, shared and scattered accesses.
trace() {
    awk -v ctas="$1" -v iterations="$2" 'BEGIN {
        printf "-grid dim = (%d,1,1)\n-block dim = (128,1,1)\n-shmem = 4096\n-nregs = 32\n", ctas
        print "-binary version = 80\n-accelsim tracer version = 5"
        for (warp = 0; warp < 4 * ctas; warp++) {
            if (warp % 4 == 0) printf "#BEGIN_TB\nthread block = %d,0,0\n", warp / 4
            printf "warp = %d\ninsts = %d\n", warp % 4, 20 * iterations + 1
            for (i = 0; i < iterations; i++) {
                seed = (seed * 75 + 74) % 65537
                mask = i % 4 ? "ffffffff" : sprintf("%04xffff", seed % 65536)
                printf "0000 ffffffff 1 R0 LDG.E 1 R20 4 1 0x7f%010x 4 0\n", (warp * iterations + i) * 128
                printf "0010 0000000f 1 R1 LDG.E 1 R22 4 2 0x7e%010x %d %d 64 0\n", 4 * seed, seed % 97 * 8, seed % 9001 * 4
                printf "0020 ffffffff 1 R2 LDS 1 R24 4 1 0x%x 4 0\n", i % 32 * 128
                for (pc = 3; pc < 19; pc++)
                    printf "%04x %s 1 R%d FFMA 3 R%d R%d R0 0 0\n", 16 * pc, mask, pc, pc - 3, pc - 2
                print "0130 ffffffff 0 BRA 0 0 0"
            }
            print "0140 ffffffff 0 EXIT 0 0 0"
            if (warp % 4 == 3) print "#END_TB"
        }
    }'
}

# loops COUNT: one function with that many short loops.
loops() {
    awk -v loops="$1" 'BEGIN {
        printf ".entry k(.param .u64 p) {\n.reg .b32 %%v<%d>, %%i<%d>;\n", loops + 1, loops
        printf ".reg .pred %%p<%d>; .reg .b64 %%d;\nld.param.u64 %%d, [p]; mov.u32 %%v0, %%tid.x;\n", loops
        for (n = 0; n < loops; n++) {
            printf "mov.u32 %%i%d, 0; mov.u32 %%v%d, %%v%d;\nL%d:\n", n, n + 1, n, n
            printf "mad.lo.u32 %%v%d, %%v%d, 3, %%v0; add.u32 %%i%d, %%i%d, 1;\n", n + 1, n + 1, n, n
            printf "setp.lt.u32 %%p%d, %%i%d, 5; @%%p%d bra L%d;\n", n, n, n, n
        }
        printf "st.global.u32 [%%d], %%v%d;\n}\n", loops
    }'
}

[[ ! -d $1 ]] || exit 0
mkdir -p "$1.partial"
cd "$1.partial"
for ctas in 16 1600 16000; do
    trace "$ctas" 8 >"ctas$ctas.traceg"
    gzip -1 -kf "ctas$ctas.traceg"
    xz -1 -kf "ctas$ctas.traceg"
done
trace 2 640 >long.traceg
trace 2 6400 >longer.traceg
for kernels in 100 1000; do
    seq "$kernels" | sed 's/.*/ctas16.traceg/' >"kernels$kernels.g"
done
for count in 2000 20000; do
    loops "$count" >"loops$count.ptx"
    echo "{ptx: loops$count.ptx, grid: 1, block: 32, registers: 8, args: [{buffer: x, type: u32, count: 1}]}" \
        >"loops$count.yaml"
done
cd - >/dev/null
mv "$1.partial" "$1"
