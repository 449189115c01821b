"""From a practitioner's files to a selection, and back."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from support.labelling import Project, label_studio_task, write_csv, write_jsonl
from support.study import domsweep, read_csv


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def texts(rows):
    return {row["text"] for row in rows}


def test_each_selected_row_is_traceable_and_in_every_format(project):
    shown = project.run("select").stdout
    rows = read_csv(project.out / "selection.csv")
    assert list(rows[0])[:5] == ["rank", "domain", "id", "score", "text"]
    assert [int(row["rank"]) for row in rows] == list(range(1, 21))
    for row in rows:
        line = (project.folder / row["file"]).read_text().splitlines()[int(row["line"]) - 1]
        assert row["text"] in line
        assert row["file"].startswith(row["domain"])
    from_b = sum(row["domain"] == "b" for row in rows)
    assert ["b", "100", str(from_b), f"{5 * from_b}%"] in map(str.split, shown.splitlines())

    lines = map(json.loads, (project.out / "selection.jsonl").read_text().splitlines())
    assert [row["id"] for row in lines] == [row["id"] for row in rows]
    assert [task["data"]["text"] for task in project.tasks()] == [row["text"] for row in rows]
    interface = ElementTree.parse(project.out / "label-studio.xml")
    assert [choice.get("value") for choice in interface.iter("Choice")] == ["bad", "good"]


def test_a_config_and_more_ranks_select_the_same(project):
    expected = project.select()
    (project.folder / "other.toml").write_text(
        'domains = { mine = "mine.csv", b = "b.csv", c = "c.jsonl" }\nmodel.name = "builtin:tiny"\n'
        'embedding.name = "builtin:hashed"\nselect = { target = "mine", budget = 20 }'
    )
    assert "200" in domsweep("check", "other.toml", cwd=project.folder).stdout
    domsweep("select", "other.toml", "--ranks", 3, cwd=project.folder)
    assert read_csv(project.folder / "out" / "other" / "selection.csv") == expected
    plan = json.loads(domsweep("plan", "other.toml", "--json", cwd=project.folder).stdout)
    assert plan["select"]["tasks"] == plan["select"]["tasks_done"]


def test_no_text_is_offered_twice_nor_one_of_the_targets(project):
    shouted = [{"text": row["text"].upper()} for row in project.rows("b") + project.rows("a")]
    write_jsonl(project.folder / "c.jsonl", shouted + project.rows("c") * 2)
    assert (
        "the sources offer 200 different texts"
        in project.run("select", budget=201, expect=2).stderr
    )
    chosen = {text.lower() for text in texts(project.select(budget=200))}
    assert chosen == texts(project.rows("b") + project.rows("c"))


def test_labels_come_back_alike_in_every_format(project):
    first = project.labelled(project.select())
    tasks = [
        label_studio_task(task, {"choices": [row["label"].title()]})
        for task, row in zip(project.tasks(), first, strict=True)
    ]
    write_csv(project.folder / "back.csv", first[::-1], "utf-16", delimiter=";")
    write_jsonl(project.folder / "back.jsonl", first)
    (project.folder / "export.json").write_text(json.dumps(tasks, indent=2))
    plain = [{"id": n, "text": row["text"], "label": row["label"]} for n, row in enumerate(first)]
    (project.folder / "min.json").write_text(json.dumps(plain))

    seconds = []
    for name in ("back.csv", "back.jsonl", "export.json", "min.json"):
        assert (
            "given 120 training rows"
            in project.run("select", "--labelled", name, "--method=dal-e").stdout
        )
        seconds.append(read_csv(project.out / "selection.csv"))
    assert all(second == seconds[0] for second in seconds)
    assert not texts(seconds[0]) & texts(first)


def test_labels_typed_into_the_selection_are_kept_round_after_round(project):
    seen = set()
    for _ in range(3):
        rows = project.select()
        assert not texts(rows) & seen
        write_csv(project.out / "selection.csv", project.labelled(rows[:15]) + rows[15:])
        seen |= texts(rows[:15])
    assert len(list((project.out / "labelled").iterdir())) == 2
    assert "and 45 labelled since" in project.run("train").stdout


def test_formulas_stay_text_and_come_back_unchanged(project):
    odd = ["=1+1", "+ good", "- bad", "@you", "'=quoted", "'plain", "0012", 'a,"b"\r\nc; é']
    write_jsonl(project.folder / "odd.jsonl", [{"text": text} for text in odd])
    project.files = ["--target", "mine.csv", "--source", "odd.jsonl"]
    rows = project.select(budget=len(odd))
    assert texts(rows) == {"'" + text for text in odd[:5]} | set(odd[5:])
    assert texts(task["data"] for task in project.tasks()) == set(odd)

    ways = {
        "clean": [{"text": task["data"]["text"], "label": "good"} for task in project.tasks()],
        "mangled": [row | {"text": "#NAME?", "label": "good"} for row in rows],
    }
    models = set()
    for name, back in ways.items():
        write_jsonl(project.folder / f"{name}.jsonl", back)
    write_csv(project.folder / "saved.csv", [row | {"label": "good"} for row in rows])
    for name in ("clean.jsonl", "mangled.jsonl", "saved.csv"):
        project.run("train", "--labelled", name)
        models.add((project.out / "model" / "model.safetensors").read_bytes())
    assert len(models) == 1
    assert len(list(project.out.glob("store/weights-*"))) == 1


def test_doubtful_labels_are_refused_and_nothing_is_lost(project):
    rows = project.select()
    tasks = project.tasks()

    def refusal(back):
        (project.folder / "back.json").write_text(json.dumps(back))
        return project.run("select", "--labelled", "back.json", expect=2).stderr

    assert 'back.json:1: the label "god" looks like a slip' in refusal([rows[0] | {"label": "god"}])
    assert "no usable rows in back.json" in refusal(rows)
    assert 'but back.json:2 as "bad"' in refusal(
        [rows[0] | {"label": "good"}, rows[0] | {"label": "bad"}]
    )
    assert "has 2 choices" in refusal([label_studio_task(tasks[0], {"choices": ["good", "bad"]})])
    assert "no usable" in refusal(
        [label_studio_task(tasks[0], {"choices": ["bad"]}, cancelled=True)]
    )
    assert read_csv(project.out / "selection.csv") == rows


def test_rows_held_back_stay_out_of_training_even_if_they_come_back(project):
    done = project.run("train", "--labelled", "mine.csv", "--set=select.holdout=0.2")
    assert "100 left out as the text has a label already" in done.stderr
    assert "80 rows of mine and 0 labelled since" in done.stdout


def test_dal_t_stands_in_when_the_model_makes_too_few_errors(project):
    easy = [{"text": f"{word} {word} {n}", "label": word} for n in range(8) for word in "xy"]
    write_csv(project.folder / "mine.csv", easy)
    shown = project.run("select", "--method", "even/dal-e", "--set", "train.epochs=40").stdout
    assert "so even/dal-t was used" in shown
    write_csv(project.folder / "mine.csv", easy[:6])
    before = (project.out / "selection.csv").read_bytes()
    assert "has no answer" in project.run("select", "--method", "dal-e", expect=1).stdout
    assert (project.out / "selection.csv").read_bytes() == before


def test_dal_t_does_not_hide_a_model_that_diverged(project):
    done = project.run("select", "--method", "dal-e", "--set", "train.learning_rate=1e30", expect=1)
    assert "diverged" in done.stdout


def test_every_further_method_selects_and_runs_in_a_grid(study):
    methods = ["margin", "core-set", "badge", "cal", "dsir", "even", "shares/knn+margin"]
    methods += ["rca-smooth/dal-t", "search/badge", "dal-t+conf-asc+knn"]
    settings = [f"grid.methods={methods}", "shares={b=3, c=1}", "select={target='a', budget=20}"]
    assert "needs a finished search for a" in study.run("grid", *settings, expect=2).stderr
    study.run("search")
    study.run("grid", *settings)
    from_b = {row["method"]: int(row["n_b"]) for row in study.rows("grid")}
    best = max(study.rows("search"), key=lambda row: float(row["dev"]))
    assert (from_b["even"], from_b["shares/knn+margin"]) == (10, 15)
    assert from_b["search/badge"] == round(int(best["n_b"]) * 20 / 30)
    assert study.newly_run("grid", *settings, "grid.budgets=[20,30]").count("trial") <= len(methods)
    assert "now for testing" in study.run("grid", *settings, "split.seed=1", expect=2).stderr

    for method in methods:
        study.run("select", *settings, f"select.method={method}", "split.pool=80")
        assert len(read_csv(study.out / "selection.csv")) == 20
    assert 'did you mean "margin"' in study.run("grid", "grid.methods=knn+margni", expect=2).stderr


def test_the_target_is_needed_and_a_folder_is_a_source(project):
    assert "--target FILE" in domsweep("select", expect=2).stderr
    expected = texts(project.select("--source", "b.csv", "--method", "knn", budget=200))
    (project.folder / "all" / "more").mkdir(parents=True)
    shutil.move(project.folder / "b.csv", project.folder / "all")
    shutil.move(project.folder / "c.jsonl", project.folder / "all" / "more")
    project.files = ["--target", "mine.csv", "--source", "all"]
    assert texts(project.select("--method", "knn", budget=200)) == expected
