"""Ways to finish sooner: int8, the shortlist, the race of settings, and a task on each core."""

import os
import re

import h5py
import numpy as np
import pytest
from safetensors.numpy import load_file

from support.small_bert import write_bert
from support.study import domsweep, generate_rows, read_csv

EIGHT_SETTINGS = ["train.learning_rate=[1e-3, 1e-7]", "train.epochs=[3, 2]"]
EIGHT_SETTINGS += ["train.gradient_accumulation=[1, 2]"]
RACE = "train.strategy=race"


def select(study, out, *options):
    files = ["--target=a.csv", "--source=b.csv", "--set=select.budget=20", "--out", out]
    done = domsweep("select", *files, *options, cwd=study.folder)
    return done.stderr, read_csv(study.folder / out / "selection.csv")


def test_select_embeds_in_int8_by_default_with_the_same_bytes_at_any_ranks_and_threads(study):
    write_bert(study.folder / "bert")
    models = ["--model=bert", "--embedding=bert", "--method=knn"]
    ways = {"usual": [], "ranks": ["--ranks=2"], "threads": ["--threads=3"]}
    ways["full"] = ["--set=inference.precision=full"]
    vectors = {}
    for out, options in ways.items():
        select(study, out, *models, *options)
        with h5py.File(study.folder / out / "results.h5") as results:
            vectors[out] = results["select/embeddings/b/pool_0000/values"][()]
    assert np.array_equal(vectors["usual"], vectors["ranks"])
    assert np.array_equal(vectors["usual"], vectors["threads"])
    assert 0 < np.abs(vectors["usual"] - vectors["full"]).max() < 0.05 * vectors["full"].max()


def test_a_study_scores_its_pool_in_int8_only_if_asked_and_trains_as_before(study):
    methods = "grid.methods=['random', 'conf-asc', 'bald-desc']"
    study.run("grid", methods)
    kinds = study.newly_run("grid", methods, "inference.precision=int8")
    assert kinds.count("readings") == kinds.count("disagreement") == 2
    assert "weights" not in kinds


def test_suggestions_are_made_in_int8_by_default_and_hardly_differ(study):
    options = ["--model=builtin:tiny", "--embedding=builtin:hashed", "--method=dsir"]
    usual = select(study, "out", *options)[1]
    log, full = select(study, "out", *options, "--set=inference.precision=full")
    assert "(1 run," in log
    assert sum(a["suggestion"] == b["suggestion"] for a, b in zip(usual, full, strict=True)) >= 19


def test_self_training_reads_the_pool_in_int8_by_default_and_only_the_head_differs(study):
    write_bert(study.folder / "bert")

    def weights(*options):
        files = ["--target=a.csv", "--source=b.csv", "--model=bert", "--set=train.recipe=auto"]
        domsweep("train", *files, *options, cwd=study.folder)
        return load_file(study.folder / "out/a/model/model.safetensors")

    usual, full = weights(), weights("--set=inference.precision=full")
    changed = {name for name in full if not np.array_equal(usual[name], full[name])}
    assert changed == {"classifier.weight", "classifier.bias"}


def test_predict_in_int8_gives_nearly_the_same_answers(study):
    domsweep("train", "--target=a.csv", "--model=builtin:tiny", cwd=study.folder)
    answers = []
    for options in ([], ["--int8"]):
        domsweep("predict", "out/a/model", "b.csv", "--output=p.csv", *options, cwd=study.folder)
        answers.append([float(row["confidence"]) for row in read_csv(study.folder / "p.csv")])
    assert answers[0] != answers[1]
    assert answers[0] == pytest.approx(answers[1], abs=0.02)


@pytest.fixture
def haystack(study):
    """Six rows of a rare class among 3,000, of which the pool's sample takes 100."""
    needles = [[f"refund my parcel number {number}", 2] for number in range(9)]
    study.write("a", generate_rows("a") + needles[:3])
    study.write("b", generate_rows("b", 3000) + needles + needles)
    return ["--model=builtin:tiny", "--embedding=builtin:hashed", "--pool=100"]


