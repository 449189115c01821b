"""`select` on pools far larger than its sample, with the shortlist and without.

`needles` hides classes of 1 in 10,000 in a million rows, and labels three rows of each. TOPv2 has
110,000 different requests, so the other rows each join two of them. `quality` scores a probe on
the picks from real pools. They are small, so it shrinks the sample and the shortlist to a tenth of
the defaults.
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from support import labelled_sets
from support.labelled_sets import distinct, write_table
from support.study import PROGRAM, read_csv
from support.timing import timed
from support.yardstick import print_table, with_interval

RARE = ["GET_INFO_ROAD_CONDITION", "LIKE_MUSIC", "SNOOZE_ALARM", "SUBTRACT_TIME_TIMER"]


def select_both_ways(folder, out, labelled, *common, shortlist=5000):
    """The rows picked with the shortlist and without, and the first run's time and memory."""
    command = [PROGRAM, "select", "--target", write_table(folder / "mine.csv", labelled)]
    command += ["--source", folder / "pool.csv", "--out", out, *common]
    picks, costs = [], []
    for options in ([f"--set=select.shortlist={shortlist}"], ["--set=select.shortlist=0"]):
        costs.append(timed(*command, *options))
        picks.append([(row["text"], row["truth"]) for row in read_csv(out / "selection.csv")])
    return *picks, costs[0]


def needles(folder, size=1_000_000):
    rows = labelled_sets.requests()
    others = [row for row in rows if row[1] not in RARE]
    labelled, pool = others[:200], others[200:]
    for rare in RARE:
        own = [row for row in rows if row[1] == rare]
        labelled += own[:3]
        pool += own[3:][: size // 10_000]
    pool += labelled_sets.spliced(others, size - len(pool))
    random.Random(0).shuffle(pool)
    write_table(folder / "pool.csv", pool, ["text", "truth"])
    *picks, (seconds, megabytes) = select_both_ways(folder, folder / "out", labelled)
    found, without = (Counter(label for _, label in own) for own in picks)
    for rare in RARE:
        print(f"{rare}: {found[rare]} rows, and {without[rare]} without the shortlist")
    print(f"{seconds:.0f} s and {megabytes:.0f} MB")


def by_class(rows):
    groups = {}
    for row in rows:
        groups.setdefault(row[1], []).append(row)
    return groups


def compare_picks(folder, name, rows, seeds=5):
    from quality_of_selecting import probe_scores

    classes = by_class(rows).values()
    test = [row for own in classes for row in own[: min(len(own) // 4, 900 // len(classes))]]
    pool = distinct(sorted(set(rows) - set(test)))
    write_table(folder / "pool.csv", pool, ["text", "truth"])
    scores = []
    for seed in range(seeds):
        store = folder / f"{name}-{seed}" / "store"
        store.mkdir(parents=True)
        for file in folder.glob(f"{name}-0/store/embeddings-*"):
            os.link(file, store / file.name)
        drawn = random.Random(seed).sample(pool, 300)
        labelled, options = drawn[:200], ["--pool=2000", "--budget=100", "--no-report"]
        *picks, _ = select_both_ways(folder, store.parent, labelled, *options, shortlist=500)
        scores.append([probe_scores(labelled + own, test)[0] for own in [*picks, drawn[200:]]])
    ours, without, at_random = np.transpose(scores)
    return [
        name,
        len(pool),
        ours.mean(),
        with_interval(ours - without),
        with_interval(ours - at_random),
    ]


def quality(folder):
    stars = [f"amazon2018_{name}.json.gz" for name in ("electronics", "books", "grocery", "patio")]
    crises = f"{labelled_sets.FIRST_CRISES} {labelled_sets.OTHER_CRISES}".split()
    sets = {
        "navigation and music": labelled_sets.requests("navigation", "music"),
        "clinc150": distinct(labelled_sets.HELD_OUT["clinc150"]()),
        "stars": distinct([row for name in stars for row in labelled_sets.stars(name)]),
        "banking77": distinct(labelled_sets.DEVELOPMENT["banking77"]()),
        "reminder and weather": labelled_sets.requests("reminder", "weather")[:12_000],
        "crises": distinct(labelled_sets.crises(*crises)),
    }
    rows = [compare_picks(folder, name, own) for name, own in sets.items()]
    print_table(["Set", "Rows", "Macro-F1", "Over no shortlist", "Over random rows"], rows)


if __name__ == "__main__":
    parts = {"needles": needles, "quality": quality}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as name:
        parts[parser.parse_args().part](Path(name))
