from contextlib import nullcontext

import numpy as np
import oracles
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import pyhyperopt as ph
from pyhyperopt._native import core
from pyhyperopt.fs import Fitness


def holdout(n, seed=0):
    order = np.random.default_rng(seed).permutation(n)
    return order[: max(1, 3 * n // 4)], order[max(1, 3 * n // 4) :]


def accuracy(X, y, train, test, k, mask=None, **more):
    fitness = Fitness(
        X,
        y,
        n_neighbors=k,
        cv=[(train, test)],
        scoring="accuracy",
        scale=None,
        task="classification",
        **more,
    )
    return fitness.score(np.ones(X.shape[1], bool) if mask is None else mask)


@pytest.mark.parametrize("k", [1, 2, 5, 25])
@pytest.mark.parametrize(
    "scoring", ["accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef", "roc_auc_ovr"]
)
def test_scores_equal_scikit_learns(isa, blobs, k, scoring):
    X, y = blobs()
    mask = np.arange(8) % 3 != 1
    expected = cross_val_score(KNeighborsClassifier(k), X[:, mask], y, cv=4, scoring=scoring).mean()
    fitness = Fitness(X, y, n_neighbors=k, cv=4, scoring=scoring, scale=None)
    assert fitness.score(mask) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("scoring", ["r2", "neg_mean_squared_error"])
def test_regression_equals_scikit_learns(isa, blobs, scoring):
    X, _ = blobs()
    y = X[:, 0] ** 2 + X[:, 1]
    expected = cross_val_score(KNeighborsRegressor(), X, y, cv=KFold(3), scoring=scoring).mean()
    assert Fitness(X, y, cv=3, scoring=scoring, scale=None).score([1] * 8) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("estimator", ["knn", KNeighborsClassifier()])
def test_leave_one_out_pools_its_predictions(blobs, estimator):
    X, y = blobs(40, classes=2)
    shares = cross_val_predict(
        KNeighborsClassifier(), X, y, cv=LeaveOneOut(), method="predict_proba"
    )
    for scoring, expected in [
        ("roc_auc", metrics.roc_auc_score(y, shares[:, 1])),
        ("f1_macro", metrics.f1_score(y, shares.argmax(axis=1), average="macro")),
        ("precision", metrics.precision_score(y, shares.argmax(axis=1))),
    ]:
        fitness = Fitness(X, y, estimator, cv=LeaveOneOut(), scoring=scoring, scale=None)
        assert fitness.score([1] * 8) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("scale", "scaler"), [("minmax", MinMaxScaler()), ("standard", StandardScaler())]
)
def test_scaling_equals_scikit_learns(blobs, scale, scaler):
    X, y = blobs()
    X = X * np.logspace(-8, 8, 8)
    expected = cross_val_score(KNeighborsClassifier(), scaler.fit_transform(X), y, cv=3).mean()
    assert Fitness(X, y, cv=3, scoring="accuracy", scale=scale).score([1] * 8) == pytest.approx(
        expected
    )


def test_rank_scaling_ignores_any_increasing_transformation(blobs):
    X, y = blobs()
    assert Fitness(np.exp(3 * X), y, scale="rank").score([1] * 8) == Fitness(
        X, y, scale="rank"
    ).score([1] * 8)


def test_smooth_score_follows_its_definition(isa, blobs):
    X, y = blobs(203)
    assert Fitness(X, y, scale=None).score([1] * 8) == pytest.approx(
        oracles.neighbors_score(X, y, 10), abs=1e-6
    )
    tied = np.round(X[:, :2] / 2)
    assert Fitness(tied, y, scale=None).score([1, 1]) == pytest.approx(
        oracles.neighbors_score(tied, y, 10), abs=1e-6
    )


@settings(
    max_examples=120,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    n=st.integers(4, 150),
    d=st.sampled_from([1, 2, 5, 7, 16, 17, 33, 70]),
    levels=st.sampled_from([2, 3, 50]),
    k=st.integers(1, 40),
    seed=st.integers(0, 999),
)
def test_ties_odd_sizes_and_constant_columns_match_the_oracle(isa, n, d, levels, k, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(levels, size=(n, d)).astype(float)
    X[n // 2 :] = X[rng.integers(n, size=n - n // 2)]
    X[:, rng.random(d) < 0.2] = 7
    y = np.append([0, 1], rng.integers(3, size=n - 2))
    train, test = holdout(n, seed)
    k = min(k, len(train))
    expected = oracles.knn_accuracy(X, y, train, test, k)
    assert accuracy(X, y, train, test, k) == expected
    assert accuracy(sparse.csr_array(X), y, train, test, k) == expected


@pytest.mark.parametrize(
    ("n", "d", "levels", "k"),
    [
        (5000, 3, 4, 7),  # several chunks of rows, full of ties
        (2300, 12, 1000, 90),
        (300, 1100, 2, 5),  # more bits than a byte can count
        (900, 301, 200, 5),  # wide enough to be screened in 16 bits
        (900, 130, 3, 3),  # ... with ties that the screen must hand back
    ],
)
def test_large_shapes_match_the_oracle(isa, n, d, levels, k):
    rng = np.random.default_rng(n)
    X, y = rng.integers(levels, size=(n, d)).astype(float), rng.integers(3, size=n)
    train, test = holdout(n)
    expected = oracles.knn_accuracy(X, y, train, test, k)
    assert [accuracy(X, y, train, test, k, n_jobs=n_jobs) for n_jobs in (1, 3)] == [expected] * 2


@pytest.mark.parametrize("kind", ["smooth", "tied", "clustered", "sparse"])
def test_tall_narrow_tables_score_as_a_search_of_all_pairs(isa, kind):
    """Folds of under 1,000 test rows never use the k-d tree."""
    rng = np.random.default_rng(0)
    X, y = rng.standard_cauchy((20_000, 3)), rng.integers(3, size=20_000)
    if kind == "tied":
        X = np.round(X)
    elif kind == "clustered":
        X = X[np.arange(20_000) // 100] + 1e-3 * X
    elif kind == "sparse":
        X = sparse.csr_array(X * (rng.random(X.shape) < 0.5))
    train, test = np.arange(18_000), np.arange(18_000, 20_000)
    rng.shuffle(train)
    whole, parts = (
        Fitness(X, y, cv=[(train, each) for each in np.split(test, n)], scale=None, n_jobs=2)
        for n in (1, 4)
    )
    for mask in np.tri(3, dtype=bool):
        found = (each._judge.scorers()[0].neighbors(mask) for each in (whole, parts))
        np.testing.assert_array_equal(*found)
        assert whole.score(mask) == pytest.approx(parts.score(mask), abs=1e-12)


@pytest.mark.parametrize(
    "kind", ["near duplicates", "one wild column", "one wild row", "mostly zero"]
)
def test_wide_data_scores_as_its_exact_neighbours_vote(isa, kind):
    """Shortcuts for wide data must agree with the neighbours found in full precision."""
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(700, 150)), rng.integers(3, size=700)
    if kind == "near duplicates":
        X = X[rng.integers(60, size=700)] + 1e-4 * X
    elif kind == "one wild column":
        X[:, 0] *= 1e5
    elif kind == "one wild row":
        X[5] *= 300
    else:
        X *= rng.random(X.shape) < 0.01
    fitness = Fitness(X, y, scoring="accuracy", scale=None)
    for mask in rng.random((4, 150)) < 0.8:
        assert fitness.score(mask) == np.mean(fitness._judge.predict(mask) == y)


@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-200), (0, 1e200), (-1e15, 1e6)])
def test_offsets_and_magnitudes_lose_nothing(isa, blobs, offset, unit):
    X, y = blobs(200)
    train, test = holdout(200)
    assert accuracy(offset + unit * X, y, train, test, 5) == oracles.knn_accuracy(
        X, y, train, test, 5
    )


