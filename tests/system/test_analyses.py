"""The reducer's tables, worked out again from the raw scores."""

from collections import defaultdict

import h5py
import numpy as np
import ot
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from support.study import Study, generate_rows

GRID = [
    "seeds=[0,1,2]",
    "grid.targets=['a','b','c']",
    "grid.budgets=[20,30]",
    "grid.distance_rows=50",
]
GRID += [
    "grid.methods=['random','conf-asc','entr-desc','eng-desc','knn']",
    "grid.domains_or_examples='knn'",
]
SEARCH = ["seeds=[0,1,2]", "search.fresh_seeds=3"]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("analyses"))
    study.run("search", *SEARCH)
    study.run("grid", *GRID, "published.gain.knn=1.5")
    return study


def table(study, name, **wanted):
    return [row for row in study.rows(name) if wanted.items() <= row.items()]


def numbers(rows, *columns):
    return np.array([[float(row[column]) for column in columns] for row in rows]).squeeze()


def near(values):
    return pytest.approx(values, abs=2e-4)


def scores(study, method, column="test"):
    """By target, budget and seed."""
    return numbers(table(study, "grid", method=method), column).reshape(3, -1, 3)


def moderated_interval(by_seed, method, tail):
    every = np.array(list(by_seed.values()))
    count, freedom = len(every), every.shape[1] - 1
    own = stats.sem(every - every.mean(0), 1) ** 2 * count / (count - 1)
    prior = min(2, freedom)
    raised = np.maximum(own, (freedom * own + prior * own.mean()) / (freedom + prior))
    pair = raised[[list(by_seed).index(name) for name in (method, "random")]]
    welch = (freedom + prior) * pair.sum() ** 2 / np.square(pair).sum()
    gain = np.mean(by_seed[method] - by_seed["random"])
    return stats.t.interval(1 - 2 * tail, welch, gain, pair.sum() ** 0.5)


def test_gains_boxes_and_curves(done):
    gains = scores(done, "knn") - scores(done, "random")
    overall = table(done, "analysis/grid/gains", method="knn", target="")
    assert numbers(overall, "gain", "published") == near([gains.mean(), 1.5])
    methods = [row["method"] for row in table(done, "analysis/grid/gains", target="")]
    by_seed = {method: scores(done, method)[1].mean(0) for method in [*methods, "random"]}
    own = moderated_interval(by_seed, "knn", 0.025 / (4**0.87 * 3))
    assert numbers(
        table(done, "analysis/grid/gains", method="knn", target="b"), "low", "high"
    ) == near(own)

    over_none = (scores(done, "knn") - scores(done, "none")).mean(2)
    box = numbers(
        table(done, "analysis/grid/boxes", method="knn"), "least", "first_quartile", "greatest"
    )
    assert box == near(np.quantile(over_none, [0, 0.25, 1]))
    assert numbers(table(done, "analysis/grid/curves", method="knn"), "gain") == near(
        over_none.mean(0)
    )
    worst = table(done, "analysis/grid/domains_or_examples", rows="worst")
    assert numbers(worst, "gain") == near(
        (scores(done, "knn:worst") - scores(done, "knn:random")).mean()
    )
    shares = table(done, "analysis/grid/allocations", method="knn", target="c", source="b")
    assert numbers(shares, "share") == near(100 * scores(done, "knn", "n_b")[2].mean(1) / [20, 30])


def test_agreement_matches_scipy_on_the_stored_rankings(done):
    def by_id(ranking):
        return ranking["place"][:][ranking["id"][:].argsort()]

    with h5py.File(done.out / "results.h5") as results:
        taus = [
            stats.kendalltau(
                *(by_id(own[f"{name}/{seed}"]) for name in ("knn", "eng-desc"))
            ).statistic
            for own in results["grid/rankings"].values()
            for seed in range(3)
        ]
    rows = table(done, "analysis/grid/agreement")
    found = {(row["method"], row["other"]): row for row in rows}
    assert float(found["knn", "eng-desc"]["tau"]) == pytest.approx(np.mean(taus), abs=0.005)
    assert found["knn", "random"]["tau"] == "0"
    within = [row for row in rows if not {row["method"], row["other"]} & {"knn", "random"}]
    assert (min(numbers(within, "scaled")), max(numbers(within, "scaled"))) == (0, 1)


