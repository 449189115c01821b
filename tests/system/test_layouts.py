"""What the program says of a file, and the formats that take a library to write."""

import json
import lzma
import os
import subprocess

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from support.labelling import Project, write_csv
from support.study import PROGRAM, domsweep, read_csv

MODELS = ["--model", "builtin:tiny", "--embedding", "builtin:hashed"]


@pytest.fixture
def check(tmp_path):
    def run(target, *options, expect=0):
        done = domsweep("check", "--target", target, *MODELS, *options, cwd=tmp_path, expect=expect)
        return done.stdout + done.stderr

    return run


def test_check_and_a_run_say_what_was_read(tmp_path):
    project = Project(tmp_path)
    rows = project.rows("a", labelled=True)
    rows[0]["label"], rows[1]["label"], rows[2]["label"] = "good", "Good", "NA"
    write_csv(
        tmp_path / "mine.csv",
        [{"Note": row["text"], "grade": row["label"], "label": "x"} for row in rows],
    )
    columns = ["--text", "note", "--label", "grade"]
    shown = project.run("check", *columns).stdout
    assert f'mine.csv:2 is the text "{rows[0]["text"]}" with the label "good"' in shown

    for said in shown, project.run("select", *columns, "--method", "random").stderr:
        assert 'mine.csv as CSV; text from "Note", label from "grade"; not read: "label"' in said
        assert 'c.jsonl as JSON; text from "text"' in said
        assert 'Merged into one label: "Good" (1 row), "good"' in said
        assert '"NA" is likely a blank' in said

    advice = next(line for line in shown.splitlines() if "likely a blank" in line).split(" set ")[1]
    assert "1 left out by label_map" in project.run("check", *columns, "--set", advice).stdout
    slip = project.run("check", "--text", "note", "--label", "graed", expect=2).stderr
    assert 'is "graed", but no file' in slip
    assert 'name one of "grade"' in slip


def write_classes(file, names, codes):
    features = {"label": {"names": names, "_type": "ClassLabel"}, "stars": {"_type": "Value"}}
    table = {"text": [f"{file.stem} {n}" for n in range(len(codes))], "label": codes}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(pa.table(table | {"stars": codes}, metadata=about), file)


def test_parquet_classes_are_read_by_name(tmp_path, check):
    write_classes(tmp_path / "a.parquet", ["good", "bad"], [0, 0, 0, 1, -1])
    write_classes(tmp_path / "b.parquet", ["bad", "good"], [1, 1, 1, 0])
    assert "good:3 bad:1" in check("a.parquet")
    assert "bad:2 good:6" in check("*.parquet")
    assert "-1:1 0:3 1:1" in check("a.parquet", "--label", "stars")
    assert "x:1 y:3" in check("a.parquet", "--set", "domains.a.label_map={0='y', 1='x'}")


def test_xz_is_read_and_a_cut_file_is_an_error(tmp_path, check):
    packed = lzma.compress(b"text,label\nfine,1.1\nbad,1.10\n")
    (tmp_path / "a.csv.xz").write_bytes(packed)
    assert 'Kept apart, though alike as numbers: "1.1", "1.10"' in check("a.csv.xz")
    (tmp_path / "a.csv.xz").write_bytes(packed[:-9])
    assert "cut, corrupt or not xz" in check("a.csv.xz", expect=2)


def write_book(file, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)


def test_an_excel_file_may_have_a_title_and_more_sheets(tmp_path, check):
    table = [["May"], [], ["Text", "Stars"], ["one\ntwo", 4.5], ["no label"], [1984, 5], ["x", 5.0]]
    write_book(tmp_path / "a.xlsx", Notes=[["Read me"]], May=table)
    shown = check("a.xlsx")
    assert "4.5:1 5:2" in shown
    assert 'as the sheet "May", from line 3' in shown
    assert 'not read: the sheet "Notes"' in shown
    assert r'a.xlsx:4 is the text "one\ntwo"' in shown

    write_book(tmp_path / "a.xlsx", May=table, June=[*table, ["y", 1]])
    assert 'set domains.a.sheet to one of "May", "June"' in check("a.xlsx", expect=2)
    assert "1:1 4.5:1 5:2" in check("a.xlsx", "--set", "domains.a.sheet=June")


def test_labels_come_back_from_excel(tmp_path):
    project = Project(tmp_path)
    project.run("select", "--method", "random")
    rows = project.labelled(read_csv(project.out / "selection.csv"))
    write_book(tmp_path / "back.xlsx", Done=[list(rows[0]), *(list(row.values()) for row in rows)])
    assert "120 train" in project.run("check", "--labelled", "back.xlsx").stdout


def test_memory_does_not_follow_a_csv_sources_size(tmp_path):
    def peak_mib(rows):
        with (tmp_path / "big.csv").open("w") as file:
            file.write("id,text,note\n")
            file.writelines(f'{n},"text, {n}",{"x" * 200}\n' for n in range(rows))
        options = ["--target", "mine.csv", "--source", "big.csv", "--pool", "1000", *MODELS]
        with subprocess.Popen([PROGRAM, "check", *options], cwd=tmp_path) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss / 1024

    Project(tmp_path)
    assert peak_mib(400_000) - peak_mib(2000) < 20  # The file has 85 MiB.
