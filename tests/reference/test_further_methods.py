"""Core-set, BADGE and CAL, against their plain forms in NumPy."""

import numpy as np
import pytest
from scipy import special, stats
from scipy.spatial.distance import cdist

import engine


def evidence(seed, rows):
    engine.open_cpu(1)
    random = np.random.default_rng(seed)
    arrays = {
        "pool": random.normal(size=(rows, 21)),
        "labelled": random.normal(size=(30, 21)),
        "probabilities": random.dirichlet([1, 1, 1], rows),
        "labelled_probabilities": random.dirichlet([1, 1, 1], 30),
    }
    return {name: values.astype("f4") for name, values in arrays.items()}


def picks(method, arrays, budget, seed=0):
    return np.argsort(engine.score_rows(method, arrays, budget, seed))[:budget].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_core_set_is_greedy_k_centre(seed):
    arrays = evidence(seed, 600)
    centres, expected = list(arrays["labelled"]), []
    for _ in range(300):
        expected.append(cdist(arrays["pool"], centres).min(1).argmax())
        centres.append(arrays["pool"][expected[-1]])
    assert picks("core-set", arrays, 300) == expected


def test_badge_draws_as_k_means_plus_plus_does_on_the_whole_gradients():
    arrays = evidence(0, 6)
    chances = arrays["probabilities"]
    errors = chances - np.eye(3)[chances.argmax(1)]
    gradients = np.einsum("rc,rw->rcw", errors, arrays["pool"]).reshape(6, -1)
    squares = cdist(gradients, gradients, "sqeuclidean")
    first = np.linalg.norm(gradients, axis=1).argmax()
    third = np.minimum(squares[first], squares)
    expected = (squares[first] / squares[first].sum())[:, None] * third / third.sum(1)[:, None]

    counts = np.zeros((6, 6))
    for seed in range(20_000):
        drawn = picks("badge", arrays, 3, seed)
        assert drawn[0] == first
        counts[drawn[1], drawn[2]] += 1
    possible = expected > 0
    assert stats.chisquare(counts[possible], 20_000 * expected[possible]).pvalue > 0.01


def test_badge_takes_no_twin_of_a_pick_from_an_earlier_block():
    twins = {name: np.r_[values, values] for name, values in evidence(2, 400).items()}
    assert len({row % 400 for row in picks("badge", twins, 400)}) == 400


def test_a_larger_budget_goes_on_from_a_smaller_one():
    arrays = evidence(1, 300)
    assert picks("badge", arrays, 100)[:40] == picks("badge", arrays, 40)


def test_cal_is_the_mean_divergence_from_ten_labelled_neighbours():
    arrays = evidence(2, 300)
    nearest = cdist(arrays["pool"], arrays["labelled"]).argsort(1)[:, :10]
    terms = special.rel_entr(
        arrays["labelled_probabilities"][nearest], arrays["probabilities"][:, None]
    )
    found = engine.score_rows("cal", arrays, 0, 0)
    np.testing.assert_allclose(found, terms.sum(2).mean(1), atol=1e-5)
