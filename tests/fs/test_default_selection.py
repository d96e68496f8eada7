"""The default selection on generated tables whose true columns are known."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from pyhyperopt.fs import select


def shifted(rng, n, d, n_true=5, positives=0.5):
    y = (rng.random(n) < positives).astype(int)
    X = rng.standard_normal((n, d))
    X[:, -n_true:] += y[:, None]
    return X, y, None


def outliers(rng):
    X, y, _ = shifted(rng, 300, 100)
    X[[0, 1, 2], [-1, -2, -3]] = 1000
    return X, y, None


def heavy_tails(rng):
    X, y, _ = shifted(rng, 300, 100)
    return np.exp(2 * X), y, None


def patients(rng):
    X, y, _ = shifted(rng, 60, 100)
    groups = np.repeat(np.arange(60), 8)
    return X[groups] + 0.3 * rng.standard_normal((480, 100)), y[groups], groups


def xor(rng, d, ways):
    X = rng.standard_normal((400, d))
    return X, (X[:, -ways:] > 0).sum(axis=1) % 2, None


@pytest.mark.parametrize(
    ("make", "n_true", "least_found"),
    [
        (outliers, 5, 4.5),
        (heavy_tails, 5, 4.5),
        (patients, 5, 4),
        (lambda rng: shifted(rng, 100, 20_000, 10), 10, 6),
        (lambda rng: shifted(rng, 600, 100, positives=0.05), 5, 4),
        (lambda rng: xor(rng, 100, 3), 3, 3),
        (lambda rng: xor(rng, 500, 2), 2, 2),
    ],
    ids=["outliers", "heavy tails", "patients", "wide", "rare", "xor3", "xor2"],
)
def test_finds_the_true_columns(make, n_true, least_found):
    found, false = [], []
    for seed in range(4):
        X, y, groups = make(np.random.default_rng(seed))
        support = select(X, y, groups=groups, seed=seed).support
        found.append(support[-n_true:].sum())
        false.append(support[:-n_true].sum())
    assert np.mean(found) >= least_found
    assert np.mean(false) <= 1.5


@pytest.mark.parametrize("repeats", [1, 4])
def test_noise_is_not_a_finding(repeats):
    groups = np.repeat(np.arange(60), repeats)
    X = np.random.default_rng(0).standard_normal((60, 3000))[groups]
    selection = select(X, groups % 2, groups=groups, seed=0)
    assert selection.stands_out is False
    assert "No column stands out from noise" in str(selection)


@pytest.mark.parametrize("max_evals", [1, 60])
@pytest.mark.parametrize("size", [2, 7, 150])
def test_the_start_keeps_to_the_limits(size, max_evals):
    X, y, _ = shifted(np.random.default_rng(0), 80, 200)
    limits = {"min_features": size, "max_features": size, "keep": [0]}
    groups = [[197, 198, 199], [1, 196]]
    support = select(X, y, feature_groups=groups, max_evals=max_evals, seed=0, **limits).support
    assert support.sum() == size
    assert support[0]
    assert all(len(set(support[group])) == 1 for group in groups)


@pytest.mark.parametrize("d", [1, 2, 3, 40])
@pytest.mark.parametrize("y", [[0, 1] * 3, [0, 0, 0, 1, 1, 2], [0.1, 0.5, 0.2, 0.9, 1.3, 0.7]])
def test_tiny_tables(d, y):
    assert select(np.random.default_rng(0).random((6, d)), y, seed=0).support.any()


def test_sparse_input_and_threads_change_nothing():
    X, y, _ = shifted(np.random.default_rng(0), 200, 300)
    X[X < 0.5] = 0
    dense = select(X, y, seed=0, n_jobs=1)
    assert dense.stands_out
    assert np.array_equal(dense.support, select(sparse.csr_matrix(X), y, seed=0, n_jobs=2).support)


def test_the_unit_of_a_scorer_changes_nothing():
    X = np.random.default_rng(0).standard_normal((100, 40))
    y = X[:, 3] + X[:, 7] + 0.1 * np.random.default_rng(1).standard_normal(100)
    for unit in (1e-9, 1e9):
        calls = []

        def scorer(model, X, y, unit=unit, calls=calls):
            calls.append(1)
            return unit * model.score(X, y)

        selection = select(X, y, estimator=Ridge(), scoring=scorer, cv=2, max_evals=40, seed=0)
        assert selection.indices.tolist() == [3, 7]
        assert len(calls) <= 2 * 40


@pytest.mark.parametrize("seed", range(8))
def test_a_column_that_passes_by_chance_does_not_hide_a_checkerboard(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((600, 30))
    y = np.floor(3 * X[:, :2]).sum(axis=1).astype(int) % 2
    X[:, 29] += 0.1 * y
    assert {0, 1} <= set(select(X, y, seed=seed).indices.tolist())


@pytest.mark.parametrize("estimator", [None, "linear", "trees"])
def test_a_table_too_tall_to_leave_one_out_is_searched_in_folds(estimator):
    X, y, _ = shifted(np.random.default_rng(0), 15_000, 4, n_true=2)
    assert select(X, y, estimator=estimator, seed=0).indices.tolist() == [2, 3]
