import pickle
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    BaseCrossValidator,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    TimeSeriesSplit,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import pyhyperopt as ph
from pyhyperopt.fs import select


class Witness(ClassifierMixin, BaseEstimator):
    """Notes every table that it is fitted on or asked about."""

    seen: ClassVar[list] = []

    def fit(self, X, y):
        self.classes_, self.fitted_on_ = np.unique(y), X
        return self

    def predict(self, X):
        self.seen.append((self.fitted_on_, X))
        return np.full(len(X), self.classes_[0])


@pytest.fixture
def seen():
    Witness.seen.clear()
    return Witness.seen


@pytest.fixture
def frame(blobs):
    X, y = blobs(90, 10)
    return pd.DataFrame(X, columns=list("abcdefghij")), y


@pytest.mark.parametrize("arguments", [{}, {"algo": "QCS", "transfer": "S2"}])
def test_native_and_python_fitness_select_the_same_subset(blobs, arguments):
    X, y = blobs(100, 12)
    same = {
        "preset": "hbo",
        "scale": "minmax",
        "cv": 2,
        "max_evals": 150,
        "seed": 4,
        **arguments,
    }
    native, python = select(X, y, **same), select(X, y, estimator=KNeighborsClassifier(), **same)
    assert native.indices.tolist() == python.indices.tolist()
    assert native.history.tolist() == python.history.tolist()


def test_the_hbo_preset_is_the_papers(blobs):
    X, y = blobs(100, 12)
    split = [(np.arange(80), np.arange(80, 100))]
    found = select(X, y, preset="hbo", cv=split, seed=0)
    assert (found.algo, found.nfev, found.nit) == ("HBO", 29_030, 1000)
    scaled = found.transform((X - X.min(axis=0)) / np.ptp(X, axis=0))
    accuracy = KNeighborsClassifier(5).fit(scaled[:80], y[:80]).score(scaled[80:], y[80:])
    assert found.search_score == accuracy
    assert found.fun == pytest.approx(0.99 * (1 - accuracy) + 0.01 * found.support.mean())


@pytest.mark.parametrize(("algo", "nfev"), [("CS", 140), ("OCS", 140), ("QBA", 390), ("ABC", 765)])
def test_the_hypercomplex_preset_is_the_papers(blobs, algo, nfev):
    found = select(*blobs(), preset="hypercomplex", algo=algo, seed=0)
    assert (found.nfev, found.estimator, found.scoring) == (nfev, "opf", "opf_accuracy")
    assert found.fun == pytest.approx(1 - found.search_score)
    assert select(*blobs(), preset="hypercomplex", algo=algo, max_evals=999).nfev == 999


def test_the_front_holds_the_scored_subsets(blobs):
    X, y = blobs()
    found = select(X, y, estimator="knn", scoring="accuracy", seed=0)
    fitness = ph.fs.Fitness(X, y, scoring="accuracy")
    assert len(found.front) > 2
    for row in found.front.itertuples():
        assert fitness.score(np.isin(np.arange(8), row.indices)) == row.search_score
    assert found.names in found.front["names"].tolist()


def test_threads_and_workers_change_nothing(blobs):
    X, y = blobs(400, 30)
    for same in ({}, {"estimator": LogisticRegression(), "cv": 2, "max_evals": 40}):
        one, two = (select(X, y, n_jobs=n_jobs, seed=0, **same) for n_jobs in (1, 2))
        assert one.history.tolist() == two.history.tolist()


@pytest.mark.parametrize("preset", [None, "hbo"])
def test_limits_hold_for_every_subset_evaluated(frame, seen, preset):
    select(
        *frame,
        estimator=Witness(),
        preset=preset,
        cv=0.3,
        max_evals=100,
        min_features=4,
        max_features=4,
        keep="j",
        feature_groups=[["a", "e", "f"], [6, 7]],
    )
    assert len(seen) > 3
    for columns in (set(train.columns) for train, _ in seen):
        assert len(columns) == 4
        assert "j" in columns
        assert len(columns & set("aef")) in (0, 3)
        assert len(columns & set("gh")) in (0, 2)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(1, 70), min_size=1, max_size=7), st.integers(1, 150), st.integers(0, 9))
