import csv
import math

import numpy as np
import ot
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import engine
from support.public_data import data_path
from support.simulated_studies import coverage, false_claims, grid_study, race_rates, verdict_rates


@pytest.mark.parametrize("seed", range(30))
def test_kendall_matches_scipy(seed):
    random = np.random.default_rng(seed)
    count = random.integers(10, 2000)
    left, right = (random.integers(0, random.choice([3, 9, count]), count) for _ in range(2))
    right = np.where(random.random(count) < 0.5, left, right)
    # SciPy's tau-b divides by the untied pairs, and ours by all.
    pairs = math.comb(count, 2)
    untied = [pairs - sum(math.comb(n, 2) for n in np.bincount(x)) for x in (left, right)]
    expected = stats.kendalltau(left, right).statistic * math.sqrt(math.prod(untied)) / pairs
    assert engine.kendall_taus([left, right]) == pytest.approx([expected], abs=1e-12)


def test_kendall_at_the_extremes():
    up = np.arange(200)
    assert engine.kendall_taus([up, up, up[::-1], 0 * up]) == [1, -1, -1, 0, 0, 0]


@pytest.mark.parametrize("seed", range(60))
def test_wasserstein_matches_pot(seed):
    random = np.random.default_rng(seed)
    counts = random.choice([1, 2, 7, 64, 150, 301], 2)
    width = random.choice([1, 2, 50])
    left, right = (
        random.normal(shift, 1, (n, width)).astype("f4") for shift, n in enumerate(counts)
    )
    if seed % 3 == 0:  # Repeated points, and so tied costs.
        left, right = left.round(), right.round()
    assert engine.wasserstein(left, right) == pytest.approx(
        ot.emd2([], [], cdist(left, right)), abs=1e-5
    )
    assert engine.wasserstein(left, left) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("shape", [(2, 1), (8, 1), (1, 5)])
@pytest.mark.parametrize("comparisons", [1, 18])
def test_intervals_match_scipy(shape, comparisons):
    values = np.random.default_rng(0).normal(1, 2, shape)
    expected = stats.ttest_1samp(values.ravel(), 0).confidence_interval(1 - 0.05 / comparisons)
    assert engine.mean_interval(values, comparisons) == pytest.approx((values.mean(), *expected))


def test_an_interval_over_targets_and_seeds_matches_the_analysis_of_variance():
    random = np.random.default_rng(0)
    values = random.normal(0, 1, (6, 4)) + random.normal(0, 2, (6, 1)) + random.normal(0, 2, 4)
    by_target, by_seed = (stats.sem(values.mean(axis)) ** 2 for axis in (1, 0))
    residuals = values - values.mean(0) - values.mean(1, keepdims=True) + values.mean()
    excess = by_seed - (residuals**2).sum() / (5 * 3) / values.size
    freedom = max(5, (by_target + excess) ** 2 / (by_target**2 / 5 + excess**2 / 3))
    expected = stats.t.interval(0.95, freedom, values.mean(), math.sqrt(by_target + excess))
    assert engine.mean_interval(values, 1)[1:] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("task", "best", "gain"), [("sentiment", "dal-e", 2.43), ("qa", "bald-asc", 0.65)]
)
def test_the_published_grid(task, best, gain):
    with data_path("../papers/published-grid.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["task"] == task]
    targets = [row["target"] for row in rows]
    scores = {}
    for row in rows:
        cell = (targets.index(row["target"]), int(row["budget"]), 0)
        scores.setdefault(row["method"], {})[cell] = float(row["test"])
    comparison = engine.Comparison(scores, 0.02)
    assert comparison.methods()[0] == best
    assert round(comparison.gain(best)[0], 2) == gain
    assert comparison.winner() is None  # It has one seed.


def test_only_cells_that_all_finished_count_and_a_clear_lead_wins():
    random = {(0, 1, seed): 70 + seed for seed in range(5)}
    better = {(0, 1, seed): 75 + 1.1 * seed for seed in range(4)} | {(1, 1, 0): 0}
    comparison = engine.Comparison({"random": random, "better": better}, 0.1)
    assert comparison.gain("better")[0] == pytest.approx(5.15)
    assert comparison.winner() == "better"


def test_two_seeds_that_agree_by_chance_name_no_winner():
    scores = {"random": {(0, 1, 0): 70, (0, 1, 1): 72}, "other": {(0, 1, 0): 71, (0, 1, 1): 73}}
    assert engine.Comparison(scores, 1).winner() is None


@pytest.mark.parametrize(
    ("shape", "spreads"),
    [
        ((2, 1, 2), {}),
        ((2, 1, 5), {}),
        ((2, 2, 10), {"target_spread": 2}),
        ((2, 8, 3), {"target_spread": 1, "seed_spread": 0.5}),
        ((17, 1, 3), {}),
        ((17, 4, 2), {"target_spread": 1}),
    ],
)
def test_few_studies_of_equal_methods_name_a_winner(shape, spreads):
    assert max(false_claims(1000, *shape, **spreads)) < 0.07


def test_two_methods_get_the_paired_t_interval():
    one, other = np.random.default_rng(0).normal(70, 2, (2, 6))
    scores = {"random": other, "one": one}
    cells = {name: {(0, 1, n): x for n, x in enumerate(own)} for name, own in scores.items()}
    expected = stats.ttest_rel(one, other).confidence_interval()
    assert engine.Comparison(cells, 0).gain("one")[1:] == pytest.approx(expected)


def test_no_interval_leaves_the_metrics_range():
    scores = {"random": {(0, 1, 0): 50, (0, 1, 1): 96}, "one": {(0, 1, 0): 100, (0, 1, 1): 100}}
    assert engine.Comparison(scores, 1).gain("one") == pytest.approx((27, -100, 100))


def test_true_gains_are_found():
    rates = verdict_rates(300, 4, 3, gains=[5])
    assert rates["found"] > 0.95
    assert rates["won"] > 0.9
    assert verdict_rates(600, 8, 3, gains=[2])["found"] > 0.65


@pytest.mark.parametrize(
    "truth",
    [{}, {"noise": np.geomspace(0.5, 4, 17)}, {"noise": [4] + [1] * 16}, {"collapses": 0.1}],
)
def test_few_studies_find_what_is_not_there(truth):
    assert verdict_rates(500, 4, 3, **truth)["any finding"] < 0.06
    assert verdict_rates(500, 4, 3, gains=[8, 8], **truth)["any winner"] < 0.065


@pytest.mark.parametrize("gains", [[5], [], [8, 8]])
def test_a_race_reaches_the_full_grids_verdict_with_few_of_its_runs(gains):
    rates = race_rates(200, 4, 10, gains)
    assert rates["same verdict"] > 0.9
    assert rates["fine-tunes"] < 0.4
    assert gains == [5] or rates["any winner"] < 0.07
    assert gains or rates["any finding"] < 0.07


def test_the_detectable_gain_is_found_four_times_in_five():
    random = np.random.default_rng(1)
    studies = [grid_study(random, 4, 3) for _ in range(50)]
    for more_targets, more_seeds in [(1, 1), (2, 1), (1, 2)]:
        gain = np.mean([study.detectable_gain(more_targets, more_seeds) for study in studies])
        rates = verdict_rates(300, 4 * more_targets, 3 * more_seeds, gains=[gain])
        assert rates["found"] == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize("spreads", [(1, 0), (1, 1), (0.3, 1)])
def test_the_chosen_mixtures_interval_covers_its_true_score(spreads):
    assert 0.935 < coverage(3000, *spreads)[0] < 0.975
