"""What select makes of a table before it searches: groups, columns that are left out, the task."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import pyhyperopt as ph
from pyhyperopt._data.sampling import thinned
from pyhyperopt.fs._plan import make_plan
from pyhyperopt.fs._settings import Settings

QUICK = {"estimator": "knn", "max_evals": 40, "seed": 0}


def noise(n, d=6, seed=0):
    rng = np.random.default_rng(seed)
    return rng, pd.DataFrame(rng.normal(size=(n, d))).add_prefix("v")


def sample_of(X, y, **arguments):
    return make_plan(X, y, Settings.read("test", arguments), guarded=True).sample


@pytest.mark.parametrize("kind", ["twice", "oversampled", "own ids", "bits", "sparse"])
@pytest.mark.parametrize("outer_cv", [3, KFold(3, shuffle=True)], ids=["folds", "splitter"])
def test_copies_of_noise_score_at_chance(kind, outer_cv):
    rng, X = noise(200, 30)
    y, rows = rng.integers(2, size=200), np.tile(np.arange(200), 2)
    if kind == "oversampled":
        y = 1 * (np.arange(200) < 40)
        rows = np.append(np.arange(200), rng.integers(40, size=120))
    X = (X > 0 if kind == "bits" else X).iloc[rows].reset_index(drop=True)
    X = X.assign(row_id=range(400)) if kind == "own ids" else X
    X = sparse.csr_array(X.clip(lower=0)) if kind == "sparse" else X
    assert ph.fs.assess(X, y[rows], outer_cv, **QUICK).score < 0.62


@pytest.mark.parametrize("form", ["plain", "each column twice", "one-hot", "skewed"])
def test_chance_repeats_are_ordinary_rows(form):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(900, 4))
    X = {
        "plain": X,
        "each column twice": np.hstack([X, X]),
        "one-hot": np.eye(3)[X].reshape(900, -1),
        "skewed": rng.random((900, 12)) < 0.05,
    }[form]
    assert sample_of(X, rng.integers(2, size=900)).groups is None


@pytest.mark.parametrize("name", ["patient", "Subject ID", "mouse_id", "code"])
@pytest.mark.parametrize("text", [False, True])
def test_a_repeating_id_becomes_the_groups(name, text):
    rng, X = noise(40)
    subject = rng.permutation(np.repeat(np.arange(40), 4))
    X = X.iloc[subject].reset_index(drop=True) + rng.normal(0, 0.05, (160, 6))
    X[name] = [f"s{each}" for each in subject] if text else subject + 7
    y = rng.integers(2, size=40)[subject]
    assert pd.Series(subject).groupby(sample_of(X, y).groups).nunique().tolist() == [1] * 40
    found = ph.fs.select(X, y, **QUICK)
    assert found.left_out == {name: "identifier"}
    assert f"{name!r} repeats like an id" in str(found)
    assert sample_of(X, y, keep=[name]).groups is None
    assert sample_of(X, y, cv=TimeSeriesSplit(3)).groups is None


@pytest.mark.parametrize("name", ["store", "store_id"])
def test_a_category_with_thousands_of_levels_is_a_feature(name):
    rng, X = noise(12_000, 3)
    store = rng.integers(2000, size=12_000)
    X[name] = pd.Series(store).map("s{}".format)
    y = rng.normal(size=2000)[store] + rng.normal(0, 0.5, 12_000)
    assert ph.fs.select(X, y, estimator="linear", max_rows=8000, seed=0).names == [name]


@pytest.mark.parametrize("estimator", ["knn", "trees", DecisionTreeClassifier()], ids=str)
@pytest.mark.parametrize("form", ["gaps", "seconds", "batches", "shuffled"])
def test_row_order_never_predicts_a_sorted_class(estimator, form):
    rng, X = noise(120, 3)
    y, steps = np.repeat([0, 1, 2], 40), rng.integers(1, 900, 120).cumsum()
    X["q"] = {"gaps": steps, "seconds": steps / 7, "batches": np.arange(120) // 4}.get(
        form, np.arange(120)
    )
    if form == "shuffled":
        order = rng.permutation(120)
        X, y = X.iloc[order].reset_index(drop=True), y[order]
    found = ph.fs.select(X, y, estimator=estimator, max_evals=5, seed=0)
    assert found.left_out == {"q": "identifier"}
    assert ph.fs.Fitness(X, y, estimator, scoring="accuracy", seed=0).score([1] * 4) < 0.55


def test_ties_of_a_users_estimator_do_not_follow_the_file():
    X, y = np.arange(400)[:, None] % 2, np.repeat([0, 1], [40, 360])
    found = ph.fs.select(X, y, estimator=KNeighborsClassifier(), scoring="accuracy", seed=0)
    assert found.search_score > 0.8


@pytest.mark.parametrize("column", ["year", "age", "NO", "iso", "month", "far"])
def test_a_real_column_in_row_order_is_kept(column):
    rng, X = noise(90)
    t = np.arange(90)
    days = [datetime.date(1500, 1, 1) + datetime.timedelta(9000 * each) for each in range(90)]
    X[column] = {
        "iso": pd.date_range("2021", periods=90).strftime("%Y-%m-%d"),
        "month": pd.period_range("2001", periods=90, freq="M"),
        "far": days,
    }.get(column, t + 1930)
    assert ph.fs.select(X, t / 10 + rng.normal(size=90), **QUICK).names[-1] == column


@pytest.mark.parametrize("estimator", ["knn", "linear", "trees"])
@pytest.mark.parametrize("values", [[1], [1, 2, 3, 4, 5], ["1", "2", "3"]], ids=str)
def test_gaps_that_carry_signal_are_seen(estimator, values):
    rng, X = noise(300)
    absent = rng.random(300) < 0.35
    X["answer"] = pd.Series(rng.choice(values, 300)).mask(absent)
    found = ph.fs.select(X, absent, estimator=estimator, scoring="accuracy", seed=0)
    assert (found.names, found.search_score) == (["answer"], 1)


def test_a_rare_flag_is_judged_on_all_rows_and_found():
    rng, X = noise(30_000, 3)
    X["flag"] = np.arange(30_000) % 2500 == 7
    found = ph.fs.select(X, X.v0 + 100 * X.flag + rng.normal(0, 0.1, 30_000), max_rows=1000, seed=0)
    assert not found.left_out
    assert X.flag[found.rows].sum() == 12


def test_a_sample_keeps_the_rare_class_and_its_share():
    rng, X = noise(20_000, 2)
    y = rng.random(20_000) < 0.01
    sample = thinned(sample_of(X, y), np.arange(20_000), 1000, rng, weighted=True)
    assert (len(sample), sample.target.values.sum()) == (1000, y.sum())
    assert np.average(sample.target.values, weights=sample.weights) == pytest.approx(y.mean())


@pytest.mark.parametrize("kind", ["counts", "percentiles", "grades", "codes", "codes less one"])
def test_the_task_follows_the_order_of_the_values(kind):
    rng, X = noise(800)
    signal, codes = X.v0 + X.v1 + rng.normal(size=800), rng.integers(1, 31, 800)
    y = {
        "counts": rng.poisson(np.exp(1 + X.v0 / 2)),
        "percentiles": pd.qcut(signal, 100, labels=False),
        "grades": pd.qcut(signal, 8, labels=False),
        "codes": codes % 9,
        "codes less one": np.where(codes == 4, 31, codes),
    }[kind]
    if "codes" in kind:
        X += rng.normal(size=(32, 6))[y]
    assert sample_of(X, y).target.task == ("classification" if "codes" in kind else "regression")


@pytest.mark.parametrize("estimator", [None, "linear", "knn"])
def test_slips_in_y_do_not_change_the_panel(estimator):
    rng, X = noise(400, 25)
    y = X.v0 + X.v1 + X.v2 + rng.normal(0, 0.3, 400)
    y[[3, 90, 200]] = 999, -9999, 1e6
    assert ph.fs.select(X, y, estimator=estimator, seed=0).names == ["v0", "v1", "v2"]


def test_categories_stay_codes():
    codes = np.random.default_rng(0).integers(60, size=(500, 8))
    fitness = ph.fs.Fitness(pd.DataFrame(codes).astype("category"), codes[:, 0] % 2)
    assert fitness._judge.encoded.columns.shape == (8, 500)
    assert fitness.score(np.arange(8) == 0) > 0.9


def test_a_fill_value_does_not_flatten_the_other_columns(blobs):
    X, y = blobs(200, 3)
    clean = ph.OPFClassifier().fit(X[1:150], y[1:150]).predict(X[150:])
    X[0, 2] = 1e37
    assert (ph.OPFClassifier().fit(X[:150], y[:150]).predict(X[150:]) == clean).all()
