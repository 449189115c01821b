"""No label that someone gave is lost, ignored, respelled or tied to another text."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import openpyxl
import pytest

from support.labelling import Project, write_csv, write_jsonl
from support.study import ENDLESS_TRIALS, PROGRAM, domsweep, read_csv


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def check(project, *options, **expectations):
    """Reads the labels as `select` and `train` do."""
    done = domsweep(
        "check", *project.files, "--model=builtin:tiny", "--embedding=builtin:hashed",
        "--budget=20", *options, cwd=project.folder, **expectations,
    )  # fmt: skip
    return done.stdout + done.stderr


def training_rows(said):
    return int(re.search(r"dev, (\d+) train", said)[1])


def fill_in(project, rows=None, **how):
    rows = project.labelled(rows or read_csv(project.out / "selection.csv"))
    write_csv(project.out / "selection.csv", rows, **how)
    return rows


def test_a_folder_takes_no_other_target(project):
    fill_in(project, project.select())
    (project.folder / "other").mkdir()
    write_csv(project.folder / "other" / "mine.csv", project.rows("z", labelled=True))
    project.files[1] = "other/mine.csv"
    assert "out/mine was made for another target: mine.csv" in project.run("train", expect=2).stderr
    assert not (project.out / "model").exists()
    shutil.copy(project.out / "selection.csv", project.folder / "other")
    assert training_rows(check(project, "--out=other")) == 120


def test_a_folder_takes_no_other_target_while_its_first_run_is_at_work(project):
    (project.folder / "other").mkdir()
    write_csv(project.folder / "other" / "mine.csv", project.rows("z", labelled=True))
    endless = [PROGRAM, "train", *project.files, "--model=builtin:tiny", f"--set={ENDLESS_TRIALS}"]
    with subprocess.Popen(endless, cwd=project.folder, stderr=subprocess.PIPE, text=True) as first:
        try:
            next(line for line in first.stderr if "train: " in line)
            project.files[1] = "other/mine.csv"
            assert "was made for another target: mine.csv" in project.run("select", expect=2).stderr
            project.files[1] = "mine.csv"
            assert len(project.select()) == 20
        finally:
            first.kill()


def test_two_selects_at_once_keep_the_labels(project):
    project.out.mkdir(parents=True)
    fill_in(project, project.rows("b")[:20])
    filled = (project.out / "selection.csv").read_bytes()
    # Each rename waits, as on a slow disk, so both runs see the filled file.
    slow = project.folder / "slow.c"
    slow.write_text(
        "#include <fcntl.h>\n#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\n"
        "int rename(const char *from, const char *to) {\n"
        '  if (strstr(to, "selection") && strstr(to, ".csv")) usleep(300000);\n'
        "  return renameat(AT_FDCWD, from, AT_FDCWD, to);\n}\n"
    )
    library = project.folder / "slow.so"
    domsweep(
        "-shared", "-fPIC", slow, "-o", library, program=shutil.which("x86_64-conda-linux-gnu-gcc")
    )
    variables = os.environ | {"LD_PRELOAD": str(library)}
    with ThreadPoolExecutor() as runs:
        done = list(runs.map(lambda _: project.run("select", env=variables), range(2)))
    assert all("given 120 training rows" in each.stdout for each in done)
    assert [file.read_bytes() for file in (project.out / "labelled").iterdir()] == [filled]


def test_a_linked_selection_keeps_its_round(project):
    project.select()
    link, shared = project.out / "selection.csv", project.folder / "shared.csv"
    link.rename(shared)
    link.symlink_to("../../shared.csv")
    project.select(budget=10)
    assert len(read_csv(shared)) == 10

    filled = fill_in(project)
    project.select()
    assert read_csv(shared) == filled
    assert [read_csv(file) for file in (project.out / "labelled").iterdir()] == [filled]


def test_what_lies_about_in_the_folder_blocks_nothing(project):
    first = project.select()
    write_csv(project.out / "selection.csv", first, "utf-8-sig")
    shutil.rmtree(project.out / "logs")
    (project.out / "labelled").mkdir()
    for name in (".DS_Store", "notes.ods", "empty.csv"):
        (project.out / "labelled" / name).touch()
    project.files = ["--target", "mine.csv", "--source", "."]
    said = project.run("select", budget=10).stderr
    assert "labelled/notes.ods is not read" in said
    assert f"{project.folder.name}: 300 rows read" in said


def test_an_earlier_rounds_garbled_texts_are_restored_once_their_source_is_gone(project):
    write_jsonl(project.folder / "odd.jsonl", [{"text": f"Köln {n}"} for n in range(20)])
    project.files = ["--target", "mine.csv", "--source", "odd.jsonl"]
    rows = [row | {"label": "good"} for row in project.select()]
    for row in rows:
        row["text"] = row["text"].encode().decode("cp1252")
    rows[0]["text"] = "[city] 0"
    write_csv(project.out / "selection.csv", rows)
    project.files[-1] = "b.csv"
    project.select()
    said = check(project)
    assert "19 with the text restored by its id; 1 with the text edited" in said
    assert training_rows(said) == 120


def test_labels_keep_their_spelling_and_rows_their_own_columns(project):
    spelled = {"good": "Très Bon", "bad": "-1"}
    project.files.append('--set=labels=["-1", "Très Bon"]')
    project.truth = {text: spelled[label] for text, label in project.truth.items()}
    own = {}
    for name in ("mine", "b"):
        rows = read_csv(project.folder / f"{name}.csv")
        own |= {row["text"]: f"00{n}" for n, row in enumerate(rows)}
        rows = project.labelled(rows)
        write_csv(
            project.folder / f"{name}.csv",
            [{"ID": own[row["text"]]} | row | {"note": "=1+1", "annotator": "x"} for row in rows],
        )
    selected = project.select()
    ours = ["rank", "domain", "id", "score", "text", "label", "file", "line"]
    assert list(selected[0]) == [
        *ours,
        "suggestion",
        "own_ID",
        "own_label",
        "note",
        "own_annotator",
    ]
    assert {row["note"] for row in selected} == {"'=1+1", ""}
    assert [row["own_ID"] for row in selected] == [own.get(row["text"], "") for row in selected]
    interface = ElementTree.parse(project.out / "label-studio.xml")
    assert [choice.get("value") for choice in interface.iter("Choice")] == ["-1", "Très Bon"]

    book = openpyxl.load_workbook(project.out / "selection.xlsx")
    header, *rows = book.active.iter_rows()
    assert [cell.value for cell in header] == list(selected[0])
    assert {(row[11].value, row[11].data_type) for row in rows if row[11].value} == {("=1+1", "s")}
    for row in rows[:15]:
        row[5].value = project.truth[row[4].value].upper()
    book.save(project.out / "selection.xlsx")
    assert "and 15 labelled since" in project.run("train").stdout

    config = json.loads((project.out / "model" / "config.json").read_text())
    assert config["id2label"] == {"0": "-1", "1": "Très Bon"}
    predictions = read_csv(project.out / "predictions.csv")
    assert list(predictions[0])[:6] == ["id", "text", "label", "prediction", "own_ID", "note"]
    for row in predictions:
        assert (row["label"], row["own_ID"]) == (project.truth[row["text"]], own[row["text"]])
        assert row["prediction"] in spelled.values()
