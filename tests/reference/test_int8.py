"""Products and embeddings in 8 bits, against NumPy and our own fp32."""

import numpy as np
import pytest
import scipy.linalg

import engine
from support.models import require_hub
from support.workloads import reviews


@pytest.fixture(autouse=True)
def plain_cpu_afterwards():
    yield
    engine.open_cpu(1)


def product(rows, weights, open_cpu=engine.open_cpu, threads=1):
    open_cpu(threads)
    return engine.multiply_in_int8(rows, weights, 1)


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def test_any_shape_is_close_and_the_same_by_either_kernel_at_any_threads(each_instruction_set):
    random = np.random.default_rng(0)
    for _ in range(20):
        count, inputs, outputs = random.integers([3, 1, 8], [200, 500, 100])
        rows, weights = random.normal(size=(count, inputs)), random.normal(size=(outputs, inputs))
        found = product(rows, weights)
        assert relative_error(found, rows @ weights.T) < 0.03
        assert np.array_equal(found, product(rows, weights, threads=3))
        assert np.array_equal(found, product(rows, weights, engine.open_cpu_with_onednn, 2))
        assert np.array_equal(found[1:3], product(rows[1:3], weights))


def test_the_largest_sums_do_not_overflow(each_instruction_set):
    """After the Hadamard transform, all inputs and weights are at the end of their range."""
    flat = np.kron(scipy.linalg.hadamard(16), np.eye(24)).sum(0, keepdims=True)
    for weights in (flat, -flat):
        np.testing.assert_allclose(product(flat, weights), flat @ weights.T, rtol=0.04)


def test_a_few_huge_activations_do_not_drown_the_rest():
    random = np.random.default_rng(1)
    rows, weights = random.normal(size=(50, 384)), random.normal(size=(64, 384))
    rows[:, 7], weights[:, 7] = 100, 0
    # With no transform, steps of 100 / 127 would give an error of 0.23.
    assert relative_error(product(rows, weights), rows @ weights.T) < 0.15


def test_zeros_stay_zero_and_nans_stay_nan():
    rows, weights = np.ones((3, 40)), np.ones((3, 40))
    rows[0] = weights[0] = 0
    rows[1, 5] = weights[1, 39] = np.nan
    np.testing.assert_allclose(product(rows, weights), rows @ weights.T, rtol=0.05)


@pytest.mark.parametrize("name", ["sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"])
def test_embeddings_keep_their_direction(name):
    require_hub(name)
    texts = reviews("short", 24, 0) + reviews("long", 1, 0)
    exact, found = (
        engine.Embedder(engine.open_cpu(1), name, None, int8).embed(texts) for int8 in (False, True)
    )
    assert not np.array_equal(exact, found)
    assert (exact * found).sum(1).mean() > 0.995
