"""`train` beside a linear probe, the plain fine-tune and SetFit, on the same random rows."""

import functools
import itertools
import random
import tempfile

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold

from support import yardstick
from support.labelled_sets import DEVELOPMENT, HELD_OUT, pool_and_test
from support.yardstick import cpu_seconds, embed, labels_of, macro_f1, print_table, with_interval

BINS = 10
SELF_TRAINED = "auto, with a pool"
UNQUANTIZED = "auto, with a pool, without int8"
POOL_ROWS = 3000


def calibration_error(confidences, right):
    bins = np.minimum((confidences * BINS).astype(int), BINS - 1)
    return 100 * np.abs(np.bincount(bins, confidences - right)).sum() / len(right)


def ours(rows, test, *options, unlabelled=()):
    with yardstick.trained(rows, test, unlabelled, *options) as (predict, estimates, seconds):
        answers, quantized = predict(), predict("--int8")
    predicted = np.array([row["prediction"] for row in answers])
    confidences = np.array([float(row["confidence"]) for row in answers])
    right = predicted == labels_of(test)
    return {
        "macro_f1": macro_f1(labels_of(test), predicted),
        "macro_f1_in_int8": macro_f1(labels_of(test), [row["prediction"] for row in quantized]),
        "accuracy": 100 * right.mean(),
        "seconds": seconds,
        "collapsed": len(set(predicted)) == 1,
        "calibration_error": calibration_error(confidences, right),
        "overconfidence": 100 * (confidences - right).mean(),
        "estimates": {
            row["metric"]: [float(row[part]) for part in ("low", "estimate", "high")]
            for row in estimates
        },
    }


def tuned_regression(vectors, labels, class_weight=None):
    candidates = {"C": [1, 10, 100, 1000, 10_000]}
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(
        LogisticRegression(max_iter=300, class_weight=class_weight), candidates, cv=folds
    )
    return search.fit(vectors, labels)


def probe(rows, test, class_weight=None):
    predicted = tuned_regression(embed(rows), labels_of(rows), class_weight).predict(embed(test))
    return {"macro_f1": macro_f1(labels_of(test), predicted)}


@functools.lru_cache(1)
def trained_setfit(rows):
    """With the 20 pair iterations of its paper."""
    import datasets
    import setfit

    started = cpu_seconds()
    model = setfit.SetFitModel.from_pretrained(yardstick.ENCODER)
    model.model_body.max_seq_length = yardstick.MAX_LENGTH
    data = datasets.Dataset.from_list([{"text": text, "label": label} for text, label in rows])
    with tempfile.TemporaryDirectory() as folder:
        settings = setfit.TrainingArguments(
            folder, num_iterations=20, save_strategy="no", report_to="none", show_progress_bar=False
        )
        setfit.Trainer(model, settings, data).train()
    return model, cpu_seconds() - started


def setfit_as_it_comes(rows, test):
    model, seconds = trained_setfit(tuple(rows))
    predicted = model.predict([text for text, _ in test])
    return {"macro_f1": macro_f1(labels_of(test), predicted), "seconds": seconds}


def setfit_tuned(rows, test):
    model = trained_setfit(tuple(rows))[0]
    known, unknown = (model.encode([text for text, _ in part]) for part in (rows, test))
    predicted = tuned_regression(known, labels_of(rows)).predict(unknown)
    return {"macro_f1": macro_f1(labels_of(test), predicted)}


SYSTEMS = {
    "auto": ours,
    SELF_TRAINED: ours,
    UNQUANTIZED: lambda *rows, **pool: ours(*rows, "--set=inference.precision=full", **pool),
    "probe": probe,
    "probe, balanced": functools.partial(probe, class_weight="balanced"),
    "plain": lambda rows, test: ours(rows, test, "--set=train.recipe=plain"),
    "setfit": setfit_as_it_comes,
    "setfit, C tuned": setfit_tuned,
}


def sets_of(options):
    return options.sets or list(DEVELOPMENT if options.half == "develop" else HELD_OUT)


def measure(ledger, options):
    systems = SYSTEMS if options.systems is None else options.systems
    cells = itertools.product(range(options.seeds or 3), options.sizes, sets_of(options), systems)
    for seed, size, name, system in cells:
        pool, test = pool_and_test(name)
        rows = random.Random(seed).sample(pool, size)
        cell = {"part": "train", "set": name, "size": size, "seed": seed, "system": system}
        run = SYSTEMS[system]
        if system in (SELF_TRAINED, UNQUANTIZED):
            run = functools.partial(run, unlabelled=pool[:POOL_ROWS])
        ledger.once(run, rows, test, **cell)


def report(ledger, options):
    runs = {system: {} for system in SYSTEMS}
    for run in ledger.find(part="train"):
        if run["set"] in sets_of(options):
            runs[run["system"]][run["set"], run["size"], run["seed"]] = run

    def mean_of(system, *cell):
        return np.mean([run["macro_f1"] for key, run in runs[system].items() if key[:2] == cell])

    cells = itertools.product(sets_of(options), options.sizes)
    print_table(
        ["Set", "Labels", *SYSTEMS],
        [[*cell, *(mean_of(system, *cell) for system in SYSTEMS)] for cell in cells],
    )
    for system in ("auto", SELF_TRAINED):
        if runs[system]:
            print(f"\n{system}:")
            judge(runs[system], {s: own for s, own in runs.items() if s != system}, options)


def judge(auto, others, options):
    for system, own in others.items():
        if pairs := [(auto[key], own[key]) for key in own.keys() & auto.keys()]:
            lead = with_interval([mine["macro_f1"] - other["macro_f1"] for mine, other in pairs])
            times = [mine["seconds"] / other.get("seconds", np.nan) for mine, other in pairs]
            speed = f", in {np.median(times):.2f}x the time" if np.isfinite(times).all() else ""
            print(f"Against {system}, {len(pairs)} runs: {lead}{speed}")
    changes = [run["macro_f1_in_int8"] - run["macro_f1"] for run in auto.values()]
    print(f"With predict --int8: {with_interval(changes)}, and {min(changes):+.1f} at worst")
    for metric in ("accuracy", "macro_f1"):
        ends = [(run["estimates"][metric], run[metric]) for run in auto.values()]
        covered = np.mean([low <= truth <= high for (low, _, high), truth in ends])
        width = np.median([high - low for (low, _, high), _ in ends])
        print(f"The interval for {metric} covers {covered:.0%} of runs, and is {width:.1f} wide")
    for size in options.sizes:
        errors = [run["calibration_error"] for run in auto.values() if run["size"] == size]
        print(f"Calibration error with {size} labels: {np.mean(errors):.1f}")
    print(f"{sum(run['collapsed'] for run in auto.values())} of {len(auto)} runs collapsed")
