"""Per-example predictions and per-class scores of a study's runs."""

import json

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from support.answers import f1_and_exact_match, write_mrqa
from support.study import domsweep, generate_rows, read_csv


def inspect(study, job, *conditions):
    files = [study.folder / name for name in ("predictions.csv", "classes.csv")]
    domsweep(
        "inspect", job, study.out, *conditions, "--predictions", files[0], "--classes", files[1]
    )
    return [read_csv(file) for file in files]


def test_predictions_give_the_cells_scores_as_scikit_learn_computes_them(study):
    study.run(
        "grid",
        "seeds=[0, 1]",
        "split.seed=[0, 1]",
        "train.learning_rate=[1e-9, 1e-3]",
        "grid.methods=knn",
    )
    predictions, classes = inspect(study, "grid", "method=knn", "split_seed=1")
    gold = {text: str(label) for text, label in generate_rows("a")}
    assert [row["label"] for row in predictions] == [gold[row["text"]] for row in predictions]
    assert len(predictions) == 2 * 60

    def where(rows, **wanted):
        return [row for row in rows if wanted.items() <= row.items()]

    for cell in where(study.rows("grid"), method="knn", split_seed="1"):
        for split in ("dev", "test"):
            rows, ours = (where(t, seed=cell["seed"], split=split) for t in (predictions, classes))
            truth, predicted = ([row[name] for row in rows] for name in ("label", "prediction"))
            assert [row["correct"] == "1" for row in rows] == list(
                map(str.__eq__, truth, predicted)
            )
            assert 100 * accuracy_score(truth, predicted) == pytest.approx(float(cell[split]), 1e-5)
            *scores, support = precision_recall_fscore_support(
                truth, predicted, zero_division=np.nan
            )
            assert [int(row["support"]) for row in ours] == list(support)
            for name, theirs in zip(["precision", "recall", "f1"], scores, strict=True):
                assert [float(row[name] or "nan") for row in ours] == pytest.approx(
                    100 * theirs, 1e-5, nan_ok=True
                )


def test_a_mixture_is_named_by_its_counts_and_no_file_is_lost(study):
    study.run("search")
    (study.folder / "classes.csv").write_text("mine")
    predictions, _ = inspect(study, "search", "n_b=10")
    assert [row["n_c"] for row in predictions] == ["20"] * 60
    assert [file.read_text() for file in study.folder.glob("*.set-aside")] == ["mine"]
    for arguments, message in [
        (["search", study.out, "sed=0"], 'did you mean "seed"?'),
        (["search", study.out, "n_b=15"], "no run with scores has n_b=15"),
        (["grid", study.out], "has no record of a grid"),
    ]:
        assert message in domsweep("inspect", *arguments, expect=2).stderr


def test_answers_are_listed_with_their_passages(study):
    for name in "abc":
        asked = [("which", f"{name}{n} has key v{n % 5}", f"v{n % 5}") for n in range(120)]
        write_mrqa(study.folder / f"{name}.jsonl", asked)
    study.run("grid", "task=qa", "grid.methods=random", *(f"domains.{n}={n}.jsonl" for n in "abc"))
    file = study.folder / "answers.jsonl"
    domsweep("inspect", "grid", study.out, "method=random", "--predictions", file)
    rows = list(map(json.loads, file.read_text().splitlines()))[30:]
    assert all(row["prediction"] in row["context"] for row in rows)
    f1 = [f1_and_exact_match(row["prediction"], [row["label"]])[0] for row in rows]
    assert 100 * sum(f1) / 30 == pytest.approx(float(study.rows("grid")[1]["test"]), abs=1e-4)
