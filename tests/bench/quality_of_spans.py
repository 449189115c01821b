"""Which rows to label for tagging and for QA: each method beside random rows, through `grid`."""

import gzip
import itertools
import json
import random
import tempfile
from pathlib import Path

import numpy as np
from quality_of_tagging import SETS as TAGGED_SETS
from quality_of_tagging import TEST_ROWS, sentences

from support.labelled_sets import write_table
from support.models import DISTILBERT_QA
from support.public_data import data_path
from support.study import domsweep, read_csv
from support.yardstick import ENCODER, print_table, with_interval

SETS = {
    "develop": [*TAGGED_SETS["develop"], "reddit"],
    "report": [*TAGGED_SETS["report"], "amazon_reviews", "BioASQ"],
}
QA_SETS = ["reddit", "amazon_reviews", "BioASQ"]
START, BUDGET, POOL_ROWS, QA_TEST_ROWS = 30, 70, 450, 300
LONGEST_PASSAGE = 170


def questions(name):
    """One for each short passage."""
    if name == "BioASQ":
        with gzip.open(data_path("qa/BioASQ.jsonl.gz")) as lines:
            passages = list(map(json.loads, lines))[1:]
    else:
        with gzip.open(data_path(f"qa/squadshifts_{name}_v1.0.json.gz")) as file:
            passages = [each for part in json.load(file)["data"] for each in part["paragraphs"]]
    rows = [
        (qa["question"], each["context"], qa.get("detected_answers", qa["answers"])[0]["text"])
        for each in passages
        for qa in each["qas"][:1]
        if len(each["context"].split()) <= LONGEST_PASSAGE
    ]
    random.Random(0).shuffle(rows)
    return [row for row in rows if row[2] in row[1]]


def tagging_study(name):
    rows = sentences(name)
    cut = TEST_ROWS + START + 1
    settings = ["task=tagging", "train.recipe=auto", f"model.name={ENCODER}"]
    settings += [f"split.test={TEST_ROWS}"]
    return rows[:cut], rows[cut : cut + POOL_ROWS], ("text", "label"), settings


def qa_study(name):
    """Half of the pool is from Wikipedia."""
    rows = questions(name)
    cut = QA_TEST_ROWS + START + 1
    pool = rows[cut : cut + POOL_ROWS // 2] + questions("new_wiki")[: POOL_ROWS // 2]
    settings = ["task=qa", f"model={{name='{DISTILBERT_QA}', max_length=384}}"]
    settings += ["train.batch_size=12", f"split.test={QA_TEST_ROWS}"]
    return rows[:cut], pool, ("question", "context", "answer"), settings


def run_grid(name, seed, methods):
    own, pool, header, settings = (qa_study if name in QA_SETS else tagging_study)(name)
    settings += [f"split.seed={seed}", f"seeds={seed}", f"split.target_train={START}"]
    settings += ["split.dev=1", f"embedding={{name='{ENCODER}', max_length=128}}"]
    settings += [f"grid={{targets='own', methods={methods}, budgets={BUDGET}, distance_rows=0}}"]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_table(folder / "own.csv", own, header)
        write_table(folder / "pool.csv", pool, header)
        (folder / "study.toml").write_text("domains = {own = 'own.csv', pool = 'pool.csv'}")
        options = [f"--set={setting}" for setting in settings]

        def scores_with(precision):
            asked = [*options, f"--set=inference.precision={precision}"]
            domsweep("grid", "study.toml", "--out=out", "--no-report", *asked, cwd=folder)
            return {row["method"]: float(row["test"]) for row in read_csv(folder / "out/grid.csv")}

        return {"scores": scores_with("int8"), "unquantized": scores_with("full")}


def measure(ledger, options):
    if options.systems == []:
        return
    for seed, name in itertools.product(
        range(options.seeds or 3), options.sets or SETS[options.half]
    ):
        usual = ["random", *(["herding", "knn-qc"] if name in QA_SETS else ["margin", "knn"])]
        cell = {"part": "spans", "set": name, "seed": seed}
        ledger.once(run_grid, name, seed, options.systems or usual, **cell)


def report(ledger, options):
    rows = []
    for name in options.sets or SETS[options.half]:
        runs = ledger.find(part="spans", set=name)
        for method in sorted(runs[0]["scores"].keys() - {"random"} if runs else []):
            own = np.array([run["scores"][method] for run in runs])
            at_random = [run["scores"]["random"] for run in runs]
            unquantized = [run["unquantized"][method] for run in runs]
            leads = [with_interval(own - others) for others in (at_random, unquantized)]
            rows.append([name, len(runs), method, own.mean(), *leads])
    print_table(["Set", "Seeds", "Method", "F1", "Lead over random", "Over no int8"], rows)
