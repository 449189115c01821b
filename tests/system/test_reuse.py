"""What has not changed is not run again, and what has is never reused."""

import json

import pytest

from support.small_bert import random_tensors, write_bert
from support.study import domsweep, generate_rows


def test_a_finished_job_runs_nothing_even_when_moved_or_reordered(study):
    study.run("grid")
    before = study.csv_bytes("grid")
    study.write("moved", generate_rows("b")[::-1])
    assert study.newly_run("grid", "domains.b=moved.csv") == []
    assert study.csv_bytes("grid") == before


def test_a_new_budget_runs_only_its_cells_and_needs_no_weights(study):
    study.run("grid")
    for file in study.out.glob("store/weights-*.h5"):
        file.unlink()
    assert study.newly_run("grid", "grid.budgets=[20,30]") == ["trial"] * 4
    assert study.csv_bytes("grid") == study.fresh_bytes("grid", "grid.budgets=[20,30]")


def test_a_new_target_runs_only_its_cells(study):
    study.run("grid")
    before = study.rows("grid")
    assert study.newly_run("grid", 'grid.targets=["a","b"]').count("trial") == 5
    assert study.rows("grid")[:5] == before
    assert study.newly_run("grid") == []


def test_a_new_source_spares_the_mixtures_without_it(study):
    study.run("search")
    study.write("d", generate_rows("d"))
    assert len(study.newly_run("search", "domains.d=d.csv")) == 10 - 4


@pytest.mark.parametrize("cell", [0, 1], ids=["text", "label"])
def test_one_changed_row_reruns_the_mixtures_that_hold_its_domain(study, cell):
    study.run("search", "split.pool=120")
    rows = generate_rows("b")
    rows[7][cell] = ["another text", 1 - rows[7][1]][cell]
    study.write("b", rows)
    assert len(study.newly_run("search", "split.pool=120")) == 3
    assert study.csv_bytes("search") == study.fresh_bytes("search", "split.pool=120")


def test_changed_pool_labels_rerun_trials_and_no_ranking(study):
    study.run("grid")
    study.write("b", [[text, 1 - label] for text, label in generate_rows("b")])
    assert study.newly_run("grid") == ["trial"] * 4


def test_every_training_setting_is_in_the_key(study):
    study.run("search", "search.increment=30")
    for setting in [
        "seeds=[1]",
        "split.seed=1",
        "split.target_train=41",
        "split.dev=31",
        "split.test=31",
        "split.pool=81",
        "model.max_length=4",
        "model.dropout=0.2",
        "train.learning_rate=2e-3",
        "train.epochs=3",
        "train.batch_size=11",
        "train.gradient_accumulation=2",
    ]:
        assert study.newly_run("search", "search.increment=30", setting) == ["trial"] * 2, setting


def test_an_accumulated_step_is_one_large_batch(study):
    study.run("search", "train.batch_size=20")
    assert study.newly_run("search", "train.gradient_accumulation=2") == []


def test_changed_weights_are_never_reused(study):
    model = f"model.name={write_bert(study.folder / 'bert')}"
    study.run("search", model)
    tensors = random_tensors()
    tensors["pooler.dense.bias"][0] += 1e-3
    write_bert(study.folder / "bert", tensors)
    assert study.newly_run("search", model) == ["trial"] * 4


def test_plan_counts_what_is_done(study):
    study.run("search")
    plan = domsweep(*study.arguments("plan", ["seeds=[0,1]"]), "--json")
    counts = {"mixtures": 4, "fine_tunes": 8, "tasks": 8, "tasks_done": 4}
    assert json.loads(plan.stdout)["search"].items() >= counts.items()
