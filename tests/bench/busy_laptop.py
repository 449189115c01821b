"""Two seeds of the demo's grid in several ways, idle and beside a busy program."""

import subprocess
import sys
import tempfile
from pathlib import Path

from support.study import PROGRAM, domsweep
from support.timing import timed

WAYS = [[], ["--threads=1"], ["--threads=2"], ["--ranks=2"]]


def time_each_way(config):
    seconds = {}
    for way in WAYS:
        with tempfile.TemporaryDirectory() as out:
            command = [
                PROGRAM,
                "grid",
                config,
                "--out",
                out,
                "--no-report",
                "--set=seeds=[0, 1]",
                *way,
            ]
            seconds[" ".join(way) or "default"] = timed(*command)[0]
    return ", ".join(f"{way} {taken:.1f} s" for way, taken in seconds.items())


if __name__ == "__main__":
    domsweep("demo", "--no-report")
    (config,) = Path("out/demo/generated").glob("*.toml")
    print("Idle:", time_each_way(config), flush=True)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            print("Busy:", time_each_way(config))
        finally:
            other.kill()