def test_the_shortlist_finds_a_rare_class_beyond_the_sample(study, haystack):
    def needles(rows):
        return sorted(row["text"][-1] for row in rows if row["own_label"] == "2")

    assert len(needles(select(study, "without", *haystack)[1])) < 2
    log, rows = select(
        study, "with", *haystack, "--set=select.shortlist=30", "--set=select.budget=100"
    )
    assert "added to the pool's random sample" in log
    assert len(set(needles(rows))) == len(needles(rows)) >= 2
    assert set(needles(rows)) <= set("345678")
    assert [int(row["rank"]) for row in rows] == list(range(1, 101))
    rare_ranks = [int(row["rank"]) for row in rows if row["own_label"] == "2"]
    assert rare_ranks[:2] == [5, 10]  # Whoever labels only the top rows gets a fifth of rare ones.
    lines = (study.folder / "b.csv").read_text().splitlines()
    assert all(lines[int(row["line"]) - 1].startswith(row["text"]) for row in rows)


def test_random_rows_stay_a_random_sample(study, haystack):
    options = [*haystack, "--method=random"]
    with_shortlist = select(study, "with", *options, "--set=select.shortlist=30")[1]
    assert with_shortlist == select(study, "without", *options)[1]


def test_a_race_of_settings_scores_every_mixture_and_the_full_search_reuses_its_work(study):
    settings = [*EIGHT_SETTINGS, "search.increment=2"]
    assert "chosen by a pilot" in study.run("search", *settings, RACE, ranks=2).stdout
    assert study.csv_bytes("search") == study.fresh_bytes("search", *settings, RACE)
    assert [row["learning_rate"] for row in study.rows("search")] == ["0.001"] * 16
    raced = len(study.stored("trial"))
    assert raced <= 0.35 * 16 * 8
    assert len(study.newly_run("search", *settings)) == 16 * 8 - raced


def test_in_a_grid_all_methods_train_the_same_settings_also_under_a_race_of_seeds(study):
    study.run("grid", *EIGHT_SETTINGS, RACE, "grid.strategy=race", "seeds=[0, 1, 2]")
    with h5py.File(study.out / "results.h5") as results:
        columns = ("method", "learning_rate", "epochs", "gradient_accumulation")
        trials = set(zip(*(results[f"grid/trials/{name}"][()] for name in columns), strict=True))
    tried = {
        method: {tuple(rest) for own, *rest in trials if own == method} for method, *_ in trials
    }
    assert tried[b"random"] == tried[b"knn"] == tried[b"conf-asc"]
    assert len(tried[b"random"]) < 3


@pytest.mark.parametrize(("ranks", "sharing"), [(1, 1), (3, 1), (4, 2)])
def test_cells_with_the_same_rows_train_once_and_score_as_each_would_alone(study, ranks, sharing):
    team = f"train.ranks_per_trial={sharing}"
    done = study.run("grid", "grid.methods=['knn', 'knn+knn', 'conf-desc']", team, ranks=ranks)
    assert "Skipped 1 fine-tune " in done.stderr
    together = {row.pop("method"): row for row in study.rows("grid")}
    study.run("grid", "grid.methods='knn+knn'", team, ranks=sharing, out=study.folder / "alone")
    alone = {row.pop("method"): row for row in read_csv(study.folder / "alone" / "grid.csv")}
    assert together["knn"] == together["knn+knn"] == alone["knn+knn"] != together["conf-desc"]


@pytest.mark.parametrize("model", ["builtin:tiny", "builtin:bilstm"])
def test_by_default_each_core_takes_a_task_and_the_results_stay_the_same(study, model):
    environment = {k: v for k, v in os.environ.items() if k != "OMP_NUM_THREADS"}
    log = study.run("grid", f"model.name={model}", env=environment).stderr
    threads = int(re.search(r"with (\d+) thread", log)[1])
    assert ("tasks at a time" in log) == (threads > 1)
    assert study.csv_bytes("grid") == study.fresh_bytes("grid", f"model.name={model}")
