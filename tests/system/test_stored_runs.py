"""Each file of tests/fixtures is a run as a release stored it. None of them may ever change."""

import shutil
import tarfile

import h5py
import numpy as np
import pytest
import safetensors.numpy

from support.public_data import ROOT
from support.study import domsweep, read_csv

JOBS = {"grid": "study.toml", "search": "study.toml", "order": "order.toml"}
LABELLING = ["--target=mine.csv", "--source=b.csv", "--source=c.jsonl", "--model=bert"]
LABELLING += ["--embedding=builtin:hashed", "--budget=20", "--method=margin"]
LABELLING += ["--set=train.recipe=plain"]
LABELLING += ["--set=train.precision=fp32", "--set=train.learning_rate=3e-3"]


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def unpack(name, folder):
    with tarfile.open(ROOT / "tests" / "fixtures" / f"{name}.tar.xz") as tar:
        tar.extractall(folder, filter="data")
    return folder


@pytest.fixture
def stored(tmp_path):
    return unpack("format-1", tmp_path)


@pytest.fixture
def labelled(tmp_path):
    """After a selection, its labels, a second selection and `train`."""
    return unpack("format-1-labelling", tmp_path) / "out" / "mine"


def test_a_stored_run_opens_whole_and_nothing_runs_again(stored):
    out = stored / "out"
    with h5py.File(out / "results.h5") as results:
        assert results["format_version"][()] == 1
        assert len(results["grid/rankings/a/knn/0/id"]) == 80
    domsweep("report", out)
    for question in ("Which method?", "Which sources?", "How far from the best order?"):
        assert question in (out / "report.html").read_text()

    for job, config in JOBS.items():
        table = (out / f"{job}.csv").read_bytes()
        assert "(0 run" in domsweep(job, config, "--out=out", cwd=stored).stderr
        assert (out / f"{job}.csv").read_bytes() == table


def test_stored_labels_and_weights_give_the_same_selection_and_model(labelled):
    before = contents(labelled / "model") | contents(labelled / "labelled")
    selection = (labelled / "selection.csv").read_bytes()
    shutil.rmtree(labelled / "model")
    for job in ("select", "train"):
        assert "(0 run" in domsweep(job, *LABELLING, cwd=labelled.parents[1]).stderr
    assert contents(labelled / "model") | contents(labelled / "labelled") == before
    assert (labelled / "selection.csv").read_bytes() == selection


def test_results_computed_afresh_mean_what_the_stored_ones_do(labelled):
    """Another CPU may round otherwise. Any larger change needs a new version of its task."""

    def results():
        scores = {row["id"]: float(row["score"]) for row in read_csv(labelled / "selection.csv")}
        return scores, safetensors.numpy.load_file(labelled / "model" / "model.safetensors")

    scores, weights = results()
    shutil.rmtree(labelled / "store")
    for job in ("select", "train"):
        domsweep(job, *LABELLING, cwd=labelled.parents[1])
    fresh_scores, fresh_weights = results()
    assert fresh_scores == pytest.approx(scores, abs=1e-3)
    for name, tensor in weights.items():
        if not name.endswith("key.bias"):  # Softmax cancels it, so Adam moves it by noise.
            np.testing.assert_allclose(fresh_weights[name], tensor, atol=2e-3, err_msg=name)


def test_a_newer_format_is_refused_and_left_untouched(stored):
    (stored / "results-in-a-newer-format.h5").replace(stored / "out" / "results.h5")
    before = contents(stored)
    for command in (["grid", "study.toml", "--out=out"], ["report", "out"]):
        assert "has format 2" in domsweep(*command, cwd=stored, expect=2).stderr
        assert contents(stored) == before