def test_group_limits_are_met_whenever_they_can_be(weights, least, slack):
    groups = np.split(np.arange(sum(weights)), np.cumsum(weights)[:-1])
    sums = {0}
    for weight in weights:
        sums |= {each + weight for each in sums}
    allowed = sums & set(range(least, least + slack + 1))
    limits = {"min_features": least, "max_features": least + slack, "feature_groups": groups}
    if not allowed:
        with pytest.raises(ValueError, match="min_features"):
            ph.Binary(sum(weights), **limits)
        return
    masks = ph.Optimizer(ph.Binary(sum(weights), **limits), "PSO", seed=0).ask()
    assert set(masks.sum(axis=1)) <= allowed
    assert all((masks[:, group] == masks[:, group[:1]]).all() for group in groups)


@pytest.mark.parametrize(
    "x0", [["a", "c"], [0, 2], [True, False, True] + [False] * 7, [["a", "c"]]]
)
def test_a_known_subset_is_evaluated_first(frame, x0):
    assert select(*frame, x0=x0, max_evals=1, preset="hypercomplex").names == ["a", "c"]
    assert select(*frame, x0=x0, max_evals=1).names == ["a", "c"]


@pytest.mark.parametrize("cv", [None, 3, 0.3, "loo", GroupKFold(3), LeaveOneGroupOut()])
def test_no_group_is_on_both_sides(frame, seen, cv):
    groups = np.arange(90) % 9
    select(*frame, estimator=Witness(), groups=[f"p{each}" for each in groups], cv=cv, max_evals=2)
    assert seen
    assert not any(set(groups[train.index]) & set(groups[test.index]) for train, test in seen)


def test_splitters_see_the_callers_row_order(frame, seen):
    select(*frame, estimator=Witness(), cv=TimeSeriesSplit(3), max_evals=1, max_rows=50)
    assert [train.index.max() < test.index.min() for train, test in seen] == [True] * 3


def test_rows_in_no_split_have_no_say(blobs):
    X, y = blobs(150, 40)
    same = {"cv": [(np.arange(70), np.arange(70, 100))], "seed": 0}
    first = select(X, y, **same)
    X[100:], y[100:] = 1e6 * X[100:], y[100:][::-1]
    assert select(X, y, **same).history.tolist() == first.history.tolist()


def test_a_file_sorted_by_class_is_not_judged_by_its_order():
    X, y = np.arange(400)[:, None] % 2, np.repeat([0, 1], [40, 360])
    assert select(X, y, scoring="accuracy", seed=0).search_score > 0.8


def test_tall_data_is_sampled_by_class(blobs):
    X, y = blobs(3000, 4, classes=2)
    y[:2] = 2
    found = select(X, y, max_rows=200, max_evals=40, seed=0)
    assert np.bincount(y[found.rows]) == pytest.approx([99, 99, 2], abs=1)
    assert "200 of 3,000 rows" in str(found)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_text_gaps_and_identifiers(library):
    rng = np.random.default_rng(0)
    colour = rng.choice(["red", "green", "blue", "grey"], 120)
    columns = {
        "id": [f"p{i}" for i in range(120)],
        "colour": [None if each == "grey" else str(each) for each in colour],
        "site": ["here"] * 120,
        "gappy": np.where(rng.random(120) < 0.2, np.nan, rng.normal(size=120)),
        "empty": np.full(120, np.nan),
        "flag": rng.random(120) < 0.5,
        "day": np.datetime64("2020-01-01", "us") + rng.permutation(120).astype("timedelta64[D]"),
    }
    X = pytest.importorskip(library).DataFrame(columns)
    before = pickle.dumps(X)
    found = select(X, np.where(np.isin(colour, ["red", "grey"]), "ill", "well"), seed=0)
    assert found.names == found.encoded == ["colour"]
    assert found.left_out == {"id": "identifier", "site": "constant", "empty": "constant"}
    assert "gappy" in found.filled
    assert list(found.transform(X[list(columns)[::-1]]).columns) == ["colour"]
    assert pickle.dumps(X) == before


