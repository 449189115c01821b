"""The confidences of taggers and of QA models, and the QA default beside the plain recipe."""

import itertools
import random
import tempfile
from pathlib import Path

import numpy as np
from quality_of_spans import QA_SETS, SETS, questions
from quality_of_tagging import sentences
from quality_of_training import calibration_error

import engine
from support.labelled_sets import write_table
from support.study import domsweep
from support.yardstick import cpu_seconds, predict, print_table, with_interval

TEST_ROWS, LABELLED_SENTENCES, LABELLED_QUESTIONS = 200, 100, 50


def judge(found, is_qa):
    """Each row's score, and what its confidence stands for."""
    if is_qa:
        both = [engine.score_answer(row["prediction"], [row["answer"]]) for row in found]
        return np.transpose(both)
    tags = (np.array([row["label"].split(), row["prediction"].split()]) for row in found)
    shares = np.array([np.mean(truth == own) for truth, own in tags])
    return shares, shares


def run(name, seed, recipe):
    is_qa = name in QA_SETS
    every = questions(name) if is_qa else sentences(name)
    count = LABELLED_QUESTIONS if is_qa else LABELLED_SENTENCES
    rows, test = random.Random(seed).sample(every[TEST_ROWS:], count), every[:TEST_ROWS]
    header = ("question", "context", "answer") if is_qa else ("text", "label")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        options = [f"--task={'qa' if is_qa else 'tagging'}", f"--set=train.recipe={recipe}"]
        target = write_table(folder / "mine.csv", rows, header)
        started = cpu_seconds()
        domsweep("train", "--target", target, "--out", folder, "--no-report", *options)
        seconds = cpu_seconds() - started
        texts = write_table(folder / "test.csv", test, header)
        found, quantized = (predict(folder / "model", texts, *more) for more in ([], ["--int8"]))

    scores, right = judge(found, is_qa)
    confidences = np.array([float(row["confidence"]) for row in found])
    return {
        "score": 100 * scores.mean(),
        "score_in_int8": 100 * judge(quantized, is_qa)[0].mean(),
        "calibration_error": calibration_error(confidences, right),
        "overconfidence": 100 * (confidences - right).mean(),
        "seconds": seconds,
    }


def measure(ledger, options):
    recipes = ["auto", "plain"] if options.systems is None else options.systems
    names = options.sets or SETS[options.half]
    for seed, name, recipe in itertools.product(range(options.seeds or 3), names, recipes):
        if recipe == "auto" or name in QA_SETS:
            cell = {"part": "confidences", "set": name, "seed": seed, "system": recipe}
            ledger.once(run, name, seed, recipe, **cell)


def report(ledger, options):
    names = options.sets or SETS[options.half]
    figures = ["score", "score_in_int8", "calibration_error", "overconfidence", "seconds"]
    rows, scores = [], {}
    for name, recipe in itertools.product(names, ["auto", "plain"]):
        if runs := ledger.find(part="confidences", set=name, system=recipe):
            means = [np.mean([run[figure] for run in runs]) for figure in figures]
            rows.append([name, recipe, len(runs), *means])
            scores |= {(name, run["seed"], recipe): run["score"] for run in runs}
    print_table(["Set", "Recipe", "Runs", *figures], rows)
    leads = [scores[*key[:2], "auto"] - own for key, own in scores.items() if key[2] == "plain"]
    print(f"QA's default against plain, {len(leads)} runs: {with_interval(leads)}")
