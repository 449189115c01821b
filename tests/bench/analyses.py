"""Times Kendall beside SciPy and Wasserstein beside POT, and counts the intervals' errors."""

import itertools
import time

import numpy as np
import ot
from scipy import stats

import engine
from support.simulated_studies import coverage, false_claims


def race(title, ours, theirs):
    seconds, answers = [], []
    for side in (ours, theirs):
        started = time.perf_counter()
        answers.append(side())
        seconds.append(time.perf_counter() - started)
    gap = np.abs(np.subtract(*answers)).max()
    print(
        f"{title}: {seconds[0]:.2f} s against {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.1f}x;",
        f"they differ by {gap:.0e}",
        flush=True,
    )


def race_kendall(random):
    scores = random.normal(size=350_000) + random.normal(size=(19, 350_000))
    pairs = sorted(itertools.combinations(range(19), 2), key=lambda pair: pair[::-1])
    levels = scores.argsort().argsort()
    race(
        "Kendall, 171 pairs of 350,000",
        lambda: engine.kendall_taus(levels),
        lambda: [stats.kendalltau(levels[i], levels[j]).statistic for i, j in pairs],
    )


def race_wasserstein(random, counts, dimensions):
    """Points of 384 numbers that spread in `dimensions` directions. A tuned model has few."""
    basis = random.normal(size=(dimensions, 384))
    left, right = (
        (random.normal(shift / 3, 1, (n, dimensions)) @ basis).astype("f4")
        for shift, n in enumerate(counts)
    )
    race(
        "Wasserstein, {:,} x {:,}".format(*counts) + f" in {dimensions} directions",
        lambda: engine.wasserstein(left, right),
        lambda: ot.emd2([], [], ot.dist(left, right, "euclidean").astype("f8"), numItermax=10**9),
    )


if __name__ == "__main__":
    engine.open_cpu(2)
    random = np.random.default_rng(0)
    race_kendall(random)
    for counts, dimensions in [((3000, 3000), 384), ((3000, 3000), 3), ((21_000, 3000), 30)]:
        race_wasserstein(random, counts, dimensions)
    for shape in itertools.product((2, 17), (1, 2, 8), (2, 5)):
        spreads = {"target_spread": shape[1] > 1, "seed_spread": 0.3}
        rates = false_claims(2000, *shape, **spreads)
        print(
            "{} methods, {} targets, {} seeds:".format(*shape),
            "{:.1%} name a winner, {:.1%} a gain".format(*rates),
        )
    for spreads in [(1, 0), (1, 1), (0.3, 1)]:
        rates = coverage(10_000, *spreads)
        print(
            f"Seed and test noise {spreads}:",
            "{:.1%} covered; the maximum is {:.1f} high".format(*rates),
        )
