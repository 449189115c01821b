"""Across languages, on pairs and on several labels: defaults beside random rows and a probe."""

import gzip
import itertools
import json
import random
import tempfile
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

import engine
from support.labelled_sets import table
from support.labelling import write_jsonl
from support.models import MULTILINGUAL_MINILM
from support.public_data import data_path, files_of
from support.study import domsweep, read_csv
from support.yardstick import ENCODER, print_table, with_interval

START, BUDGET, POOL_ROWS, TEST_ROWS = 50, 150, 1000, 500
SYSTEMS = ["ours", "random", "probe", "english"]  # Or any method.


def records(name):
    with gzip.open(data_path(name)) as lines:
        return list(map(json.loads, lines))


def names_in(folder):
    return [file.name.split(".")[0] for file in files_of(folder)]


def languages(seed):
    """Each seed has another language as its target, and the rest as its pool."""
    names = names_in("multilingual")
    target = [name for name in names if name != "english"][seed % (len(names) - 1)]
    return target, {
        name: [
            {"text": t, "label": y}
            for t, y in table(f"multilingual/{name}.csv.gz", "text", "label")
        ]
        for name in names
    }


def genres(seed):
    names = names_in("pairs")
    keys = ["text", "text_pair", "label"]
    return names[seed % len(names)], {
        name: [
            dict(zip(keys, (row["premise"], row["hypothesis"], row["label"]), strict=True))
            for row in records(f"pairs/{name}.jsonl.gz")
        ]
        for name in names
    }


def intents(name):
    rows = records(f"multilabel/nlupp_{name}.jsonl.gz")
    return name, {name: [{"text": row["text"], "label": row["labels"]} for row in rows]}


CASES = {
    "languages": languages,
    "genres": genres,
    "banking": lambda _: intents("banking"),
    "hotels": lambda _: intents("hotels"),
}
SETS = {"develop": ["hotels"], "report": ["languages", "genres", "banking"]}


def texts_of(row):
    return " ".join(row[key].strip() for key in ("text", "text_pair") if key in row)


def draw(name, seed):
    """The target's labelled rows, its test rows, and the pool."""
    target, domains = CASES[name](seed)
    for domain, rows in domains.items():
        domains[domain] = list({texts_of(row).lower(): row for row in rows}.values())
        random.Random(seed).shuffle(domains[domain])
    own = domains.pop(target)
    pool = [row for rows in domains.values() for row in rows] or own[START + TEST_ROWS :]
    pool = random.Random(seed).sample(pool, min(POOL_ROWS, len(pool)))
    return own[:START], own[START : START + TEST_ROWS], pool


def probe(name, rows, test):
    """scikit-learn's, with balanced classes, on the default encoder."""
    model = MULTILINGUAL_MINILM if name == "languages" else ENCODER
    vectors = engine.Embedder(engine.open_cpu(1), model, None).embed([*map(texts_of, rows + test)])
    vectors -= vectors[: len(rows)].mean(0)
    vectors /= np.sqrt(np.square(vectors[: len(rows)]).sum(1).mean())
    labels = [row["label"] for row in rows + test]
    learner = LogisticRegression(C=4, class_weight="balanced")
    is_multilabel = isinstance(labels[0], list)
    if is_multilabel:
        labels, learner = MultiLabelBinarizer().fit_transform(labels), OneVsRestClassifier(learner)
    found = learner.fit(vectors[: len(rows)], labels[: len(rows)]).predict(vectors[len(rows) :])
    return 100 * f1_score(labels[len(rows) :], found, average="micro" if is_multilabel else "macro")


def run(name, seed, system):
    own, test, pool = draw(name, seed)
    if system == "probe":
        return {"f1": probe(name, own + pool[:BUDGET], test)}
    is_multilabel = isinstance(own[0]["label"], list)
    options = ["--target=mine.jsonl", "--source=pool.jsonl", "--out=.", "--no-report"]
    options += ["--task=multilabel"] * is_multilabel
    options += ["--set=select.multilingual=false"] * (system == "english")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for file, rows in {"mine": own, "test": test, "pool": pool}.items():
            write_jsonl(folder / f"{file}.jsonl", rows)
        chosen = pool[:BUDGET]
        if system not in ("random", "english"):
            asked = [f"--budget={BUDGET}", "--set=select.suggestions=false"]
            asked += [f"--method={system}"] * (system != "ours")
            domsweep("select", *options, *asked, cwd=folder)
            chosen = [pool[int(row["line"]) - 1] for row in read_csv(folder / "selection.csv")]
        write_jsonl(folder / "back.jsonl", chosen)
        if is_multilabel:
            names = {label for row in own + chosen for label in row["label"]}
            options.append(f"--set=select.new_labels={sorted(names)}")
        domsweep("train", *options, "--labelled=back.jsonl", "--test=test.jsonl", cwd=folder)
        estimates = read_csv(folder / "analysis" / "train" / "estimate.csv")
    scores = {row["metric"]: float(row["estimate"]) for row in estimates}
    return {"f1": scores["micro_f1" if is_multilabel else "macro_f1"]}


def measure(ledger, options):
    systems = SYSTEMS if options.systems is None else options.systems
    names = options.sets or SETS[options.half]
    for seed, name, system in itertools.product(range(options.seeds or 5), names, systems):
        if system != "english" or name == "languages":
            ledger.once(run, name, seed, system, part="tasks", set=name, seed=seed, system=system)


def report(ledger, options):
    rows = []
    for name, system in itertools.product(options.sets or SETS[options.half], SYSTEMS):
        ours, own = (
            {run["seed"]: run["f1"] for run in ledger.find(part="tasks", set=name, system=each)}
            for each in ("ours", system)
        )
        if own:
            lead = with_interval([ours[seed] - own[seed] for seed in ours.keys() & own.keys()])
            rows.append([name, system, len(own), np.mean(list(own.values())), lead])
    print_table(["Case", "System", "Runs", "F1", "Our lead"], rows)
