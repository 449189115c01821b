"""Pairs of texts, from end to end."""

import json

import pytest
import transformers

from support.labelling import Project, label_studio_task, write_csv, write_jsonl
from support.small_bert import write_bert
from support.study import domsweep, generate_rows, read_csv


def pairs(name, first="premise", second="hypothesis"):
    """The cue is in the second text, and many pairs share the first."""
    return [
        {first: f"of {name} {n % 7}", second: text, "label": ["bad", "good"][label]}
        for n, (text, label) in enumerate(generate_rows(name, 100))
    ]


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    write_csv(tmp_path / "mine.csv", pairs("a"))
    unlabelled = [{"sentence1": a, "sentence2": b} for a, b, _ in map(dict.values, pairs("b"))]
    write_csv(tmp_path / "b.csv", unlabelled)
    write_jsonl(tmp_path / "c.jsonl", pairs("c", "question", "sentence"))
    return made


def test_pairs_go_round_through_csv_and_label_studio(project):
    assert "paired with" in project.run("check").stdout
    truth = {(a, b): label for a, b, label in map(dict.values, pairs("b") + pairs("c"))}
    first = project.select()
    assert "$text_pair" in (project.out / "label-studio.xml").read_text()
    typed = [row | {"label": truth[row["text"], row["text_pair"]]} for row in first]
    typed[0]["text_pair"] = "#NAME?"
    write_csv(project.folder / "typed.csv", typed[:10])
    marked = [
        label_studio_task(task, {"choices": [row["label"]]})
        for task, row in zip(project.tasks(), typed, strict=True)
    ]
    (project.folder / "export.json").write_text(json.dumps(marked[10:]))

    back = ["--labelled", "typed.csv", "export.json"]
    rest = project.select(*back, budget=180)
    assert {(row["text"], row["text_pair"]) for row in first + rest} == set(truth)
    done = project.run("train", *back)
    assert "and 20 labelled since" in done.stdout
    assert "1 with the text restored" in done.stderr


def test_transformers_and_predict_read_a_pair_as_training_did(project):
    project.model = write_bert(project.folder)
    project.run("train", "--set=model.max_length=16")
    rows = read_csv(project.out / "predictions.csv")
    classify = transformers.pipeline("text-classification", project.out / "model")
    expected = classify(
        [{k: row[k] for k in ("text", "text_pair")} for row in rows], truncation=True
    )
    assert [each["label"] for each in expected] == [row["prediction"] for row in rows]

    write_csv(project.folder / "new.csv", [{"x": r["text"], "y": r["text_pair"]} for r in rows])
    predict = ["predict", project.out / "model", "new.csv", "--output=found.csv", "--text=x"]
    assert "trained on pairs" in domsweep(*predict, cwd=project.folder, expect=2).stderr
    domsweep(*predict, "--text-pair=y", cwd=project.folder)
    found = [float(row["confidence"]) for row in read_csv(project.folder / "found.csv")]
    assert found == pytest.approx([each["score"] for each in expected], abs=1e-3)


def test_pairs_beside_single_texts_are_refused(project):
    write_csv(project.folder / "b.csv", project.rows("b"))
    assert "has one text, but" in project.run("select", expect=2).stderr


def test_a_study_learns_from_the_second_text_and_keys_it(study):
    for name in "abc":
        write_csv(study.folder / f"{name}.csv", pairs(name))
    for job in ("search", "grid"):
        study.run(job, "train.epochs=8")
    assert max(float(row["test"]) for row in study.rows("grid")) > 70
    domsweep("report", study.out)

    changed = [row | {"hypothesis": row["hypothesis"] + " too"} for row in pairs("a")]
    write_csv(study.folder / "a.csv", changed)
    assert "trial" in study.newly_run("grid", "train.epochs=8")
