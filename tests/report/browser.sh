#!/bin/bash
# Opens the report of a run and of a sweep in headless Chromium, which cannot reach a network.
# Usage: browser.sh WEFTSIM. browser.js says what is checked.
set -euo pipefail
weftsim=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

name='<img src=x onerror=document.title=1>'
cat >sweep.yaml <<YAML
machine: apenet.yaml
workloads: [bandwidth.yaml]
axes:
  jobs.stream.steps.data.size: {from: 64 B, to: 4 KiB, factor: 4}
  jobs.stream.name: [plain, "$name"]
seeds: 2
YAML
"$weftsim" sweep sweep.yaml --out sweep >/dev/null
"$weftsim" run cluster.yaml demo.yaml --set gpu.sharing.policy=nura --set "jobs.0.name=$name" \
    --html run.html >/dev/null

# The page's own policy would stop our script, and would hide a failure to escape the name.
check() {
    local page=$1 verdict
    shift
    {
        grep -v Content-Security-Policy "$page"
        printf '<script>const wanted = ['
        printf '"%s",' "$name" "$@"
        printf '];\n%s</script>\n' "$(cat "$here/browser.js")"
    } >probe.html
    verdict=$(timeout 120 chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --window-size=1400,900 --dump-dom "file://$work/probe.html" 2>chromium.log |
        grep -o '<output>.*</output>' || tail chromium.log)
    [ "$verdict" = '<output>fine</output>' ] || {
        echo "browser.sh: $page: $verdict" >&2
        exit 1
    }
}

check run.html Slowdown 'Critical path' 'SM ownership' 'loans' 'warp schedulers' 'Message latency' \
    'Load of each link' '(cycles)'
check sweep/report.html 'Against jobs.stream.steps.data.size' KiB B/s
echo "browser.sh: passed"
