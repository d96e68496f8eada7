"""The native boosted trees, against a plain booster and against scikit-learn's."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, make_friedman1
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import accuracy_score, log_loss, r2_score
from threadpoolctl import threadpool_limits

from pyhyperopt._native import core

R2, LOG_LOSS = 7, 9


def split(n, k=3):
    rows = np.random.default_rng(0).permutation(n).astype(np.int32)
    return [(np.delete(rows, np.s_[i::k]), rows[i::k].copy()) for i in range(k)]


def table_of(X):
    if sparse.issparse(X):
        return X.data.astype(np.float32), X.indptr.astype(np.int64), X.indices, X.shape[0]
    return np.ascontiguousarray(X.T, np.float32)


def judge(X, y, levels=None, n_fit=None, bins=None, **settings):
    classes = y.dtype.kind != "f"
    levels = None if levels is None else np.array(levels, np.int32)
    usual = {
        "labels": y.astype(np.int32) if classes else None,
        "n_classes": int(y.max()) + 1 if classes else 0,
        "targets": None if classes else y,
        "weights": None,
        "folds": split(len(y)),
        "pooled": False,
        "metric": LOG_LOSS if classes else R2,
        "isa_cap": 3,
        "n_threads": 1,
    }
    return core.Trees(
        bins=bins or core.Bins(table_of(X), levels, n_fit or len(y)), **usual | settings
    )


def everything(X):
    return np.ones(X.shape[1], bool)


def held_out(X, y, **settings):
    """The prediction for each row, in the table's order."""
    order = np.concatenate([test for _, test in split(len(y))])
    return judge(X, y, **settings).predict(everything(X))[np.argsort(order)]


def mixed(n, kind, seed=0):
    """Few-valued numbers, one with gaps, and a category, with an outcome of `kind` classes."""
    rng = np.random.default_rng(seed)
    X = rng.integers([9, 2, 7, 12], size=(n, 4)).astype(float)
    z = X[:, 0] * X[:, 1] / 3 + np.sin(2 * X[:, 2]) + X[:, 3] / 6 + rng.normal(size=n)
    X[(rng.random(n) < 0.3) & (z > 2), 3] = np.nan
    y = np.digitize(z, np.quantile(z, np.arange(1, kind) / kind)) if kind else z
    return X, y, [0, 0, 7, 0]


def cuts(x, unordered, d, h):
    """Each way to send rows right, as a test of a value, and the spare levels that it costs."""
    values = np.unique(x[~np.isnan(x)])
    if unordered:
        keys = np.array([d[x == v].sum() / (h[x == v].sum() + 1.5) for v in values])
        return [(lambda v, s=values[keys > k]: np.isin(v, s), max(len(keys) - 2, 0)) for k in keys]
    gaps_left = [lambda v, t=t: v > t for t in [-1, *values]]
    return [(test, 0) for test in gaps_left + [lambda v, t=t: ~(v <= t) for t in values]]


def best_split(X, levels, g, h, favour, noise, least, min_leaf):
    d, best = g - h * g.sum() / h.sum(), (least, None)
    for j, x in enumerate(X.T):
        for test, spare in cuts(x, levels[j], d, h):
            right = test(x)
            sides = np.array([h[right].sum(), h[~right].sum()])
            gain = favour[j] * (
                d[right].sum() ** 2 * (1 / (sides + 1.5)).sum() - 0.6 * noise * spare
            )
            if sides.min() >= h.mean() * (min_leaf - 0.5) and gain > best[0] * (1 + 1e-9):
                best = gain, (j, right, spare)
    return best