def test_rows_of_one_group_are_never_neighbours(isa, blobs):
    X, y = blobs(90)
    groups, everyone = np.arange(90) // 4, np.arange(90)
    fitness = Fitness(X, y, groups=groups, scoring="accuracy", scale=None)
    assert fitness.score([1] * 8) == oracles.knn_accuracy(X, y, everyone, everyone, 5, groups)


def test_instruction_sets_give_the_same_bits(isa, blobs, monkeypatch):
    X, y = blobs(333, 20)
    masks = np.random.default_rng(0).random((20, 20)) < 0.6
    here = Fitness(X, y).score(masks)
    monkeypatch.delenv("PYHYPEROPT_ISA")
    assert Fitness(X, y).score(masks).tolist() == here.tolist()


class OneByOne(Fitness):
    """Scores each mask in full and alone. Unlike a plain function, it pays for repeats too."""

    def _open(self, n_jobs, variant):
        return nullcontext(core.PythonFunction(self.score, self.n_features, True))


@pytest.mark.parametrize("algo", ["HBO", "QCS", "ABC", "PSO"])
@pytest.mark.parametrize(
    ("estimator", "scoring", "cv"),
    [
        ("knn", "accuracy", 0.3),
        ("knn", "accuracy", 3),
        ("knn", None, None),
        ("opf", "accuracy", 0.5),
    ],
)
def test_cache_early_stop_and_threads_change_nothing(blobs, algo, estimator, scoring, cv):
    X, y = blobs(500, 9)
    fitness = Fitness(X, y, estimator, scoring=scoring, cv=cv, seed=1)
    same = {"algo": algo, "max_evals": 300, "seed": 2, "maximize": True}
    plain = ph.optimize(OneByOne(X, y, estimator, scoring=scoring, cv=cv, seed=1), **same)
    for n_jobs in (1, 3):
        native = ph.optimize(fitness, n_jobs=n_jobs, **same)
        assert native.history.tolist() == plain.history.tolist()
        assert native.x.tolist() == plain.x.tolist()
        assert native.fun == fitness.score(native.x)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.zeros(30)}, r"shape \(30,\)"),
        ({"X": np.zeros((29, 2))}, "29 rows"),
        ({"X": np.full((30, 2), np.inf)}, "infinite"),
        ({"X": np.ones((30, 2), complex)}, "Complex"),
        ({"y": np.zeros(30)}, "one class"),
        ({"y": np.append(np.arange(29) % 2, np.nan)}, "missing"),
        ({"n_neighbors": 30}, "n_neighbors=30 exceeds the 29"),
        ({"n_neighbors": 0}, "n_neighbors=0"),
        ({"cv": [([0, 1, 2, 3, 4], [30])]}, "row number 30"),
        ({"cv": [([0, 1, 2, 3, 4], [])]}, "non-empty"),
        ({"cv": 1}, "cv=1"),
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
        ({"scale": "min-max"}, "Did you mean 'minmax'"),
        ({"estimator": "svm"}, "'knn', 'opf'"),
        ({"estimator": "opf", "scoring": "r2"}, "for regression"),
        ({"estimator": "opf", "y": np.linspace(0, 1, 30)}, "continuous"),
        ({"groups": np.arange(30) // 7, "cv": KFold(3)}, "both sides"),
    ],
)
def test_bad_input_names_its_cause(blobs, change, message):
    X, y = blobs(30, 2)
    with pytest.raises(ValueError, match=message):
        Fitness(**{"X": X, "y": y} | change)


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.zeros(8, bool), "empty"),
        (np.ones(7, bool), "8 columns"),
        (np.ones((2, 4), bool), "8 columns"),
        (np.ones((1, 1, 8), bool), "8 columns"),
        (np.arange(8), "not indices"),
    ],
)
@pytest.mark.parametrize("estimator", ["knn", KNeighborsClassifier()])
def test_bad_masks_are_refused(blobs, estimator, mask, message):
    with pytest.raises(ValueError, match=message):
        Fitness(*blobs(), estimator).score(mask)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_mostly_zero_columns_match_the_oracle(isa, kind):
    rng = np.random.default_rng(0)
    X = rng.integers(1, 4, size=(1700, 700)) * (rng.random((1700, 700)) < 0.01).astype(float)
    X[:, 3] = 1e9 + rng.integers(2, size=1700)
    y, groups, everyone = rng.integers(3, size=1700), np.arange(1700) // 3, np.arange(1700)
    fitness = Fitness(kind(X), y, groups=groups, scoring="accuracy", scale=None)
    for share in (1, 0.5, 0.02):
        mask = rng.random(700) < share
        assert fitness.score(mask) == oracles.knn_accuracy(
            X[:, mask], y, everyone, everyone, 5, groups
        )
    drawn = rng.integers(1600, size=900)  # with repeats
    assert accuracy(kind(X), y, drawn, everyone[1600:], 3) == oracles.knn_accuracy(
        X, y, drawn, everyone[1600:], 3
    )


