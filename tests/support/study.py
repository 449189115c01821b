"""A small study on disk, and the command that users call."""

import csv
import json
import os
import random
import subprocess
import time
from fnmatch import fnmatch
from pathlib import Path

PROGRAM = Path(__file__).parents[2] / "build" / "release" / "domsweep"
ON_SIMULATED_GPU = PROGRAM.parent / "tests" / "domsweep_on_simulated_gpu"
ON_GPU = Path(os.environ.get("DOMSWEEP_CUDA_PROGRAM", PROGRAM.parents[1] / "cuda" / "domsweep"))

CONFIG = """
[domains]
a = "a.csv"
b = "b.csv"
c = "c.csv"

[split]
target_train = 40
dev = 30
test = 30
pool = 80

[model]
name = "builtin:tiny"

[embedding]
name = "builtin:hashed"

[train]
epochs = 4
batch_size = 10

[grid]
targets = ["a"]
methods = ["random", "conf-asc", "knn", "dal-e"]
budgets = [20]
distance_rows = 0

[search]
targets = ["a"]
budget = 30
increment = 10
fresh_seeds = 0
"""

# A test that interrupts a job gives it one of these, so that no machine is fast enough to end it.
ENDLESS_TRIALS = "train.epochs=100000"
ENDLESS_SEEDS = f"seeds={list(range(2000))}"


def generate_rows(name, count=120):
    """Texts with a cue to their label. A fifth of the cues are wrong, so every model errs."""
    draw = random.Random(name)
    rows = []
    for number in range(count):
        label = draw.randrange(2)
        cue = ["bad", "good"][label ^ (draw.random() < 0.2)]
        rows.append([f"{cue} {name}{draw.randrange(9)} {name}x{number}", label])
    return rows


def read_csv(file):
    with file.open(newline="") as lines:
        return list(csv.DictReader(lines))


def domsweep(*arguments, expect=0, prefix=(), program=PROGRAM, timeout=600, **options):
    command = [*prefix, program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def wait_until(condition, seconds=120, pause=0.01):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for file in lists for child in file.read_text().split()]


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1].split()[1])


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Study:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"
        self.config = folder / "study.toml"
        self.config.write_text(CONFIG)
        self.started = []
        for name in "abc":
            self.write(name, generate_rows(name))

    def write(self, name, rows):
        with (self.folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["text", "label"], *rows])

    def arguments(self, job, settings, ranks=None, out=None):
        words = [job, self.config] + ([] if job == "check" else ["--out", out or self.out])
        words += [word for setting in settings for word in ("--set", setting)]
        return words + (["--ranks", str(ranks)] if ranks else [])

    def run(self, job, *settings, ranks=None, out=None, **options):
        return domsweep(*self.arguments(job, settings, ranks, out), **options)

    def start(self, job, *settings, ranks=None, stderr=subprocess.DEVNULL):
        process = subprocess.Popen(
            [PROGRAM, *self.arguments(job, settings, ranks)],
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            env=os.environ | {"TMPDIR": str(self.folder)},
        )
        self.started.append(process)
        return process

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()

    def wait_for_work(self, job, seconds=0):
        """Until the job has run tasks for so long by its own clock, or has ended."""
        file = self.out / "logs" / f"{job}.status.json"

        def has_worked():
            status = json.loads(file.read_text())
            return status["seconds"] >= seconds or status["state"] != "running"

        wait_until(lambda: file.exists() and has_worked())

    def csv_bytes(self, job):
        return (self.out / f"{job}.csv").read_bytes()

    def fresh_bytes(self, job, *settings):
        """What one undisturbed rank gives in a folder of its own."""
        self.run(job, *settings, out=self.folder / "fresh")
        return (self.folder / "fresh" / f"{job}.csv").read_bytes()

    def rows(self, job):
        return read_csv(self.out / f"{job}.csv")

    def stored(self, kind=None):
        """Each task's file and its inode, which a task that ran again would change."""
        folder, pattern = self.out / "store", f"{kind or '*'}-{'?' * 32}.h5"
        files = os.scandir(folder) if folder.exists() else []
        return {(file.name, file.inode()) for file in files if fnmatch(file.name, pattern)}

    def newly_run(self, job, *settings):
        """The kind of each task that this job had to run."""
        before = self.stored()
        self.run(job, *settings)
        return sorted(name.split("-")[0] for name, _ in self.stored() - before)
