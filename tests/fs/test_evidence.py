import gc
import pickle
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from pyhyperopt.fs import assess, select
from pyhyperopt.fs.judges.native import NativeJudge

QUICK = {"estimator": "linear", "max_evals": 20, "seed": 0}


def make(n=200, seed=0):
    """y rises with a and falls with b; twin is a copy of a but for a little noise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 6)), columns=["a", "b", "c", "d", "e", "twin"])
    X["twin"] = X["a"] + 0.05 * X["twin"]
    return X, 2 * X["a"] - X["b"] + rng.normal(size=n)


class Counted(LogisticRegression):
    fits: ClassVar = []

    def fit(self, X, y):
        self.fits.append(X.shape)
        return super().fit(X, y)


class Risk(BaseEstimator):
    def fit(self, X, y):
        self.ridge_ = Ridge().fit(X, y["time"])
        return self

    def score(self, X, y):
        return self.ridge_.score(X, y["time"])


def width(check, name, prefix=""):
    return check.metrics.loc[name, f"{prefix}high"] - check.metrics.loc[name, f"{prefix}low"]


@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC(), Ridge()])
def test_metrics_are_scikit_learns_and_the_model_has_no_say_in_the_search(model):
    X, y = make()
    y = y if isinstance(model, Ridge) else y > 1
    check = assess(X, y, KFold(3), model=model, keep=["c"], **QUICK)
    assert check.selection.names == select(X, y, keep=["c"], **QUICK).names
    names = check.metrics.index.tolist()
    assert len(names) == {Ridge: 3, LinearSVC: 4, LogisticRegression: 5}[type(model)]
    panels = {"score": [each.names for each in check.selections]}
    for key, columns in (panels | {"baseline": [X.columns] * 3, "kept": [["c"]] * 3}).items():
        found = [
            cross_validate(model, X[some], y, cv=[fold], scoring=names)
            for some, fold in zip(columns, KFold(3).split(X), strict=True)
        ]
        expected = [np.mean([each[f"test_{name}"] for each in found]) for name in names]
        assert check.metrics[key].tolist() == pytest.approx(expected)
    table = check.metrics
    assert table.loc[check.scoring, "score"] == check.score
    assert table["gain"].tolist() == pytest.approx((table["score"] - table["baseline"]).tolist())
    assert ((table["low"] < table["score"]) & (table["score"] < table["high"])).all()
    assert (table["added_low"] > 0).all()
    assert width(check, names[0], "gain_") < width(check, names[0])  # since it is paired


def test_predictions_follow_the_rows_and_scores_the_weights():
    X, y = make()
    X.index = y.index = [f"r{i}" for i in range(200)]
    y, weights = y.gt(0).map({True: "ill", False: "well"}), np.arange(200) % 4
    check = assess(X, y, repeats=2, sample_weight=weights, **QUICK)
    found = check.predictions
    assert found.index.tolist() == X.index[weights > 0].tolist() * 2
    assert found["observed"].tolist() == y[weights > 0].tolist() * 2
    assert found["fold"][:150].tolist() != found["fold"][150:].tolist()
    aucs = [
        metrics.roc_auc_score(f["observed"], f["probability_well"], sample_weight=f["weight"])
        for _, f in found.groupby(["repeat", "fold"])
    ]
    assert check.metrics.loc["roc_auc", "score"] == pytest.approx(np.mean(aucs))


def test_repeats_and_a_subjects_further_rows_are_no_new_evidence():
    X, y = make(80)
    once = width(assess(X, y, **QUICK), "r2")
    assert width(assess(X, y, repeats=4, **QUICK), "r2") > 0.7 * once
    rows = np.repeat(np.arange(80), 9)
    assert (
        width(assess(X.to_numpy()[rows], y.to_numpy()[rows], groups=rows, **QUICK), "r2")
        > 0.6 * once
    )
    fixed = assess(X, y, KFold(3), repeats=4, **QUICK)
    assert (fixed.repeats, len(fixed.scores)) == (1, 3)
    assert "used once" in str(fixed)


def test_errors_that_last_in_time_widen_the_interval():
    X, y = make(1000)
    y += np.repeat(np.random.default_rng(1).normal(0, 2, 20), 50)
    in_time = assess(X, y, TimeSeriesSplit(5), **QUICK)
    as_if_not = assess(X, y, list(TimeSeriesSplit(5).split(X)), **QUICK)
    name = "neg_mean_absolute_error"
    assert width(in_time, name) > 2 * width(as_if_not, name)


def test_a_tall_table_has_the_interval_of_a_proportion():
    X, y = make(40_000)
    check = assess(X, y > 0, max_rows=500, **QUICK)
    expected = 2 * 1.96 * 1.5 * np.sqrt(check.score * (1 - check.score) / 40_000)
    assert width(check, "accuracy") == pytest.approx(expected, rel=0.4)
    assert check.by_size["score"].max() == pytest.approx(check.score, abs=0.01)


def test_a_perfect_score_on_few_rows_is_still_in_doubt():
    X, y = make(30)
    check = assess(X.assign(a=X["a"] + 99 * (y > 0)), y > 0, **QUICK)
    assert check.score == 1
    assert 0.6 < check.metrics.loc["accuracy", "low"] < 0.9


def test_uneven_classes_lead_with_auc():
    X, y = make()
    check = assess(X, y > 2.5, **QUICK)
    assert (check.headline, check.scoring) == ("roc_auc", "accuracy")
    assert str(check).index("AUC") < str(check).index("accuracy")
    assert assess(X, y > 2.5, scoring="f1", **QUICK).headline == "f1"


def test_the_default_scores_the_family_that_suits_the_table():
    X = np.random.default_rng(0).integers(0, 2, (300, 4))
    check = assess(X, X[:, :3].sum(axis=1) % 2, 2, max_evals=10, seed=0)
    assert min(check.score, check.baseline) > 0.95
    assert "linear" not in check.models
    assert assess(*make(), 2, max_evals=10, seed=0).models == ["linear"] * 2


def test_sizes_are_held_out_and_lead_to_their_panels():
    X, y = make()
    check = assess(X, y, KFold(3), model=Ridge(), **QUICK)
    for size, score in check.by_size[["size", "score"]].itertuples(index=False):
        found = [
            cross_validate(Ridge(), X[each.at(size).names], y, cv=[fold])["test_score"]
            for each, fold in zip(check.selections, KFold(3).split(X), strict=True)
        ]
        assert score == pytest.approx(np.mean(found))
        assert len(check.selection.at(size).names) == size


def test_sizes_that_the_model_refuses_have_no_score():
    check = assess(*make(), 2, model=make_pipeline(PCA(2), Ridge()), **QUICK)
    assert check.by_size["score"].isna().tolist()[:2] == [True, False]


def test_a_table_says_what_each_column_does():
    X, y = make()
    panel = select(X, y, keep=["c"], max_features=3, costs={"b": 4}, **QUICK)
    table = panel.table()
    first = table.index[0]
    assert table.index[1:].tolist() == ["b", "c"]
    assert table["substitutes"].tolist() == [list({"a", "twin"} - {first}), [], []]
    assert table["direction"].tolist() == [1, -1, 0]
    assert (table["kept"].tolist(), table["cost"].tolist()) == ([False, False, True], [0, 4, 0])
    assert table["alone"].tolist() == pytest.approx([4 / 6, 1 / 6, 0], abs=0.1)
    assert table["loss_if_dropped"].tolist() == pytest.approx([4 / 6, 1 / 6, 0], abs=0.12)


def test_a_likeness_is_not_enough_for_a_substitute_and_categories_have_them():
    X, y = make(600)
    X["twin"] = X["a"] + X["c"]
    kind = np.array(list("pqrs"))[np.arange(600) % 4]
    X = X.drop(columns="c").assign(kind=kind, alias=np.char.upper(kind))
    table = select(X, y + 4 * (kind == "q"), max_features=3, **QUICK).table()
    assert table.loc["a", "substitutes"] == []
    (chosen,) = {"kind", "alias"} & set(table.index)
    assert table.loc[chosen, "substitutes"] == list({"kind", "alias"} - {chosen})
    assert table.loc[chosen, "direction"] == 0


@pytest.mark.parametrize("n_sites", [3, 4])
def test_a_direction_shows_with_few_groups(n_sites):
    X, y = make(900)
    panel = select(X.drop(columns="twin"), y, groups=np.arange(900) % n_sites, keep=["c"], **QUICK)
    assert panel.table()["direction"].to_dict() == {"a": 1, "b": -1, "c": 0}


def test_stand_ins_are_told_from_chance():
    X, y = make()
    rng = np.random.default_rng(1)
    twins = X[["a"]].to_numpy() + 0.1 * rng.normal(size=(200, 12))
    X = np.column_stack([X["b"], twins, rng.normal(size=(200, 300))])
    table = assess(X, y, repeats=2, min_features=20, max_features=20, **QUICK).table()
    places = table.index.str[1:].astype(int)
    assert table.loc["x0", "standing"] == "stable"
    assert (table["frequency_with_substitutes"][(places > 0) & (places < 13)] == 1).all()
    assert "may be chance" not in table["standing"][places < 13].tolist()
    assert (table["standing"][places >= 13] == "may be chance").mean() > 0.7


def test_an_estimator_is_fitted_no_more_until_it_is_asked_for():
    X, y = make()
    panel = select(X, y > 0, estimator=Counted(), seed=0)
    Counted.fits.clear()
    stored = pickle.loads(pickle.dumps(panel))
    assert panel.names[0] in panel._repr_html_()
    assert not Counted.fits
    with pytest.raises(ValueError, match="before pickling"):
        stored.table()
    pd.testing.assert_frame_equal(panel.table(), pickle.loads(pickle.dumps(panel)).table())


def test_a_pickle_has_the_report_and_none_of_x(tmp_path):
    X, y = make()
    check = assess(X, y, **QUICK)
    stored = pickle.dumps(check)
    assert X.iloc[7, 0].tobytes() not in stored
    pickle.loads(stored).report(tmp_path / "stored.html")
    assert pickle.loads(stored).by_size.equals(check.by_size)
    assert pickle.loads(stored).selection.at(1).names == check.selection.at(1).names


def test_folds_keep_no_judge():
    def n_judges():
        gc.collect()
        return sum(issubclass(type(each), NativeJudge) for each in gc.get_objects())

    before, check = n_judges(), assess(*make(), **QUICK)
    assert n_judges() == before + 1
    assert len(check.selections[0].table()) == len(check.selections[0].names)


X, Y = make(90)
RECORDS = np.rec.fromarrays([Y > 0, Y], names="event,time")
KINDS = {
    "default": (X, Y > 1, {"estimator": None}),
    "classes": (X, np.digitize(Y, [-1, 1]), {"estimator": "knn"}),
    "lone row": (X, np.append(Y[:-1] > 0, 2), {"estimator": "trees"}),
    "sparse": (sparse.csr_array(X.clip(lower=0)), Y > 0, {"model": "trees"}),
    "amounts": (X, np.column_stack([Y, X["b"]]), {}),
    "labels": (X, np.column_stack([Y > 0, X["b"] > 0]), {}),
    "labels by AUC": (X, np.column_stack([Y > 0, X["b"] > 0]), {"scoring": "roc_auc"}),
    "records": (X, RECORDS, {"estimator": Risk(), "max_evals": 4}),
    "scorer": (X, Y, {"scoring": lambda model, X, y: model.score(X, y), "max_evals": 4}),
    "loss": (X, Y, {"scoring": "neg_mean_squared_error", "max_features": 1}),
    "no chances": (X, Y > 0, {"estimator": LinearSVC(), "max_evals": 4}),
    "preset": (X, Y > 0, {"preset": "hbo", "estimator": None, "max_evals": 60}),
    "opf": (X, Y > 0, {"preset": "hypercomplex", "estimator": None, "outer_cv": 0.3}),
    "time": (X, Y, {"cv": TimeSeriesSplit(3), "estimator": None}),
    "units": (X, Y, {"feature_groups": [["a", "c"]], "costs": [1] * 6, "max_cost": 2}),
    "pooled": (X, Y > 3.5, {"outer_cv": StratifiedKFold(3), "groups": None}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_problem_gets_a_report(kind, tmp_path):
    X, y, arguments = KINDS[kind]
    check = assess(X, y, **{"outer_cv": 3} | QUICK | arguments)
    row = check.metrics.loc[check.headline]
    assert row["low"] <= row["score"] <= row["high"]
    assert not row["score"] <= row["chance"]
    assert check.by_size["score"].notna().all()
    assert np.isfinite(check.table()[["alone", "loss_if_dropped"]].to_numpy()).all()
    check.report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.index("Verdict") < page.index("We selected")
    assert ">nan" not in page


def test_names_stay_text_in_the_page_and_the_notebook(tmp_path):
    X, y = make()
    X.columns = [f"<script>{name}$^" for name in X]
    check = assess(X, np.where(y > 0, "<script>", "$_$"), keep=[X.columns[2]], **QUICK)
    check.report(tmp_path / "r.html")
    pages = (tmp_path / "r.html").read_text("utf-8"), check._repr_html_()
    for page in (*pages, check.selection._repr_html_()):
        assert "<script" not in page
        assert "&lt;script&gt;b" in page
    legend = [each.get_text() for each in check.plot_frequency().get_legend().get_texts()]
    assert legend[:2] == ["Forced", "In the final panel"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "forest"}, "model='forest'"),
        ({"model": Ridge}, "model="),
        ({"model": Ridge(), "task": "classification"}, "model is for regression"),
        ({"repeats": 0}, "repeats"),
    ],
)
def test_mistakes_name_their_argument(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        assess(X, Y, **arguments)


def test_text_reaches_a_model_by_the_way_that_the_error_names():
    table = X.assign(kind=np.where(Y > 0, "p", "q"))
    with pytest.raises(ValueError, match="scale='standard'"):
        assess(table, Y, model=Ridge(), keep="kind", **QUICK)
    assert assess(table, Y, model=Ridge(), keep="kind", scale="standard", **QUICK).score > 0.7


def test_a_column_alone_has_its_auc_where_a_class_is_rare():
    X, y = make(1500)
    table = select(X, y > 3.5, **QUICK).table()
    assert table.attrs["scoring"] == "roc_auc"
    assert table.loc["b", "alone"] == pytest.approx(
        metrics.roc_auc_score(y > 3.5, -X["b"]), abs=0.02
    )


def test_sizes_take_at_most_twice_the_fits_of_the_assessment():
    fits = []

    class Costly(Ridge):
        def fit(self, X, y):
            fits.append(X.shape[1])
            return super().fit(X, y)

    X = np.random.default_rng(0).normal(size=(300, 30))
    check = assess(X, X[:, :12].sum(axis=1), model=Costly(), max_features=12, **QUICK)
    n_plain = len(fits)
    assert check.by_size["size"].tolist() == [3, 6, 12]  # 24 is past max_features
    assert len(fits) - n_plain <= 2 * n_plain


def test_a_scores_interval_leaves_room_for_learning_from_all_rows():
    row = assess(*make(2000), **QUICK).metrics.loc["neg_mean_absolute_error"]
    up, down = np.log(row["score"] / row["high"]), np.log(row["low"] / row["score"])
    assert up / down == pytest.approx(1.25, rel=0.01)
    assert row["gain_high"] - row["gain"] == pytest.approx(row["gain"] - row["gain_low"], rel=0.01)
