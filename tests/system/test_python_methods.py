"""A method written in Python, as a config names it."""

import re

import h5py
import numpy as np
import pytest

from support.study import domsweep

SOURCE = """
import numpy as np
from helpers import SIGN


def nearest(embeddings, labelled_embeddings):
    return SIGN * embeddings @ labelled_embeddings.mean(0)


def doubtful(probabilities, texts, unused=None):
    assert len(texts) == len(probabilities)
    return -probabilities.max(1)
"""
METHODS = ["methods.near=mine.py:nearest", "methods.doubt=mine.py:doubtful"]
GRID = [*METHODS, "grid.methods=['near', 'doubt', 'knn', 'conf-asc', 'near+doubt']"]


@pytest.fixture
def file(study):
    (study.folder / "helpers.py").write_text("SIGN = 1\n")
    (study.folder / "mine.py").write_text(SOURCE)
    return study.folder / "mine.py"


def test_it_ranks_as_its_twin_in_cpp_does_and_an_edit_reruns_only_what_depends_on_it(study, file):
    study.run("grid", *GRID, ranks=2)
    with h5py.File(study.out / "results.h5") as results:
        scores = {name: group["0/score"][()] for name, group in results["grid/rankings/a"].items()}
    np.testing.assert_allclose(scores["doubt"], -scores["conf-asc"], atol=1e-6)
    assert np.corrcoef(scores["near"], scores["knn"])[0, 1] > 0.9999

    file.write_text("# A comment.\n" + SOURCE)
    assert study.newly_run("grid", *GRID) == []
    file.write_text(SOURCE.replace("-probabilities", "probabilities"))
    assert study.newly_run("grid", *GRID) == ["agreement", "ranking", "ranking", "trial", "trial"]
    (study.folder / "helpers.py").write_text("SIGN = -1\n")
    assert study.newly_run("grid", *GRID).count("ranking") == 3


def test_it_runs_under_slurm(study, file, slurm):
    said = domsweep(
        "submit", *study.arguments("grid", GRID), prefix=slurm.enter, env=slurm.environment
    )
    slurm.wait_for(*re.findall(r"Submitted batch job (\d+)", said.stdout), "COMPLETED")
    assert study.csv_bytes("grid") == study.fresh_bytes("grid", *GRID)


@pytest.mark.parametrize(
    ("source", "code", "message"),
    [
        ("def other(texts): pass", 2, "has no `def score`; it has: other"),
        ("def score(labels): pass", 2, "takes `labels`, but can be given only budget, embeddings"),
        ("def score(texts: pass", 2, "line 1"),
        ("def score(texts): return [1]", 1, "must return 160 scores"),
        ("def score(texts): return [None] * len(texts)", 1, "160 of the scores"),
        ("def score(texts): return 1 / 0", 1, "ZeroDivisionError"),
    ],
)
def test_a_mistake_is_named_and_stops_no_other_method(study, source, code, message):
    (study.folder / "mine.py").write_text(source)
    settings = ["methods.mine=mine.py:score", "grid.methods=['mine', 'random']"]
    assert message in study.run("grid", *settings, expect=code).stderr
    if code == 1:
        assert [row["method"] for row in study.rows("grid")] == ["none", "random"]