def test_a_users_estimator_gets_the_data_as_given(frame, seen):
    X = frame[0].assign(text="word", gap=np.nan)
    select(X, frame[1], estimator=Witness(), keep=["text", "gap"], max_evals=3)
    for train, _ in seen:
        pd.testing.assert_frame_equal(train, X.loc[train.index, train.columns])
    assert {"text", "gap"} <= set(seen[0][0].columns)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("estimator", ["knn", "opf"])
def test_sparse_input_selects_as_dense_does(blobs, kind, estimator):
    X, y = blobs(80, 40)
    X[X < 0.5] = 0
    found = select(kind(X), y, estimator=estimator, max_evals=200, seed=0)
    assert found.names == select(X, y, estimator=estimator, max_evals=200, seed=0).names
    assert found.transform(kind(X)).shape == (80, len(found.names))


@pytest.mark.parametrize(
    "arguments", [{}, {"preset": "hbo"}, {"estimator": "opf"}, {"scoring": "f1_macro", "cv": 5}]
)
def test_classes_with_one_or_two_rows(blobs, arguments):
    X, y = blobs(60)
    y[:3] = 7, 8, 8
    assert select(X, y, max_evals=60, seed=0, **arguments).search_score > 0.3


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (load_diabetes().target[:280], "regression"),
        (np.random.default_rng(0).integers(18, 80, 280), "regression"),
        (np.random.default_rng(0).poisson(25, 280), "regression"),
        (np.arange(280) % 5 / 2, "regression"),
        (np.arange(280) % 56 + 18, "regression"),
        (
            np.repeat(np.arange(24), [*range(2, 22, 2), 30, 30, 30, *range(12, 1, -1)])[
                :280
            ].tolist()
            + [0] * 3,
            "regression",
        ),
        (pd.Categorical(np.arange(280) % 3 / 2), "classification"),
        (np.arange(280) % 70, "classification"),
        (np.arange(280) % 28 * 10 + 65, "classification"),
        (np.arange(280) % 3 - 1.0, "classification"),
        (pd.Series(np.arange(280) % 2 == 0, dtype="boolean"), "classification"),
    ],
)
def test_the_task_follows_the_target(blobs, y, task):
    assert select(blobs(280)[0], y, max_evals=1).task == task


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"scoring": "mse"},
        {"estimator": Ridge(), "max_evals": 60},
        {"scoring": "neg_mean_absolute_error", "max_evals": 60},
    ],
)
def test_regression_finds_its_columns_in_any_unit(arguments):
    X = np.random.default_rng(0).normal(size=(200, 12))
    for unit in (1e-4, 1e4):
        assert select(X, unit * (X[:, 3] - X[:, 8]), seed=0, **arguments).indices.tolist() == [3, 8]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"min_features": 5, "max_features": 4}, ValueError, "exceeds max_features"),
        ({"min_features": 11}, ValueError, "the 10 columns"),
        ({"keep": ["a", "b"], "max_features": 1}, ValueError, "keep forces 2"),
        ({"keep": ["aa"]}, ValueError, "Did you mean 'a'"),
        ({"keep": [10]}, ValueError, "index 10"),
        ({"feature_groups": [["a", "b"], ["b", "c"]]}, ValueError, "two feature_groups"),
        ({"x0": ["a", "b"], "max_features": 1}, ValueError, "x0 selects 2"),
        ({"x0": ["a"], "feature_groups": [["a", "b"]]}, ValueError, "x0 splits"),
        ({"max_feature": 3}, TypeError, "Did you mean 'max_features'"),
        ({"preset": "HBO paper"}, ValueError, "'hbo'"),
        ({"transfer": "S5"}, ValueError, "'S4'"),
        ({"penalty": 2}, ValueError, "penalty=2"),
        ({"options": {"degre": 3}}, ValueError, "Did you mean 'degree'"),
        ({"groups": np.arange(90) % 9, "cv": KFold(3)}, ValueError, "both sides"),
        ({"groups": np.arange(90) % 2, "cv": 3}, ValueError, "2 groups"),
        ({"estimator": LogisticRegression}, TypeError, "instance"),
    ],
)
def test_conflicts_are_refused(frame, arguments, error, message):
    with pytest.raises(error, match=message):
        select(*frame, **arguments)


