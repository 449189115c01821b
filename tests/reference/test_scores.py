import numpy as np
import pytest
import xgboost
from sklearn import metrics
from sklearn.utils.class_weight import compute_sample_weight

import engine
from support.trees import TREES


@pytest.mark.parametrize("seed", range(20))
def test_metrics_match_scikit_learn(seed):
    truth, predicted = np.random.default_rng(seed).integers(0, 6, (2, 3 + seed))
    assert engine.metrics(truth, predicted) == pytest.approx(
        {
            "accuracy": 100 * metrics.accuracy_score(truth, predicted),
            "macro_f1": 100 * metrics.f1_score(truth, predicted, average="macro"),
            "weighted_f1": 100 * metrics.f1_score(truth, predicted, average="weighted"),
        }
    )


@pytest.mark.parametrize("method", ["dal-t", "dal-e"])
def test_dal_matches_the_xgboost_package(method):
    # With few distinct values, bins are the same whichever rows they come from.
    random = np.random.default_rng(0)
    pool = random.integers(0, 12, (900, 8)).astype("f4")
    half_b = np.maximum(*random.integers(0, 12, (2, 100, 8))).astype("f4")
    errors = half_b[:, 0] + random.normal(0, 2, 100) > 9 if method == "dal-e" else None
    features = np.vstack([pool, half_b])
    positive = np.concatenate(
        [np.zeros(900, bool), np.ones(100, bool) if errors is None else errors]
    )
    folds = np.array(engine.stratified_folds(positive, 0))

    expected = np.zeros(len(features))
    for fold in range(5):
        seen = folds != fold
        model = xgboost.XGBClassifier(**TREES)
        weights = compute_sample_weight("balanced", positive[seen])
        model.fit(features[seen], positive[seen], sample_weight=weights)
        expected[~seen] = model.predict_proba(features[~seen])[:, 1]

    assert len(set(expected)) > 20
    found = engine.discriminate(pool, half_b, errors, 1)
    np.testing.assert_allclose(found, expected[: len(pool)], atol=1e-6)
