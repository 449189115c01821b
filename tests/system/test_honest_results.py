"""No leak, no choice made on test scores, no uncounted row, and text that stays text."""

import h5py
import numpy as np

from support.study import generate_rows

SETTINGS = "train.learning_rate=[1e-5,3e-4,1e-3,3e-3]"


def rows_of(study, domain, split):
    """Positions in the domain's file, found through results.h5."""
    with h5py.File(study.out / "results.h5") as results:
        examples = results[f"grid/examples/{domain}"]
        return examples["line"][:][examples[split][:]] - 2


def test_no_copy_of_a_target_text_is_ranked(study):
    copies = [[f"  {text.upper()} ", label] for text, label in generate_rows("a")]
    study.write("b", generate_rows("b", 30) + copies)
    assert "has the same text: 120 of b" in study.run("grid", "split.pool=150").stderr
    with h5py.File(study.out / "results.h5") as results:
        b, c = results["grid/examples/b"], results["grid/examples/c"]
        allowed = [*b["id"][:][b["line"][:] < 32], *c["id"]]
        assert len(results["grid/rankings/a"]) == 4
        for method in results["grid/rankings/a"].values():
            assert sorted(method["0/id"]) == sorted(allowed)


def test_test_labels_change_test_scores_and_nothing_else(study):
    study.run("grid", SETTINGS)
    before = study.rows("grid")
    rows = generate_rows("a")
    for position in rows_of(study, "a", "test"):
        rows[position][1] ^= 1
    study.write("a", rows)

    assert study.newly_run("grid", SETTINGS) == []
    for old, new in zip(before, study.rows("grid"), strict=True):
        assert (new["dev"], new["learning_rate"]) == (old["dev"], old["learning_rate"])
        assert round(float(old["test"]) + float(new["test"]), 3) == 100


def test_a_cell_reports_its_best_setting_on_dev(study):
    study.run("grid", SETTINGS)
    with h5py.File(study.out / "results.h5") as results:
        trials = {name: column[:] for name, column in results["grid/trials"].items()}
    for row in study.rows("grid"):
        (own,) = np.nonzero(trials["method"] == row["method"].encode())
        assert len(own) == 4
        best = own[trials["dev"][own].argmax()]
        for column in ("dev", "test", "learning_rate"):
            assert float(row[column]) == trials[column][best]


def test_the_target_only_cell_is_the_same_with_or_without_the_shared_model(study):
    study.run("grid", "grid.methods=conf-asc")
    study.run("grid", "grid.methods=none", out=study.folder / "alone")
    (alone,) = (study.folder / "alone").glob("store/trial-*.h5")
    assert alone.read_bytes() == (study.out / "store" / alone.name).read_bytes()


def test_knn_ranks_the_stored_embeddings_and_the_csv_counts_its_picks(study):
    study.run("grid", "grid.methods=knn", "split.pool=5000")
    with h5py.File(study.out / "results.h5") as results:
        embeddings = results["grid/embeddings"]
        centre = embeddings["a/train/values"][:].mean(0)
        cosines = {}
        for shard in (embeddings["b/pool_0000"], embeddings["c/pool_0000"]):
            scores = shard["values"][:] @ centre / np.linalg.norm(centre)
            cosines |= dict(zip(shard["id"], scores, strict=True))
        ranking = results["grid/rankings/a/knn/0"]
        np.testing.assert_allclose(ranking["score"], [cosines[i] for i in ranking["id"]], atol=1e-6)
        assert (np.diff(ranking["score"]) <= 0).all()
        from_b = np.isin(ranking["id"][:20], results["grid/examples/b/id"]).sum()
    row = study.rows("grid")[0]
    assert [int(row[f"n_{name}"]) for name in "abc"] == [0, from_b, 20 - from_b]


def test_check_and_the_log_count_every_row_left_out_or_altered(study):
    odd = [["", 1], ["unlabelled", ""], ["neutral", 3], ["stars", 5], ["word " * 200, 1]]
    study.write("b", generate_rows("b", 50) + odd)
    label_map = 'domains.b.label_map={0=0, 1=1, 3="", 5=1}'
    expected = (
        "b: 55 rows read; 1 left out with no text; 1 left out with no label; "
        "1 left out by label_map; 1 relabelled by label_map; 1 truncated to 128 tokens"
    )
    assert expected in study.run("check", label_map).stdout
    study.run("search", label_map)
    assert expected in (study.out / "logs" / "search.log").read_text()


def test_a_domains_name_stays_text(study):
    name = "=../1+1,$(x)"
    study.config.write_text(study.config.read_text().replace("\na = ", f'\n"{name}" = '))
    study.run("grid", f'grid.targets=["{name}"]', "search.targets=b", ranks=2)
    assert {row["target"] for row in study.rows("grid")} == {"'" + name}
    with h5py.File(study.out / "results.h5") as results:
        assert results["grid/scores/target"].asstr()[0] == name
        assert list(results["grid/rankings"]) == [name.replace("/", "%2F")]
