"""The commands of a labelling project with their defaults, at a usual size and ten times that."""

import argparse
import random
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import openpyxl
from quality_of_other_tasks import genres, intents
from quality_of_spans import QA_SETS, questions
from quality_of_tagging import sentences

from support import labelled_sets
from support.labelled_sets import distinct, write_table
from support.study import PROGRAM, read_csv
from support.timing import timed


@dataclass
class Project:
    task: str
    read_rows: Callable
    budget: int  # As many rows are labelled at the start.
    pool_rows: int
    new_rows: int
    columns: tuple = ("text", "label")


def shuffled(rows):
    return random.Random(0).sample(rows, len(rows))


def pairs():
    return shuffled([tuple(row.values()) for rows in genres(0)[1].values() for row in rows])


def label_sets():
    rows = [row for name in ("banking", "hotels") for row in intents(name)[1][name]]
    return distinct((row["text"], "|".join(row["label"]) or "none") for row in rows)


def all_questions():
    return shuffled([row for name in [*QA_SETS, "new_wiki"] for row in questions(name)])


PROJECTS = {
    "classes": Project("classification", labelled_sets.requests, 200, 10_000, 2000),
    "tags": Project("tagging", lambda: sentences("restaurant"), 50, 700, 500),
    "pairs": Project("classification", pairs, 50, 800, 500, ("text", "text_pair", "label")),
    "label-sets": Project("multilabel", label_sets, 50, 250, 300),
    "questions": Project("qa", all_questions, 20, 200, 50, ("question", "context", "answer")),
}


def write_workbook(file, rows, header):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [header, *rows]:
        sheet.append(row)
    book.save(file)
    return file


def time_project(folder, project, times):
    """Yields each step's name, seconds and peak MB."""
    rows, budget, out = project.read_rows(), project.budget * times, folder / "out"
    *inputs, label = project.columns
    pool = rows[budget:][: project.pool_rows * times]
    source = write_table(folder / "pool.csv", pool, [*inputs, "truth"])
    options = ["--target", write_table(folder / "mine.csv", rows[:budget], project.columns)]
    options += ["--out", out, "--task", project.task, "--budget", budget, "--source"]
    yield "check", *timed(PROGRAM, "check", *options, source)
    workbook = write_workbook(folder / "pool.xlsx", pool, [*inputs, "truth"])
    yield "check, from Excel", *timed(PROGRAM, "check", *options, workbook)
    yield "select", *timed(PROGRAM, "select", *options, source)

    filled = [row | {label: row["truth"]} for row in read_csv(out / "selection.csv")]
    write_table(out / "selection.csv", map(dict.values, filled), filled[0])
    yield "select again", *timed(PROGRAM, "select", *options, source)
    yield "train", *timed(PROGRAM, "train", *options, source)

    new = [row[:-1] for row in rows[-project.new_rows * times :]]
    texts = write_table(folder / "new.csv", new, inputs)
    predict = [PROGRAM, "predict", out / "model", texts, "--output", folder / "answers.csv"]
    yield "predict", *timed(*predict)
    yield "predict --int8", *timed(*predict, "--int8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", choices=PROJECTS, default=list(PROJECTS))
    parser.add_argument("--times", nargs="+", type=int, default=[1, 10])
    options = parser.parse_args()
    for name in options.projects:
        for times in options.times:
            with tempfile.TemporaryDirectory() as folder:
                for step, seconds, megabytes in time_project(Path(folder), PROJECTS[name], times):
                    print(
                        f"| {name} x {times} | {step} | {seconds:.1f} s | {megabytes:.0f} MB |",
                        flush=True,
                    )
