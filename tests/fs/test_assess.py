import io
import pickle
from inspect import signature

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    PredefinedSplit,
    TimeSeriesSplit,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyhyperopt.fs import Selector, assess, select
from pyhyperopt.fs._assessment import nogueira_stability


@pytest.mark.parametrize("estimator", ["knn", KNeighborsClassifier()])
def test_everything_is_fitted_inside_the_training_part(blobs, estimator):
    X, y = blobs(90, 12)
    X[:4, :6] *= 30  # scaling on all rows would show
    same = {"estimator": estimator, "scale": "minmax", "max_evals": 35, "seed": 1}
    found = assess(X, y, outer_cv=KFold(3), **same)
    model = make_pipeline(MinMaxScaler(), KNeighborsClassifier())
    for fold, (train, test) in enumerate(KFold(3).split(X)):
        kept = select(X[train], y[train], **same).support
        assert found.selections[fold].support.tolist() == kept.tolist()
        assert found.scores[fold] == model.fit(X[train][:, kept], y[train]).score(
            X[test][:, kept], y[test]
        )
        assert found.baselines[fold] == model.fit(X[train], y[train]).score(X[test], y[test])


def test_noise_and_shuffled_labels_score_at_chance(blobs):
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    noise = [
        assess(rng.normal(size=(60, 2000)), y, max_evals=300, seed=seed).score for seed in range(3)
    ]
    assert np.mean(noise) == pytest.approx(0.5, abs=0.1)
    X, y = blobs(200, 20, classes=2)
    assert assess(X, rng.permutation(y), seed=0).score == pytest.approx(0.5, abs=0.1)


def test_groups_keep_repeated_rows_from_flattering_the_score():
    groups = np.arange(240) // 4
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 20))[groups] + rng.normal(0, 0.01, (240, 20))
    assert assess(X, groups % 2, seed=0).score > 0.8
    assert assess(X, groups % 2, groups=groups, seed=0).score < 0.7


def test_stability_index():
    assert nogueira_stability(np.array([[1, 1, 0, 0]] * 3, bool)) == 1
    assert nogueira_stability(np.array([[1, 1, 0, 0], [0, 0, 1, 1]], bool)) == -1
    assert nogueira_stability(np.random.default_rng(0).random((50, 400)) < 0.1) == pytest.approx(
        0, abs=0.01
    )


def test_summaries_and_plots_keep_names_as_text(blobs):
    pytest.importorskip("matplotlib")
    X, y = blobs()
    found = assess(
        pd.DataFrame(X, columns=[rf"$\bad{i}$" for i in range(8)]), y, outer_cv=3, seed=0
    )
    assert (
        found.frequency.tolist()
        == np.mean([each.support for each in found.selections], axis=0).tolist()
    )
    assert rf"{found.frequency.idxmax()} (100%)" in str(found)
    selection = found.selections[0]
    assert "optimistic" in str(selection)
    assert selection.plot_convergence().lines[0].get_ydata()[-1] == 1 - selection.fun
    assert selection.plot_front().lines[0].get_xdata().tolist() == selection.front["size"].tolist()
    ax = found.plot_frequency()
    ax.figure.savefig(io.BytesIO())
    assert len(ax.patches) == np.count_nonzero(found.frequency + found.selection.support)


@parametrize_with_checks([Selector(max_evals=40, n_neighbors=3)])
def test_selector_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def test_selector_takes_the_options_of_select():
    assert Selector().get_params().keys() - {"random_state"} == signature(
        select
    ).parameters.keys() - {
        "X",
        "y",
        "seed",
        "groups",
        "sample_weight",
    }


def test_selector_in_a_grid_search_with_routed_groups(blobs):
    X, y = blobs(90)
    X, groups = pd.DataFrame(X, columns=list("abcdefgh")), np.arange(90) // 3
    pipeline = make_pipeline(
        Selector(cv=GroupKFold(2), max_evals=50, random_state=0), LogisticRegression()
    )
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            pipeline, {"selector__max_features": [1, 3]}, cv=GroupKFold(2), error_score="raise"
        )
        search.fit(X, y, groups=groups)
    selector = pickle.loads(pickle.dumps(search.best_estimator_[0])).set_output(transform="pandas")
    names = selector.selection_.names
    assert selector.get_feature_names_out().tolist() == names
    pd.testing.assert_frame_equal(selector.transform(X), X[names])


def test_a_refit_keeps_nothing(blobs):
    selector = Selector(random_state=0).fit(
        pd.DataFrame(blobs()[0], columns=list("abcdefgh")), blobs()[1]
    )
    X, y = blobs(70, 5, seed=3)
    assert selector.fit(X, y).get_support().tolist() == select(X, y, seed=0).support.tolist()
    assert not hasattr(selector, "feature_names_in_")


@pytest.mark.parametrize("scoring", ["balanced_accuracy", "f1_macro", "roc_auc"])
def test_a_rare_class_does_not_lift_noise_above_chance(scoring):
    X, y = np.random.default_rng(0).normal(size=(60, 5)), np.arange(60) < 2
    found = assess(X, y, scoring=scoring, seed=0)
    assert max(found.score, found.baseline) < 0.55
    assert "5 folds, pooled" in str(found)


@pytest.mark.parametrize(
    ("scoring", "estimator"),
    [("mcc", "knn"), ("roc_auc", "opf"), ("roc_auc", LogisticRegression())],
)
def test_groups_left_out_one_by_one_are_pooled(scoring, estimator):
    groups = np.arange(40) // 4
    X = np.random.default_rng(0).normal(size=(40, 2)) + 20 * (groups % 2)[:, None]
    same = {"groups": groups, "scoring": scoring, "estimator": estimator, "max_evals": 3}
    assert assess(X, groups % 2, LeaveOneGroupOut(), **same).score == 1
    assert (
        select(X, groups % 2, cv=LeaveOneGroupOut().split(X, groups=groups), **same).search_score
        == 1
    )


def test_inner_splits_of_the_whole_table_serve_every_outer_fold(blobs):
    X, y = blobs(90)
    expected = assess(X, y, 3, cv=list(KFold(3).split(X)), seed=0).score
    for cv in (KFold(3).split(X), PredefinedSplit(np.arange(90) // 30)):
        assert assess(X, y, 3, cv=cv, seed=0).score == expected


def test_selector_passes_dates_and_mixed_rows_through(blobs):
    X, y = blobs(60, 2)
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(day=pd.date_range("2020", periods=60))
    assert (
        Selector(keep="a", max_features=1).fit_transform(frame, y)[:, 0].tolist()
        == X[:, 0].tolist()
    )
    rows = [[value, "text"] for value in X[:, 0].tolist()]
    assert Selector().fit_transform(rows, y)[:, 0].tolist() == X[:, 0].tolist()


def test_a_search_in_time_order_is_assessed_on_later_rows():
    walks = np.random.default_rng(0).normal(size=(300, 9)).cumsum(axis=0)
    same = {"X": walks[:, 1:], "y": walks[:, 0], "max_evals": 60, "seed": 0}
    assert assess(**same).score > 0.7  # neighbours in time give the answer away
    assert assess(**same, cv=TimeSeriesSplit(3)).score < 0
