"""What only a real card can show: its allocator running out, and a broken capture."""

import contextlib

import numpy as np
import pytest
import torch

import engine
from support.devices import HEADS, Twin, assert_gradients_near, needs_gpu, open_device, untrained

pytestmark = needs_gpu
BATCH = list(range(40))


@contextlib.contextmanager
def only_free(megabytes):
    torch.cuda.empty_cache()
    rest = torch.empty(
        torch.cuda.mem_get_info()[0] - (megabytes << 20), dtype=torch.uint8, device=0
    )
    yield
    del rest
    torch.cuda.empty_cache()


def count_refusals():
    return torch.cuda.memory_stats()["num_ooms"]


@pytest.fixture(scope="module")
def twin():
    """A pass over all its texts takes about 1.3 GB."""
    return Twin(untrained("Bert", HEADS[1], layers=8, width=256, heads=4, dropout=0.1), [400] * 40)


@pytest.mark.parametrize("megabytes", [400, 700])
def test_running_out_of_memory_changes_no_result(twin, megabytes):
    def results():
        ours = twin.copy_to(open_device("cuda-fp16"))
        gradients = ours.loss_and_gradients(BATCH)[1]
        return gradients, [ours.steps([BATCH], 1e-5) for _ in range(4)], ours.logits()

    expected = results()
    refusals = count_refusals()
    with only_free(megabytes):
        found = results()
    assert count_refusals() > refusals
    assert_gradients_near(found[0], expected[0], 0.005)
    assert found[1] == pytest.approx(expected[1], rel=1e-3)
    np.testing.assert_allclose(found[2], expected[2], atol=0.03)


def test_a_graph_needs_no_memory_beside_its_warm_ups(twin):
    device = open_device("cuda-fp16")
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_reserved()
    twin.copy_to(device).steps([BATCH], 1e-5)
    needed = (device.peak_bytes() - before) >> 20
    assert needed > 500

    refusals = count_refusals()
    with only_free(needed * 3 // 2):
        twin.copy_to(device).steps([BATCH] * 3, 1e-5)
    assert count_refusals() == refusals


def test_a_broken_capture_gives_its_first_error_and_leaves_the_card_usable():
    device = open_device("cuda-fp32")
    message, value = engine.spoil_a_capture(device)
    assert "not permitted when stream is capturing" in message
    assert value == 7
    assert device.fault() is None
