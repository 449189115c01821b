"""What the parts of the quality benchmark share."""

import contextlib
import functools
import json
import resource
import tempfile
import warnings
from pathlib import Path

import numpy as np
import scipy.stats
from sklearn.metrics import f1_score

import engine
from support.labelled_sets import write_table
from support.study import domsweep, read_csv

ENCODER = "intfloat/e5-small-v2"
MAX_LENGTH = 128

warnings.simplefilter("ignore")


class Ledger:
    def __init__(self, folder):
        self.folder = folder
        self.file = folder / "results.jsonl"
        folder.mkdir(parents=True, exist_ok=True)
        self.file.touch()

    def find(self, **wanted):
        lines = map(json.loads, self.file.read_text().splitlines())
        return [line for line in lines if wanted.items() <= line.items()]

    def once(self, measure, *arguments, **cell):
        if self.find(**cell):
            return
        line = json.dumps(cell | measure(*arguments))
        print(line, flush=True)
        with self.file.open("a") as out:
            print(line, file=out)


def cpu_seconds():
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return own.ru_utime + own.ru_stime + children.ru_utime + children.ru_stime


def macro_f1(truth, predicted):
    return 100 * f1_score(truth, predicted, average="macro")


@functools.cache
def embedder():
    return engine.Embedder(engine.open_cpu(1, True), ENCODER, None)


vectors = {}


def embed(rows):
    if new := list({text for text, _ in rows} - vectors.keys()):
        ids = engine.token_ids(ENCODER, new, MAX_LENGTH)
        vectors.update(zip(new, embedder().embed_ids(ids), strict=True))
    return np.array([vectors[text] for text, _ in rows])


def labels_of(rows):
    return np.array([label for _, label in rows])


def predict(model, texts, *options):
    answers = texts.with_name("answers.csv")
    domsweep("predict", model, texts, "--output", answers, *options)
    rows = read_csv(answers)
    answers.unlink()
    return rows


@contextlib.contextmanager
def trained(rows, test, unlabelled, *options, **how_to_run):
    """Gives `predict` for `test`, the estimates that `train` gave without it, and its time."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        target = write_table(folder / "mine.csv", rows)
        if unlabelled:
            pool = [(text,) for text, _ in unlabelled]
            options += ("--source", write_table(folder / "pool.csv", pool, ["text"]))
        started = cpu_seconds()
        domsweep(
            "train", "--target", target, "--out", folder, "--no-report", *options, **how_to_run
        )
        seconds = cpu_seconds() - started
        texts = write_table(folder / "test.csv", test)
        estimates = read_csv(folder / "analysis" / "train" / "estimate.csv")
        yield functools.partial(predict, folder / "model", texts), estimates, seconds


def with_interval(values):
    """Student's, at 95%."""
    half = scipy.stats.t.ppf(0.975, len(values) - 1) * scipy.stats.sem(values)
    return f"{np.mean(values):+.1f} ± {half:.1f}"


def print_table(header, rows):
    print()
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells).replace("nan", "") + " |")
