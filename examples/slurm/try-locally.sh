#!/usr/bin/env bash
# Runs grade.sh on a one-node Slurm, and compares its results with those of one `judge grade`.
#
#   apt install slurmctld slurmd slurm-client munge iproute2 python3
#   cargo build --release && JUDGE=target/release/judge examples/slurm/try-locally.sh
#
# Slurm runs as you, on loopback, with its settings, key and state in a scratch folder. It uses no
# cgroup and no system service, and only the three daemons that are started here are ended.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin
here=$(cd "$(dirname "$0")" && pwd)

fail() {
  echo "$0: $*" >&2
  exit 1
}

for tool in "${JUDGE:=judge}" munged mungekey slurmctld slurmd sbatch ss python3; do
  command -v "$tool" >/dev/null || fail "$tool is not installed; see the top of this script"
done
JUDGE=$(realpath "$(command -v "$JUDGE")")

# Slurm can bind to one address alone: the one that this machine's name resolves to.
node=$(hostname -s)
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }') || true
[[ $address == 127.* ]] || fail "$(hostname) must resolve to a loopback address in /etc/hosts"

scratch=$(mktemp -d)
export JUDGE SLURM_CONF=$scratch/slurm.conf
daemons=()
clear_up() {
  local status=$? at
  if ((status != 0 && ${#daemons[@]} == 3)); then
    timeout 10 scancel --full --user="$(id -un)" || true
    sleep 2
  fi
  for ((at = ${#daemons[@]} - 1; at >= 0; at--)); do
    kill "${daemons[at]}" 2>/dev/null || true
    wait "${daemons[at]}" || true
  done
  if ((status == 0)); then rm -rf "$scratch"; else echo "The logs are in $scratch" >&2; fi
}
trap clear_up EXIT

start() {
  "$@" >"$scratch/$1.log" 2>&1 &
  daemons+=($!)
}

# within SECONDS COMMAND...
within() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "gave up waiting for: ${*:2}"
    sleep 0.5
  done
}
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { queue=$(squeue --noheader) && [[ -z $queue ]]; }

port=${PORT:-16817}
cat >"$SLURM_CONF" <<CONF
ClusterName=judge
SlurmctldHost=$node($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=$address CPUs=2
PartitionName=all Nodes=$node Default=YES
CONF

mkdir "$scratch/state" "$scratch/spool" "$scratch/course"
mungekey --create --keyfile="$scratch/munge.key"
# munged insists that anyone can reach its socket.
chmod 711 "$scratch"
start munged --foreground --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
  --pid-file="$scratch/munged.pid" --seed-file="$scratch/munged.seed"
within 20 test -S "$scratch/munge.socket"
start slurmctld -D
start slurmd -D -N "$node"
within 60 node_is_idle
listening=$(ss --no-header -ltn "( sport = :$port or sport = :$((port + 1)) )" | awk '{ print $4 }')
if grep -qv '^127\.' <<<"$listening"; then fail "Slurm listens beyond loopback: $listening"; fi
echo "$(sinfo --version) listens on ${listening//$'\n'/ and }"

cd "$scratch/course"
cp -r "$here"/../../{judge.toml,problems,submissions} .
JUDGE_CACHE_DIR=$scratch/cache-of-shards CPUS=1 OUT=merged "$here/grade.sh" 3 >/dev/null
within 900 queue_is_empty
squeue --states=all --array --format='%8i %12j %T'
[[ -f merged/report.json ]] || fail "the merge wrote nothing: $(cat shards.*/merge.log)"

JUDGE_CACHE_DIR=$scratch/cache-of-one "$JUDGE" grade --out single >/dev/null
python3 "$here/compare.py" single merged