@pytest.mark.parametrize("name", ["id", "Patient ID", "sample_id", "SampleId", "Unnamed: 0", "n"])
def test_a_serial_number_cannot_give_away_a_sorted_class(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {name: np.arange(100) + 1, "lipid": rng.permutation(100), "x": rng.random(100)}
    )
    y = np.repeat([0, 1], 50)
    assert select(X, y, seed=0).left_out == {name: "identifier"}
    assessed = ph.fs.assess(X, y, seed=0)
    assert max(assessed.score, assessed.baseline) < 0.7


@pytest.mark.parametrize("mark", ["?", " NA", "oops"])
def test_a_stray_word_among_numbers_is_a_gap(frame, mark):
    X = frame[0].astype({"a": object})
    X.loc[5, "a"] = mark
    found = select(X, frame[1], max_evals=1)
    assert (found.filled, found.encoded, found.left_out) == (["a"], [], {})


def test_codes_and_repeated_ids_are_identifiers_but_rare_labels_are_not(frame):
    X = frame[0].assign(
        barcode=[f"{7 * i:05}" for i in range(90)],
        patientid=np.arange(90) // 3,
        rare=[*"abcdefgh", *[None] * 82],
    )
    found = select(X, frame[1], max_evals=1)
    assert (found.left_out, found.encoded) == (
        {"barcode": "identifier", "patientid": "identifier"},
        ["rare"],
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"keep": [0] * 8 + [1, 1]},
        {"keep": pd.Series([True, True] + [False] * 8, index=list("jihgfedcba"))},
        {"keep": "j", "feature_groups": {"j": "p", "a": "q", "i": "p"}},
        {"keep": "j", "feature_groups": [None] * 8 + ["g", "g"]},
    ],
)
def test_masks_and_labels_name_the_columns_that_users_mean(frame, arguments):
    assert select(*frame, max_features=2, max_evals=1, **arguments).names == ["i", "j"]


def test_numbers_name_columns_that_have_numbers_for_names(frame):
    X = frame[0].set_axis(range(1, 11), axis=1)
    assert select(X, frame[1], keep=[3], max_features=1, max_evals=1).names == [3]


@pytest.mark.parametrize(
    "y", [[np.nan] + ["a", "b"] * 44 + ["a"], np.ma.masked_equal(np.arange(90) % 9, 8)]
)
def test_missing_labels_are_refused(frame, y):
    with pytest.raises(ValueError, match="missing"):
        select(frame[0], y)


@pytest.mark.parametrize(("text", "numbers"), [(["kind"], list("abc")), ([3], slice(0, 3))])
def test_a_column_transformer_follows_the_subset(frame, text, numbers):
    X = frame[0][list("abc")].assign(kind=np.array(list("xyz"))[frame[1]])
    columns = make_column_transformer((StandardScaler(), numbers), (OneHotEncoder(), text))
    fitness = ph.fs.Fitness(X, frame[1], make_pipeline(columns, LogisticRegression()), cv=2)
    assert fitness.score([0, 0, 0, 1]) == 1 > fitness.score([0, 1, 1, 0])


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss", "accuracy"])
@pytest.mark.parametrize("classes", [1, 2])
def test_a_class_of_one_row_with_a_users_estimator(blobs, scoring, classes):
    X, y = blobs(40, 3, classes)
    y[0] = 5
    assert np.isfinite(
        select(X, y, estimator=LogisticRegression(), scoring=scoring, max_evals=2).search_score
    )


