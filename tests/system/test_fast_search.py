from support.study import generate_rows, read_csv

FAST = ["search.strategy=fast", "search.budget=40", "search.fresh_seeds=2"]


def add_sources(study, count):
    """All but the last mislead."""
    names = ["b", "c", *(f"s{number:02}" for number in range(count - 2))]
    for name in names:
        study.write(
            name, [[text, label ^ (name != names[-1])] for text, label in generate_rows(name)]
        )
    return [f"domains.{name}='{name}.csv'" for name in names], names[-1]


def table(study, name):
    return read_csv(study.out / "analysis" / "search" / f"{name}.csv")


def test_it_finds_the_helpful_source_within_a_tenth_and_whatever_the_ranks(study):
    domains, helpful = add_sources(study, 7)
    settings = [*FAST, *domains, "split.target_train=10", "split.dev=80", "train.epochs=8"]
    assert "the fast search picks" in study.run("search", *settings).stdout
    (pick,) = table(study, "picks")
    assert int(pick[f"n_{helpful}"]) >= 30
    assert len(study.rows("search")) + len(table(study, "heats")) <= 21
    assert not {row["seed"] for row in table(study, "heats")} & {"0", "1000000", "1000001"}

    other = study.folder / "other"
    study.run("search", *settings, ranks=3, out=other)
    for file in [study.out / "search.csv", *study.out.glob("analysis/search/*")]:
        assert file.read_bytes() == (other / file.relative_to(study.out)).read_bytes()
    assert study.newly_run("search", *settings) == []


def test_every_score_is_measured_and_the_exhaustive_search_reuses_it(study):
    settings = ["search.budget=80", "search.fresh_seeds=0"]
    study.run("search", *settings, "search.strategy=fast")
    tried = study.rows("search")
    assert len(study.newly_run("search", *settings)) == 9 - len(tried) > 0
    assert all(row in study.rows("search") for row in tried)


def test_it_takes_a_space_of_forty_million(study):
    domains, _ = add_sources(study, 15)
    settings = [
        *domains,
        "search={targets='a', budget=14, increment=1, fresh_seeds=0}",
        "train.epochs=1",
    ]
    assert "40116600 mixtures" in study.run("search", *settings, expect=2).stderr
    study.run("search", *settings, "search.strategy=fast", "search.trials=40")
    assert 25 < len(study.stored("trial")) <= 40
    assert sum(int(n) for key, n in table(study, "picks")[0].items() if key[:2] == "n_") == 14
