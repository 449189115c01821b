"""Ranks, kills, resumes and rival jobs change no byte."""

import random
import signal

import h5py
import pytest

from support.kills import kill_at_random
from support.study import ENDLESS_SEEDS, ENDLESS_TRIALS, domsweep, wait_until

MORE_WORK = ["seeds=[0,1,2]", "train.learning_rate=[1e-3,2e-3]"]


@pytest.mark.parametrize("job", ["grid", "search"])
def test_any_number_of_ranks(study, job):
    outs = {ranks: study.folder / str(ranks) for ranks in (1, 2, 3, 5)}
    for ranks, out in outs.items():
        assert f"on {ranks} rank" in study.run(job, "seeds=[0,1]", ranks=ranks, out=out).stderr
    assert len({(out / f"{job}.csv").read_bytes() for out in outs.values()}) == 1
    stores = [{f.name: f.read_bytes() for f in out.glob("store/*.h5")} for out in outs.values()]
    assert all(store == stores[0] for store in stores)


def test_more_ranks_than_tasks(study):
    assert "2 tasks on 5 ranks" in study.run("search", "search.increment=30", ranks=5).stderr
    assert study.csv_bytes("search") == study.fresh_bytes("search", "search.increment=30")


def test_under_the_users_own_mpirun(study):
    mpirun = ["mpirun", "--allow-run-as-root", "--host", "localhost:3", "--bind-to", "none"]
    assert "on 3 ranks" in study.run("search", prefix=mpirun).stderr
    assert study.csv_bytes("search") == study.fresh_bytes("search")


def test_seeds_differ(study):
    study.run("search", "seeds=[0,1]")
    losses = set()
    for file in study.out.glob("store/trial-*.h5"):
        with h5py.File(file) as trial:
            losses.add(trial["loss"][()])
    assert len(losses) == 8


@pytest.mark.parametrize(("job", "ranks"), [("grid", 1), ("grid", 3), ("search", 2)])
def test_kills_at_random_moments(study, job, ranks):
    draw = random.Random(job + str(ranks))
    for _ in range(5):
        if not kill_at_random(study, job, MORE_WORK, ranks, draw, 0.15):
            break
    study.run(job, *MORE_WORK)
    assert study.csv_bytes(job) == study.fresh_bytes(job, *MORE_WORK)


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_job_with_what_it_has(study, ranks, stop):
    process = study.start("search", ENDLESS_SEEDS, ranks=ranks)
    study.wait_for_work("search")
    wait_until(lambda: study.stored("trial"))
    assert "search running" in domsweep("status", study.out).stdout
    process.send_signal(stop)
    assert process.wait(60) == 75
    assert len(study.rows("search")) == len(study.stored("trial"))
    assert "search stopped" in domsweep("status", study.out).stdout


def test_status_knows_a_killed_job(study):
    process = study.start("search", ENDLESS_TRIALS)
    study.wait_for_work("search")
    process.kill()
    process.wait()
    assert "search killed" in domsweep("status", study.out).stdout


def test_rival_jobs_on_one_folder(study):
    rivals = [study.start(job) for job in ("grid", "grid", "search", "search")]
    assert [process.wait(300) for process in rivals] == [0] * 4
    with h5py.File(study.out / "results.h5") as results:
        for job in ("grid", "search"):
            assert study.csv_bytes(job) == study.fresh_bytes(job)
            scores = [float(row["test"]) for row in study.rows(job)]
            assert list(results[f"{job}/scores/test"]) == scores
    assert list(study.out.rglob("*.set-aside")) == []
