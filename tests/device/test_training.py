"""Whole fine-tunes on a GPU."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support.devices import HEADS, needs_gpu, open_device, untrained
from support.models import Stock

pytestmark = needs_gpu
CLASSES = 5


@pytest.fixture(scope="module")
def task():
    """One token in five is a cue to the text's class. A tenth of the labels are drawn at random."""
    draw = random.Random(0)
    ids, labels = [], []
    for _ in range(2000):
        label = draw.randrange(CLASSES)
        words = draw.choices(range(100, 999), k=draw.randrange(20, 128))
        ids.append([1] + [10 + label if draw.random() < 0.2 else word for word in words])
        labels.append(label if draw.random() < 0.9 else draw.randrange(CLASSES))
    model = untrained("Bert", HEADS[0], layers=4, width=384, heads=6, dropout=0.1, spread=0.02)
    return Stock(model, ids, labels)


def fine_tune(task, device):
    ours = task.copy_to(device)
    loss = ours.fine_tune(1e-4, 2, 20)
    return loss, np.mean(ours.logits().argmax(1) == task.labels)


@pytest.mark.parametrize("device", ["cuda-bf16", "cuda-fp16"])
def test_a_fine_tune_ends_where_fp32_does(task, device):
    loss, accuracy = fine_tune(task, open_device("cuda-fp32"))
    found = fine_tune(task, open_device(device))
    print(f"fp32: loss {loss:.4f}, accuracy {accuracy:.4f}; {device}: {found}")
    assert accuracy > 0.85
    assert found == pytest.approx((loss, accuracy), abs=0.01)


def test_trials_side_by_side_end_where_one_alone_does(task):
    device = open_device("cuda-fp16")
    expected = fine_tune(task, device)

    def on_stream(stream):
        device.use_stream(stream)
        return fine_tune(task, device)

    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(on_stream, range(1, 5)):
            assert found == pytest.approx(expected, abs=0.003)
