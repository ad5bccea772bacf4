#!/bin/bash
# Runs a sweep on a real single-node Slurm, which it starts on loopback and stops again.
# Usage: slurm.sh WEFTSIM. Needs slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
weftsim=$(realpath "$1")
PATH=$PATH:/usr/sbin
site=$(mktemp -d)
daemons=()

stop() {
    local status=$?
    [ $status = 0 ] || tail -n 20 "$site"/*.log "$site"/*/slurm-*/*.log >&2 || true
    [ ${#daemons[@]} = 0 ] || kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$site"
    exit $status
}
trap stop EXIT

fail() {
    echo "slurm.sh: $*" >&2
    exit 1
}

# Retries a command for up to half a minute.
eventually() {
    for _ in $(seq 150); do
        "$@" && return
        sleep 0.2
    done
    fail "gave up waiting for: $*"
}

free_port() {
    local port
    while port=$(($1 + RANDOM % 5000)) && grep -qs "$(printf ':%04X ' $port)" /proc/net/tcp{,6}; do :; done
    echo $port
}

node_is_idle() { [ "$(sinfo -h -o %T 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }
queue_is_busy() { ! queue_is_empty; }

cd "$site"
chmod 755 .
mkdir state spool
export SLURM_CONF=$site/slurm.conf
cat >slurm.conf <<CONF
ClusterName=weftsim
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port 20000)
SlurmdPort=$(free_port 25000)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$site/munge.socket
StateSaveLocation=$site/state
SlurmdSpoolDir=$site/spool
SlurmctldPidFile=$site/slurmctld.pid
SlurmdPidFile=$site/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=4
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=usual Nodes=localhost Default=YES
PartitionName=short Nodes=localhost
CONF
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --foreground --key-file="$site/munge.key" --socket="$site/munge.socket" \
    --pid-file="$site/munged.pid" --seed-file="$site/munge.seed" >munged.log 2>&1 &
daemons+=($!)
eventually test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D -N localhost >slurmd.log 2>&1 &
daemons+=($!)
eventually node_is_idle

# More points than an array may have tasks, under names that a shell or sbatch could misread.
# shellcheck disable=SC2016
odd='a b; $(touch made) '\''%j"'
cat >"$odd.yaml" <<YAML
machine: apenet.yaml
workloads: [bandwidth.yaml]
set: {jobs.stream.steps.data.count: 4}
axes: {nic.tlb.entries: {from: 8, to: 18}}
slurm: {partition: short}
YAML
"$weftsim" sweep "$odd.yaml" --out here --set nic.pcie.tags=8 >/dev/null
"$weftsim" sweep "$odd.yaml" --out "$odd" --set nic.pcie.tags=8 --slurm --slurm-option time=7 >/dev/null
cmp here/results.csv "$odd/results.csv"
[ ! -e made ] || fail "a name was run as a command"
[ "$(scontrol show jobs -o | grep -c 'TimeLimit=00:07:00.*Partition=short')" = 4 ] ||
    fail "expected 4 tasks with the options given"
logs=("$odd"/slurm-*/task-*.log)
[ ${#logs[@]} = 4 ] || fail "expected 4 logs"

"$weftsim" sweep "$odd.yaml" --out "$odd" --set nic.pcie.tags=8 --slurm >again.txt
grep -q ' 0 simulated' again.txt || fail "a finished sweep ran again"

"$weftsim" sweep "$odd.yaml" --out refused --slurm --slurm-option partition=none 2>refusal.txt &&
    fail "an unknown partition was accepted"
grep -q 'nvalid partition' refusal.txt || fail "sbatch's reason was lost"

"$weftsim" sweep "$odd.yaml" --out stopped --slurm --slurm-option hold 2>/dev/null &
sweep=$!
eventually queue_is_busy
sleep 0.5
kill -TERM $sweep
wait $sweep && fail "an interrupted sweep succeeded"
eventually queue_is_empty
echo "slurm.sh: passed"
