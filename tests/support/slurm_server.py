"""A real Slurm: a controller, its database and four nodes with synthetic GPUs.

Its daemons listen on every address, so they get a network of their own that has only loopback. They also get their own
process ids, so that they and all jobs end with the first process there.
"""

import contextlib
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.conftest import program
from tests.support.servers import process_group, wait_until

CLUSTER = "lab"
PARENTS = {"science": "root", "physics": "science", "biology": "science", "vision": "root"}
# Each has 10 cores and 100 GiB. gpu03 is one card as two MIG instances, and gpu04 one card with four shards.
NODES = {"gpu01": "gpu:h100:4", "gpu02": "gpu:h100:4", "gpu03": "gpu:3g.40gb:2", "gpu04": "gpu:h100:1,shard:4"}
CLIENTS = ("sacct", "sacctmgr", "sbatch", "scancel", "scontrol", "sinfo", "squeue")

_SLURM_CONF = """\
ClusterName={cluster}
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdSpoolDir={folder}/spool-%n
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
JobAcctGatherType=jobacct_gather/none
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/completions
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1024
SchedulerParameters=sched_interval=1,bf_interval=1,batch_sched_delay=0
GresTypes=gpu,shard
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePass={folder}/munge.socket
AccountingStorageEnforce=associations
AccountingStorageTRES=gres/gpu,gres/gpu:h100,gres/gpu:3g.40gb,gres/shard
{nodes}
PartitionName=gpu Nodes=gpu[01-02] Default=YES MaxTime=60
PartitionName=mig Nodes=gpu03 MaxTime=60
PartitionName=shared Nodes=gpu04 MaxTime=60
"""
_NODE = "NodeName={} NodeHostname=localhost NodeAddr=127.0.0.1 Port={} CPUs=10 RealMemory=102400 Gres={}"
_GRES_CONF = """\
NodeName=gpu[01-02] Name=gpu Type=h100 File={folder}/card[0-3]
NodeName=gpu03 Name=gpu Type=3g.40gb File={folder}/card[0-1]
NodeName=gpu04 Name=gpu Type=h100 File={folder}/card0
NodeName=gpu04 Name=shard Count=4
"""
_SLURMDBD_CONF = """\
AuthInfo=socket={folder}/munge.socket
DbdHost=localhost
SlurmUser=root
PidFile={folder}/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
PrivateData=jobs
"""


