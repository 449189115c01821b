"""The Python package, beside the command that it runs."""

import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import domsweep
from support.public_data import ROOT, data_path
from support.study import PROGRAM, generate_rows, read_csv
from support.study import domsweep as command

SMALL = {"model": "builtin:tiny", "embedding": "builtin:hashed", "quiet": True}


@pytest.fixture(autouse=True)
def in_the_study(study, monkeypatch):
    monkeypatch.setenv("DOMSWEEP_PROGRAM", str(PROGRAM))
    monkeypatch.chdir(study.folder)


def frame_of(name):
    return pd.DataFrame(generate_rows(name), columns=["text", "label"])


class Dataset:
    """All that the package asks of a Hugging Face data set."""

    def __init__(self, frame):
        self.to_parquet = lambda path: pq.write_table(pa.Table.from_pandas(frame), path)


def test_every_kind_of_rows_gives_the_commands_selection(study):
    options = ["--model=builtin:tiny", "--embedding=builtin:hashed", "--budget=15"]
    command("select", "--target=a.csv", "--source=b.csv", "--source=c.csv", *options)
    expected = [(row["domain"], row["text"]) for row in read_csv(study.out / "a" / "selection.csv")]
    kinds = [
        ("a.csv", study.folder / "b.csv", {"path": "c.csv", "text": "text"}),
        (frame_of("a"), frame_of("b").to_dict("records"), list(frame_of("c").text)),
        (Dataset(frame_of("a")), frame_of("b").text, {"path": frame_of("c")}),
    ]
    for number, (target, b, c) in enumerate(kinds):
        rows = domsweep.select(
            target=target, sources={"b": b, "c": c}, budget=15, out=f"o [{number}]", **SMALL
        )
        assert list(zip(rows.domain, rows.text, strict=True)) == expected


def test_labels_are_kept_from_call_to_call_but_for_a_refused_slip(study):
    def named(name):
        return frame_of(name).replace({"label": {0: "negative", 1: "positive"}})

    data = {"target": named("a")[:40], "sources": {"../b": named("b")}, **SMALL}
    first = domsweep.select(budget=10, **data)
    with pytest.raises(domsweep.InputError, match="postive"):
        domsweep.select(budget=10, labelled=first.assign(label="postive"), **data)
    second = domsweep.select(budget=10, labelled=first.assign(label=first.own_label), **data)
    assert not set(first.text) & set(second.text)
    domsweep.train(labelled=second.assign(label=second.own_label), **data)
    assert domsweep.open("out/target").table("train/classes").trained_on.sum() == 60

    rows = pd.DataFrame({"text": ["good a1", None, "007"], "n": [1.5, None, 3]}, index=[7, 8, 9])
    found = domsweep.predict("out/target/model", rows, quiet=True)
    pd.testing.assert_frame_equal(found[["text", "n"]], rows)
    assert found.prediction[7] == "positive"
    assert list(found.confidence.isna()) == [False, True, False]
    assert len(domsweep.predict("out/target/model", "b.csv", int8=True, quiet=True)) == 120


def test_a_study_comes_back_as_the_tables_and_arrays_of_its_folder(study):
    rows = domsweep.grid("study.toml", methods=["random", "knn"], seeds=range(2), quiet=True)
    pd.testing.assert_frame_equal(rows, pd.read_csv("out/study/grid.csv"), check_dtype=False)
    mixtures = domsweep.search(
        domains={name: frame_of(name) for name in "abc"},
        targets=["a"], budget=20, increment=10, search={"fresh_seeds": 0},
        split={"target_train": 40, "dev": 30, "test": 30}, **SMALL,
    )  # fmt: skip
    assert list(mixtures.n_b) == [0, 10, 20]

    results = domsweep.open("out/study")
    assert {"grid", "grid/gains", "search"} <= set(results.tables())
    assert "grid/embeddings/b/pool_0000/values" in results.arrays()
    assert results.array("grid/embeddings/b/pool_0000/values").shape == (80, 512)
    with pytest.raises(domsweep.InputError, match="it has grid"):
        results.table("grids")


def test_a_function_is_a_method_and_what_it_closes_over_counts_as_its_code(study):
    def by_length(sign):
        def length(texts, power=1):
            return sign * np.array([len(text) for text in texts]) ** power

        return length

    data = {"target": "a.csv", "sources": {"b": "b.csv"}, "budget": 5, **SMALL}
    assert set(domsweep.select(method=by_length(1), **data).text.str.len()) == {13}
    assert set(domsweep.select(method=by_length(-1), ranks=2, **data).text.str.len()) <= {10, 11}
    with pytest.raises(domsweep.Error, match="ZeroDivisionError"):
        domsweep.select(method=lambda texts: 1 / 0, **data)


def test_an_edit_to_a_module_of_ones_own_is_noticed_and_nothing_else_runs_again(study):
    script = "import domsweep, mine; domsweep.grid('study.toml', methods=[mine.score], out='out')"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    rankings = []
    for sign in ("+", "+", "-"):
        (study.folder / "mine.py").write_text(
            f"def score(texts): return [{sign}len(t) for t in texts]"
        )
        subprocess.run([sys.executable, "-B", "-c", script], env=environment, check=True)
        rankings.append(len(study.stored("ranking")))
    assert rankings == [1, 1, 2]


def test_a_notebook_gets_a_bar_and_errors_have_the_programs_words(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    domsweep.search("study.toml")
    shown = capsys.readouterr().out
    assert "\r█" in shown
    assert "\x1b" not in shown
    assert not any(line.split("\r")[-1].startswith(" ") for line in shown.split("\n"))
    with pytest.raises(domsweep.InputError, match=r"epoch.*epochs"):
        domsweep.search("study.toml", train={"epoch": 1})


def test_ctrl_c_stops_the_job_and_saves_its_work(study):
    script = """
import signal, domsweep
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore it.
domsweep.search("study.toml", out="out", train={"epochs": 100000})
"""
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    process = subprocess.Popen(
        [sys.executable, "-c", script], env=environment, stderr=subprocess.PIPE, text=True
    )
    study.started.append(process)
    study.wait_for_work("search", 2)
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=120)[1]
    assert "Run the same command again to resume" in said
    assert said.endswith("KeyboardInterrupt\n")
    assert study.stored("unfinished-trial")


def test_the_example_learns_banking_intents(study):
    script = ROOT / "examples" / "label_train_predict.py"
    folder = data_path("intent/banking77")
    files = [folder / "train.csv.gz", folder / "test.csv.gz"]
    said = subprocess.check_output([ROOT / "run", "exec", "python", script, *files], text=True)
    assert float(said.split("Accuracy: ")[1].rstrip("%\n")) > 75
