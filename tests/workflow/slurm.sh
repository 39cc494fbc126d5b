#!/usr/bin/env bash
# Runs a command beside a one-node Slurm that sees only loopback: unshare -nm bash slurm.sh COMMAND...
set -euo pipefail
D=$(mktemp -d)
H=$(hostname -s)
chmod 755 "$D"
mkdir "$D/state" "$D/spool"
cat > "$D/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=$H(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$D/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$D/state
SlurmdSpoolDir=$D/spool
SlurmctldPidFile=$D/ctld.pid
SlurmdPidFile=$D/d.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$H NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
mount --bind "$D" /etc/slurm
ip link set lo up
ip address add 127.0.0.2/8 dev lo
trap 'kill $(jobs -p); wait; rm -rf "$D"' EXIT
mungekey --create --keyfile "$D/munge.key"
munged -F --force --key-file "$D/munge.key" --socket "$D/munge.sock" --pid-file "$D/munge.pid" \
    --seed-file "$D/munge.seed" > "$D/munge.log" 2>&1 &
sleep 1
slurmctld -D > "$D/ctld.log" 2>&1 &
slurmd -D > "$D/d.log" 2>&1 &
timeout 60 bash -c 'until sinfo -h -o %T | grep -q idle; do sleep 1; done'
"$@"
