"""Rows with any number of labels, from end to end."""

import json
import random

import numpy as np
import pytest
import transformers
from sklearn.metrics import accuracy_score, f1_score

from support.labelling import Project, label_studio_task, write_csv, write_jsonl
from support.study import domsweep, read_csv

CUES = {"Food": "tasty", "Price": "cheap", "Staff": "kind"}


def labelled(name, count=100):
    draw = random.Random(name)
    sets = [[label for label in CUES if draw.random() < 0.35] for _ in range(count)]
    return [
        {"text": " ".join([*map(CUES.get, labels), f"{name}{n % 9} {name}x{n}"]), "labels": labels}
        for n, labels in enumerate(sets)
    ]


def as_indicators(cells):
    return np.array([[label in cell for label in CUES] for cell in cells])


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    write_jsonl(tmp_path / "mine.jsonl", labelled("a"))
    write_jsonl(tmp_path / "b.jsonl", labelled("b"))
    made.files = ["--task=multilabel", "--target=mine.jsonl", "--source=b.jsonl"]
    return made


def test_label_sets_go_round_through_csv_and_label_studio(project):
    assert "labelled as having none of the labels" in project.run("check").stdout
    truth = {row["text"]: row["labels"] for row in labelled("b")}
    first = project.select(budget=40)
    assert 'choice="multiple"' in (project.out / "label-studio.xml").read_text()
    for row, task in zip(first, project.tasks(), strict=True):
        suggested = task["predictions"][0]["result"][0]["value"]["choices"]
        assert ("|".join(suggested) or "none") == row["suggestion"]

    typed = [row | {"label": "; ".join(truth[row["text"]]) or "none"} for row in first[:20]]
    write_csv(project.folder / "typed.csv", typed + first[38:])
    tasks = project.tasks()[20:38]
    marked = [label_studio_task(task, {"choices": truth[task["data"]["text"]]}) for task in tasks]
    (project.folder / "export.json").write_text(json.dumps(marked))
    back = ["--labelled", "typed.csv", "export.json"]
    assert "and 38 labelled since" in project.run("train", *back).stdout
    rest = project.select(*back, budget=62)
    assert {row["text"] for row in first[:38] + rest} == set(truth)


@pytest.mark.parametrize(("recipe", "threshold"), [("auto", 0.5), ("auto", 0.3), ("plain", 0.6)])
def test_scores_are_scikit_learns_and_labels_are_transformers(project, recipe, threshold):
    test = [row | {"text": row["text"].replace("x", " a")} for row in labelled("a", 160)[100:]]
    write_jsonl(project.folder / "test.jsonl", test)
    settings = [f"train.recipe={recipe}", f"model.threshold={threshold}", "train.epochs=12"]
    project.run("train", "--test=test.jsonl", *(f"--set={each}" for each in settings))
    rows = read_csv(project.out / "predictions.csv")
    truth, found = (as_indicators(row[key] for row in rows) for key in ("label", "prediction"))
    expected = [f1_score(truth, found, average=kind) for kind in ("micro", "macro")]
    expected.append(accuracy_score(truth, found))
    tables = project.out / "analysis" / "train"
    scores = [float(row["estimate"]) / 100 for row in read_csv(tables / "estimate.csv")]
    assert scores == pytest.approx(expected, abs=1e-4)
    assert scores[0] > 0.65  # Giving every label scores about 0.5.
    by_label = [float(row["f1"]) / 100 for row in read_csv(tables / "classes.csv")]
    assert by_label == pytest.approx(f1_score(truth, found, average=None), abs=1e-4)
    domsweep("report", project.out)

    classify = transformers.pipeline("text-classification", project.out / "model", top_k=None)
    answers = classify([row["text"] for row in rows])
    likely = [[each["label"] for each in own if each["score"] > 0.5] for own in answers]
    np.testing.assert_array_equal(as_indicators(likely), found)

    again = project.folder / "again.csv"
    domsweep("predict", project.out / "model", project.out / "predictions.csv", "--output", again)
    assert [row["prediction"] for row in read_csv(again)] == [row["prediction"] for row in rows]
    sure = [np.prod([max(each["score"], 1 - each["score"]) for each in own]) for own in answers]
    assert [float(row["confidence"]) for row in read_csv(again)] == pytest.approx(sure, abs=2e-3)


def test_every_method_runs_or_is_refused_by_name(study):
    for name in "abc":
        rows = [row | {"labels": json.dumps(row["labels"])} for row in labelled(name, 120)]
        write_csv(study.folder / f"{name}.csv", rows)
    settings = ["task=multilabel", "train.epochs=12"]
    refusal = study.run("grid", *settings, "grid.methods=cal", expect=2).stderr
    methods = ["random", "herding", "margin", "core-set", "badge", "dsir", "knn", "knn-task"]
    methods += [f"{m}-{end}" for m in ("conf", "entr", "eng", "bald") for end in ("asc", "desc")]
    methods += ["dal-t", "dal-t-task", "dal-e", "dal-e-task", "rca", "rca-smooth", "longest"]
    methods += ["max-entropy", "even", "shares", "search"]
    assert sorted(refusal.strip().split(": ")[-1].split(", ")) == sorted(methods)
    for method in ("cal", "bald-vr", "bald-mi", "batchbald", "min-confidence", "knn-q"):
        assert (
            f'"{method}"' in study.run("grid", *settings, f"grid.methods={method}", expect=2).stderr
        )

    study.run("search", *settings, "search.increment=30")
    study.run("grid", *settings, f"grid.methods={methods}", "shares={b=1, c=3}")
    rows = study.rows("grid")
    assert {row["method"] for row in rows} == {"none", *methods}
    assert {row["method"] for row in rows if row["status"] != "ok"} <= {"dal-e", "dal-e-task"}
    assert np.median([float(row["test_micro_f1"] or 0) for row in rows]) > 70
    order = "order={target='a', batch=10, rounds=2, steps=2, greedy_steps=0, model_selection=10}"
    study.run("order", *settings, order, "order.random_orders=2", "train.epochs=2")
    domsweep("report", study.out)
