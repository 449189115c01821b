"""A file system that is slow to show one rank what another wrote, and shells under srun."""

import os
import signal

import pytest

from support.study import children_of, wait_until

SEEDS = f"seeds={list(range(6))}"


@pytest.mark.parametrize("returns", [True, False])
def test_a_finished_trial_is_waited_for_and_never_left_out(study, returns):
    log = study.folder / "log"
    patience = f"train.peer_timeout_seconds={600 if returns else 2}"
    with log.open("w") as out:
        job = study.start("search", SEEDS, patience, ranks=2, stderr=out)
    wait_until(lambda: study.stored("trial"), pause=0.001)
    ranks = children_of(children_of(job.pid)[0])
    for rank in ranks:
        os.kill(rank, signal.SIGSTOP)
    trial = study.out / "store" / min(study.stored("trial"))[0]
    hidden = trial.rename(study.folder / "hidden")
    for rank in ranks:
        os.kill(rank, signal.SIGCONT)

    wait_until(lambda: "Waiting for" in log.read_text())
    if returns:
        hidden.rename(trial)
        assert job.wait() == 0
        assert study.csv_bytes("search") == study.fresh_bytes("search", SEEDS)
    else:
        assert job.wait() == 1
        assert "was finished, but is missing" in log.read_text()
        assert not (study.out / "search.csv").exists()


@pytest.mark.parametrize(("task", "code"), [("0", 0), ("1", 2)])
def test_a_shell_under_srun_runs_jobs_in_its_own_task_alone(study, task, code):
    step = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "4000", "SLURM_PROCID": task}
    study.run("search", env=os.environ | step, expect=code)
    assert (study.out / "search.csv").exists() == (code == 0)
