"""How often `select` says that a source hurts, with its labels spoiled and without."""

import itertools
import random
import tempfile
from pathlib import Path

from support import labelled_sets
from support.labelled_sets import distinct, write_table
from support.study import domsweep, read_csv
from support.yardstick import print_table

OWN_ROWS, ROWS_A_SOURCE = 50, 75
SETS = {
    "develop": {
        "reviews-a": (labelled_sets.polarity, "kitchen_housewares electronics books apparel"),
        "crises-a": (labelled_sets.crises, labelled_sets.FIRST_CRISES),
    },
    "report": {
        "reviews-b": (labelled_sets.polarity, "MR music baby toys_games"),
        "crises-b": (labelled_sets.crises, labelled_sets.OTHER_CRISES),
    },
}


def warnings_for(read, domains, seed):
    """The first source is spoiled by giving each class the next one's name."""
    draw = random.Random(seed)
    own, *sources = (
        draw.sample(distinct(read(name)), ROWS_A_SOURCE + 1) for name in domains.split()
    )
    classes = sorted({label for rows in sources for _, label in rows})
    renamed = dict(zip(classes, classes[1:] + classes[:1], strict=True))
    spoiled = [(text, renamed[label]) for text, label in sources[0]]
    said = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = [
            "--target",
            write_table(folder / "mine.csv", own[:OWN_ROWS]),
            "--out",
            folder / "out",
        ]
        for number, rows in enumerate(sources):
            options += ["--source", write_table(folder / f"{number}.csv", rows)]
        for case, first in {"sound": sources[0], "spoiled": spoiled}.items():
            back = [row for rows in (first, *sources[1:]) for row in rows[:ROWS_A_SOURCE]]
            labelled = write_table(folder / "back.csv", back)
            domsweep("select", *options, "--labelled", labelled, "--budget=1", "--no-report")
            table = read_csv(folder / "out" / "analysis" / "select" / "sources.csv")
            said[case] = [float(row["high"]) < 0 for row in table]
    return said


def measure(ledger, options):
    for seed, (name, case) in itertools.product(
        range(options.seeds or 10), SETS[options.half].items()
    ):
        if options.systems != []:
            ledger.once(warnings_for, *case, seed, part="warnings", set=name, seed=seed)


def report(ledger, options):
    rows = []
    for name in SETS[options.half]:
        runs = ledger.find(part="warnings", set=name)
        found = [run["spoiled"][0] for run in runs]
        blamed = [each for run in runs for each in run["sound"] + run["spoiled"][1:]]
        rows.append([name, *(f"{sum(said)} of {len(said)}" for said in (found, blamed))])
    print_table(["Set", "Spoiled sources named", "Others named"], rows)
