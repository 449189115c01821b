"""The probe, the schedule and herding, beside scikit-learn, SciPy, transformers and plain NumPy."""

import random

import numpy as np
import pytest
import scipy.special
import scipy.stats
import torch
import transformers
from sklearn.linear_model import LogisticRegression

import engine
from support.devices import HEADS, untrained
from support.models import Stock, assert_near, movement


@pytest.fixture(autouse=True)
def cpu():
    return engine.open_cpu(1)


def blobs(counts, seed=0, width=24, spread=1.0):
    draw = np.random.default_rng(seed)
    classes = np.repeat(np.arange(len(counts)), counts)
    centres = np.random.default_rng(99).normal(size=(len(counts), width))
    return (5 + centres[classes] + spread * draw.normal(size=(len(classes), width))).astype(
        "f4"
    ), classes


@pytest.mark.parametrize("balance", [0, 1])
@pytest.mark.parametrize("seed", range(3))
def test_the_probe_is_scikit_learns_regression(seed, balance):
    vectors, classes = blobs([60, 20, 5, 1], seed, spread=2)
    others = blobs([9] * 4, seed + 9)[0]

    def standardized(some):
        centred = (some - vectors.mean(0)) / np.sqrt(vectors.var(0).sum())
        return np.c_[centred, np.ones(len(some))]

    weights = "balanced" if balance else None
    reference = LogisticRegression(C=4, class_weight=weights, fit_intercept=False, tol=1e-8)
    expected = reference.fit(standardized(vectors), classes).predict_proba(standardized(others))
    found = scipy.special.softmax(engine.probe_logits(vectors, classes, balance, others, False), 1)
    np.testing.assert_allclose(found, expected, atol=3e-3)


def test_self_training_learns_from_unlabelled_rows():
    gains = []
    for seed in range(10):
        vectors, classes = blobs([3, 3, 3], seed, spread=2)
        others, truth = blobs([200, 200, 200], seed + 20, spread=2)
        alone, with_guesses = (
            np.mean(engine.probe_logits(vectors, classes, 1, others, guesses).argmax(1) == truth)
            for guesses in (False, True)
        )
        gains.append(with_guesses - alone)
    assert np.mean(gains) > 0.05
    assert min(gains) > 0


def test_a_held_out_row_has_no_part_in_its_prediction():
    vectors, classes = blobs([20, 20, 20])
    folds = np.arange(50) % 5
    before = engine.held_out_logits(vectors, classes, folds, 0)
    classes[7] = 2
    after = engine.held_out_logits(vectors, classes, folds, 0)
    assert len(after) == 50
    assert ((before == after).all(1) == (folds == folds[7])).all()


def test_a_classs_name_does_not_give_away_its_only_row():
    vectors, classes = blobs([10, 10, 2], spread=0.1)
    folds = np.arange(21) % 5  # The last row is the name.
    assert engine.held_out_logits(vectors, classes, folds, 0)[20].argmax() == 2
    assert engine.held_out_logits(vectors, classes, folds, 2)[20].argmax() != 2


def test_calibration_finds_the_temperature_that_made_the_labels():
    draw = np.random.default_rng(0)
    logits = draw.normal(0, 6, (20_000, 5)).astype("f4")
    truth = (logits / 3 + draw.gumbel(size=logits.shape)).argmax(1)
    assert engine.calibrating_temperature(logits, truth) == pytest.approx(3, rel=0.04)


@pytest.mark.parametrize(("right", "rows"), [(0, 9), (17, 50), (50, 50), (700, 800)])
def test_wilsons_interval(right, rows):
    expected = scipy.stats.binomtest(right, rows).proportion_ci(method="wilson")
    assert engine.share_interval(right / rows, rows) == pytest.approx(100 * np.array(expected))


def test_names_of_classes_count_only_if_they_are_words():
    assert engine.name_classes(["card_arrival", "GetAlarm"]) == ["card arrival", "get alarm"]
    for labels in (["0", "1"], ["LABEL_0", "LABEL_1"], ["a", "b"], ["1 star", "2 star"]):
        assert engine.name_classes(labels) == []


def test_warm_up_and_weight_decay_are_transformers(cpu):
    ids = [random.Random(n).choices(range(1, 999), k=n) for n in (9, 20, 5)]
    stock = Stock(untrained("Bert", HEADS[0]), ids, [3, 0, 2])
    ours = stock.copy_to(cpu)
    start = ours.weights()
    groups = {True: [], False: []}
    for name, value in stock.parameters().items():
        groups[value.dim() == 2 and "embeddings" not in name].append(value)
    decays = [
        {"params": values, "weight_decay": 0.9 * is_dense} for is_dense, values in groups.items()
    ]
    stock.optimizer = torch.optim.AdamW(decays, 1e-4)
    schedule = transformers.get_linear_schedule_with_warmup(stock.optimizer, 3, 10)
    for _ in range(10):
        stock.steps([[0, 1, 2]])
        schedule.step()
    ours.fine_tune(1e-4, 10, 3, warmup=0.3, weight_decay=0.9)
    assert_near(movement(start, ours), movement(start, stock), 5e-3)


def herd(budget, **arrays):
    turns = np.array(engine.score_rows("herding", arrays, budget, 0))
    assert sorted(turns[turns <= budget]) == list(range(1, budget + 1))
    return np.argsort(turns)[:budget]


@pytest.mark.parametrize("seed", range(3))
def test_herding_is_the_greedy_cover(seed):
    pool, labelled = blobs([80, 50, 20], seed)[0], blobs([4, 0, 0], seed + 9)[0]
    unit = np.r_[pool, labelled] - pool.mean(0)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    kernel = np.exp(2 * (unit @ unit[: len(pool)].T - 1))
    covered = kernel[len(pool) :].max(0)
    for pick in herd(15, pool=pool, labelled=labelled):
        gains = np.maximum(kernel[: len(pool)] - covered, 0).sum(1)
        assert gains[pick] == pytest.approx(gains.max(), rel=1e-4)
        covered = np.maximum(covered, kernel[pick])


def test_herding_covers_every_cluster_and_takes_no_near_duplicate():
    distinct, clusters = blobs([60, 30, 10, 5], spread=0.3)
    picks = herd(20, pool=np.r_[distinct, distinct + np.float32(1e-3)]) % len(distinct)
    assert len(set(picks)) == 20
    assert set(clusters[picks]) == {0, 1, 2, 3}


@pytest.mark.parametrize("given", ["target", "spare"])
def test_herding_goes_where_the_targets_texts_are(given):
    pool, clusters = blobs([100, 300, 300])
    assert np.mean(clusters[herd(30, pool=pool, **{given: blobs([300, 0, 0], 1)[0]})] == 0) > 0.8


def test_herding_can_take_the_whole_pool():
    assert len(herd(1200, pool=blobs([1200], width=8)[0])) == 1200