class Slurm:
    """`bin` has Slurm's clients, for PATH. `prefix` reaches them as `ssh HOST` would."""

    def __init__(self, folder, holder, stack):
        self.folder, self.bin, self._stack, self._daemons = folder, folder / "bin", stack, {}
        spaces = [f"--{kind}=/proc/{holder}/ns/{kind}" for kind in ("net", "uts")]
        self.prefix = [program("nsenter"), *spaces, "env", f"SLURM_CONF={folder}/slurm.conf"]
        self._inside = [f"--pid=/proc/{holder}/ns/pid_for_children", f"--mount=/proc/{holder}/ns/mnt"]

    def call(self, *command):
        done = subprocess.run([*self.prefix, *command], capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def submit(self, account, *options, script="sleep 3"):
        """Returns the job's id."""
        common = ["--parsable", "--chdir=/", "--output=/dev/null", f"--account={account}"]
        return self.call("sbatch", *common, f"--wrap={script}", *options).strip()

    def wait_for(self, is_ready, *command):
        """Until the command succeeds, with an output that `is_ready` accepts."""

        def has_answered():
            for name, daemon in self._daemons.items():
                assert daemon.poll() is None, (self.folder / f"{name}.log").read_text()[-3000:]
            done = subprocess.run([*self.prefix, *command], capture_output=True, text=True, timeout=120, check=False)
            return done.returncode == 0 and is_ready(done.stdout)

        wait_until(has_answered, shlex.join(command))

    def completions(self):
        """The controller's own log of finished runs, which does not pass through the database."""
        lines = (self.folder / "completions").read_text().splitlines()
        return [dict(word.split("=", 1) for word in line.split() if "=" in word) for line in lines]

    def start(self, name, *command):
        arguments = [self.prefix[0], *self._inside, *self.prefix[1:], "TZ=UTC", *command]
        self._daemons[name] = self._stack.enter_context(process_group(arguments, self.folder / f"{name}.log"))


def _installed(name):
    return program(name, os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"]))


def _configure(slurm):
    folder = slurm.folder
    nodes = "\n".join(_NODE.format(name, 7001 + index, gres) for index, (name, gres) in enumerate(NODES.items()))
    for name, text in (("slurm", _SLURM_CONF), ("gres", _GRES_CONF), ("slurmdbd", _SLURMDBD_CONF)):
        (folder / f"{name}.conf").write_text(text.format(folder=folder, nodes=nodes, cluster=CLUSTER))
    (folder / "slurmdbd.conf").chmod(0o600)
    for card in range(4):
        (folder / f"card{card}").touch()
    slurm.bin.mkdir()
    for name in CLIENTS:
        (slurm.bin / name).write_text(f'#!/bin/sh\nexec {shlex.join([*slurm.prefix, _installed(name)])} "$@"\n')
        (slurm.bin / name).chmod(0o755)


def _start_accounting(slurm):
    folder = slurm.folder
    slurm.call(_installed("mungekey"), "--create", f"--keyfile={folder}/munge.key")
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
    slurm.start("munged", _installed("munged"), "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
    options = ["--no-defaults", "--user=root", f"--datadir={folder}/db", "--innodb-log-file-size=8M"]
    options += ["--debug-no-sync", "--innodb-flush-log-at-trx-commit=0", "--innodb-file-per-table=0"]
    slurm.call(_installed("mariadb-install-db"), *options, "--skip-test-db", "--skip-name-resolve")
    slurm.start("mariadbd", _installed("mariadbd"), *options, "--skip-grant-tables", f"--socket={folder}/db.socket")
    slurm.wait_for(lambda _: True, "test", "-S", f"{folder}/munge.socket", "-a", "-S", f"{folder}/db.socket")
    slurm.start("slurmdbd", _installed("slurmdbd"), "-D")
    slurm.wait_for(bool, "sacctmgr", "show", "cluster")
    slurm.call("sacctmgr", "--immediate", "add", "cluster", CLUSTER)
    for account, parent in PARENTS.items():
        slurm.call("sacctmgr", "--immediate", "add", "account", account, f"parent={parent}")
    slurm.call("sacctmgr", "--immediate", "add", "user", "root", f"account={','.join(PARENTS)}")


@contextlib.contextmanager
def real_slurm():
    if os.geteuid() != 0:
        pytest.skip("Slurm's daemons need root")
    # With only 127.0.0.1, getaddrinfo finds no address and slurmdbd dies.
    ip = _installed("ip")
    setup = f"hostname localhost && {ip} link set lo up && {ip} address add 127.0.0.2/8 dev lo && echo up && exec cat"
    holder = [program("unshare"), "--net", "--uts", "--pid", "--mount-proc", "--kill-child", "sh", "-c", setup]
    with contextlib.ExitStack() as stack:
        # pytest's own folders are too deep for a socket.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        first = stack.enter_context(subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert first.stdout.readline() == b"up\n", "unshare could not make a private network"
        slurm = Slurm(folder, first.pid, stack)
        _configure(slurm)
        _start_accounting(slurm)
        slurm.start("slurmctld", _installed("slurmctld"), "-D")
        slurm.wait_for(lambda said: "UP" in said, "scontrol", "ping")
        for node in NODES:
            slurm.start(node, _installed("slurmd"), "-D", "-N", node)
        slurm.wait_for(lambda states: set(states.split()) == {"idle"}, "sinfo", "--noheader", "--format=%T")
        yield slurm
