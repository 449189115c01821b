"""Every method through `grid`, for both tasks."""

import json
import random

import h5py
import numpy as np
import pytest

from support.answers import write_mrqa
from support.public_data import ROOT, data_path
from support.small_bert import write_bert
from support.study import domsweep, generate_rows

ALL = "grid={targets='a', budgets=20, distance_rows=0}"
QA = ["task=qa", *(f"domains.{name}={name}.jsonl" for name in "abc"), "model.max_length=24"]
QA.append("grid.methods=random")


def write_questions(study, name, wrong=False):
    draw = random.Random(name)
    questions = []
    for number in range(120):
        words = [f"{name}{draw.randrange(30)}" for _ in range(draw.randrange(8, 24))]
        place = draw.randrange(len(words))
        words[place] = f"key is v{draw.randrange(20)}x"
        answer = words[place].split()[-1] if draw.random() < 0.7 and not wrong else f"n{number}"
        questions.append(("what is the key", f"{' '.join(words)} n{number}", answer))
    write_mrqa(study.folder / f"{name}.jsonl", questions)


@pytest.fixture
def qa_study(study):
    for name in "abc":
        write_questions(study, name)
    return study


def rankings(out):
    with h5py.File(out / "results.h5") as results:
        return {
            name: {key: column[:] for key, column in method["0"].items()}
            for name, method in results["grid/rankings/a"].items()
        }


def orders(out):
    return {name: list(ranking["id"]) for name, ranking in rankings(out).items()}


@pytest.mark.parametrize(
    ("name", "cells", "mixtures"), [("sentiment", 408 + 48, 1680), ("qa", 342 + 36, 420)]
)
def test_the_papers_presets_are_planned_without_data_or_model(tmp_path, name, cells, mixtures):
    """The paper's cells, and two more arms of one method for "domains or examples"."""
    done = domsweep("plan", ROOT / "configs" / f"paper-{name}.toml", "--json", cwd=tmp_path)
    assert "no winner" not in done.stderr
    plan = json.loads(done.stdout)
    assert (plan["grid"]["cells"], plan["search"]["mixtures"]) == (cells, mixtures)
    assert list(tmp_path.iterdir()) == []


def test_shared_work_is_done_once_and_each_method_sorts_its_way(study):
    kinds = study.newly_run("grid", ALL)
    # Readings: two pools, half B and dev. Embeddings: two pools and the target, of both kinds.
    shared = {"weights": 2, "readings": 4, "disagreement": 2, "embeddings": 6, "child": 2}
    assert {kind: kinds.count(kind) for kind in kinds} == shared | {
        "ranking": 17,
        "trial": 18,
        "agreement": 1,
    }

    found = rankings(study.out)
    for name, ranking in found.items():
        ascending = name.endswith("-asc") or name == "rca-smooth"
        assert (np.diff(ranking["score"]) * (1 if ascending else -1) >= 0).all(), name
    by_id = {name: ranking["score"][ranking["id"].argsort()] for name, ranking in found.items()}
    confidence = by_id["conf-asc"]
    entropy = -confidence * np.log(confidence) - (1 - confidence) * np.log(1 - confidence)
    np.testing.assert_allclose(by_id["entr-desc"], entropy, atol=1e-5)
    votes = by_id["bald-asc"] * 20
    np.testing.assert_allclose(votes, votes.round(), atol=1e-4)


def test_passes_disagree_through_dropout_alone(study):
    settings = [f"model.name={write_bert(study.folder / 'bert')}", "train.learning_rate=1e-2"]
    settings.append('grid.methods=["bald-desc", "entr-desc"]')
    study.run("grid", *settings, "model.dropout=0.5")
    assert 0.3 < rankings(study.out)["bald-desc"]["score"][0] <= 0.5

    study.run("grid", *settings, "model.dropout=0")
    bald, entropy = rankings(study.out).values()
    assert not bald["score"].any()
    entropy_of = dict(zip(entropy["id"], entropy["score"], strict=True))
    np.testing.assert_allclose([entropy_of[i] for i in bald["id"]], entropy["score"], atol=1e-6)


