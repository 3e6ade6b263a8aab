# shellcheck shell=bash
# A Slurm of one node on loopback, with all its files in a temporary directory. Source this, and call
# start_cluster; it is stopped when the script exits.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

cannot_run() {
  [[ -z ${CI:-} ]] || fail "$*"
  echo "skipped: $*"
  exit 77
}

# eventually WHAT COMMAND...
eventually() {
  local attempt
  for ((attempt = 0; attempt < 900; ++attempt)); do
    "${@:2}" && return
    sleep 0.2
  done
  fail "waited in vain until $1"
}

# The addresses at which a TCP port is in use, as the kernel writes them.
addresses_of() {
  cat /proc/net/tcp /proc/net/tcp6 2>/dev/null |
    awk -v port="$(printf %04X "$1")" -v state="${2:-}" \
      '{ split($2, at, ":") } at[2] == port && (state == "" || $4 == state) { print at[1] }'
}

# Below those that the kernel hands out.
free_port() {
  local port
  while port=$((20000 + RANDOM % 12000)) && [[ -n $(addresses_of "$port") ]]; do :; done
  echo "$port"
}

is_listening() {
  kill -0 "${daemons[0]}" || fail "a daemon has ended"
  local address
  address=$(addresses_of "$1" 0A)
  [[ -z $address || $address =~ ^[0-9A-F]{6}7F$ ]] || fail "a daemon listens beyond loopback"
  [[ -n $address ]]
}

node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader "$@") ]]; }

daemons=()
start_daemon() {
  "${@:2}" >"$cluster/$1.log" 2>&1 </dev/null &
  daemons=("$!" "${daemons[@]}")
}

stop_cluster() {
  local status=$? daemon attempt
  set +e
  if [[ -n ${cluster_is_up:-} ]]; then
    scancel --full --signal=KILL --partition=all 2>/dev/null
    scancel --partition=all 2>/dev/null
    for ((attempt = 0; attempt < 100; ++attempt)); do
      queue_is_empty --partition=all && break
      sleep 0.2
    done
  fi
  for daemon in "${daemons[@]}"; do kill "$daemon" && wait "$daemon"; done
  ((status == 0)) || find "$cluster" -name '*.log' -exec tail -v -n 25 {} +
  rm -rf "$cluster"
  exit "$status"
}

# start_cluster ROOT: with the packages that ci/setup has unpacked there.
start_cluster() {
  local root=$1 plugins user ports=() variable
  [[ -x $root/usr/sbin/slurmd-wlm ]] || cannot_run "there is no Slurm in $root; ci/setup --slurm unpacks it"
  # Slurm listens either everywhere or at the address of the host's name.
  if [[ $(getent ahostsv4 "$(uname -n)") != 127.* ]]; then
    local unshare=(unshare --uts)
    ((EUID == 0)) || unshare+=(--map-current-user --keep-caps)
    if [[ $(uname -n) == localhost ]] || ! "${unshare[@]}" hostname localhost; then
      cannot_run "the host's name is not on loopback, and cannot be changed for this test"
    fi
    # shellcheck disable=SC2016 # The inner shell expands it.
    exec "${unshare[@]}" sh -c 'hostname localhost && exec bash "$0"' "$0"
  fi

  # Nothing of a real cluster may reach the clients.
  for variable in "${!SLURM_@}" "${!SBATCH_@}" "${!SCANCEL_@}" "${!SQUEUE_@}" "${!SINFO_@}"; do unset "$variable"; done
  cluster=$(mktemp -d /tmp/tensorcheck-slurm.XXXXXX)
  trap stop_cluster EXIT
  trap 'exit 1' INT TERM
  plugins=$(echo "$root"/usr/lib/*/slurm-wlm)
  user=$(id -un)
  ports[0]=$(free_port)
  until ports[1]=$(free_port) && ((ports[1] != ports[0])); do :; done
  export SLURM_CONF=$cluster/slurm.conf PATH=$root/usr/bin:$root/usr/sbin:$PATH
  export LD_LIBRARY_PATH=$plugins${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  mkdir "$cluster"/{state,spool}
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${ports[0]}
SlurmdPort=${ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$cluster/munge.socket
PluginDir=$plugins
PlugStackConfig=$cluster/plugstack.conf
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
END
  mungekey --create --keyfile="$cluster/munge.key"
  # Forced, since munged wants a socket that every user can reach.
  start_daemon munged munged --foreground --force --key-file="$cluster/munge.key" \
    --socket="$cluster/munge.socket" --pid-file="$cluster/munged.pid" --seed-file="$cluster/munged.seed"
  eventually "munged is up" test -S "$cluster/munge.socket"
  start_daemon slurmctld slurmctld-wlm -D
  eventually "slurmctld is up" is_listening "${ports[0]}"
  start_daemon slurmd slurmd-wlm -D -N node -d "$root/usr/sbin/slurmstepd-wlm"
  eventually "slurmd is up" is_listening "${ports[1]}"
  cluster_is_up=true
  eventually "the node is idle" node_is_idle
}
