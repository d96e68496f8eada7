"""What select makes of a table before it searches: groups, columns that are left out, the task."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import pyhyperopt as ph
from pyhyperopt._data.left_out import left_out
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


def test_a_sample_keeps_the_rare_class_of_every_output():
    rng, X = noise(20_000, 2)
    y = np.column_stack([X.v0 > 0, np.arange(20_000) % 2500 == 7])
    sample = thinned(sample_of(X, y), np.arange(20_000), 500, rng, weighted=True)
    assert sample.target.values[:, 1].sum() == 8
    shares = np.average(sample.target.values, axis=0, weights=sample.weights)
    assert shares == pytest.approx(y.mean(axis=0), rel=0.01)


def test_a_sample_of_a_long_series_keeps_its_short_test_windows():
    rng, X = noise(30_000)
    y = X.v1 + X.v4 + rng.normal(0, 0.3, 30_000)
    found = ph.fs.select(X, y, cv=TimeSeriesSplit(3, test_size=30), max_rows=500, **QUICK)
    assert (len(found.rows), np.sum(found.rows >= 29_910)) == (500, 90)
    assert found.names == ["v1", "v4"]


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


def dropped(X, y, **arguments):
    return list(left_out(sample_of(X, y, **arguments)))


def visits(n_subjects, n_visits, spread=0.05):
    rng, X = noise(n_subjects)
    subject = np.repeat(np.arange(n_subjects), n_visits)
    X = X.iloc[subject].reset_index(drop=True)
    return X + spread * rng.normal(size=X.shape), subject, rng.permutation(n_subjects)[subject] % 2


@pytest.mark.parametrize("form", ["sorted", "mostly single", "few", "loose", "sparse"])
def test_subjects_are_found_however_their_id_looks(form):
    X, subject, y = {
        "mostly single": lambda: visits(200, [1] * 170 + [3] * 30),
        "few": lambda: visits(6, 30),
        "loose": lambda: visits(40, 5, spread=0.5),
    }.get(form, lambda: visits(40, 5))()
    y = 1 * (subject >= 20) if form == "sorted" else y
    X["patient" if form == "few" else "who"] = (
        [f"P{each}" for each in subject] if form == "mostly single" else subject + 500
    )
    groups = sample_of(sparse.csr_array(X) if form == "sparse" else X, y).groups
    assert groups.tolist() == subject.tolist()


def test_a_counter_does_not_hide_copies():
    rng, X = noise(100)
    X = np.column_stack([np.vstack([X, X]), 7000 + 3 * rng.permutation(200)])
    groups = sample_of(X, np.tile(rng.integers(2, size=100), 2)).groups
    assert groups[:100].tolist() == groups[100:].tolist()


def test_columns_that_follow_from_each_other_make_no_copies():
    rng, X = noise(100, 4)
    town = rng.integers(100, size=2000)
    y = rng.random(2000) < rng.random(100)[town]
    assert sample_of(X.iloc[town], y).groups is None


@pytest.mark.parametrize("form", ["sparse", "shuffled array", "batches", "ranges"])
def test_other_counters_of_sorted_classes_are_left_out(form):
    rng, X = noise(200)
    counter = np.arange(200)
    y = counter // (20 if form == "batches" else 100) % 2
    X = np.column_stack([X, counter + 5000 * (1 - y) * (form == "ranges")])
    rows = rng.permutation(200) if form == "shuffled array" else counter
    assert dropped(sparse.csr_array(X) if form == "sparse" else X[rows], y[rows]) == [6]


def test_real_columns_of_a_file_sorted_by_class_are_kept():
    rng, X = noise(200, 40)
    X = X.mask(rng.random(X.shape) < 0.9)
    X["age"] = np.sort(rng.normal([[50], [55]], 10, (2, 100))).ravel()
    assert dropped(X, np.repeat([0, 1], 100)) == []


@pytest.mark.parametrize("form", ["years", "dates", "months", "forecast"])
def test_time_is_kept_beside_a_target_that_only_grows(form):
    rng, X = noise(60)
    months = pd.date_range("2001", periods=60, freq="MS")
    X["t"] = {"years": range(1960, 2020), "dates": months, "months": months.strftime("%Y-%m")}.get(
        form, range(60)
    )
    cv = TimeSeriesSplit(3) if form == "forecast" else None
    assert dropped(X, rng.random(60).cumsum(), cv=cv) == []


def test_a_counter_does_not_turn_sorted_classes_into_amounts():
    _, X = noise(300)
    assert sample_of(X.assign(n=range(300)), np.arange(300) // 30).target.task == "classification"


def test_counts_that_follow_a_category_are_amounts():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"arm": rng.choice(["drug", "none"], 400)})
    assert sample_of(X, rng.poisson(np.where(X.arm == "drug", 2, 5))).target.task == "regression"


def test_arrow_dictionaries_are_categories():
    pa = pytest.importorskip("pyarrow")
    _, X = noise(60)
    kinds = pa.array([1.5, None, 3.5] * 20).cast(pa.string()).dictionary_encode()
    X["kind"] = pd.arrays.ArrowExtensionArray(kinds.cast(pa.dictionary(pa.uint32(), pa.string())))
    found = ph.fs.select(X, pa.array([0.5, 1.5, 2.5] * 20).dictionary_encode(), **QUICK)
    assert (found.task, found.names, found.encoded) == ("classification", ["kind"], ["kind"])


def test_durations_are_not_taken_for_classes():
    _, X = noise(60)
    with pytest.raises(ValueError, match="as numbers"):
        sample_of(X, pd.to_timedelta(np.arange(60) % 30, "D"))


def test_selector_reads_masked_cells_as_gaps():
    X = noise(60)[1].to_numpy()
    masked = np.ma.masked_array(X, np.arange(360).reshape(60, 6) == 2)
    selector = ph.fs.Selector("linear", keep=[2], max_evals=5).fit(masked, X[:, 2])
    assert selector.selection_.filled == ["x2"]
    assert np.isnan(selector.transform(masked)).sum() == 1


def test_a_scorer_without_weights_gets_none():
    X = noise(400)[1]
    y, call = 1 * (X.v0 > 1.5), {"estimator": DecisionTreeClassifier(), "max_evals": 5, "seed": 0}
    call["scoring"] = lambda model, X, y: model.score(X, y)
    assert "v0" in ph.fs.select(X, y, max_rows=200, **call).names
    with pytest.raises(ValueError, match="takes no sample_weight"):
        ph.fs.select(X, y, sample_weight=y + 1, **call)


def test_a_fold_that_weighs_nothing_is_passed_over():
    X = noise(90)[1]
    call = {"sample_weight": np.arange(90) // 30, "estimator": "linear"}
    assert ph.fs.Fitness(X, X.v0, cv=3, **call).score(X.columns == "v0") > 0.99
    assert ph.fs.assess(X, X.v0, KFold(3), max_evals=5, seed=0, **call).score > 0.99


def test_one_against_one_decisions_are_not_read_as_classes():
    X = noise(90)[1]
    y, mask = np.digitize(X.v0, [-0.5, 0.5]), X.columns == "v0"
    assert ph.fs.Fitness(X, y, SVC(decision_function_shape="ovo")).score(mask) > 0.95


def test_columns_are_followed_through_steps_that_keep_them_in_place():
    X = noise(90, 3)[1]
    last = ColumnTransformer([("only", "passthrough", [1])])
    model = make_pipeline(SimpleImputer(), last, DecisionTreeClassifier())
    assert ph.fs.Fitness(X, X.v1 > 0, model).score([0, 1, 1]) > 0.9


@pytest.mark.parametrize("form", ["a target that wavers", "a dozen", "the index"])
def test_subjects_need_no_named_column(form):
    X, subject, y = visits(12, 20) if form == "a dozen" else visits(40, 5)
    if form == "a target that wavers":
        y = noise(40, seed=2)[1].v0.to_numpy()[subject] + noise(200, seed=1)[1].v0 / 20
    X = X.set_axis(pd.Index(subject, name="donor")) if form == "the index" else X.assign(n=subject)
    assert sample_of(X, y).groups.tolist() == subject.tolist()


def test_a_measurement_that_settles_the_target_is_no_subject():
    rng, X = noise(300)
    age = np.sort(rng.integers(20, 80, 300))
    X = (5 * X).add(age, axis=0).assign(age=age, person=rng.integers(6, size=300))
    for y in (age > 35) & (age < 60), 2.5 * age:
        assert sample_of(X, y).groups is None
        assert dropped(X, y) == []


def test_counts_that_nothing_explains_are_amounts():
    y = np.repeat(np.arange(9), [9, 30, 52, 60, 47, 28, 12, 5, 1])
    rng, X = noise(len(y))
    assert sample_of(X, rng.permutation(y)).target.task == "regression"


@pytest.mark.parametrize("what", ["Rows of one 'patient'", "Copies of a row"])
def test_groups_that_part_relatives_are_named(what):
    rng, X = noise(60)
    patients = np.repeat(np.arange(60), 3)
    X, y = X.iloc[patients], rng.integers(2, size=60)[patients]
    if "patient" in what:
        X = (X + rng.normal(0, 0.05, X.shape)).assign(patient=patients)
    (note,) = sample_of(X, y, groups=np.arange(180) % 3).notes
    assert note.startswith(f"{what} lie in several of the groups")
    assert sample_of(X, y, groups=patients % 3).notes == ()


def test_periods_are_dates_and_no_counter():
    rng, X = noise(200)
    days = rng.permutation(200)
    X["day"] = pd.period_range("2020-01-01", periods=200)[days]
    assert ph.fs.select(X, days > 90, **QUICK).names == ["day"]


def test_a_splitter_that_fails_inside_a_fold_says_so():
    _, X = noise(120)
    with pytest.raises(ValueError, match="cv was given 20 of the 120 rows"):
        ph.fs.assess(X, X.v0, cv=TimeSeriesSplit(3, test_size=10), **QUICK)
