"""What training in 16 bits on the simulated GPU changes from fp32 on the CPU, in macro-F1."""

import itertools
import random

from quality_of_training import sets_of

from support import yardstick
from support.labelled_sets import pool_and_test
from support.models import MODERNBERT
from support.study import ON_SIMULATED_GPU, PROGRAM
from support.yardstick import labels_of, macro_f1, print_table, with_interval

# Of all the architectures, ModernBERT's gradients suffer most from bf16.
MODELS = {"E5": yardstick.ENCODER, "ModernBERT": MODERNBERT}
PRECISIONS = {
    "fp32": ("fp32", PROGRAM),
    "bf16": ("auto", ON_SIMULATED_GPU),
    "fp16": ("fp16", ON_SIMULATED_GPU),
}


def score(rows, test, model, precision):
    setting, program = PRECISIONS[precision]
    options = ["--model", MODELS[model], f"--set=train.precision={setting}"]
    training = yardstick.trained(rows, test, (), *options, program=program, timeout=None)
    with training as (predict, _, _):
        predicted = [row["prediction"] for row in predict()]
    return {"macro_f1": macro_f1(labels_of(test), predicted)}


def measure(ledger, options):
    models = MODELS if options.systems is None else options.systems
    cells = itertools.product(range(options.seeds or 3), options.sizes, sets_of(options))
    for seed, size, name in cells:
        pool, test = pool_and_test(name)
        rows = random.Random(seed).sample(pool, size)
        for model, precision in itertools.product(models, PRECISIONS):
            cell = {"set": name, "size": size, "seed": seed, "model": model, "precision": precision}
            ledger.once(score, rows, test, model, precision, part="precisions", **cell)


def report(ledger, options):
    def scores(**wanted):
        runs = ledger.find(part="precisions", **wanted)
        return {
            (run["set"], run["size"], run["seed"]): run["macro_f1"]
            for run in runs
            if run["set"] in sets_of(options)
        }

    rows = []
    for model, precision in itertools.product(MODELS, ["bf16", "fp16"]):
        full, narrow = (
            scores(model=model, precision="fp32"),
            scores(model=model, precision=precision),
        )
        if changes := [found - full[cell] for cell, found in narrow.items()]:
            rows.append([model, precision, len(changes), with_interval(changes), min(changes)])
    print_table(["precisions", "In", "Runs", "Change from fp32", "At worst"], rows)
