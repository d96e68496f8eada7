"""The linear judge against scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge, lars_path
from sklearn.model_selection import KFold, RepeatedKFold, ShuffleSplit
from sklearn.pipeline import make_pipeline

from pyhyperopt._native import core

R2, NEG_MSE, NEG_LOG_LOSS, NEG_MAE = 7, 8, 9, 12


class Case:
    """Correlated numbers and some categories, with a target that depends on both."""

    def __init__(self, n=300, numbers=6, categories=(), n_classes=0, weighted=False, density=1):
        rng = np.random.default_rng(0)
        values = rng.normal(size=(n, numbers)) + 0.7 * rng.normal(size=(n, 1))
        values *= rng.random((n, numbers)) < density
        codes = [rng.integers(count, size=n) for count in categories]
        order = rng.permutation(numbers + len(categories))
        self.X = np.column_stack([values, *codes]).astype(np.float32)[:, order]
        self.levels = np.int32([0] * numbers + list(categories))[order]
        self.all = np.ones(len(order), bool)
        wide = self.expanded(self.all)
        scores = wide @ rng.normal(size=(wide.shape[1], max(n_classes, 1)))
        scores = 2 * scores / scores.std() + rng.gumbel(size=scores.shape)
        self.y = scores.argmax(axis=1).astype(np.int32) if n_classes else 50 + 9 * scores[:, 0]
        self.n_classes, self.is_sparse = n_classes, density < 1
        self.weights = rng.choice([0, 3.0, 10, 25], n) if weighted else None
        self.folds = list(KFold(3, shuffle=True, random_state=0).split(self.X))

    def expanded(self, mask):
        columns = zip(self.X.T[mask].astype(float), self.levels[mask], strict=True)
        return (
            np.hstack([x[:, None] == np.arange(n) if n else x[:, None] for x, n in columns]) * 1.0
        )

    def judge(self, **changes):
        table = np.ascontiguousarray(self.X.T)
        if self.is_sparse:
            csc = sparse.csc_array(self.X)
            table = csc.data, csc.indptr.astype(np.int64), csc.indices, len(self.X)
        settings = {
            "table": table,
            "levels": self.levels,
            "labels": self.y if self.n_classes else None,
            "n_classes": self.n_classes,
            "targets": None if self.n_classes else self.y,
            "weights": self.weights,
            "folds": [(np.int32(train), np.int32(test)) for train, test in self.folds],
            "pooled": False,
            "metric": NEG_LOG_LOSS if self.n_classes else R2,
            "alpha": 2.0,
            "isa_cap": 3,
            "n_threads": 1,
        }
        return core.Linear(**settings | changes)

    def expected(self, mask, model=None):
        X, found = self.expanded(mask), []
        if model is None:
            solver = "newton-cholesky" if X.shape[1] * self.n_classes < 500 else "newton-cg"
            logistic = LogisticRegression(C=0.5, solver=solver, tol=1e-10, max_iter=500)
            model = logistic if self.n_classes else Ridge(2.0)
        for train, test in self.folds:
            weights = {} if self.weights is None else {"sample_weight": self.weights[train]}
            model.fit(X[train], self.y[train], **weights)
            found.append(np.zeros((len(test), max(self.n_classes, 1))))
            if len(test) and self.n_classes:
                found[-1][:, model.classes_] = model.predict_proba(X[test])
            elif len(test):
                found[-1][:, 0] = model.predict(X[test])
        return np.vstack(found)


SHAPES = {
    "numbers": {},
    "few rows": {"n": 14, "numbers": 3},
    "several blocks": {"n": 1700, "numbers": 37},
    "categories": {"categories": (3, 40, 1, 20)},
    "sparse": {"numbers": 20, "categories": (4,), "density": 0.2},
    "wide": {"n": 60, "numbers": 400, "categories": (5,)},
    "wide and sparse": {"n": 600, "numbers": 200, "categories": (4,), "density": 0.05},
    "two large categories": {"n": 200, "categories": (400, 350)},
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [0, 2, 5])
@pytest.mark.parametrize("shape", SHAPES)
def test_predictions_are_scikit_learns(shape, n_classes, weighted):
    case = Case(**SHAPES[shape], n_classes=n_classes, weighted=weighted and shape != "few rows")
    error = np.abs(case.judge().predict(case.all) - case.expected(case.all)).max()
    assert error < (3e-3 if n_classes else 1e-4 * case.y.std())


def test_many_classes():
    case = Case(n=900, numbers=8, n_classes=26)
    assert np.abs(case.judge().predict(case.all) - case.expected(case.all)).max() < 3e-3


FOLDS = {
    "repeated": lambda rows: RepeatedKFold(n_splits=4, n_repeats=3, random_state=0).split(rows),
    "shuffled": lambda rows: ShuffleSplit(3, random_state=0).split(rows),
    "in time": lambda rows: [(rows[:100], rows[100:150]), (rows[:150], rows[150:220])],
    "only fitted": lambda rows: [(rows, rows[:0]), *KFold(3).split(rows)],
    "rows drawn twice": lambda rows: [(rows[:200] // 2, rows[200:]), (rows[50:], rows[:50])],
}


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("metric", [R2, NEG_MSE, NEG_MAE, NEG_LOG_LOSS])
@pytest.mark.parametrize("folds", FOLDS)
def test_scores_on_any_folds(folds, metric, pooled):
    case = Case(categories=(3, 30), weighted=True, n_classes=2 * (metric == NEG_LOG_LOSS))
    case.folds = list(FOLDS[folds](np.arange(300)))
    mask = np.arange(8) != np.argmin(case.levels)
    tests = [test for _, test in case.folds if len(test)]
    tests = [np.concatenate(tests)] if pooled else tests
    parts = np.split(case.expected(mask), np.cumsum([len(test) for test in tests])[:-1])
    scores = [
        core.score(metric, case.y[test], part, case.weights[test])
        for test, part in zip(tests, parts, strict=True)
    ]
    found = case.judge(metric=metric, pooled=pooled).evaluate(mask)
    assert found == pytest.approx(np.mean(scores), rel=2e-4 if case.n_classes else 1e-9)


@pytest.mark.parametrize("n_classes", [2, 3, 4])
@pytest.mark.parametrize("least_squares", [False, True])
def test_a_class_that_a_fold_misses_gets_no_chance(n_classes, least_squares):
    case = Case(n_classes=n_classes)
    case.folds = [(np.flatnonzero(case.y != k), np.arange(20)) for k in range(n_classes)]
    found = case.judge(least_squares=least_squares).predict(case.all)
    assert np.allclose(found.sum(axis=1), 1)
    assert all(found[20 * k : 20 * k + 20, k].max() < 1e-100 for k in range(n_classes))
    if n_classes > 2 and not least_squares:
        assert np.abs(found - case.expected(case.all)).max() < 3e-3


@pytest.mark.parametrize("n_classes", [2, 11])
def test_least_squares_is_discriminant_analysis(n_classes):
    case = Case(n=600, categories=(3, 20), n_classes=n_classes)
    found = case.judge(least_squares=True, alpha=1e-4).predict(case.all)
    model = make_pipeline(PCA(6 + 2 + 19), LinearDiscriminantAnalysis(solver="lsqr"))  # full rank
    assert np.abs(found - case.expected(case.all, model)).max() < 1e-4


@pytest.mark.parametrize("alpha", [1e-4, 1.0])
def test_a_fold_learns_nothing_from_its_test_rows(alpha):
    case = Case(categories=(150,), n_classes=2)
    before = case.judge(alpha=alpha).predict(case.all)[200:]
    case.y[case.folds[2][1]] ^= 1
    assert np.abs(case.judge(alpha=alpha).predict(case.all)[200:] - before).max() < 0.01


def test_a_score_is_the_same_whatever_came_before():
    case = Case(n=40, numbers=3000, categories=(3, 20), weighted=True)
    masks = np.random.default_rng(0).random((150, 3002)) < 0.02  # more than the cache has room for
    masks[::2, case.levels > 0] = True
    together = case.judge().evaluate(masks)
    assert np.array_equal(together, case.judge().evaluate(masks[::-1].copy())[::-1])
    assert [case.judge().evaluate(mask) for mask in masks[-3:]] == list(together[-3:])


def ridge_loss(case, train, columns):
    X = case.expanded(np.isin(np.arange(len(case.all)), columns))[train]
    y = np.eye(case.n_classes)[case.y[train]] if case.n_classes else case.y[train, None]
    w = np.ones(len(train)) if case.weights is None else case.weights[train]
    model = Ridge(2.0).fit(X, y, sample_weight=w)
    errors = (y - model.predict(X).reshape(y.shape)) ** 2
    total = w @ (y - np.average(y, axis=0, weights=w)) ** 2
    return ((w @ errors).sum() + 2 * (model.coef_**2).sum()) / total.sum()


@pytest.mark.parametrize("density", [1, 0.5])
@pytest.mark.parametrize(("n_classes", "weighted"), [(0, False), (0, True), (2, False), (4, True)])
def test_forward_takes_the_best_column_at_each_step(density, n_classes, weighted):
    case = Case(numbers=8, n_classes=n_classes, weighted=weighted, density=density)
    orders, gains = case.judge().forward(np.arange(8) != 1, np.arange(8) == 5, 7)
    chosen, train = [5], case.folds[1][0]
    for column, gain in zip(orders[1, :6], gains[1], strict=False):
        losses = {c: ridge_loss(case, train, [*chosen, c]) for c in set(range(8)) - {1, *chosen}}
        assert column == min(losses, key=losses.get)
        assert gain == pytest.approx(ridge_loss(case, train, chosen) - losses[column], abs=1e-5)
        chosen.append(column)
    assert (orders[1, 6], gains[1, 6]) == (-1, 0)


@pytest.mark.parametrize("shape", [{"numbers": 12}, {"n": 60, "numbers": 900}])
def test_lasso_follows_the_least_angle_path(shape):
    case = Case(**shape)
    orders, _ = case.judge(alpha=1e-6).lasso(case.all, ~case.all, 6)
    for order, (train, _) in zip(orders, case.folds, strict=True):
        X, y = case.expanded(case.all)[train], case.y[train]
        _, entered, _ = lars_path((X - X.mean(axis=0)) / X.std(axis=0), y - y.mean(), max_iter=6)
        assert list(order[: len(entered)]) == entered


@pytest.mark.parametrize("density", [1, 0.99])
@pytest.mark.parametrize("method", ["forward", "lasso"])
@pytest.mark.parametrize("n_levels", [8, 100])
def test_a_category_enters_whole_and_not_by_chance(n_levels, method, density):
    case = Case(n=1500, numbers=2, categories=(n_levels, 300), density=density)
    (weak, constant), rng = np.flatnonzero(case.levels == 0), np.random.default_rng(1)
    useful, useless = (np.argmax(case.levels == n) for n in (n_levels, 300))
    case.X[:, constant] = 0.3
    effects = rng.normal(size=n_levels)[case.X[:, useful].astype(int)]
    case.y = effects / effects.std() + 0.25 * case.X[:, weak] + rng.normal(size=1500)
    orders, gains = getattr(case.judge(alpha=0.1), method)(case.all, ~case.all, 4)
    assert (orders == [useful, weak, useless, -1]).all()
    assert gains[:, 0] == pytest.approx(0.47, abs=0.08)
    assert gains[:, 2].max() < 0.03


@pytest.mark.parametrize(
    "change",
    [
        {"alpha": 0.0},
        {"metric": NEG_LOG_LOSS},
        {"levels": np.full(6, 3, np.int32)},
        {"weights": np.zeros(300)},
        {"folds": [(np.int32([300]), np.int32([0]))]},
    ],
)
def test_bad_arguments_are_refused(change):
    with pytest.raises(ValueError, match="refused"):
        Case().judge(**change)
