"""What the Python package adds to the program's time, with 100,000 rows in a data frame.

The built-in model and embedding make the program as quick as it gets, which is the worst case.
"""

import os
import tempfile
import time

import pandas as pd

import domsweep
from support import labelled_sets
from support.study import PROGRAM

run_program = domsweep._program.run
in_program = []


def timed_run(*arguments):
    started = time.perf_counter()
    run_program(*arguments)
    in_program.append(time.perf_counter() - started)


def report(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, quiet=True, **options)
    added = time.perf_counter() - started - in_program[-1]
    print(
        f"{function.__name__}: {added:.2f} s on {in_program[-1]:.1f}, {added / in_program[-1]:.1%}"
    )


if __name__ == "__main__":
    os.environ["DOMSWEEP_PROGRAM"] = str(PROGRAM)
    domsweep._program.run = timed_run
    rows = pd.DataFrame(labelled_sets.requests(), columns=["text", "label"])
    pool = rows[200:100_200]
    with tempfile.TemporaryDirectory() as out:
        project = {"target": rows[:200], "sources": {"pool": pool}, "out": out}
        project |= {"model": "builtin:tiny", "embedding": "builtin:hashed"}
        report(domsweep.select, **project)
        report(domsweep.train, **project)
        report(domsweep.predict, f"{out}/model", pool)