def test_distances_match_pot_on_the_stored_embeddings(done):
    with h5py.File(done.out / "results.h5") as results:
        a, b, c = (results[f"grid/embeddings/{name}/pool_0000/values"][:50] for name in "abc")
    to_a, to_c, pooled = (ot.emd2([], [], cdist(b, other)) for other in (a, c, np.vstack([a, c])))
    assert numbers(table(done, "analysis/grid/distances", target="b"), "distance") == near(
        [to_a, to_c]
    )
    gaps = table(done, "analysis/grid/gaps", target="b", method="knn")
    found = {row["aggregate"]: float(row["distance"]) for row in gaps}
    assert [found["pooled"], found["minimum"]] == near([pooled, min(to_a, to_c)])
    means = {
        m: scores(done, m)[1].mean() for m in ("random", "conf-asc", "entr-desc", "eng-desc", "knn")
    }
    assert float(gaps[0]["gap"]) == near(max(means.values()) - means["knn"])
    assert len(done.stored("distance")) == 3 + 3


def test_the_mixture_is_chosen_on_dev_and_scored_on_fresh_seeds(done):
    by_mixture = defaultdict(list)
    for row in done.rows("search"):
        by_mixture[row["n_b"]].append(row)
    means = {n_b: numbers(rows, "dev", "test").mean(0).round(4) for n_b, rows in by_mixture.items()}
    fresh = table(done, "analysis/search/fresh_scores", n_b=max(means, key=lambda n: means[n][0]))
    assert not {row["seed"] for row in fresh} & set("012")

    (chosen,) = table(done, "analysis/mixture_or_method")
    tests = [test for _, test in means.values()]
    assert numbers([chosen], "test", "plain_maximum", "mean") == near(
        [numbers(fresh, "test").mean(), max(tests), np.mean(tests)]
    )
    assert float(chosen["low"]) < float(chosen["test"]) < float(chosen["high"])
    assert float(chosen["method_test"]) == near(scores(done, chosen["method"])[0, 1].mean())
    # Along one line of mixtures, the three steps towards b sum to the difference of its ends.
    value = numbers(table(done, "analysis/search/marginal", source="b"), "value")
    assert value == near((means["30"][1] - means["0"][1]) / 3 / 2)


def test_a_grid_on_other_data_is_not_set_beside_the_search(study):
    study.run("search", "search.fresh_seeds=2")
    study.write("b", generate_rows("other"))
    study.run("grid", "grid.budgets=30")
    assert table(study, "analysis/mixture_or_method")[0]["method"] == ""


def test_a_grid_that_trained_otherwise_is_not_set_beside_the_search(study):
    study.run("search", "search.fresh_seeds=2")
    study.run("grid", "grid.budgets=30", "grid.methods=random", "train.ranks_per_trial=2", ranks=2)
    assert table(study, "analysis/mixture_or_method")[0]["method"] == ""
    study.run("grid", "grid.budgets=30", "grid.methods=random")
    assert table(study, "analysis/mixture_or_method")[0]["method"] == "random"


def test_finalists_do_not_depend_on_the_ranks_and_are_not_run_again(done):
    other = done.folder / "other"
    done.run("search", *SEARCH, ranks=3, out=other)
    for file in (done.out / "analysis" / "search").iterdir():
        assert file.read_bytes() == (other / "analysis" / "search" / file.name).read_bytes()
    assert "(0 run," in done.run("search", *SEARCH).stderr
