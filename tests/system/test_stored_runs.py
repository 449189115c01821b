"""Each file of tests/fixtures is a run as a release stored it. None of them may ever change."""

import tarfile

import h5py
import pytest

from support.public_data import ROOT
from support.study import domsweep

JOBS = {"grid": "study.toml", "search": "study.toml", "order": "order.toml"}


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(params=["format-1"])
def stored(request, tmp_path):
    with tarfile.open(ROOT / "tests" / "fixtures" / f"{request.param}.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    return tmp_path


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


def test_a_newer_format_is_refused_and_left_untouched(stored):
    (stored / "results-in-a-newer-format.h5").replace(stored / "out" / "results.h5")
    before = contents(stored)
    for command in (["grid", "study.toml", "--out=out"], ["report", "out"]):
        assert "has format 2" in domsweep(*command, cwd=stored, expect=2).stderr
        assert contents(stored) == before
