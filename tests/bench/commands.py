"""Times whole commands: a grid beside transformers scripts, a rerun, and tokenizing."""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from support import workloads
from support.models import BERT, MINILM, MODERNBERT, MPNET, ROBERTA, XLM_R
from support.study import PROGRAM, Study, generate_rows
from support.timing import timed


def grid(folder):
    names = ["a", "b", "c", "d"]
    study = {"model": MINILM, "domains": names, "split": 40, "pool": 40, "budget": 40}
    study |= {"epochs": 1, "batch_size": 20}
    (folder / "study.json").write_text(json.dumps(study))
    texts = iter(dict.fromkeys(workloads.reviews("mix", 1000, 0)))
    for name, count in zip(names, (120, 40, 40, 40), strict=True):
        rows = ({"text": next(texts), "label": random.Random(n).randrange(5)} for n in range(count))
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "study.toml").write_text(
        "".join(f'domains.{name} = "{name}.jsonl"\n' for name in names)
        + f'model.name = "{MINILM}"\nembedding.max_length = 128\n'
        + "split = { target_train = 40, dev = 40, test = 40, pool = 40 }\n"
        + 'train = { epochs = 1, precision = "fp32" }\n'
        + 'grid = { targets = "a", budgets = 40 }\n'
    )
    ranks = len(os.sched_getaffinity(0))
    ours, _ = timed(
        PROGRAM, "grid", folder / "study.toml", "--out", folder / "out", "--ranks", ranks
    )
    print(f"A grid of 17 methods: {ours:.1f} s", flush=True)
    for kind, title in [
        ("plain", "plain"),
        ("tuned", "tuned"),
        ("tuned", "tuned, compiled before"),
    ]:
        seconds, _ = timed(sys.executable, "-m", "support.algorithm_one", folder, kind)
        print(f"  {title}: {seconds:.1f} s, {seconds / ours:.2f}x", flush=True)


def rerun(folder):
    """The paper's search in shape and in dev and test rows, with next to no training."""
    from support.small_bert import write_bert

    study = Study(folder)
    settings = ["split={target_train=4, dev=5000, test=5000, pool=10}", "train.epochs=1"]
    settings += [f"model={{name='{write_bert(folder / 'bert')}', max_length=3}}"]
    settings += [f"search={{budget=4, increment=1, fresh_seeds=0, targets={list('abcdefgh')}}}"]
    for name in "abcdefgh":
        study.write(name, generate_rows(name, 10_020))
        settings.append(f"domains.{name}='{name}.csv'")
    ranks = len(os.sched_getaffinity(0))
    timed(PROGRAM, *study.arguments("search", settings, ranks))
    assert len(study.stored()) == 1680
    start_up, _ = timed(PROGRAM, *study.arguments("check", settings))
    seconds, _ = timed(PROGRAM, *study.arguments("search", settings, ranks))
    print(f"Rerunning 1,680 tasks: {seconds:.2f} s; `check` alone: {start_up:.2f} s")


def tokenizing(_):
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    import tokenizers

    import engine

    texts = workloads.reviews("mix", 20_000, 1)
    for name in (BERT, MINILM, ROBERTA, XLM_R, MPNET, MODERNBERT):
        theirs = tokenizers.Tokenizer.from_pretrained(name)
        theirs.no_padding()
        for length in (128, 512):
            theirs.enable_truncation(length)
            started = time.perf_counter()
            theirs.encode_batch_fast(texts)
            between = time.perf_counter()
            engine.token_ids(name, texts, length)  # Which also reads the tokenizer's file.
            ours = time.perf_counter() - between
            print(f"Tokenizing {name} to {length}: {ours:.2f} s, {(between - started) / ours:.1f}x")


PARTS = {"tokenizing": tokenizing, "rerun": rerun, "grid": grid}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    for part in parser.parse_args(arguments).parts:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder))


if __name__ == "__main__":
    main()
