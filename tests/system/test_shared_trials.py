"""Groups of ranks on one trial, and trials that are stopped halfway."""

import os
import signal
import subprocess

import h5py
import pytest

from support.study import ENDLESS_TRIALS, children_of


def losses(out):
    found = []
    for file in out.glob("store/trial-*.h5"):
        with h5py.File(file) as trial:
            found.append(trial["loss"][()])
    return sorted(found)


@pytest.mark.parametrize("size", [2, 3])
def test_a_group_matches_one_rank(study, size):
    # 61 rows in batches of 10 leave a last batch smaller than the group.
    settings = ["grid.budgets=21", "train.epochs=2", "train.learning_rate=1e-4"]
    settings.append("train.precision=fp32")
    study.run("grid", *settings, f"train.ranks_per_trial={size}", ranks=size)
    assert study.csv_bytes("grid") == study.fresh_bytes("grid", *settings)
    assert losses(study.out) == pytest.approx(losses(study.folder / "fresh"), abs=1e-5)


def test_the_number_of_groups_changes_no_byte(study):
    for ranks in (2, 4):
        study.run("search", "train.ranks_per_trial=2", ranks=ranks, out=study.folder / str(ranks))
    assert losses(study.folder / "2") == losses(study.folder / "4")


def test_groups_must_divide_the_ranks(study):
    failed = study.run("search", "train.ranks_per_trial=2", ranks=3, expect=2)
    assert "start a multiple of 2 ranks" in failed.stderr


def stop_within_a_trial(study, size):
    """Returns the settings. Trials are lengthened until one outlasts the wait on this machine."""
    for attempt in range(5):
        study.out = study.folder / f"attempt {attempt}"
        settings = ["search.increment=30", f"train.ranks_per_trial={size}"]
        settings.append(f"train.epochs={160 // size**3 * 2**attempt}")
        process = study.start("search", *settings, ranks=size)
        study.wait_for_work("search", seconds=1 + attempt // 2)  # Less is not worth saving.
        process.send_signal(signal.SIGUSR1)
        code = process.wait(120)
        if any(study.out.glob("store/unfinished-*.h5")):
            assert code == 75
            return settings
    pytest.fail("no stop saved a trial")


@pytest.mark.parametrize("size", [1, 2])
def test_a_trial_resumed_from_its_checkpoint_gives_the_same_bytes(study, size):
    settings = stop_within_a_trial(study, size)
    (saved,) = study.out.glob("store/unfinished-*.h5")
    with h5py.File(saved) as checkpoint:
        assert checkpoint["steps"][()] > 0

    study.run("search", *settings, ranks=size)
    study.run("search", *settings, ranks=size, out=study.folder / "fresh")
    name = saved.name.removeprefix("unfinished-")
    assert (study.out / "store" / name).read_bytes() == (
        study.folder / "fresh" / "store" / name
    ).read_bytes()
    assert not saved.exists()


def test_a_frozen_peer_is_an_error_and_not_a_hang(study):
    settings = [ENDLESS_TRIALS, "train.ranks_per_trial=2", "train.peer_timeout_seconds=5"]
    process = study.start("search", *settings, ranks=2, stderr=subprocess.PIPE)
    study.wait_for_work("search", seconds=1)
    last_rank = process.pid
    while children := children_of(last_rank):
        last_rank = children[-1]
    os.kill(last_rank, signal.SIGSTOP)
    assert b"has not answered for 5 s" in process.communicate(timeout=90)[1]
    assert process.returncode == 75
