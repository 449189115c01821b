"""`select` on pools far larger than its sample, with the shortlist and without.

`needles` hides classes of 1 in 10,000 in a million rows, and labels three rows of each. TOPv2 has
110,000 different requests, so the other rows each join two of them. `quality` has TOPv2 as it is.
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from pathlib import Path

from support import labelled_sets
from support.labelled_sets import distinct, write_table
from support.study import PROGRAM, read_csv
from support.timing import timed

DOMAINS = ["alarm", "event", "messaging", "music", "navigation", "reminder", "timer", "weather"]
RARE = ["GET_INFO_ROAD_CONDITION", "LIKE_MUSIC", "SNOOZE_ALARM", "SUBTRACT_TIME_TIMER"]


def select_both_ways(folder, out, labelled):
    """The rows picked with the shortlist and without, and the first run's time and memory."""
    command = [PROGRAM, "select", "--target", write_table(folder / "mine.csv", labelled)]
    command += ["--source", folder / "pool.csv", "--out", out]
    picks, costs = [], []
    for options in ([], ["--set=select.shortlist=0", "--no-report"]):
        costs.append(timed(*command, *options))
        picks.append([(row["text"], row["truth"]) for row in read_csv(out / "selection.csv")])
    return *picks, costs[0]


def needles(folder, rows, size=1_000_000):
    others = [row for row in rows if row[1] not in RARE]
    labelled, pool = others[:200], others[200:]
    for rare in RARE:
        own = [row for row in rows if row[1] == rare]
        labelled += own[:3]
        pool += own[3:][: size // 10_000]
    draw = random.Random(0)
    while len(pool) < size:
        first, second = (text.split() for text, _ in draw.sample(others, 2))
        pool.append((" ".join(first[: 1 + len(first) // 2] + second[len(second) // 2 :]), ""))
    draw.shuffle(pool)
    write_table(folder / "pool.csv", pool, ["text", "truth"])
    *picks, (seconds, megabytes) = select_both_ways(folder, folder / "out", labelled)
    found, without = (Counter(label for _, label in own) for own in picks)
    for rare in RARE:
        print(f"{rare}: {found[rare]} rows, and {without[rare]} without the shortlist")
    print(f"{seconds:.0f} s and {megabytes:.0f} MB")


def quality(folder, rows, seeds=3):
    from quality_of_selecting import probe_scores

    by_class = {}
    for row in rows:
        by_class.setdefault(row[1], []).append(row)
    test = [row for own in by_class.values() if len(own) >= 50 for row in own[:20]]
    held_out = set(test)
    pool = [row for row in rows if row not in held_out]
    write_table(folder / "pool.csv", pool, ["text", "truth"])
    for seed in range(seeds):
        store = folder / str(seed) / "store"
        store.mkdir(parents=True)
        for file in folder.glob("0/store/embeddings-*"):
            os.link(file, store / file.name)
        labelled = random.Random(seed).sample(pool, 500)
        *picks, _ = select_both_ways(folder, store.parent, labelled)
        scores = [probe_scores(labelled + own, test)[0] for own in picks]
        print("Macro-F1 {:.1f}, and {:.1f} without the shortlist".format(*scores), flush=True)


if __name__ == "__main__":
    parts = {"needles": needles, "quality": quality}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    requests = distinct([row for domain in DOMAINS for row in labelled_sets.topv2(domain)])
    with tempfile.TemporaryDirectory() as name:
        parts[parser.parse_args().part](Path(name), requests)
