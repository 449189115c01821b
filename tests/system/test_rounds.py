"""Labelling round after round: from nothing, with new classes, and with advice."""

import json
import random
import re

import pytest

from support.labelling import Project, write_csv
from support.study import domsweep, generate_rows, read_csv


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def fill_in(project, rows):
    write_csv(project.out / "selection.csv", rows)


def test_a_start_from_nothing_goes_on_to_a_model(project):
    project.files, project.out = ["--source", "b.csv"], project.folder / "out" / "b"
    assert "no row has a label yet" in project.run("train", expect=2).stderr
    assert "use --method herding" in project.run("select", "--method=knn", expect=2).stderr
    first = project.select()
    assert "suggestion" not in first[0]
    fill_in(project, [row for row in project.labelled(first) if row["label"] == "good"])
    second = project.select()
    fill_in(project, project.labelled(second))
    assert "New classes" in project.run("check").stdout
    assert {row["suggestion"] for row in project.select()} == {"bad", "good"}
    done = project.run("train")
    assert "There is no score" in done.stdout
    assert re.search(r"trained on \d+ labelled rows\.", done.stdout)
    assert ": 0 rows read" not in done.stderr
    config = json.loads((project.out / "model" / "config.json").read_text())
    assert config["id2label"] == {"0": "bad", "1": "good"}

    (project.folder / "other").mkdir()
    write_csv(project.folder / "other" / "b.csv", project.rows("d"))
    project.files = ["--source", "other/b.csv"]
    assert "Name another folder" in project.run("select", expect=2).stderr


@pytest.mark.parametrize("columns", [{}, {"label": ""}])
def test_a_target_without_any_label_is_told_how_to_start(project, columns):
    write_csv(project.folder / "mine.csv", [row | columns for row in project.rows("a")])
    assert "as --source, with no --target" in project.run("select", expect=2).stderr
    project.files = ["--source", "mine.csv"]
    assert len(project.select()) == 20


@pytest.mark.parametrize(
    ("labels", "budget", "method", "advised"),
    [
        (0, 500, "herding", ["100"]),
        (0, 500, "margin", ["100"]),
        (0, 200, "herding", []),
        (300, 500, "herding", ["150"]),
        (500, 500, "herding", []),
        (100, 500, "knn", []),
    ],
)
def test_a_round_much_larger_than_the_labels_is_advised_against(
    study, labels, budget, method, advised
):
    study.write("a", generate_rows("a", labels))
    study.write("b", generate_rows("b", 600))
    options = ["--source=b.csv", *["--target=a.csv"] * (labels > 0), f"--method={method}"]
    options += ["--model=builtin:tiny", "--embedding=builtin:hashed", f"--budget={budget}"]
    options += [
        "--set=select.acquisition_model=probe",
        "--set=select.suggestions=false",
        "--out=out",
    ]
    said = domsweep("select", *options, cwd=study.folder).stdout
    assert re.findall(r"only the first (\d+) rows", said) == advised
    assert len(read_csv(study.out / "selection.csv")) == budget


def test_the_targets_unlabelled_rows_are_offered_unasked(project):
    own = project.rows("a", labelled=True)
    write_csv(project.folder / "mine.csv", own[:30] + [row | {"label": ""} for row in own[30:]])
    rows = project.select()
    ours = {row["text"] for row in rows if row["domain"] == "mine (unlabelled)"}
    assert len(ours) > 10
    assert ours <= {row["text"] for row in own[30:]}
    fill_in(project, project.labelled(rows))
    project.files = ["--target", "mine.csv"]
    assert len(ours | {row["text"] for row in project.select(budget=70 - len(ours))}) == 70


def test_the_advice_is_to_stop_only_once_rounds_bring_nothing_new(project):
    project.truth = {text: text.split()[0] for text in project.truth}
    write_csv(project.folder / "mine.csv", project.labelled(read_csv(project.folder / "mine.csv")))
    rows = project.labelled(project.select())
    fill_in(project, rows)
    assert "you can stop" in project.run("select").stdout
    fill_in(project, [read_csv(project.out / "selection.csv")[0] | {"label": "mixed"}])
    assert "you can stop" not in project.run("select").stdout


def test_labels_that_are_coin_flips_are_not_worth_more(project):
    flip = random.Random(0)
    project.truth = {text: flip.choice(["bad", "good"]) for text in project.truth}
    write_csv(project.folder / "mine.csv", project.labelled(read_csv(project.folder / "mine.csv")))
    for budget in (140, 30):
        fill_in(project, project.labelled(project.select(budget=budget)))
    assert "worth having" not in project.run("select").stdout
    assert float(read_csv(project.out / "analysis" / "select" / "rounds.csv")[-1]["changed"]) > 5


