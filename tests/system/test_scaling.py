import json

import h5py
import pytest

from support.study import domsweep

SMALL = ["search.increment=30", "train.epochs=2"]


def test_every_series_is_measured_once_and_adds_up(study):
    assert study.run("scaling", *SMALL).stdout.count("Measured scaling") == 1
    rows = study.rows("scaling")
    assert [(row["parallelism"], row["mode"], row["ranks"], row["tasks"]) for row in rows] == [
        (
            parallelism,
            mode,
            ranks,
            "4" if (parallelism, mode, ranks) == ("sweep", "weak", "2") else "2",
        )
        for parallelism in ("sweep", "data")
        for mode in ("strong", "weak")
        for ranks in "12"
    ]
    for one, two in zip(rows[::2], rows[1::2], strict=True):
        assert 0 <= float(two["idle"]) < 100
        assert float(two["efficiency"]) == pytest.approx(50 * float(two["speedup"]), abs=0.01)
        work = float(two["speedup"]) * float(two["seconds"]) / float(one["seconds"])
        assert work == pytest.approx(
            1 if two["mode"] == "strong" else 2, rel=0.01 if two["parallelism"] == "sweep" else 0.1
        )
    with h5py.File(study.out / "results.h5") as results:
        assert list(results["scaling/scores/seconds"]) == [float(row["seconds"]) for row in rows]

    study.run("scaling", *SMALL)
    assert study.rows("scaling") == rows
    assert list(study.out.glob("store/*.scratch")) == []


def test_plan_calibrates_and_says_that_it_simulates(study):
    shown = study.run("plan").stdout
    assert shown.count("Simulated time") == 2
    assert "as timed here on CPU" in shown
    assert not study.out.exists()


def test_equal_tasks_take_as_many_rounds_as_they_must(study):
    arguments = study.arguments("plan", ["search.increment=30", "seeds=[0,1,2,3]"])
    plan = json.loads(domsweep(*arguments, "--json", "--tflops", 1e-6).stdout)["search"][
        "simulated"
    ]
    hours = [run["hours"] for run in plan["runs"]]
    assert [hours[0] / each for each in hours] == pytest.approx([1, 2, 4, 8, 8], rel=1e-3)
    assert plan["useful_ranks"] == 8


def test_the_papers_search_keeps_256_ranks_busy_in_simulation(tmp_path):
    from bench.simulate_paper import simulate

    (run,) = simulate(tmp_path, "256", "model.name=builtin:tiny")
    assert run["busy"] >= 95
