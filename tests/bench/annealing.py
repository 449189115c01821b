"""Times the annealing of `order` beside a plain PyTorch version with the same prefix cache.

Both have a process a core and the same rows, and train a step's changed prefixes side by side.
Their proposals differ, so the rate of trainings is shown beside that of steps.
"""

import argparse
import copy
import gzip
import math
import multiprocessing
import os
import random
import re
import tempfile
import time
import tomllib
from pathlib import Path

import h5py
import numpy as np
import torch
from sklearn.metrics import accuracy_score, f1_score

from support import twins
from support.public_data import ROOT, data_path
from support.study import PROGRAM
from support.timing import timed

TWINS = {"aoe": twins.Aoe, "text-cnn": twins.TextCnn, "bilstm": twins.BiLstm, "cnn": twins.Cnn}
CORES = len(os.sched_getaffinity(0))


def read_intents(file):
    with gzip.open(file, "rt") as lines:
        cells = [line.split("\t") for line in lines]
    return [(re.findall(r"\w+|\S", text.lower()), parse.split()[0]) for _, text, parse in cells]


def read_images(file):
    pixels = np.frombuffer(gzip.decompress(Path(file).read_bytes()), np.uint8, offset=16)
    labels = gzip.decompress(Path(file.replace("images-idx3", "labels-idx1")).read_bytes())[8:]
    return list(zip(pixels.reshape(len(labels), -1), labels, strict=True))


class Plain:
    def __init__(self, model, results):
        self.settings = tomllib.loads(results["order/config"].asstr()[()])["order"]
        (examples,) = results["order/examples"].values()
        read = read_images if model == "cnn" else read_intents
        files = [read(name) for name in examples["files"].asstr()]
        places = zip(examples["file"], examples["line"], strict=True)
        rows = [files[file][line - 1] for file, line in places]

        classes = sorted({label for _, label in rows})
        words = {} if model == "cnn" else {word: None for text, _ in rows for word in text}
        ids = {word: number for number, word in enumerate(words)}
        self.rows = [
            (torch.tensor([ids[w] for w in text] if ids else text), classes.index(label))
            for text, label in rows
        ]
        self.warm, self.pool = list(examples["train"]), list(examples["pool"])
        self.judges, self.dev = (self.batches(examples[n], 500) for n in ("model_selection", "dev"))
        self.start = TWINS[model](*([len(ids)] if ids else [28, 28]), len(classes))
        if ids:
            self.start.words.weight.data *= 0.4

    def batches(self, rows, size):
        rows = [self.rows[row] for row in rows]
        parts = (zip(*rows[n : n + size], strict=True) for n in range(0, len(rows), size))
        return [(twins.padded(list(inputs)), torch.tensor(labels)) for inputs, labels in parts]

    @torch.no_grad()
    def score(self, model, batches):
        truth = torch.cat([labels for _, labels in batches])
        found = torch.cat([model(*inputs).argmax(1) for inputs, _ in batches])
        if isinstance(model, twins.Cnn):
            return accuracy_score(truth, found)
        return f1_score(truth, found, average="weighted")

    def train(self, prefix):
        model = copy.deepcopy(self.start)
        twins.train_to_best(
            model,
            self.batches([*self.warm, *prefix], self.settings["batch"]),
            logits=lambda inputs: model(*inputs),
            score=lambda: self.score(model, self.judges),
            patience=self.settings["patience"],
        )
        return self.score(model, self.dev)


plain = None


def train(prefix):
    return plain.train(prefix)


def anneal(workers, steps):
    """Returns the trainings that it took."""
    batch, acquired = plain.settings["batch"], plain.settings["batch"] * plain.settings["rounds"]
    scores, draw = {}, random.Random(0)

    def quality(order):
        prefixes = [tuple(order[:n]) for n in range(acquired, -1, -batch)]
        missing = [prefix for prefix in prefixes if prefix not in scores]
        scores.update(zip(missing, workers.map(train, missing, 1), strict=True))
        return np.mean([scores[prefix] for prefix in prefixes])

    order = draw.sample(plain.pool, len(plain.pool))
    current = quality(order)
    for step in range(1, steps + 1):
        first = draw.randrange(acquired)
        others = [n for n in range(acquired) if n // batch != first // batch]
        second = draw.choice(draw.choice([others, range(acquired, len(order))]))
        proposal = order.copy()
        proposal[first], proposal[second] = order[second], order[first]
        found = quality(proposal)
        if draw.random() < math.exp(min(0, 0.1 * step * (found - current))):
            order, current = proposal, found
    return len(scores)


def race(model, steps, folder):
    global plain
    preset = ROOT / "configs" / f"order-{'image' if model == 'cnn' else 'intent'}.toml"
    settings = [f"model.name=builtin:{model}", "seeds=0", "order.methods=[]"]
    settings += ["order.transfer_models=[]", "order.random_orders=1", "order.greedy_steps=0"]
    settings += [f"domains.alarm={data_path('intent/topv2')}/alarm_*"] * (model != "cnn")

    def ours(precision):
        """From the job's start to its last score, which leaves out the closing trials."""
        out = folder / precision
        more = [f"train.precision={precision}", f"order.steps={steps}"]
        words = [word for setting in settings + more for word in ("--set", setting)]
        timed(PROGRAM, "order", preset, "--out", out, "--ranks", CORES, "--no-report", *words)
        with h5py.File(out / "logs" / "order-timeline.h5") as file:
            kinds, starts, ends = (file[f"timeline/{n}"][()] for n in ("kind", "start", "end"))
        # The one random order runs beside the first scores, and is no part of the search.
        last = ends[kinds == b"score"].max()
        others = (ends - starts)[(kinds != b"score") & (starts < last)].sum()
        return last - others / CORES, (kinds == b"score").sum()

    sides = {"ours in fp32": ours("fp32")}
    with h5py.File(folder / "fp32" / "results.h5") as results:
        plain = Plain(model, results)
    with multiprocessing.get_context("fork").Pool(CORES) as workers:
        started = time.perf_counter()
        trainings = anneal(workers, steps)
        sides["PyTorch"] = theirs = time.perf_counter() - started, trainings
    sides["ours by default"] = ours("auto")

    for name, (seconds, trainings) in sides.items():
        print(
            f"{model}, {name}: {steps / seconds:.3g} steps a second, {theirs[0] / seconds:.1f}x; "
            f"{trainings} trainings at {trainings / seconds * theirs[0] / theirs[1]:.1f}x",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "races", nargs="*", default=["aoe:25", "bilstm:2", "cnn:1"], help="MODEL:STEPS"
    )
    torch.set_num_threads(1)
    for model, steps in (each.split(":") for each in parser.parse_args().races):
        with tempfile.TemporaryDirectory() as folder:
            race(model, int(steps), Path(folder))


if __name__ == "__main__":
    main()
