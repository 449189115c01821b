"""`train --task tagging` with each recipe, and with its linear probe alone, in span F1."""

import gzip
import itertools
import random
import tempfile
from pathlib import Path

import numpy as np

from support.labelled_sets import distinct, write_table
from support.public_data import data_path
from support.study import domsweep, read_csv
from support.yardstick import cpu_seconds, print_table, with_interval

SETS = {"develop": ["restaurant", "ai"], "report": ["music", "politics", "science"]}
SIZES = [50, 200]
TEST_ROWS = 400
SYSTEMS = {
    "auto": [],
    "probe": ["--set=train.learning_rate=1e-12", "--set=train.epochs=1"],
    "plain": ["--set=train.recipe=plain"],
}


def sentences(name):
    if name == "restaurant":
        text, order = data_path("ner/mit_restaurant/train.bio").read_text(), -1
    else:
        files = sorted(data_path("ner/crossner").glob(f"{name}_*"))
        text, order = "\n".join(gzip.decompress(file.read_bytes()).decode() for file in files), 1
    blocks = (block.strip().splitlines() for block in text.split("\n\n") if block.strip())
    columns = (zip(*(line.split("\t")[::order] for line in block), strict=True) for block in blocks)
    return distinct((" ".join(words), " ".join(tags)) for words, tags in columns)


def train(rows, test, options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = ["--target", write_table(folder / "mine.csv", rows), "--out", folder]
        files += ["--test", write_table(folder / "test.csv", test)]
        started = cpu_seconds()
        domsweep("train", "--task=tagging", *files, "--no-report", *options)
        scores = read_csv(folder / "analysis" / "train" / "estimate.csv")
        return {"span_f1": float(scores[0]["estimate"]), "seconds": cpu_seconds() - started}


def measure(ledger, options):
    systems = SYSTEMS if options.systems is None else options.systems
    names = options.sets or SETS[options.half]
    for seed, size, name, system in itertools.product(
        range(options.seeds or 3), SIZES, names, systems
    ):
        every = sentences(name)
        rows = random.Random(seed).sample(every[TEST_ROWS:], size)
        cell = {"part": "tagging", "set": name, "size": size, "seed": seed, "system": system}
        ledger.once(train, rows, every[:TEST_ROWS], SYSTEMS[system], **cell)


def report(ledger, options):
    cells = list(itertools.product(options.sets or SETS[options.half], SIZES))
    runs = {
        system: {
            (run["set"], run["size"], run["seed"]): run["span_f1"]
            for run in ledger.find(part="tagging", system=system)
            if (run["set"], run["size"]) in cells
        }
        for system in SYSTEMS
    }

    def means_in(cell):
        return [
            np.mean([f1 for key, f1 in own.items() if key[:2] == cell]) for own in runs.values()
        ]

    print_table(["Set", "Sentences", *SYSTEMS], [[*cell, *means_in(cell)] for cell in cells])
    auto = runs.pop("auto")
    for system, own in runs.items():
        leads = [auto[key] - own[key] for key in own.keys() & auto.keys()]
        print(f"Against {system}, {len(leads)} runs: {with_interval(leads)}")
