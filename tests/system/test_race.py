"""grid.strategy = "race", through the program."""

import collections
import json
import random

import pytest

from support.labelling import write_csv
from support.study import domsweep, generate_rows

SETTINGS = [
    f"seeds={list(range(8))}",
    "model.name=builtin:aoe",
    "train={epochs=10, batch_size=10, learning_rate=0.01}",
    "split={target_train=4, dev=100, test=100, pool=80}",
    "grid.budgets=60",
]
RACE = [*SETTINGS, "grid.strategy=race"]


@pytest.fixture
def planted(study):
    """One source helps and one misleads. One ranking prefers the first, and eight the second."""
    clean = {
        name: [[text, int(text.startswith("good"))] for text, _ in generate_rows(name, 210)]
        for name in "abc"
    }
    for name, rows in clean.items():
        study.write(name, [[text, label ^ (name == "c")] for text, label in rows])
    lines = ["[rankings]"]
    for name in ["good", *(f"bad{n}" for n in range(8))]:
        draw = random.Random(name)
        rows = clean["b" if name == "good" else "c"]
        write_csv(
            study.folder / f"{name}.csv", [{"text": t, "score": draw.random()} for t, _ in rows]
        )
        lines.append(f"{name} = '{name}.csv'")
    methods = ["random", *(line.split()[0] for line in lines[1:])]
    config = study.config.read_text().replace(
        '["random", "conf-asc", "knn", "dal-e"]', str(methods)
    )
    study.config.write_text(config + "\n".join(lines))
    return study


def test_it_names_the_full_grids_winner_from_some_of_its_cells(planted):
    said = planted.run("grid", *RACE, ranks=2).stdout
    assert "The winner is good" in said
    raced = planted.rows("grid")
    assert planted.csv_bytes("grid") == planted.fresh_bytes("grid", *RACE)
    assert planted.newly_run("grid", *RACE) == []
    domsweep("report", planted.out)
    assert "The race has used" in (planted.out / "report.html").read_text()

    trials = len(planted.stored("trial"))
    assert "The winner is good" in planted.run("grid", *SETTINGS).stdout
    assert all(row in planted.rows("grid") for row in raced)
    assert len(planted.stored("trial")) == len(planted.rows("grid"))
    assert trials <= 0.4 * len(planted.rows("grid"))


def test_a_method_without_an_answer_is_not_said_to_be_behind(study):
    settings = ["model.name=builtin:aoe", "seeds=[0, 1, 2, 3, 4]", "grid.strategy=race"]
    said = study.run("grid", *settings).stdout
    assert {row["status"] for row in study.rows("grid") if row["method"] == "dal-e"} > {"undefined"}
    assert len({(row["method"] == "none", row["seed"]) for row in study.rows("grid")}) > 4
    assert "dropped" not in said


def test_a_search_that_gets_every_row_right_still_has_an_interval(planted):
    settings = [
        *SETTINGS,
        "seeds=0",
        "search={targets='a', budget=60, increment=60, fresh_seeds=2}",
    ]
    assert (
        "100.00 on test (95% interval 96.30 to 100.00)" in planted.run("search", *settings).stdout
    )


def test_test_labels_do_not_decide_who_runs_on(planted):
    def seeds_run():
        planted.run("grid", *RACE)
        return collections.Counter(row["method"] for row in planted.rows("grid"))

    before = seeds_run()
    examples = planted.folder / "examples.jsonl"
    domsweep("inspect", "grid", planted.out, "method=none", "seed=0", "--predictions", examples)
    listed = map(json.loads, examples.read_text().splitlines())
    flipped = {row["text"] for row in listed if row["split"] == "test"}
    texts = [text for text, _ in generate_rows("a", 210)]
    planted.write("a", [[t, int(t.startswith("good") != (t in flipped))] for t in texts])
    assert seeds_run() == before
    assert {float(r["test"]) < 50 for r in planted.rows("grid") if r["method"] == "good"} == {True}
