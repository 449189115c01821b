"""Times DAL on 350,000 x 1,024 embeddings beside the xgboost package, each in its own process."""

import multiprocessing
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from support.trees import TREES

POOL, HALF_B, WIDTH = 350_000, 1000, 1024


def ours(features):
    import engine

    return engine.discriminate(features[:POOL], features[POOL:], None, os.cpu_count())


def package(features):
    import xgboost
    from sklearn.model_selection import StratifiedKFold
    from sklearn.utils.class_weight import compute_sample_weight

    positive = np.arange(len(features)) >= POOL
    scores = np.zeros(len(features))
    for seen, held in StratifiedKFold(5, shuffle=True, random_state=0).split(features, positive):
        weights = compute_sample_weight("balanced", positive[seen])
        model = xgboost.XGBClassifier(**TREES).fit(
            features[seen], positive[seen], sample_weight=weights
        )
        scores[held] = model.predict_proba(features[held])[:, 1]
    return scores[:POOL]


def measure(side):
    features = np.random.default_rng(0).standard_normal((POOL + HALF_B, WIDTH), "f4")
    features[POOL:, :8] += 1
    started = time.perf_counter()
    scores = side(features)
    seconds = time.perf_counter() - started
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    signal = np.corrcoef(scores, features[:POOL, :8].sum(1))[0, 1]
    return f"{side.__name__}: {seconds:.1f} s, {gigabytes:.2f} GB, correlation {signal:.2f}"


if __name__ == "__main__":
    for side in (ours, package):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            print(process.submit(measure, side).result(), flush=True)
