"""The paper's Algorithm 1 for all 17 methods, as a transformers script.

The plain one does for each method all that the method needs. The tuned one does each thing once,
compiled, on batches grouped by length.
"""

import functools
import json
import random
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
import xgboost
from scipy import special, stats
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from support.peers import Peer, in_groups
from support.trees import TREES

folder, kind = Path(sys.argv[1]), sys.argv[2]
tuned = kind == "tuned"
study = json.loads((folder / "study.json").read_text())
once = functools.cache if tuned else lambda function: function
tokenizer = transformers.AutoTokenizer.from_pretrained(study["model"])


def read(name):
    rows = list(map(json.loads, (folder / f"{name}.jsonl").read_text().splitlines()))
    ids = tokenizer([row["text"] for row in rows], truncation=True, max_length=128)["input_ids"]
    return list(zip(ids, (row["label"] for row in rows), strict=True))


target, *sources = map(read, study["domains"])
train, dev, test = in_groups(target, study["split"])[:3]
half_a, half_b = in_groups(train, len(train) // 2)
sources = [source[: study["pool"]] for source in sources]
pool = [row for source in sources for row in source]


def new_model():
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        study["model"], num_labels=5
    )
    return Peer(model, tuned=tuned)


def batches_of(rows, shuffle):
    order = random.sample(range(len(rows)), len(rows)) if shuffle else list(range(len(rows)))
    if tuned:
        order.sort(key=lambda row: len(rows[row][0]))
    batches = in_groups(order, study["batch_size"])
    return random.sample(batches, len(batches)) if shuffle else batches


def fit(rows):
    peer = new_model()
    steps = [batch for _ in range(study["epochs"]) for batch in batches_of(rows, True)]
    schedule = torch.optim.lr_scheduler.LinearLR(peer.optimizer, 1, 0, len(steps))
    for batch in steps:
        peer.step([rows[i][0] for i in batch], np.array([rows[i][1] for i in batch]))
        schedule.step()
    return peer


def over(rows, function):
    batches = batches_of(rows, False)
    values = torch.cat([function([rows[i][0] for i in batch]) for batch in batches]).numpy()
    return values[np.argsort(np.concatenate(batches))]


def errors(peer, rows):
    return over(rows, peer.logits).argmax(1) != [label for _, label in rows]


full_model = once(lambda: fit(train))
half_model = once(lambda: fit(half_a))
pool_logits = once(lambda: over(pool, full_model().logits))


@once
def variation_ratios():
    with_dropout = functools.partial(full_model().logits, dropout=True)
    votes = [over(pool, with_dropout).argmax(1) for _ in range(20)]
    return 1 - stats.mode(votes).count / 20


@once
def embeddings(peer):
    """Of the pool, then of the training set. With no model, the sentence encoder's."""
    embed = functools.partial(peer.embed, mean=False) if peer else new_model().embed
    return over(pool, embed), over(train, embed)


def discriminate(task, of_errors):
    peer = half_model() if task or of_errors else None
    of_pool, of_train = embeddings(peer if task else None)
    positive = np.r_[
        [False] * len(pool), errors(peer, half_b) if of_errors else [True] * len(half_b)
    ]
    trees = xgboost.XGBClassifier(**TREES, scale_pos_weight=(~positive).sum() / positive.sum())
    features = np.r_[of_pool, of_train[len(half_a) :]]
    folds = StratifiedKFold(5, shuffle=True)
    return cross_val_predict(trees, features, positive, cv=folds, method="predict_proba")[
        : len(pool), 1
    ]


def similarity(task):
    of_pool, of_train = embeddings(half_model() if task else None)
    return of_pool @ of_train.mean(0) / np.linalg.norm(of_pool, axis=1)


@once
def child_scores():
    teacher, scores = full_model(), []
    for source in sources:
        soft = special.softmax(over(source, teacher.logits), 1)
        child = fit([(ids, target) for (ids, _), target in zip(source, soft, strict=True)])
        scores.append(1 - errors(child, dev).mean())
    return np.repeat(scores, study["pool"]), 1 - errors(teacher, dev).mean()


def smoothed():
    children, own = child_scores()
    return np.random.random(len(pool)) * children / np.maximum(own - children, 1 / len(dev))


QUANTITIES = {
    "conf": lambda: special.softmax(pool_logits(), 1).max(1),
    "entr": lambda: stats.entropy(special.softmax(pool_logits(), 1), axis=1),
    "eng": lambda: -special.logsumexp(pool_logits(), 1),
    "bald": variation_ratios,
}
METHODS = {
    "random": lambda: np.random.random(len(pool)),
    "rca": lambda: child_scores()[0],
    "rca-smooth": smoothed,
}
for name, quantity in QUANTITIES.items():
    METHODS |= {f"{name}-desc": quantity, f"{name}-asc": lambda quantity=quantity: -quantity()}
for suffix in ("", "-task"):
    METHODS[f"knn{suffix}"] = functools.partial(similarity, suffix)
    METHODS[f"dal-t{suffix}"] = functools.partial(discriminate, suffix, False)
    METHODS[f"dal-e{suffix}"] = functools.partial(discriminate, suffix, True)


def report(name, peer):
    print(name, *(1 - errors(peer, rows).mean() for rows in (dev, test)))


report("none", full_model())
for name, score in METHODS.items():
    report(name, fit(train + [pool[i] for i in np.argsort(-score())[: study["budget"]]]))
