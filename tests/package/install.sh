#!/bin/bash
# Installs and packages a build, and uses each copy as a new user would, from another folder.
# Usage: install.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# The presets must come from the copy's own prefix.
runs_from() {
    "$1/bin/weftsim" run cluster.yaml demo.yaml --set 'fabric.shape=[2]' --json results.json >/dev/null
    grep '"path"' results.json >paths
    if grep -v "\"$1/share/weftsim/" paths; then fail "$1 read files from elsewhere"; fi
}

cmake --install "$build" --prefix "$work/first" >/dev/null
prefix=$work/moved
mv first "$prefix"
runs_from "$prefix"

library=$(find "$prefix" -name libweftsim.so)
nm -D --defined-only --format=just-symbols "$library" | sort >exported
cat "$prefix"/include/weftsim/*.h | tr '\n' ' ' | grep -oP 'WS_API (?!__)[^(;#]*?\K\bws_\w+(?=\()' |
    sort >declared
diff declared exported || fail "the library exports other than its headers declare"

example=$prefix/share/doc/weftsim/examples/embed.c
read -ra flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs weftsim)
cc -std=c11 -Wall -Werror "$example" "${flags[@]}" -o embed
LD_LIBRARY_PATH=${library%/*} ./embed >by-pkg-config
awk '{rate[NR] = $3} END {exit !(NR == 2 && rate[2] > rate[1])}' by-pkg-config ||
    fail "the embedding program saw no gain from the TLB"

mkdir user
cat >user/CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(weftsim 0.1 REQUIRED)
add_executable(embed $example)
target_link_libraries(embed weftsim::weftsim)
CMAKE
cmake -S user -B user/build -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build user/build >/dev/null
user/build/embed | diff by-pkg-config -

grep -q '^\.SS .*weftsim sweep' "$prefix/share/man/man1/weftsim.1" || fail "no manual page"
grep -q '"launch_latency"' "$prefix/share/weftsim/machine.schema.json" || fail "no machine schema"
grep -q '"reduce_scatter"' "$prefix/share/weftsim/workload.schema.json" || fail "no workload schema"

# completes EXPECTED WORD...
completes() (
    set +e
    # shellcheck source=docs/completion.sh
    source "$prefix/share/bash-completion/completions/weftsim"
    COMP_WORDS=(weftsim "${@:2}") COMP_CWORD=$(($# - 1))
    _weftsim "$prefix/bin/weftsim" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    [[ ${COMPREPLY[*]} == "$1" ]] || fail "'${*:2}' completes to '${COMPREPLY[*]}'"
)
completes schedule sch
completes --threads run --thr
completes nic.tlb.entries= run --set nic.tlb.ent

cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages >/dev/null
tar -xf packages/*.tar.gz
runs_from "$work"/weftsim-*

if command -v dpkg-shlibdeps >/dev/null && command -v file >/dev/null; then
    cpack --config "$build/CPackConfig.cmake" -G DEB -B packages >/dev/null
    dpkg-deb --field packages/*.deb Depends | grep -q libyaml || fail "the .deb lacks dependencies"
    dpkg-deb --extract packages/*.deb deb
    runs_from "$work/deb/usr"
else
    echo "skipped: the .deb, which needs dpkg-dev and file"
fi
