"""How much of the gap to the published BALD figures on images comes from the way of scoring.

Plain PyTorch trains the dropout model along an order that `./run bench orders image` found. It is
scored as we do, with dropout off, and as Zhou et al. do, by the mean of 5 noisy passes.
"""

import argparse
import multiprocessing
from pathlib import Path

import h5py
import numpy as np
import torch
from torch.nn import functional

from bench.annealing import CORES, read_images
from support import twins
from support.study import read_csv

BATCH, PATIENCE, PASSES = 25, 20, 5


class NoisyCnn(twins.Cnn):
    def noisy(self, pixels, masks):
        """`masks` is one for each image, or 1 for the same on all."""

        def drop(values):
            shape = (masks, values.shape[1], *[1] * (values.dim() - 2))
            return values * functional.dropout(torch.ones(shape), 0.5)

        images = pixels.view(self.shape) / 255
        for layer in (self.first, self.second):
            images = drop(functional.max_pool2d(layer(images), 2).relu())
        return self.head(drop(self.third(images.movedim(1, -1).flatten(1)).relu()))


@torch.no_grad()
def accuracy(model, rows, is_noisy):
    pixels, labels = rows
    if is_noisy:
        found = sum(model.noisy(pixels, 1).softmax(1) for _ in range(PASSES))
    else:
        found = model(pixels, None)
    return 100 * (found.argmax(1) == labels).float().mean().item()


def train(rows, judges, test, is_noisy):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    model = NoisyCnn(28, 28, 10)
    twins.train_to_best(
        model,
        list(zip(*(part.split(BATCH) for part in rows), strict=True)),
        logits=lambda pixels: model.noisy(pixels, len(pixels)),
        score=lambda: accuracy(model, judges, is_noisy),
        patience=PATIENCE,
    )
    return accuracy(model, test, is_noisy)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/bench/orders/image"))
    out = parser.parse_args().out

    with h5py.File(out / "results.h5") as results:
        examples = results["order/examples/fashion"]
        names = examples["files"].asstr()[:]
        places = list(zip(names[examples["file"][:]], examples["line"], strict=True))
        warm, judges, test = (
            [places[row] for row in examples[split]]
            for split in ("train", "model_selection", "test")
        )
    files = {name: read_images(name) for name in names}

    def rows_at(places):
        pixels, labels = zip(*(files[name][int(line) - 1] for name, line in places), strict=True)
        return torch.tensor(np.stack(pixels)), torch.tensor(labels)

    picks = read_csv(out / "analysis" / "order" / "orders.csv")
    with multiprocessing.get_context("spawn").Pool(CORES) as workers:
        for method in ("bald-mi", "batchbald"):
            order = warm + [(row["file"], row["line"]) for row in picks if row["method"] == method]
            prefixes = [rows_at(order[:n]) for n in range(len(order), len(warm) - 1, -BATCH)]
            for is_noisy, way in enumerate(["with dropout off", f"by {PASSES} noisy passes"]):
                work = [(rows, rows_at(judges), rows_at(test), is_noisy) for rows in prefixes]
                quality = np.mean(workers.starmap(train, work, 1))
                print(f"{method}, {way}: {quality:.1f}", flush=True)


if __name__ == "__main__":
    main()
