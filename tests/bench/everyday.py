"""The commands of a labelling project with their defaults, at a usual size and ten times that."""

import argparse
import tempfile
from pathlib import Path

import openpyxl
from quality_of_tagging import sentences

from support import labelled_sets
from support.labelled_sets import write_table
from support.study import PROGRAM, read_csv
from support.timing import timed


def write_workbook(file, rows):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("text", "truth"), *rows]:
        sheet.append(row)
    book.save(file)
    return file


def time_project(folder, task, labelled, pool, budget, new):
    """Yields each step's name, seconds and peak MB."""
    out, source = folder / "out", write_table(folder / "pool.csv", pool, ["text", "truth"])
    project = ["--target", write_table(folder / "mine.csv", labelled), "--out", out]
    project += ["--task", task, "--budget", budget, "--source"]
    yield "check", *timed(PROGRAM, "check", *project, source)
    workbook = write_workbook(folder / "pool.xlsx", pool)
    yield "check, from Excel", *timed(PROGRAM, "check", *project, workbook)
    yield "select", *timed(PROGRAM, "select", *project, source)

    rows = [row | {"label": row["truth"]} for row in read_csv(out / "selection.csv")]
    write_table(out / "selection.csv", map(dict.values, rows), rows[0])
    yield "select again", *timed(PROGRAM, "select", *project, source)
    yield "train", *timed(PROGRAM, "train", *project, source)

    texts = write_table(folder / "new.csv", [[text] for text, _ in new], ["text"])
    predict = [PROGRAM, "predict", out / "model", texts, "--output", folder / "answers.csv"]
    yield "predict", *timed(*predict)
    yield "predict --int8", *timed(*predict, "--int8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=["classification", "tagging"])
    parser.add_argument("--times", nargs="+", type=int, default=[1, 10])
    options = parser.parse_args()
    for task in options.tasks:
        rows, pool_rows, budget, new = {
            "classification": lambda: (labelled_sets.requests(), 10_000, 200, 2000),
            "tagging": lambda: (sentences("restaurant"), 700, 50, 500),
        }[task]()
        for times in options.times:
            labelled, pool = rows[: budget * times], rows[budget * times :][: pool_rows * times]
            with tempfile.TemporaryDirectory() as name:
                sizes = labelled, pool, budget * times, rows[-new * times :]
                for step, seconds, megabytes in time_project(Path(name), task, *sizes):
                    print(
                        f"| {task} x {times} | {step} | {seconds:.1f} s | {megabytes:.0f} MB |",
                        flush=True,
                    )
