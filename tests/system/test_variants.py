"""Models, recipes, target sizes and split seeds as axes of one study."""

import html
import json
import signal

import h5py
import pytest

from support.study import domsweep, read_csv, wait_until

QUICK = ["grid.methods=['random', 'knn']", "train.epochs=2"]
MODELS = "model.name=['builtin:tiny', 'builtin:aoe']"


def test_each_variant_has_the_rows_of_a_study_of_its_own(study):
    axes = [MODELS, "split.target_train=[40, 20]", "split.seed=[0, 1]"]
    study.run("grid", *QUICK, *axes, ranks=2)
    rows = study.rows("grid")
    assert list(rows[0])[:4] == ["model", "target_train", "split_seed", "target"]
    assert len(rows) == 8 * 3
    assert read_csv(study.out / "analysis" / "grid" / "gains.csv")[0]["model"] == "builtin:aoe"
    plan = json.loads(domsweep(*study.arguments("plan", [*QUICK, *axes]), "--json").stdout)["grid"]
    assert (plan["fine_tunes"], plan["tasks_done"]) == (24, plan["tasks"])

    one = {"model": "builtin:tiny", "target_train": "20", "split_seed": "1"}
    study.run("grid", *QUICK, "split.target_train=20", "split.seed=1", out=study.folder / "one")
    alone = [one | row for row in read_csv(study.folder / "one" / "grid.csv")]
    assert alone == [row for row in rows if one.items() <= row.items()]
    assert study.newly_run("grid", *QUICK, "split.target_train=20", "split.seed=1") == []


def test_a_recipe_brings_its_own_defaults_and_the_stored_config_gives_them_again(study):
    study.config.write_text(study.config.read_text().replace("batch_size = 10", ""))
    study.run("grid", "grid.methods=random", "train.recipe=['plain', 'auto']")
    with h5py.File(study.out / "results.h5") as results:
        for number, size in enumerate((16, 20)):
            assert f"batch_size = {size}" in results[f"grid/variants/{number}/config"].asstr()[()]
        study.config.write_bytes(results["grid/config"][()])
    assert study.newly_run("grid") == []
    assert [row["recipe"] for row in study.rows("grid")] == ["auto"] * 2 + ["plain"] * 2


def test_mixtures_stand_beside_the_methods_of_their_own_variant(study):
    settings = [*QUICK, "search={targets='a', budget=20, increment=20, fresh_seeds=2}"]
    study.run("search", *settings, MODELS)
    study.run("grid", *settings, "grid.methods=['random', 'search']")
    beside = read_csv(study.out / "analysis" / "mixture_or_method.csv")
    assert [(row["model"], bool(row["method"])) for row in beside] == [
        ("builtin:aoe", False),
        ("builtin:tiny", True),
    ]
    domsweep("report", study.out)
    assert "With model builtin:tiny" in (study.out / "tables" / "scores-20.tex").read_text()
    for file in study.out.glob("tables/mixture-or-method-*.tex"):
        model = "builtin:aoe" if "aoe" in file.name else "builtin:tiny"
        assert f"With model {model}" in file.read_text()
    assert "Mixtures (model builtin:aoe)" in html.unescape((study.out / "report.html").read_text())


def test_a_stop_says_which_variants_are_left_and_the_report_has_them_all(study):
    settings = [*QUICK, "split.seed=[0, 1]", f"seeds={list(range(1000))}"]
    process = study.start("grid", *settings)
    wait_until(lambda: study.stored("trial"))
    process.send_signal(signal.SIGUSR1)
    assert process.wait() == 75
    with h5py.File(study.out / "results.h5") as results:
        assert "Not yet begun: 1 variant." in results["grid/caveats"].asstr()[()]

    study.run("grid", *settings, "seeds=0")
    domsweep("report", study.out)
    table = (study.out / "tables" / "variants.tex").read_text()
    assert r"Method & split\_seed 0 & split\_seed 1" in table


@pytest.mark.parametrize(
    ("job", "setting", "message"),
    [
        ("grid", "model.name=['builtin:tiny', './gone']", "no such model folder"),
        ("grid", "split.target_train=[20, 100]", "the target a has 120 usable rows"),
        ("grid", "train.recipe=['plain', 'aut']", 'did you mean "auto"?'),
        ("grid", "split.seed=[1, 1]", "listed twice"),
        ("select", "split.seed=[0, 1]", "only grid and search take a list"),
        ("scaling", "split.seed=[0, 1]", "takes one split_seed"),
    ],
)
def test_a_mistake_in_any_variant_comes_before_any_work(study, job, setting, message):
    assert message in study.run(job, setting, expect=2).stderr
    assert not study.out.exists()
