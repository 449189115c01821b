"""The fast search's pick beside the exhaustive one's, on fresh seeds and real targets."""

import argparse
import subprocess
from pathlib import Path

import numpy as np
from scipy import stats

from bench.method_gains import write_config
from support.study import PROGRAM, read_csv

DOMAINS = ["MR", "apparel", "baby", "books", "dvd", "electronics", "imdb", "kitchen_housewares"]
TARGETS = ["apparel", "books", "electronics", "imdb"]
SETTINGS = [
    "seeds=0",
    "split={target_train=60, dev=400, test=600, pool=900}",
    "model.max_length=48",
    "train={learning_rate=6e-4, epochs=3, batch_size=16}",
]


def search(config, out, strategy, options):
    """By target: its pick, that one's test scores on fresh seeds, and how many were trained."""
    own = f"strategy='{strategy}', targets={options.targets}, fresh_seeds={options.fresh_seeds}"
    settings = [*SETTINGS, f"search={{budget=400, increment=100, finalists=1, {own}}}"]
    command = [PROGRAM, "search", config, "--out", out, "--ranks", str(options.ranks)]
    subprocess.run([*command, *(f"--set={each}" for each in settings)], check=True)
    tables = out / "analysis" / "search"
    trained = read_csv(out / "search.csv") + (
        read_csv(tables / "heats.csv") if strategy == "fast" else []
    )
    found = {}
    for pick in read_csv(tables / "picks.csv"):
        title = pick.pop("mixture")
        fresh = [
            row for row in read_csv(tables / "fresh_scores.csv") if pick.items() <= row.items()
        ]
        count = sum(row["target"] == pick["target"] for row in trained)
        found[pick["target"]] = title, np.array([float(row["test"]) for row in fresh]), count
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    parser.add_argument("--fresh-seeds", type=int, default=12)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path("out/fast-search"))
    options = parser.parse_args()
    out = options.out.absolute()
    config, _ = write_config(out, DOMAINS)
    fast, exhaustive = (search(config, out, each, options) for each in ("fast", "exhaustive"))
    for target in fast:
        for title, scores, count in (fast[target], exhaustive[target]):
            print(f"| {target} | {count} | {title} | {scores.mean():.2f} |")
    leads = np.mean([fast[target][1] - exhaustive[target][1] for target in fast], 0)
    low, high = stats.t.interval(0.95, len(leads) - 1, leads.mean(), stats.sem(leads))
    print(f"The fast picks lead by {leads.mean():+.2f} [{low:+.2f}, {high:+.2f}] over the seeds")
