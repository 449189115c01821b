import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import torch  # noqa: F401  Loads the CUDA libraries.

import engine

pytestmark = [pytest.mark.hardware, pytest.mark.skipif(engine.count_gpus() == 0, reason="no GPU")]
SPAWN = multiprocessing.get_context("spawn")
VALUES = np.arange(1_000_001, dtype="f4") % 1000


def member(nccl_id, rank, size, seconds):
    return engine.nccl_sum(
        engine.open_gpu(rank, "fp32"), nccl_id, rank, size, VALUES * rank, seconds
    )


def test_sums_over_every_gpu():
    size = engine.count_gpus()
    nccl_id = engine.new_nccl_id()
    expected = (sum(VALUES * rank + 1 for rank in range(size)) + 1) * size
    with ProcessPoolExecutor(size, SPAWN) as pool:
        for future in [pool.submit(member, nccl_id, rank, size, 120) for rank in range(size)]:
            np.testing.assert_array_equal(future.result(), expected)


def test_a_missing_peer_is_an_error_and_not_a_hang():
    process = SPAWN.Process(target=member, args=(engine.new_nccl_id(), 0, 2, 3), daemon=True)
    process.start()
    process.join(90)
    assert process.exitcode == 70