def test_a_child_learns_from_soft_labels_where_the_source_resembles_the_target(study):
    study.write("b", [[f"b{number}", number % 2] for number in range(120)])
    study.run("grid", "grid.methods=rca", "train.epochs=12")
    assert (study.rows("grid")[1]["n_b"], study.rows("grid")[1]["n_c"]) == ("0", "20")


@pytest.mark.parametrize("task", ["classification", "qa"])
def test_neither_the_pools_labels_nor_the_order_of_domains_change_a_ranking(qa_study, task):
    study, settings = qa_study, [*(QA if task == "qa" else []), ALL]
    study.run("grid", *settings)
    noise = random.Random(0)
    for name in "bc":
        study.write(name, [[text, noise.randrange(2)] for text, _ in generate_rows(name)])
        write_questions(study, name, wrong=True)
    config = study.config.read_text()
    study.config.write_text(config.replace('b = "b.csv"\nc = "c.csv"', 'c = "c.csv"\nb = "b.csv"'))
    study.run("grid", *settings, out=study.folder / "noisy", ranks=2)
    assert len(orders(study.out)) == (19 if task == "qa" else 17)
    assert orders(study.folder / "noisy") == orders(study.out)


def test_questions_are_learnt_through_a_search_on_any_ranks(qa_study):
    settings = [*QA, "search.budget=80", "search.increment=80", "train.epochs=15"]
    qa_study.run("search", *settings, ranks=2)
    assert qa_study.csv_bytes("search") == qa_study.fresh_bytes("search", *settings)
    assert all(float(row["test_exact_match"]) > 40 for row in qa_study.rows("search"))


def test_a_group_shares_every_kind_of_task(qa_study):
    settings = [*QA, 'grid.methods=["bald-asc", "dal-e-task", "rca"]', "train.epochs=1"]
    settings.append("train.precision=fp32")
    qa_study.run("grid", *settings, "train.ranks_per_trial=2", ranks=2)
    assert qa_study.csv_bytes("grid") == qa_study.fresh_bytes("grid", *settings)


def test_domains_or_examples_keeps_the_counts(study):
    study.run("grid", "grid.methods=knn")
    assert (
        study.newly_run("grid", "grid.methods=knn", "grid.domains_or_examples=knn") == ["trial"] * 2
    )
    rows = study.rows("grid")[:3]
    assert [row["method"] for row in rows] == ["knn", "knn:random", "knn:worst"]
    assert len({(row["n_b"], row["n_c"]) for row in rows}) == 1


def test_fresh_draws_are_other_trainings(study):
    study.run("search")
    assert len(study.newly_run("search", "search.draws=fresh")) == 4


def test_no_passage_is_in_two_splits(study):
    file = data_path("formats/mrqa_SQuAD.jsonl.gz")
    write_questions(study, "b")
    settings = [
        "task=qa",
        f"domains={{a='{file}', b='b.jsonl'}}",
        "grid.methods=none",
        "train.epochs=1",
    ]
    study.run("grid", *settings)
    with h5py.File(study.out / "results.h5") as results:
        examples = results["grid/examples/a"]
        passages = [
            set(examples["line"][:][examples[name][:]]) for name in ("train", "dev", "test")
        ]
    assert len(set.union(*passages)) == sum(map(len, passages)) >= 3


def test_check_counts_what_became_of_each_question(study):
    passage = "Zoë met Ann. Later Ann left. " + "And so on. " * 30
    claims = [("Ann", 8), ("Ann", 17), ("Bob", 0)]
    asked = [
        {"question": f"q{start}", "answers": [{"text": text, "answer_start": start}]}
        for text, start in claims
    ]
    asked.append({"question": "q", "answers": [], "is_impossible": True})
    squad = {"version": "v2.0", "data": [{"paragraphs": [{"context": passage, "qas": asked}]}]}
    (study.folder / "a.json").write_text(json.dumps(squad, indent=2))
    study.config.write_text(
        'task = "qa"\ndomains.a = "a.json"\nmodel = { name = "builtin:tiny", max_length = 64 }'
    )
    assert study.run("check").stdout.splitlines()[-2:] == [
        "a: 4 rows read; 1 left out as unanswerable; 1 left out as the passage lacks the answer; "
        "1 with the answer's offset moved; 2 in several windows",
        "a: the gold spans reach 100.00 f1",
    ]
