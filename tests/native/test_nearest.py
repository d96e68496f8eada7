"""The native k-NN and OPF scorer's votes, weights and categories, against plain NumPy."""

import numpy as np
import pytest
from sklearn import metrics

from pyhyperopt._native import core

N, K = 240, 5
FOLDS = [
    (np.setdiff1d(np.arange(N), test).astype(np.int32), test.astype(np.int32))
    for test in np.array_split(np.random.default_rng(0).permutation(N), 3)
]
LABEL_METRICS = {
    0: metrics.accuracy_score,
    2: metrics.balanced_accuracy_score,
    3: lambda *both, **weights: metrics.f1_score(*both, average="macro", **weights),
    4: metrics.matthews_corrcoef,
}
SHARE_METRICS = {
    6: metrics.roc_auc_score,
    10: metrics.average_precision_score,
    11: lambda *both, **weights: -metrics.brier_score_loss(*both, **weights),
}
VALUE_METRICS = {
    7: metrics.r2_score,
    8: lambda *both, **weights: -metrics.mean_squared_error(*both, **weights),
    12: lambda *both, **weights: -metrics.mean_absolute_error(*both, **weights),
}
NEIGHBORS, LOG_LOSS = 1, 9

rng = np.random.default_rng(1)
X = rng.normal(size=(N, 40)).astype(np.float32)
VALUES = X[:, :3].sum(axis=1) + rng.normal(size=N)
LABELS = (VALUES > 0.5).astype(np.int32)
WEIGHTS = rng.exponential(size=N) * (rng.random(N) > 0.1)
ALL = np.ones(40, bool)


def scorer(metric, table=X, **given):
    values = metric in VALUE_METRICS
    usual = {
        "table": np.ascontiguousarray(table.T, np.float32),
        "spans": None,
        "labels": None if values else LABELS,
        "n_classes": 0 if values else 2,
        "targets": VALUES if values else None,
        "groups": None,
        "folds": FOLDS,
        "pooled": False,
        "model": 0,
        "k": K,
        "metric": metric,
        "matrix_bytes": 2**28,
        "isa_cap": 3,
        "n_threads": 1,
    }
    return core.Scorer(**usual | given)


def nearest(train, test):
    distances = ((X[test, None].astype(float) - X[train]) ** 2).sum(axis=2)
    order = distances.argsort(axis=1)[:, :K]
    return train[order], np.take_along_axis(distances, order, axis=1)


def voted(y, weights, train, test, count=K):
    rows = nearest(train, test)[0][:, :count]
    votes = np.where(weights[rows].any(axis=1, keepdims=True), weights[rows], 1)
    return np.average(y[rows], axis=1, weights=votes)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("metric", [*LABEL_METRICS, *SHARE_METRICS, *VALUE_METRICS, LOG_LOSS])
def test_a_weight_multiplies_a_vote_and_a_share_of_the_score(metric, weighted):
    weights = WEIGHTS if weighted else np.ones(N)
    y = VALUES if metric in VALUE_METRICS else LABELS
    expected = []
    for train, test in FOLDS:
        said, by_weight = voted(y, weights, train, test), {"sample_weight": weights[test]}
        if metric == LOG_LOSS:
            prior = (np.average(y[train], weights=weights[train]) * 160 + 1) / 162
            expected.append(-metrics.log_loss(y[test], (K * said + prior) / (K + 1), **by_weight))
        else:
            score = (LABEL_METRICS | SHARE_METRICS | VALUE_METRICS)[metric]
            said = said > 0.5 if metric in LABEL_METRICS else said
            expected.append(score(y[test], said, **by_weight))
    found = scorer(metric, weights=weights if weighted else None).evaluate(ALL)
    assert found == pytest.approx(np.mean(expected), abs=1e-9)


def test_weights_in_the_smooth_loss():
    weights, losses = 1e200 * (WEIGHTS + 0.1), np.empty(N)
    for train, test in FOLDS:
        rows, distances = nearest(train, test)
        votes = weights[rows] * np.exp((distances[:, :1] - distances) / (0.3 * distances[:, -1:]))
        losses[test] = np.average(LABELS[rows] != LABELS[test, None], axis=1, weights=votes) ** 2
    found = scorer(NEIGHBORS, weights=weights, pooled=True).evaluate(ALL)
    assert found == pytest.approx(1 - np.average(losses, weights=weights), abs=1e-6)


def test_weights_change_only_the_score_of_opf():
    winners = scorer(0, model=1, k=1).predict(ALL).argmax(axis=1)
    tested = np.concatenate([test for _, test in FOLDS])
    expected = np.average(winners == LABELS[tested], weights=WEIGHTS[tested])
    found = scorer(0, model=1, k=1, weights=WEIGHTS, pooled=True).evaluate(ALL)
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("count", [1, 3, K])
@pytest.mark.parametrize(("metric", "y"), [(NEIGHBORS, LABELS), (7, VALUES)])
def test_predictions_are_the_votes_of_the_first_neighbours(metric, y, count):
    found = scorer(metric, weights=WEIGHTS).predict(ALL, count)
    expected = np.concatenate([voted(y, WEIGHTS, *fold, count) for fold in FOLDS])
    np.testing.assert_allclose(found[:, -1], expected, atol=1e-12)
    assert found.shape == (N, 1 if y is VALUES else 2)


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
def test_bad_weights_are_refused(bad):
    with pytest.raises(ValueError, match="refused"):
        scorer(0, weights=np.append(WEIGHTS[1:], bad))


@pytest.mark.parametrize("model", [0, 1])
def test_a_category_counts_as_its_indicators_would(model):
    draw = np.random.default_rng(2)
    codes, numbers = draw.integers(7, size=(N, 3)), draw.integers(9, size=(N, 2)) / 4
    indicators = np.eye(7)[codes].reshape(N, -1) / 2  # twice, so that a difference adds 1
    mixed = np.column_stack([codes[:, :2], numbers, codes[:, 2]])
    same = {"model": model, "k": 1 if model else K}
    coded = scorer(0, mixed, levels=np.array([7, 7, 0, 0, 7], np.int32), **same)
    spelt = scorer(0, np.hstack([numbers, indicators, indicators]), **same)
    assert np.array_equal(coded.neighbors(np.ones(5, bool)), spelt.neighbors(np.ones(44, bool)))


@pytest.mark.parametrize("n_numbers", [0, 160, 161, 330])
def test_numbers_and_categories_in_many_bands(n_numbers):
    table = np.random.default_rng(2).integers(3, size=(N, 400))
    levels = np.where(np.arange(400) < n_numbers, 0, 3).astype(np.int32)
    train, test = FOLDS[0]
    gaps = table[test, None] - table[train]
    distances = np.where(levels, gaps != 0, gaps**2).sum(axis=2)
    found = scorer(0, table, levels=levels, folds=FOLDS[:1]).neighbors(np.ones(400, bool))
    assert (found == train[distances.argsort(axis=1, kind="stable")[:, :K]]).all()
