"""What `train` says of its model."""

import h5py
import pytest
from sklearn.metrics import accuracy_score, f1_score

from support.labelling import Project, write_csv
from support.study import domsweep, read_csv


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def table(project, name):
    return read_csv(project.out / "analysis" / "train" / f"{name}.csv")


def test_no_label_is_held_back_and_selected_rows_are_never_scored(project):
    write_csv(project.out.parents[1] / "back.csv", project.labelled(project.select()))
    said = project.run("train", "--labelled=back.csv").stdout
    assert "trained on 100 rows of mine and 20 labelled since" in said
    accuracy = table(project, "estimate")[0]
    assert (accuracy["basis"], accuracy["rows"]) == ("cross-validation", "100")
    # A fifth of the cues are wrong.
    assert float(accuracy["majority"]) < float(accuracy["low"]) < 80 < float(accuracy["high"])


def test_a_test_set_is_scored_as_scikit_learn_would_and_is_never_selected(project):
    test = project.rows("b", labelled=True)[:60] + project.rows("a", labelled=True)[:5]
    test[0]["label"] = "unheard of"
    write_csv(project.folder / "test.csv", test)
    done = project.run("train", "--test=test.csv")
    assert "5 left out as the text has a label already" in done.stderr
    assert "1 label that no training row has" in done.stdout

    rows = read_csv(project.out / "predictions.csv")
    truth, predicted = ([row[column] for row in rows] for column in ("label", "prediction"))
    scores = {row["metric"]: float(row["estimate"]) / 100 for row in table(project, "estimate")}
    assert len(rows) == 60
    assert scores["accuracy"] == pytest.approx(accuracy_score(truth, predicted), abs=1e-5)
    assert scores["macro_f1"] == pytest.approx(
        f1_score(truth, predicted, average="macro"), abs=1e-5
    )
    by_class = [float(row["f1"]) / 100 for row in table(project, "classes")]
    assert by_class == pytest.approx(f1_score(truth, predicted, average=None), abs=1e-5)
    mistakes = sum(int(row["rows"]) for row in table(project, "confusions"))
    assert mistakes == round(60 * (1 - scores["accuracy"]))

    selected = project.select("--test=test.csv", budget=140)
    assert not {row["text"] for row in selected} & {row["text"] for row in test}


def test_rows_that_chose_the_hyperparameters_are_trained_on_in_the_end(project):
    done = project.run("train", "--set=train.learning_rate=[1e-3,1e-9]")
    assert "trained on 100 rows of mine" in done.stdout
    assert table(project, "estimate")[0]["rows"] == "20"
    with h5py.File(project.out / "results.h5") as results:  # As `submit` passes it on.
        (project.folder / "resolved.toml").write_bytes(results["train/config"][()])
    again = domsweep("train", "resolved.toml", "--out", project.out, cwd=project.folder)
    assert "trained on 100 rows of mine" in again.stdout
    assert "trained on 80 rows" in project.run("train", "--set=select.holdout=0.2").stdout


def test_self_training_sees_neither_the_pools_labels_nor_the_test_rows(project):
    write_csv(project.folder / "test.csv", project.rows("b", labelled=True)[:60])
    assert "guesses at 140 unlabelled rows" in project.run("train", "--test=test.csv").stdout
    write_csv(project.folder / "b.csv", project.rows("b", labelled=True))
    assert "(0 run," in project.run("train", "--test=test.csv").stderr


def test_rare_classes_widen_the_interval_of_macro_f1_downwards(project):
    rows = [row | {"label": row["text"].split()[0]} for row in project.rows("a")]
    rows += [{"text": f"odd thing {n}", "label": "odd"} for n in range(8)]
    write_csv(project.folder / "mine.csv", rows)
    assert "too few to trust" in project.run("train").stdout
    accuracy, macro_f1 = table(project, "estimate")[:2]
    assert float(macro_f1["estimate"]) == 100
    assert float(macro_f1["low"]) == pytest.approx(float(accuracy["low"]) * 3 / 4, abs=1e-3)


def test_a_wrong_label_is_pointed_out_by_file_and_line(project):
    rows = [row | {"label": row["text"].split()[0]} for row in project.rows("a")]
    rows[41]["label"] = {"good": "bad", "bad": "good"}[rows[41]["label"]]
    write_csv(project.folder / "mine.csv", rows)
    project.run("train")
    first = table(project, "doubtful_labels")[0]
    assert (first["file"], first["line"], first["text"]) == ("mine.csv", "43", rows[41]["text"])


def test_threads_and_ranks_change_no_byte_of_the_model(project):
    project.run("train")
    project.run("train", "--out=other", "--threads=3", "--ranks=2")
    for file in ("model/model.safetensors", "analysis/train/estimate.csv"):
        assert (project.out / file).read_bytes() == (project.folder / "other" / file).read_bytes()
