"""Kills jobs at random moments, and compares what they end with to an undisturbed run."""

import argparse
import os
import random
import tempfile
from pathlib import Path

import h5py
import numpy as np

from support import orders
from support.kills import kill_at_random
from support.study import Study

SETTINGS = {
    "grid": ["seeds=[0,1]", "grid.distance_rows=20"],
    "search": ["seeds=[0,1]", "search.fresh_seeds=2"],
    "order": ["seeds=[0,1]", "order.steps=40", "order.transfer_models=builtin:text-cnn"],
}


def results_of(study):
    found = {file.relative_to(study.out): file.read_bytes() for file in study.out.rglob("*.csv")}

    def note(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = repr(np.asarray(item[()]).tolist())

    with h5py.File(study.out / "results.h5") as results:
        results.visititems(note)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=34, help="of each job")
    os.environ |= {"DOMSWEEP_NO_REPORT": "1", "OMP_NUM_THREADS": "1"}
    wanted, draw = parser.parse_args().kills, random.Random(0)

    for job, settings in SETTINGS.items():
        with tempfile.TemporaryDirectory() as folder:
            study = Study(Path(folder))
            if job == "order":
                orders.configure(study, 'model.name = "builtin:aoe"\ndomains.a = "a.csv"\n')
            study.run(job, *settings)
            expected, kills, runs = results_of(study), 0, 0
            while kills < wanted:
                runs += 1
                study.out = study.folder / f"run-{runs}"
                while kills < wanted and kill_at_random(
                    study, job, settings, draw.choice([1, 2, 3]), draw, 0.4
                ):
                    kills += 1
                study.run(job, *settings)
                assert results_of(study) == expected
            print(f"{job}: {kills} kills over {runs} runs, each with the same results", flush=True)


if __name__ == "__main__":
    main()
