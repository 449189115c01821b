"""Counts a BERT-base step's kernel launches and bytes on the simulated GPU. Nothing is timed."""

import random

import engine
from support.models import Stock, untrained_bert


def count(shape, precision):
    """The third step on 20 texts of 80 tokens, which is a replay."""
    ids = [random.Random(row).choices(range(1, 28_000), k=80) for row in range(20)]
    device = engine.open_simulated_gpu(precision)
    specimen = Stock(untrained_bert(shape), ids, [0] * 20).copy_to(device)
    batch = list(range(20))
    specimen.steps([batch] * 2, 1e-5)
    return engine.count_traffic(lambda: specimen.steps([batch], 1e-5))


if __name__ == "__main__":
    launches, moved = count("base", "bf16")
    print(f"{launches} launches, {moved / 1e9:.2f} GB")