def test_a_sparse_frame_stays_sparse(blobs):
    X, y = blobs(80, 40)
    X[X < 1] = 0
    fitness = ph.fs.Fitness(pd.DataFrame(X).astype(pd.SparseDtype(float, 0)), y)
    assert len(fitness._judge.encoded.columns.values) < 2 * np.count_nonzero(X) < X.size
    assert fitness.score([1] * 40) == ph.fs.Fitness(X, y).score([1] * 40)


COUNT = np.arange(1.0, 121)


@pytest.mark.parametrize(
    "counter",
    [COUNT[::-1], COUNT + 1000, COUNT + (COUNT > 30), np.where(COUNT == 7, np.nan, COUNT)],
    ids=["reversed", "from 1001", "one deleted", "one gap"],
)
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_counter_is_left_out_however_the_rows_were_edited(counter, shuffled):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(120, 3)), columns=list("abc")).assign(line=counter)
    rows = rng.permutation(120)[:90] if shuffled else np.arange(120)
    found = select(X.iloc[rows], rows < 60, max_evals=40, seed=0)
    assert found.left_out == {"line": "identifier"}


def test_ranks_and_kept_counters_are_measurements():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 4))).rank()
    assert not select(X, X[0] > 60, max_evals=40, seed=0).left_out
    trend = select(X.assign(day=COUNT), COUNT / 7, keep=["day"], max_evals=40, seed=0)
    assert trend.search_score > 0.95


def test_numbers_as_text_are_read_or_refused():
    values = np.random.default_rng(0).uniform(0, 20, 80)
    padded = pd.DataFrame({"a": [f"{each:05.2f}" for each in values], "b": values[::-1]})
    assert select(padded, values > 9, max_evals=40, seed=0).names == ["a"]
    with pytest.raises(ValueError, match="'a' of X holds numbers as text"):
        select(padded.assign(a=padded["a"].str.replace(".", ",")), values > 9)


def test_a_target_in_another_order_is_refused(frame):
    X, y = frame[0], pd.Series(np.asarray(frame[1]))
    with pytest.raises(ValueError, match=r"y.loc\[X.index\]"):
        select(X, y.sort_values())


def test_scores_of_one_class_take_the_later_label(blobs):
    X, y = blobs(60, classes=2)
    scores = [
        select(X, labels, scoring="f1", max_evals=3, seed=0).search_score
        for labels in (y, np.array(["no", "yes"])[y])
    ]
    assert scores[0] == scores[1]


def test_a_splitter_of_ones_own_gets_the_groups_as_given(blobs):
    class LastYear(BaseCrossValidator):
        def split(self, X, y=None, groups=None):
            yield np.flatnonzero(groups < 2022), np.flatnonzero(groups == 2022)

        def get_n_splits(self, X=None, y=None, groups=None):
            return 1

    years, same = 2020 + np.arange(120) % 3, {"max_evals": 40, "seed": 0}
    found = select(*blobs(), groups=years, cv=LastYear(), **same)
    assert found.fun == select(*blobs(), groups=years, cv=LastYear().split(0, 0, years), **same).fun


def test_workers_share_scikit_learns_configuration(blobs):
    def scorer(model, X, y):
        return get_config()["working_memory"]

    with config_context(working_memory=77):
        found = select(*blobs(), scoring=scorer, cv=2, penalty=0, max_evals=2, n_jobs=2)
    assert found.search_score == 77