@pytest.mark.parametrize("n_folds", [2, 7, 30])
def test_folds_that_share_one_pass_keep_their_ties(isa, n_folds):
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(50, 3)).astype(float), rng.integers(3, size=50)
    folds = list(KFold(n_folds, shuffle=True, random_state=0).split(X))
    expected = np.mean([oracles.knn_accuracy(X, y, *fold, 4) for fold in folds])
    fitness = Fitness(X, y, n_neighbors=4, cv=folds, scoring="accuracy", scale=None)
    assert fitness.score([1, 1, 1]) == pytest.approx(expected)


@pytest.mark.parametrize("scale", ["auto", "minmax", "standard", "rank", None])
def test_sparse_columns_are_filled_and_scaled_as_dense_ones(scale):
    from pyhyperopt._data.encoding import scaled_matrix
    from pyhyperopt._data.sample import Sample
    from pyhyperopt._data.table import Table
    from pyhyperopt._data.target import Target

    def scaled(X, rows):
        return scaled_matrix(
            Sample(Table(X), rows, Target(np.zeros(len(rows))), None, n_fit=200), scale
        )

    rng = np.random.default_rng(0)
    X = rng.standard_cauchy((300, 60)) * (rng.random((300, 60)) < np.geomspace(0.001, 1, 60))
    X[rng.random(X.shape) < 0.002] = np.nan
    rows = rng.permutation(300)
    with_zeros = np.vstack([X, np.zeros(60)])
    dense, _ = scaled(with_zeros, np.append(rows, 300))
    thin, _ = scaled(sparse.csr_array(X), rows)
    np.testing.assert_allclose(thin.toarray(), dense[:-1] - dense[-1], rtol=1e-9, atol=1e-12)