def test_a_new_class_is_accepted_and_counted(project):
    fill_in(project, [row | {"label": "Mixed"} for row in project.select()[:3]])
    assert 'New classes: "Mixed" (3 rows)' in project.run("train").stderr
    config = json.loads((project.out / "model" / "config.json").read_text())
    assert list(config["id2label"].values()) == ["bad", "good", "Mixed"]


@pytest.mark.parametrize("slip", ["goood", "bda", "g", "NA", "1"])
def test_a_slip_is_refused_until_it_is_confirmed(project, slip):
    fill_in(project, [project.select()[0] | {"label": slip}])
    assert "selection.csv:2" in project.run("check", expect=2).stderr
    assert "New classes" in project.run("check", f'--set=select.new_labels=["{slip}"]').stdout


def test_suggestions_are_shown_and_never_count_as_labels(project):
    rows = project.select()
    assert sum(row["suggestion"] == row["text"].split()[0] for row in rows) >= 18
    shown = [task["predictions"][0]["result"][0]["value"]["choices"] for task in project.tasks()]
    assert shown == [[row["suggestion"]] for row in rows]
    fill_in(project, project.labelled(rows[:2]) + rows[2:])
    export = [task | {"annotations": []} for task in project.tasks()]
    (project.out / "labelled").mkdir()
    (project.out / "labelled" / "export.json").write_text(json.dumps(export))
    assert "given 102 training rows" in project.run("select").stdout


def test_the_report_follows_the_rounds(project):
    for _ in range(2):
        fill_in(project, project.labelled(project.select()))
    assert "Another as large is likely to add" in project.run("select").stdout
    rounds = read_csv(project.out / "analysis" / "select" / "rounds.csv")
    assert [int(row["labels"]) for row in rounds] == [100, 120, 140]
    assert all(float(row["low"]) < 80 < float(row["high"]) for row in rounds)
    counts = read_csv(project.out / "analysis" / "select" / "label_counts.csv")
    assert sum(int(row["rows"]) for row in counts if row["source"] in "bc") == 40
    project.run("train")
    domsweep("report", project.out)
    page = (project.out / "report.html").read_text()
    assert page.index("The commonest label") < page.index("Predictions changed")
    assert "Timeline" not in page


def test_a_source_with_swapped_labels_is_named_and_a_sound_one_is_not(project):
    rows = project.labelled(project.select(budget=120))
    fill_in(project, rows)
    assert "seems to hurt" not in project.run("select").stdout
    (kept,) = (project.out / "labelled").iterdir()
    swap = {"good": "bad", "bad": "good"}
    write_csv(
        kept, [row | {"label": swap[row["label"]]} if row["domain"] == "c" else row for row in rows]
    )
    said = project.run("select").stdout
    assert "c seems to hurt" in said
    assert "b seems to hurt" not in said
    domsweep("report", project.out)
    assert "seems to hurt" in (project.out / "report.html").read_text()


@pytest.mark.parametrize("method", ["margin", "badge", "core-set", "cal", "dal-e"])
def test_a_probe_can_be_the_acquisition_model(project, method):
    options = ["--method", method, "--set=select.acquisition_model=probe"]
    fill_in(project, project.labelled(project.select(*options)))
    assert {row["suggestion"] for row in project.select(*options)} <= {"bad", "good"}
    assert not list(project.out.glob("store/weights-*"))


def test_margin_by_the_probe_finds_the_texts_with_both_cues(project):
    torn = [{"text": f"good bad c{n}"} for n in range(5)]
    write_csv(project.folder / "b.csv", project.rows("b") + torn)
    rows = project.select("--method=margin", "--set=select.acquisition_model=probe", budget=40)
    assert {row["text"] for row in torn} < {row["text"] for row in rows}


def test_a_round_leaves_no_old_weights(project):
    for _ in range(2):
        fill_in(project, project.labelled(project.select("--method=margin")))
        project.run("train")
    project.select("--method=margin")
    assert len(list(project.out.glob("store/weights-*"))) == 2  # The last of each command.


def test_herding_runs_in_a_grid_with_the_auto_recipe(study):
    study.run("grid", "grid.methods=herding", "train.recipe=auto", "split.pool=120")
    assert [row["status"] for row in study.rows("grid")] == ["ok", "ok"]
    assert all(float(row["test"]) > 65 for row in study.rows("grid"))
