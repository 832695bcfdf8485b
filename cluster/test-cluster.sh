#!/usr/bin/env bash
# cluster/test-cluster.sh COMMAND...
#
# Runs a command on the head of a real SLURM cluster of three nodes, n1 to n3, with four CPUs each:
#
#     sudo cluster/test-cluster.sh sbatch --wait cluster/many-nodes.sbatch fit --config configs/rochdale.toml --out model
#
# The cluster lives in network, mount and process namespaces of its own, which reach no other network and
# vanish with the command. It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# Without them it exits with 77.
set -euo pipefail

SUBNET=10.77.0
NODES=(1 2 3)
NAMESPACES=(--net --uts --mount --pid --fork --kill-child --mount-proc)
PATH=$PATH:/usr/sbin:/sbin

skip() {
  echo "No test cluster: $*" >&2
  exit 77
}

enter_namespaces() {
  local program
  for program in slurmctld slurmd sbatch munged ip unshare; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
  unshare "${NAMESPACES[@]}" ip link add probe type veth 2>/dev/null || skip "making namespaces needs root"
  HOPFIT_CLUSTER_DIR=$(mktemp -d /tmp/hopfit-cluster.XXXXXX)
  export HOPFIT_CLUSTER_DIR
  trap 'rm -rf "$HOPFIT_CLUSTER_DIR"' EXIT
  unshare "${NAMESPACES[@]}" bash "$0" "$@"
}

build_network() {
  local node
  hostname head
  mount -t tmpfs tmpfs /run
  printf '127.0.0.1 localhost\n%s.254 head\n' "$SUBNET" >"$dir/hosts"
  ip link set lo up
  ip link add switch type bridge
  ip address add "$SUBNET.254/24" dev switch
  ip link set switch up
  for node in "${NODES[@]}"; do
    echo "$SUBNET.$node n$node" >>"$dir/hosts"
    ip netns add "n$node"
    ip link add "port$node" type veth peer name eth0 netns "n$node"
    ip link set "port$node" master switch up
    ip -n "n$node" address add "$SUBNET.$node/24" dev eth0
    ip -n "n$node" link set eth0 up
    ip -n "n$node" link set lo up
  done
  mount --bind "$dir/hosts" /etc/hosts
}

write_configuration() {
  echo "CgroupPlugin=cgroup/v1" >"$dir/cgroup.conf"
  cat >"$SLURM_CONF" <<EOF
ClusterName=hopfit
SlurmctldHost=head($SUBNET.254)
SlurmUser=root
AuthInfo=socket=$dir/munge.socket,cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
StateSaveLocation=$dir/state
SlurmctldPidFile=$dir/head.pid
SlurmctldLogFile=$dir/head.log
SlurmdSpoolDir=$dir/%n/spool
SlurmdPidFile=$dir/%n/pid
SlurmdLogFile=$dir/%n/log
TmpFS=$dir/%n
NodeName=n[1-3] NodeAddr=$SUBNET.[1-3] CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
EOF
}

start_daemons() {
  local node
  chmod 755 "$dir"
  (umask 077 && head -c 1024 /dev/urandom >"$dir/munge.key")
  munged --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" --pid-file="$dir/munge.pid" \
    --log-file="$dir/munge.log" --seed-file="$dir/munge.seed"
  mkdir "$dir/state"
  slurmctld
  for node in "${NODES[@]}"; do
    mkdir -p "$dir/n$node/spool"
    ip netns exec "n$node" unshare --uts sh -c "hostname n$node && exec slurmd -N n$node"
  done
}

await_nodes() {
  until [[ $(sinfo --noheader --format='%D %t' 2>/dev/null) == "${#NODES[@]} idle" ]]; do
    if ((SECONDS > 60)); then
      tail "$dir/head.log" "$dir"/n?/log >&2
      exit 1
    fi
    sleep 0.2
  done
}

if (($$ != 1)) || [[ -z ${HOPFIT_CLUSTER_DIR:-} ]]; then
  enter_namespaces "$@"
  exit
fi
dir=$HOPFIT_CLUSTER_DIR
export SLURM_CONF=$dir/slurm.conf
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp \
  OMPI_MCA_oob_tcp_if_include=$SUBNET.0/24 OMPI_MCA_btl_tcp_if_include=$SUBNET.0/24
build_network
write_configuration
start_daemons
await_nodes
"$@"
