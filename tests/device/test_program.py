"""The CUDA build of the whole program, as users call it."""

import functools
import os

import pytest

from support.devices import needs_gpu
from support.study import ON_GPU, domsweep

pytestmark = [*needs_gpu, pytest.mark.skipif(not ON_GPU.exists(), reason=f"{ON_GPU} is not built")]

# Scores move in steps of 3.3 points, and a model that has not learned scores 50.
LEARNING = ["train.epochs=8", "seeds=[0,1,2]"]


def mean_test_score(study, job):
    rows = study.rows(job)
    return sum(float(row["test_accuracy"]) for row in rows) / len(rows)


def test_the_doctor_finds_nothing_wrong():
    report = domsweep("doctor", program=ON_GPU).stdout
    print(report)
    assert report.count("gives the CPU's results") >= 2
    assert "goes on without" not in report


@pytest.mark.parametrize(("precision", "ranks"), [("auto", 1), ("fp16", 2)])
def test_a_grid_scores_as_on_the_cpu_and_resumes(study, precision, ranks):
    methods = 'grid.methods=["random","conf-asc","knn-task","dal-e","bald-mi","rca"]'
    run = functools.partial(study.run, "grid", methods, *LEARNING, program=ON_GPU)
    run("train.precision=fp32", env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    on_cpu = mean_test_score(study, "grid")

    log = run(f"train.precision={precision}", "train.trials_per_gpu=4", ranks=ranks).stderr
    assert "tasks at a time" in log
    assert "warning" not in log
    assert mean_test_score(study, "grid") == pytest.approx(on_cpu, abs=3)
    assert "(0 run" in run(f"train.precision={precision}").stderr
