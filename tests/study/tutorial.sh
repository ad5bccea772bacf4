#!/bin/bash
# Runs every command of docs/tutorial.md, in a scratch copy of the checkout's layout.
# Usage: tutorial.sh WEFTSIM
set -euo pipefail
weftsim=$(realpath "$1")
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir build
ln -s "$weftsim" build/weftsim
ln -s "$checkout/docs" "$checkout/include" .

fail() {
    cat output.txt >&2
    echo "tutorial.sh: $*" >&2
    exit 1
}

awk '/^```/ { inside = $0 == "```sh"; next } inside' docs/tutorial.md >commands.sh
bash -eu commands.sh >output.txt 2>&1 || fail "a command failed"
grep -q "error: .*'capped'" output.txt || fail "the careless policy was not named"
[ -s build/tutorial/cap.svg ] || fail "the plot is missing"

# What the text says of the comparison.
stp() {
    awk -F, -v policy="$1" 'NR == 1 { while ($++column != "sharing.stp"); }
        $1 == policy { print $column; exit }' build/tutorial/compare/results.csv
}
awk -v spatial="$(stp spatial)" -v smk="$(stp smk)" -v nura="$(stp nura)" -v capped="$(stp capped)" \
    'BEGIN { exit !(smk > spatial && capped > spatial && nura < 1.01 * spatial) }' ||
    fail "the comparison no longer comes out as described"
