"""A real two-node Slurm, confined to a network namespace of its own."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support.study import children_of, wait_until

CONFIG = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmUser=root
MailProg=/bin/true
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=20
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool/%n
TmpFS={folder}/spool/%n
SlurmctldPidFile={folder}/ctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/ctld.log
SlurmdLogFile={folder}/%n.log
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=n[1-2] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17002] CPUs=8
PartitionName=p Nodes=ALL Default=YES State=UP
"""

DAEMONS = """
set -e
ip link set lo up
ip addr add 127.0.0.2/8 dev lo
# mpirun's daemons ignore the loopback. Both ends of this link are within the namespace.
ip link add near type veth peer name far
ip addr add 192.0.2.1/24 dev near
ip link set near up && ip link set far up
mungekey --create --keyfile "$PWD/munge.key"
munged --force --socket "$PWD/munge.sock" --key-file "$PWD/munge.key" --pid-file "$PWD/munge.pid" \\
  --log-file "$PWD/munge.log" --seed-file "$PWD/munge.seed"
slurmctld -c
for node in n1 n2; do unshare --uts sh -c "hostname $node; exec slurmd -N $node"; done
touch started
while sleep 1; do :; done
"""


class Slurm:
    """Its processes are in a PID namespace too, so that ending one process ends them all."""

    def __init__(self):
        if os.geteuid() != 0:
            pytest.skip("the Slurm tests need root")
        if not shutil.which("slurmctld"):
            pytest.skip("the Slurm tests need slurm-wlm, munge, libpmix-dev and iproute2")
        self.folder = Path(tempfile.mkdtemp(prefix="slurm"))  # Short, for the sake of sockets.
        for name in ("state", "spool/n1", "spool/n2"):
            (self.folder / name).mkdir(parents=True)
        (self.folder / "slurm.conf").write_text(CONFIG.format(folder=self.folder))
        self.environment = os.environ | {
            "SLURM_CONF": str(self.folder / "slurm.conf"),
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "self,sm,tcp",
            "OMPI_MCA_btl_tcp_if_include": "lo",
        }
        unshare = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
        self.process = subprocess.Popen(
            [*unshare, "bash", "-c", DAEMONS], cwd=self.folder, env=self.environment
        )
        wait_until((self.folder / "started").exists)
        (self.init,) = children_of(self.process.pid)
        self.enter = ["nsenter", f"--target={self.init}", "--net", "--pid", "--mount"]
        wait_until(lambda: self.run("sinfo", "--noheader", "--format=%D %t") == "2 idle")

    def close(self):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def run(self, *command):
        return subprocess.check_output(
            [*self.enter, *command], env=self.environment, text=True, timeout=120
        ).strip()

    def lose_pmix(self):
        """As on a site where the plugin is listed, and its library is not installed."""
        for library in Path("/usr/lib").glob("*/pmix2/lib/libpmix.so.2.*"):
            self.run("mount", "--bind", "/dev/null", library)

    def show(self, job, field):
        return re.search(rf"\b{field}=(\S+)", self.run("scontrol", "show", "job", job))[1]

    def logs(self):
        return "".join((self.folder / f"{name}.log").read_text() for name in ("ctld", "n1", "n2"))

    def wait_for(self, job, *states):
        """A requeued job is held for two minutes, until this is asked for a later state."""

        def has_arrived():
            state = self.show(job, "JobState")
            if state in states:
                return True
            if state == "PENDING" and self.show(job, "Reason") == "BeginTime":
                time.sleep(1)  # Slurm refuses a start within the second of the last one's end.
                self.run("scontrol", "update", f"JobId={job}", "StartTime=now")
            assert state in ("PENDING", "RUNNING", "COMPLETING", "REQUEUED"), self.logs()
            return False

        wait_until(has_arrived, 300, pause=0.3)

    def reboot(self, node):
        """A daemon that remembers a job takes its restart for a second copy, and refuses it."""
        wait_until(lambda: not any(file.is_socket() for file in self.folder.glob("spool/n*/n*_*")))
        # The new daemon ends the old one, and the node returns to service when it registers.
        self.run("unshare", "--uts", "sh", "-c", f"hostname {node}; exec slurmd -c -N {node}")

    def processes(self, name):
        """Those with this in their first argument, as this process numbers them, parents first."""
        found, pids = [], [self.init]
        for pid in pids:
            with contextlib.suppress(OSError):
                pids += children_of(pid)
                if name in Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:2][-1]:
                    found.append(pid)
        return found
