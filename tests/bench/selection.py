"""Times `select` beside small-text, as whole processes; or alone, on growing pools.

small-text 1.4 must be on PYTHONPATH, with the transformers 4 that it needs.
"""

import argparse
import json
import os
import random
import sys
import tempfile
from pathlib import Path

from support.public_data import data_path, read_reviews
from support.study import PROGRAM
from support.timing import timed

EPOCHS, BATCH, RATE, LENGTH, BUDGET = 3, 16, 1e-4, 128, 1000


def write_files(folder, pool_rows):
    """Past the real reviews, each text is the halves of two."""
    files = sorted(data_path("sentiment2").glob("*.gz"))
    target = [row for file in files if "kitchen" in file.name for row in read_reviews(file)][:300]
    others = (row for file in files if "kitchen" not in file.name for row in read_reviews(file))
    texts = sorted({text.lower() for text, _ in others} - {""} - {text for text, _ in target})
    draw = random.Random(0)
    draw.shuffle(texts)
    with (folder / "target.jsonl").open("w") as out:
        out.writelines(json.dumps({"text": t, "label": int(n)}) + "\n" for t, n in target)
    with (folder / "pool.jsonl").open("w") as out:
        for number in range(pool_rows):
            joined = (
                texts[number]
                if pool_rows <= len(texts)
                else draw.choice(texts)[:100] + draw.choice(texts)[-100:]
            )
            print(json.dumps({"text": joined}), file=out)


def select(folder, rows, *options):
    files = ["--target", folder / "target.jsonl", "--source", folder / "pool.jsonl"]
    sizes = ["--budget", BUDGET, "--pool", rows, "--out", tempfile.mkdtemp(dir=folder)]
    return timed(PROGRAM, "select", *files, *sizes, "--set=train.recipe=plain", *options)


def select_with_small_text(folder, model):
    import numpy as np
    import small_text
    import transformers

    os.chdir(folder)  # small-text keeps a cache in the working directory.
    target, pool = (
        list(map(json.loads, (folder / name).read_text().splitlines()))
        for name in ("target.jsonl", "pool.jsonl")
    )
    labels = np.array([row.get("label", small_text.LABEL_UNLABELED) for row in target + pool])
    data = small_text.TransformersDataset.from_arrays(
        [row["text"] for row in target + pool],
        labels,
        transformers.AutoTokenizer.from_pretrained(model),
        target_labels=np.arange(2),
        max_length=LENGTH,
    )
    settings = {"num_epochs": EPOCHS, "mini_batch_size": BATCH, "lr": RATE, "device": "cpu"}
    factory = small_text.TransformerBasedClassificationFactory(
        small_text.TransformerModelArguments(model), 2, settings
    )
    learner = small_text.PoolBasedActiveLearner(factory, small_text.BreakingTies(), data)
    learner.initialize_data(np.arange(len(target)), labels[: len(target)])
    chosen = [pool[row - len(target)] for row in learner.query(BUDGET)]
    (folder / "theirs.json").write_text(json.dumps(chosen))


def race(folder, model):
    write_files(folder, 20_000)
    settings = [
        f"train={{epochs={EPOCHS}, batch_size={BATCH}, learning_rate={RATE}}}",
        "select.holdout=0",
        "train.precision=fp32",
    ]
    ours = select(
        folder, 20_000, "--method=margin", "--model", model, *(f"--set={s}" for s in settings)
    )
    theirs = timed(sys.executable, __file__, "peer", "--model", model, "--folder", folder)
    print("domsweep {:.1f} s, {:.0f} MB; small-text {:.1f} s, {:.0f} MB".format(*ours, *theirs))
    print(f"{theirs[0] / ours[0]:.2f}x")


def grow(folder, methods):
    for rows in (100_000, 1_000_000):
        write_files(folder, rows)
        for method in methods:
            builtin = ["--model=builtin:tiny", "--embedding=builtin:hashed", "--method", method]
            print(
                "{:,} rows, {}: {:.1f} s, {:.0f} MB".format(
                    rows, method, *select(folder, rows, *builtin)
                ),
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["race", "grow", "peer"])
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--methods", nargs="+", default=["dal-e", "margin"])
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.what == "peer":
            select_with_small_text(options.folder, options.model)
        elif options.what == "race":
            race(Path(scratch), options.model)
        else:
            grow(Path(scratch), options.methods)
