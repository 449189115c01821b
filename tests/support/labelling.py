"""A practitioner's files, and someone who labels what is selected."""

import csv
import json

from support.study import domsweep, generate_rows, read_csv


def write_csv(file, rows, encoding="utf-8", **dialect):
    with file.open("w", newline="", encoding=encoding) as lines:
        writer = csv.DictWriter(lines, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def write_jsonl(file, rows):
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))


def label_studio_task(task, *values, kind="choices", cancelled=False):
    """As its JSON export has a task, with an annotation for each of the values."""
    annotations = [
        {"was_cancelled": cancelled, "result": [{"type": kind, "value": value}]} for value in values
    ]
    return {"id": 7, "data": task["data"], "annotations": annotations, "predictions": []}


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out" / "mine"
        self.truth = {}
        self.model = "builtin:tiny"
        self.files = ["--target", "mine.csv", "--source", "b.csv", "--source", "c.jsonl"]
        write_csv(folder / "mine.csv", self.rows("a", labelled=True))
        write_csv(folder / "b.csv", self.rows("b"))
        write_jsonl(folder / "c.jsonl", self.rows("c"))

    def rows(self, name, labelled=False):
        rows = [(text, ["bad", "good"][label]) for text, label in generate_rows(name, 100)]
        self.truth.update(rows)
        return [{"text": text} | ({"label": label} if labelled else {}) for text, label in rows]

    def run(self, job, *options, budget=20, **expectations):
        models = ["--model", self.model, "--embedding", "builtin:hashed"]
        arguments = [*self.files, *models, "--budget", budget, *options]
        return domsweep(job, *arguments, cwd=self.folder, **expectations)

    def select(self, *options, **settings):
        self.run("select", *options, **settings)
        return read_csv(self.out / "selection.csv")

    def labelled(self, rows):
        return [row | {"label": self.truth[row["text"]]} for row in rows]

    def tasks(self):
        return json.loads((self.out / "label-studio.json").read_text())
