"""One seed of the demo's grid in several ways, idle and beside a busy program."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from support.study import PROGRAM, domsweep
from support.timing import timed

WAYS = ["", "--threads=1", "--threads=2", "--ranks=2"]


def time_each_way(config, turns=3):
    """The ways take turns, as the machine's speed drifts."""
    seconds = {way: [] for way in WAYS}
    for way in WAYS * turns:
        with tempfile.TemporaryDirectory() as out:
            options = ["--out", out, "--no-report", "--set=seeds=0", *way.split()]
            seconds[way].append(timed(PROGRAM, "grid", config, *options)[0])
    return ", ".join(f"{way or 'default'} {median(own):.1f} s" for way, own in seconds.items())


if __name__ == "__main__":
    domsweep("demo", "--no-report")
    (config,) = Path("out/demo/generated").glob("*.toml")
    print("Idle:", time_each_way(config), flush=True)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            print("Busy:", time_each_way(config))
        finally:
            other.kill()
