import functools
import random
import re

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn import cluster, datasets, decomposition, manifold

import engine

PASSES = 100


def joint_information(rows):
    """By listing every outcome. Each row is [passes, classes]."""
    joint = functools.reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(PASSES, -1), rows)
    return entropy(joint.mean(0)) - entropy(joint, axis=1).mean()


def passes(rows, classes, seed):
    return np.random.default_rng(seed).dirichlet([0.5] * classes, (rows, PASSES))


@pytest.mark.parametrize("seed", range(3))
def test_batchbald_is_greedy_on_the_exact_joint_mutual_information(seed):
    pool = passes(12, 3, seed)
    scores = np.array(engine.batch_bald(pool.reshape(12, -1), 6))
    picked = []
    for row in np.argsort(scores)[:6]:
        gains = {n: joint_information(pool[[*picked, n]]) for n in range(12) if n not in picked}
        assert row == max(gains, key=gains.get)
        assert scores[row] == pytest.approx(gains[row], abs=1e-4)
        picked.append(row)
    assert np.isinf(scores).sum() == 6


def test_batchbald_stays_close_once_it_samples_the_outcomes():
    pool = passes(20, 3, 0)
    scores = np.array(engine.batch_bald(pool.reshape(20, -1), 10))
    picked = np.argsort(scores)[:10]
    assert scores[picked[-1]] == pytest.approx(joint_information(pool[picked]), rel=0.02)


def test_bald_of_both_kinds():
    (row,) = passes(1, 4, 0)
    votes = np.bincount(row.argmax(1)).max()
    expected = [1 - votes / PASSES, entropy(row, axis=1).mean(), joint_information([row])]
    assert engine.summarize_passes(row.ravel(), 4) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_span_f1(seed):
    names, letters = ["O", "B-X", "I-X", "B-Y", "I-Y"], "oXxYy"
    draw = random.Random(seed)
    truth = [draw.choices(range(5), k=draw.randint(1, 6)) for _ in range(40)]
    found = [[tag if draw.random() < 0.8 else draw.randrange(5) for tag in row] for row in truth]

    def entities(rows):
        text = " ".join("".join(letters[tag] for tag in row) for row in rows)
        return {(*m.span(), m[0][0].upper()) for m in re.finditer("[Xx]x*|[Yy]y*", text)}

    real, claimed = entities(truth), entities(found)
    score = engine.span_f1(sum(truth, []), sum(found, []), list(map(len, truth)), names)
    assert score == pytest.approx(200 * len(real & claimed) / (len(real) + len(claimed)))


@pytest.fixture(scope="module")
def digits():
    return datasets.load_digits().data[:400].astype(np.float32)


@pytest.mark.parametrize("rows", [20, 400])
def test_principal_components_match_scikit_learn(digits, rows):
    expected = decomposition.PCA(10, svd_solver="full").fit_transform(digits[:rows])
    found = engine.principal_components(digits[:rows], 100)
    assert found.shape == (rows, 100)
    np.testing.assert_allclose(abs(found[:, :10]), abs(expected), atol=2e-3)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_tsne_keeps_neighbours_as_well_as_scikit_learn(digits, dimensions):
    ours = engine.tsne(engine.principal_components(digits, 50), dimensions)
    theirs = manifold.TSNE(dimensions, max_iter=500, random_state=0).fit_transform(digits)
    trust = functools.partial(manifold.trustworthiness, digits, n_neighbors=12)
    assert trust(ours) > trust(theirs) - 0.005


def test_points_that_coincide_still_have_a_map():
    points = np.zeros((9, 5), np.float32)
    assert np.isfinite(engine.tsne(engine.principal_components(points, 3), 3)).all()
    assert len(engine.k_means(points, 5)) == 9


def test_k_means_is_as_tight_as_scikit_learn(digits):
    found = np.array(engine.k_means(digits, 5))
    spread = sum(digits[found == n].var(0).sum() * (found == n).sum() for n in range(5))
    assert spread < 1.02 * cluster.KMeans(5, n_init=10, random_state=0).fit(digits).inertia_
