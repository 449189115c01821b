"""Rankings and embeddings that were made elsewhere."""

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.labelling import write_csv, write_jsonl
from support.study import generate_rows, read_csv

POOL = [text for name in "bc" for text, _ in generate_rows(name)]
MINE = ["rankings.mine=mine.csv", "grid.methods=['random', 'mine']"]


def ranked_texts(study, method, seed=0):
    with h5py.File(study.out / "results.h5") as results:
        texts = {}
        for name in "bc":
            rows, examples = (
                read_csv(study.folder / f"{name}.csv"),
                results[f"grid/examples/{name}"],
            )
            texts |= {
                i: rows[n - 2]["text"]
                for i, n in zip(examples["id"], examples["line"], strict=True)
            }
        return [texts[each] for each in results[f"grid/rankings/a/{method}/{seed}/id"]]


def test_a_ranking_from_a_file_scores_as_the_method_that_made_it(study):
    study.run("grid", "grid.methods=knn")
    texts = ranked_texts(study, "knn")
    shouted = [{"Text": f" {text.upper()}", "Rank": texts.index(text)} for text in sorted(texts)]
    write_csv(study.folder / "mine.csv", shouted)
    study.run("grid", "rankings.mine=mine.csv", "grid.methods=['knn', 'mine', 'mine+random']")
    by_method = {row.pop("method"): row for row in study.rows("grid")}
    assert by_method["mine"] == by_method["knn"]
    assert ranked_texts(study, "mine") == texts


def test_scores_may_be_by_target_and_seed_and_of_the_best_rows_alone(study):
    rows = [
        {"target": target, "seed": seed, "text": text, "score": 1 + 1e-12 * sign * place}
        for target, seed, sign in [("a", 0, 1), ("a", 1, -1), ("b", 0, -1)]
        for place, text in enumerate(POOL[:120])
    ]
    pq.write_table(pa.Table.from_pylist(rows), study.folder / "mine.parquet")
    settings = [*MINE, "rankings.mine=mine.parquet", "seeds=[0, 1]"]
    assert "ranks 80 of the pools' 160 rows" in study.run("grid", *settings).stdout
    first, second = (ranked_texts(study, "mine", seed)[:80] for seed in (0, 1))
    assert second == first[::-1] == sorted(first, key=POOL.index)

    assert study.newly_run("grid", *settings) == []
    flipped = [row | {"score": -row["score"]} for row in rows]
    pq.write_table(pa.Table.from_pylist(flipped), study.folder / "mine.parquet")
    assert study.newly_run("grid", *settings).count("trial") == 2


@pytest.mark.parametrize(
    ("contents", "setting", "message"),
    [
        ("text,worth\nx,1\n", "seeds=0", "a column named rank"),
        ("text,score\nx,1\ny,high\n", "seeds=0", 'mine.csv:3: found "high" under score'),
        ("text,score\nx,1\n", "seeds=0", "ranks 0 rows of the pool for a"),
        ("text,score\nx,1\n", "rankings.knn=mine.csv", "a name that no method has"),
        ("text,embedding\nx,1\n", "embedding.name=mine.csv", "mine.csv:2: expected a column"),
        ("text,embedding\nx,[1]\n", "embedding.name=mine.csv", "no embedding for 2"),
    ],
)
def test_a_file_that_will_not_do_is_refused_before_any_work(study, contents, setting, message):
    (study.folder / "mine.csv").write_text(contents)
    assert (
        message
        in study.run("grid", *MINE, "grid.methods=['knn', 'mine']", setting, expect=2).stderr
    )
    assert not study.stored()


@pytest.mark.parametrize("name", ["vectors.parquet", "vectors.jsonl", "vectors.csv"])
def test_embeddings_from_a_file_are_ranked_as_numpy_would(study, name):
    texts = [text for text, _ in generate_rows("a")] + POOL
    vectors = np.random.default_rng(0).normal(size=(len(texts), 8)).astype("f4")
    rows = [{"text": t, "embedding": v} for t, v in zip(texts, vectors.tolist(), strict=True)]
    pq.write_table(pa.Table.from_pylist(rows), study.folder / "vectors.parquet")
    write_jsonl(study.folder / "vectors.jsonl", rows)
    write_csv(study.folder / "vectors.csv", rows)
    study.run("grid", f"embedding.name=['builtin:hashed', '{name}']", "grid.methods=knn")
    assert {row["embedding"] for row in study.rows("grid")} == {"builtin:hashed", name}
    assert study.newly_run("grid", f"embedding.name={name}", "grid.methods=knn") == []

    with h5py.File(study.out / "results.h5") as results:
        examples = results["grid/examples/a"]
        centre = vectors[examples["line"][:][examples["train"][:]] - 2].mean(0)
    cosine = dict(zip(texts, vectors @ centre / np.linalg.norm(vectors, axis=1), strict=True))
    ranked = ranked_texts(study, "knn")
    assert ranked == sorted(ranked, key=cosine.get, reverse=True)

    write_jsonl(study.folder / "vectors.jsonl", [rows[0] | {"embedding": [1] * 8}, *rows[1:]])
    assert "ranking" in study.newly_run("grid", "embedding.name=vectors.jsonl", "grid.methods=knn")