def plain_boost(X, y, levels, w, rounds, rate, leaves, min_leaf):
    """Predictions for the training rows, and gains, in double precision and with no histograms."""
    n_classes, rng, w = 0 if y.dtype.kind == "f" else y.max() + 1, core.Rng(0), w / w.mean()
    Y = np.eye(n_classes)[y][:, int(n_classes == 2) :] if n_classes else y[:, None]
    prior = (w @ Y + 1 / n_classes) / (len(y) + 1) if n_classes else w @ Y / len(y)
    P, gains, trusted = np.tile(prior, (len(y), 1)), np.zeros(X.shape[1]), 0
    slots = np.argsort([99 * bool(n) + np.nanmax(x) for x, n in zip(X.T, levels, strict=True)])

    def derivatives(p, truth):
        g, h = w * (p - truth), w * (p * (1 - p) if n_classes else 1)
        return g, h, g @ g / h.sum()

    for _ in range(rounds):
        some = rng.permutation(n_classes) < max(n_classes // 4, 1) if n_classes > 2 else [True]
        g, h, noise = derivatives(P[:, some].sum(1), Y[:, some].sum(1))
        rng.bits()
        favour = np.array([1 - 0.6 * rng.uniform() for _ in slots])[np.argsort(slots)]
        nodes, splits = [np.arange(len(y))], []
        while len(nodes) < leaves:
            found = [
                best_split(X[r], levels, g[r], h[r], favour, noise, noise * bool(splits), min_leaf)
                for r in nodes
            ]
            if not any(cut for _, cut in found):
                break
            at = np.argmax([gain if cut else 0 for gain, cut in found])
            (j, right, spare), rows = found[at][1], nodes.pop(at)
            nodes += [rows[~right], rows[right]]
            splits.append((j, *nodes[-2:], spare))
        steps = np.zeros_like(P)
        for k, step in enumerate(steps.T):
            g, h, noise = derivatives(P[:, k], Y[:, k])
            step -= g.sum() / (h.sum() + 1.5)
            for j, left, right, spare in splits:
                both = np.append(left, right)
                d = g[left].sum() - h[left].sum() * g[both].sum() / h[both].sum()
                gain = d * d * (1 / (h[left].sum() + 1.5) + 1 / (h[right].sum() + 1.5))
                trust = gain / (gain + noise * (3 + 10 / max(n_classes, 2) + spare))
                step[left] -= trust * d / (h[left].sum() + 1.5)
                step[right] += trust * d / (h[right].sum() + 1.5)
                gains[j] += trust * gain
                trusted += trust * trust * gain
        if n_classes:
            scaled = P * np.exp(np.clip(rate * steps, -1, 1))
            P = scaled / (scaled + 1 - P if n_classes == 2 else scaled.sum(1, keepdims=True))
        else:
            P += rate * steps
    if n_classes == 2:
        power, odds = 1.15 * (1 - (gains.sum() / trusted / 4) ** 2), prior / (1 - prior)
        P = expit(np.log(odds) + power * np.log(P / (1 - P) / odds))
    return P, gains


@pytest.mark.parametrize("kind", [0, 2, 3, 8])
@pytest.mark.parametrize("weighted", [False, True])
def test_it_is_the_plain_booster(kind, weighted):
    X, y, levels = mixed(300, kind, seed=kind + weighted)
    weights = np.random.default_rng(1).uniform(1, 9, 300) if weighted else None
    settings, rows = {"rate": 0.5, "leaves": 5, "min_leaf": 6}, np.arange(300, dtype=np.int32)
    trees = judge(
        X, y, levels, weights=weights, folds=[(rows, rows)], rounds=3, draws=99, **settings
    )
    rounds = round(3 * (1 + 0.4 * np.log(kind))) if kind > 2 else 3
    expected, gains = plain_boost(
        X, y, levels, np.ones(300) if weights is None else weights, rounds, **settings
    )
    predicted = trees.predict(everything(X))[:, int(kind == 2) :]
    np.testing.assert_allclose(predicted, expected, atol=1e-4)
    np.testing.assert_allclose(trees.gains(everything(X))[0], gains, rtol=1e-3)


@pytest.mark.parametrize(
    "load",
    [
        load_breast_cancer,
        load_diabetes,
        load_digits,
        lambda **_: make_friedman1(3000, noise=1, random_state=0),
    ],
)
@threadpool_limits.wrap(1)
def test_it_scores_as_scikit_learns_booster(load):
    X, y = load(return_X_y=True)
    X, (train, test) = X[:, -20:], split(len(y))[0]
    predicted = held_out(X, y)[test]
    if y.dtype.kind == "f":
        peer = HistGradientBoostingRegressor().fit(X[train], y[train])
        assert r2_score(y[test], predicted) > peer.score(X[test], y[test]) - 0.01
    else:
        peer = HistGradientBoostingClassifier(max_iter=40).fit(X[train], y[train])
        assert accuracy_score(y[test], predicted.argmax(1)) > peer.score(X[test], y[test]) - 0.02
        assert log_loss(y[test], predicted) < log_loss(y[test], peer.predict_proba(X[test])) + 0.02


# With the signal, a constant prediction has an excess log loss of 0.094.
@pytest.mark.parametrize(("n", "excess"), [(60, 0.09), (600, 0.05), (20_000, 0.01)])
@pytest.mark.parametrize("signal", [0, 1])
def test_probabilities_are_near_the_true_ones(n, excess, signal):
    rng, losses = np.random.default_rng(0), []
    for _ in range(max(1, 1200 // n)):
        X = rng.normal(size=(n, 8))
        chances = softmax(np.c_[np.zeros(n), signal * X[:, 0]], axis=1)
        y = (rng.random(n) < chances[:, 1]).astype(int)
        losses.append((chances * np.log(chances / held_out(X, y))).sum(1).mean())
    assert np.mean(losses) < excess


@pytest.mark.parametrize("kind", [0, 2, 5])
def test_results_have_the_same_bits_however_they_are_reached(kind):
    X, y, levels = mixed(900, kind)
    rng = np.random.default_rng(0)
    more = rng.normal(size=(900, 90)) * (rng.random((900, 90)) < rng.random(90) ** 3)
    X = np.c_[X, rng.integers(200, size=900), more, rng.random((900, 20)) < 0.3]
    levels = [*levels, 200] + [0] * 110
    masks = rng.random((6, 115)) < np.c_[[0.05, 0.1, 0.2, 0.5, 0.9, 1]]
    settings = {"levels": levels, "rounds": 9}
    first = judge(X, y, **settings)
    scores, gains = first.evaluate(masks), first.gains(masks[-1])
    others = [judge(X, y, isa_cap=isa, n_threads=isa + 1, **settings) for isa in range(4)]
    for other in [first, judge(sparse.csc_matrix(X), y, **settings), *others]:
        assert np.array_equal(other.evaluate(masks[::-1].copy())[::-1], scores)
        assert np.array_equal(other.gains(masks[-1]), gains)
    assert not first.gains(masks[1])[:, ~masks[1]].any()

    constants = np.tile([3, np.nan, 0, 150], (900, 1))
    padded = judge(np.c_[constants, X], y, [0, 0, 4, 200, *levels], rounds=9)
    assert np.array_equal(padded.evaluate(np.c_[np.ones((6, 4), bool), masks]), scores)


def test_threads_share_bins():
    X, y, _ = mixed(500, 2)
    bins = core.Bins(table_of(X), None, 500)
    with ThreadPoolExecutor(3) as threads:
        scores = set(
            threads.map(lambda _: judge(X, y, bins=bins).evaluate(everything(X)), range(6))
        )
    assert scores == {judge(X, y).evaluate(everything(X))}


@pytest.mark.parametrize("kind", [0, 2, 3])
def test_test_rows_and_rows_without_weight_never_steer_a_fit(kind):
    X, y, levels = mixed(400, kind)
    X, levels = np.c_[X, np.arange(400) % 90, np.sin(np.arange(400))], [*levels, 90, 0]
    rows, weights = np.arange(400, dtype=np.int32), 1.0 * (np.arange(400) >= 50)
    before = judge(X, y, levels, 300, folds=[(rows[50:300], rows[300:350])]).predict(everything(X))
    X[350:], y[300:], y[:50] = np.nan, y[:100], y[50:100]
    after = judge(X, y, levels, 300, folds=[(rows[:300], rows[300:])], weights=weights)
    assert np.array_equal(after.predict(everything(X))[:50], before)


def test_a_category_of_3000_levels_is_used_only_if_it_tells():
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(3000, size=(20_000, 2)), rng.normal(size=20_000)]
    y = rng.normal(size=3000)[X[:, 0].astype(int)] + X[:, 2] + rng.normal(size=20_000)
    trees = judge(X, y, [3000, 3000, 0])
    both, idle, neither = trees.evaluate(np.array([[1, 0, 1], [0, 1, 1], [0, 0, 1]], bool))
    assert both > 0.53
    assert abs(idle - neither) < 0.01
    assert (trees.gains(everything(X))[:, 1] < 0.05 * trees.gains(everything(X))[:, 0]).all()


@pytest.mark.parametrize("rare", [1, -999, 999, np.nan, np.inf, -np.inf])
def test_a_rare_value_keeps_its_own_bin(rare):
    rng = np.random.default_rng(0)
    flagged = np.arange(30_000) % 1000 == 0
    x = np.where(flagged, rare, 0 if rare == 1 else rng.normal(size=30_000))
    assert r2_score(flagged, held_out(x[:, None], 1.0 * flagged)) > 0.98


def test_wide_sparse_tables_give_up_their_columns():
    rng = np.random.default_rng(0)
    where = rng.integers(1000, size=200_000), rng.integers(10_000, size=200_000)
    X = sparse.csc_matrix((rng.random(200_000) + 1, where))
    y = X[:, 5000:5004].sum(1).A1 + 0.2 * rng.normal(size=1000)
    assert set(np.argsort(-judge(X, y).gains(everything(X)).sum(0))[:4]) == set(range(5000, 5004))


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_the_scale_of_targets_and_weights_does_not_matter(scale):
    X, y, _ = mixed(300, 0)
    scaled = held_out(X, y * scale, weights=np.full(300, scale**3))
    np.testing.assert_allclose(scaled / scale, held_out(X, y), atol=1e-4)


def test_odd_folds():
    X, y, _ = mixed(200, 3)
    rows, mask = np.arange(200, dtype=np.int32), everything(X)
    trees = judge(X, y, folds=[(rows[y < 2], rows), (rows, rows[:0]), (rows[:1], rows[:5])])
    predicted = trees.predict(mask)
    assert predicted.shape == (205, 3)
    assert 0 < predicted[:200, 2].max() < 0.02
    np.testing.assert_allclose(predicted.sum(1), 1, atol=1e-12)
    assert trees.gains(mask).any(1).tolist() == [True, True, False]
    assert (held_out(X, np.full(200, 0.1)) == 0.1).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"rate": 0},
        {"rate": np.nan},
        {"leaves": 65},
        {"rounds": 0},
        {"width": 0},
        {"draws": 0},
        {"n_fit": 51},
        {"levels": [8, 0, 0, 0]},
        {"levels": [-1, 0, 0, 0]},
        {"metric": R2},
    ],
)
def test_bad_arguments_are_refused(settings):
    with pytest.raises(ValueError, match="refused"):
        judge(*mixed(50, 2)[:2], **settings)
