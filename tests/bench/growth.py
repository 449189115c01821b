"""Time and memory against the number of tasks, and against the size of the pools."""

import argparse
import random
import tempfile
from pathlib import Path

from support.study import PROGRAM, Study
from support.timing import timed

SMALL_MODEL = ["model.name=builtin:aoe", "train.epochs=1"]


def run(study, job, settings):
    seconds, megabytes = timed(
        PROGRAM, *study.arguments(job, settings), "--no-report", "--threads=1"
    )
    return f"{seconds:.1f} s, {megabytes:,.0f} MB"


def tasks(study, scale):
    settings = [*SMALL_MODEL, "search.budget=49", "search.increment=1"]
    settings.append(f"seeds={list(range(40 * scale))}")
    first, again = (run(study, "search", settings) for _ in range(2))
    print(f"{len(study.stored()):,} tasks: {first}; rerun {again}", flush=True)


def pools(study, scale):
    """The paper's sentiment pool is 7 sources of 50,000 rows."""
    rows, draw = 50_000 * scale, random.Random(0)
    words = [f"w{n}" for n in range(3000)]
    settings = [*SMALL_MODEL, f"split.pool={rows}", "grid.budgets=8000"]
    for name in "bcdefgh":
        study.write(name, ([" ".join(draw.choices(words, k=12)), n % 2] for n in range(rows)))
        settings.append(f"domains.{name}={name}.csv")
    for methods in (["random", "entr-desc", "dsir"], ["knn", "dal-t"]):
        figures = run(study, "grid", [*settings, f"grid.methods={methods}"])
        print(f"A pool of {7 * rows:,} rows, {', '.join(methods)}: {figures}", flush=True)


def main():
    parts = {"tasks": tasks, "pools": pools}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    for part in parser.parse_args().parts:
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                parts[part](Study(Path(folder)), scale)


if __name__ == "__main__":
    main()
