"""The GPU's code beside transformers in fp32: simulated, and on a GPU if there is one."""

import random

import numpy as np
import pytest
import torch

import engine
from support.models import Stock, assert_near, movement, untrained_bert

DEVICES = ["simulated-fp32", "simulated-bf16"]
if engine.count_gpus() > 0:
    DEVICES += ["cuda-fp32", "cuda-bf16"]
    assert torch.cuda.is_available()

LABELS = [3, 0, 2, 1, 4, 2]
EVERY = list(range(len(LABELS)))
IDS = [random.Random(n).choices(range(1, 999), k=n) for n in (2, 31, 128, 33, 7, 64)]


class Setting:
    def __init__(self, name):
        self.on_gpu = name.startswith("cuda")
        bf16 = name.endswith("bf16")
        self.device = engine.open_gpu(0, bf16) if self.on_gpu else engine.open_simulated_gpu(bf16)
        if self.on_gpu and bf16 and "bf16" not in self.device.name:
            pytest.skip(f"{self.device.name} has no bf16")
        self.tolerance = 0.1 if bf16 else 2e-4
        self.bf16 = bf16

    def model(self, **config):
        return untrained_bert("base" if self.on_gpu else "tiny", vocab_size=999, **config)

    def twins(self):
        stock = Stock(
            self.model(hidden_dropout_prob=0, attention_probs_dropout_prob=0), IDS, LABELS
        )
        return stock.copy_to(self.device), stock


@pytest.fixture(params=DEVICES)
def setting(request):
    return Setting(request.param)


def test_logits_and_gradients(setting):
    ours, stock = setting.twins()
    output = stock.forward(EVERY)
    np.testing.assert_allclose(ours.logits(), output.logits.detach(), atol=setting.tolerance / 2)
    output.loss.backward()
    assert_near(ours.loss_and_gradients(EVERY)[1], stock.gradients(), setting.tolerance)


def test_ten_steps_through_recorded_buckets(setting):
    ours, stock = setting.twins()
    start = ours.weights()
    for step in range(10):
        batches = [[step % 6, (step + 2) % 6]]
        expected = stock.steps(batches, 1e-5)
        assert ours.steps(batches, 1e-5) == pytest.approx(expected, abs=setting.tolerance)
    tolerance = 0.3 if setting.bf16 else 5e-3
    assert_near(movement(start, ours), movement(start, stock), tolerance)


def test_attention_dropout_is_the_same_in_both_directions(setting):
    """The loss is nearly linear in the values, where a heavy mask decides its slope."""
    model = setting.model(
        hidden_dropout_prob=0, attention_probs_dropout_prob=0.6, num_hidden_layers=2
    )
    stock = Stock(model, IDS, LABELS)
    shortest = [0, 4]
    name = "encoder.layer.1.attention.self.value.weight"
    gradient = stock.copy_to(setting.device).loss_and_gradients(shortest)[1][name]
    slope = np.linalg.norm(gradient)
    distance = 0.02 / slope

    losses = []
    for move in (distance, -2 * distance):
        stock.parameters()[name].data += torch.tensor(gradient * move / slope)
        losses.append(stock.copy_to(setting.device).loss_and_gradients(shortest)[0])
    assert (losses[0] - losses[1]) / (2 * distance) == pytest.approx(slope, rel=0.15)


def test_a_replay_draws_new_dropout(setting):
    ours = Stock(setting.model(hidden_dropout_prob=0), IDS, LABELS).copy_to(setting.device)
    assert len({ours.steps([EVERY], 0) for _ in range(4)}) == 4
