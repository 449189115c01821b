"""What a job is expected to take on disk and in memory, and freeing that again."""

import json
import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor

import pytest

from support.labelling import Project
from support.study import ENDLESS_SEEDS, PROGRAM, domsweep
from support.timing import timed


def kinds_in(study):
    return {name.split("-")[0] for name, _ in study.stored()}


def test_plan_foresees_the_files_the_disk_and_the_memory(study):
    settings = ["grid.methods=['conf-asc', 'bald-asc', 'knn', 'dal-e-task']"]
    plan = json.loads(domsweep(*study.arguments("plan", settings), "--json", "--tflops=1").stdout)[
        "grid"
    ]
    # From a new process, as a child starts with its parent's peak.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        _, megabytes = fresh.submit(timed, PROGRAM, *study.arguments("grid", settings)).result()
    sizes = [(study.out / "store" / name).stat().st_size for name, _ in study.stored()]
    assert plan["files"] == len(sizes)
    assert plan["disk_bytes"] == pytest.approx(sum(sizes), rel=0.05)
    assert plan["memory_bytes_per_rank"] == pytest.approx(megabytes * 2**20, rel=0.5)
    assert plan["checkpoint_bytes"] == pytest.approx(3 * max(sizes), rel=0.01)


def test_clean_frees_the_weights_and_costs_a_rerun_nothing(study):
    study.run("grid")
    scores, before = study.csv_bytes("grid"), study.stored()
    foreign = study.out / "store" / "weights-mine.h5"
    foreign.write_text("mine")
    assert "This would free 37 MB" in domsweep("clean", study.out, "--dry-run").stdout
    assert study.stored() == before
    domsweep("clean", study.out)
    assert before - study.stored() == {each for each in before if each[0].startswith("weights")}
    assert study.newly_run("grid") == []

    domsweep("clean", study.out, "--all")
    assert kinds_in(study) == {"trial", "ranking", "agreement"}
    assert foreign.exists()
    domsweep("report", study.out)
    assert "trial" not in study.newly_run("grid")
    assert study.csv_bytes("grid") == scores


def test_clean_leaves_what_a_job_is_using(study):
    process = study.start("grid", ENDLESS_SEEDS)
    study.wait_for_work("grid")
    assert "still running" in domsweep("clean", study.out, "--all", expect=2).stderr
    process.send_signal(signal.SIGUSR1)
    process.wait()
    assert "has not finished" in domsweep("clean", study.out, expect=2).stderr


def test_clean_keeps_the_trained_model(tmp_path):
    project = Project(tmp_path)
    project.run("train")
    domsweep("clean", project.out)
    assert "(0 run," in project.run("train").stderr
