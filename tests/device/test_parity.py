"""The GPU's code beside transformers in fp32: simulated, and on a GPU if there is one."""

import random

import numpy as np
import pytest

import engine
from support.devices import (
    ARCHITECTURES,
    DEVICES,
    HEADS,
    Twin,
    assert_gradients_near,
    open_device,
    untrained,
)
from support.models import Stock, assert_near, movement

TOLERANCES = {"fp32": 2e-4, "fp16": 0.01, "bf16": 0.06}
LENGTHS = [2, 31, 128, 33, 7, 64]
EVERY = list(range(len(LENGTHS)))

on_each_device = pytest.mark.parametrize("device", DEVICES)


def tolerance_of(device):
    return TOLERANCES[device.split("-")[1]]


def assert_same_results(twin, device, tolerance, **options):
    logits, loss, gradients = twin.run()
    ours = twin.copy_to(open_device(device, **options))
    np.testing.assert_allclose(ours.logits(), logits, atol=tolerance * max(1, logits.std()))
    found_loss, found = ours.loss_and_gradients(list(range(len(twin.ids))))
    assert found_loss == pytest.approx(loss, rel=tolerance / 4)
    assert_gradients_near(found, gradients, tolerance)


@on_each_device
@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("head", HEADS)
def test_every_architecture_and_head(device, architecture, head):
    assert_same_results(Twin(untrained(architecture, head), LENGTHS), device, tolerance_of(device))


@on_each_device
@pytest.mark.parametrize("architecture", ["Bert", "MPNet", "ModernBert"])
@pytest.mark.parametrize(("width", "heads"), [(42, 2), (104, 4), (96, 3), (160, 2), (256, 2)])
def test_heads_of_any_width_on_long_texts(device, architecture, width, heads):
    if architecture == "ModernBert":
        width += width % (2 * heads)  # Rotations take pairs.
    twin = Twin(untrained(architecture, HEADS[2], width=width, heads=heads), [200, 65, 1])
    assert_same_results(twin, device, tolerance_of(device))


@pytest.mark.parametrize("device", [name for name in DEVICES if "cuda" in name])
@pytest.mark.hardware
@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize(("layers", "width"), [(12, 768), (2, 1024), (1, 1280)])
def test_full_sizes(device, fast, layers, width):
    model = untrained("Bert", HEADS[0], layers=layers, width=width, heads=width // 64, spread=0.02)
    assert_same_results(Twin(model, [*LENGTHS, 512]), device, tolerance_of(device), fast=fast)


@on_each_device
def test_ten_steps_through_recorded_buckets(device):
    ids = [random.Random(n).choices(range(1, 999), k=n) for n in LENGTHS]
    stock = Stock(untrained("Bert", HEADS[0]), ids, [3, 0, 2, 1, 4, 2])
    ours = stock.copy_to(open_device(device))
    start = ours.weights()
    for step in range(10):
        batches = [[step % 6, (step + 2) % 6]]
        expected = stock.steps(batches, 1e-5)
        assert ours.steps(batches, 1e-5) == pytest.approx(expected, abs=tolerance_of(device))
    assert_near(movement(start, ours), movement(start, stock), max(5e-3, 5 * tolerance_of(device)))


@on_each_device
@pytest.mark.parametrize(
    ("architecture", "head"),
    [*(("Roberta", head) for head in HEADS), ("MPNet", HEADS[0]), ("ModernBert", HEADS[1])],
)
def test_dropout_is_the_same_on_every_device_and_in_every_replay(device, architecture, head):
    """The unit tests hold the simulated GPU's dropout to the CPU's."""
    twin = Twin(untrained(architecture, head, dropout=0.3), [*LENGTHS, 150])

    def results(name):
        ours = twin.copy_to(open_device(name))
        gradients = ours.loss_and_gradients([*EVERY, 6])[1]
        return gradients, [ours.steps([EVERY], 0) for _ in range(4)], ours.sampled_logits([1, 2])

    expected, found = results("simulated-fp32"), results(device)
    tolerance = tolerance_of(device)
    assert_gradients_near(found[0], expected[0], tolerance)
    assert len(set(found[1])) == 4
    assert found[1] == pytest.approx(expected[1], rel=tolerance / 4)
    np.testing.assert_allclose(found[2], expected[2], atol=tolerance)


@pytest.mark.parametrize("device", [name for name in DEVICES if "cuda" in name])
@pytest.mark.hardware
@pytest.mark.parametrize("architecture", range(len(ARCHITECTURES)))
@pytest.mark.parametrize(
    ("head", "heads"), [*zip(HEADS, [12, 24, 12], strict=True), ("Mean", 24), ("Multilabel", 12)]
)
def test_the_self_check_passes_with_room_to_spare(device, architecture, head, heads):
    shape = {"architecture": architecture, "token_types": max(0, 2 - architecture), "columns": 5}
    shape |= {"width": 768, "heads": heads, "inner_width": 3072, "pools_mean": 1}
    unused = ["vocabulary", "positions", "first_position", "layers", "dropout", "attention_dropout"]
    share, warnings = engine.self_check(open_device(device), shape | dict.fromkeys(unused, 0), head)
    print(f"{share:.1%} of the tolerance")
    assert not warnings
    assert share < 0.5
