"""The linear, tree and default judges, and estimators of the user's, through the public names."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC

from pyhyperopt.fs import Fitness, Selector, assess, select

NATIVE = [None, "linear", "trees", "knn"]


@pytest.fixture
def table():
    """Only a and b make the amount, and its sign is the class."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 8)), columns=list("abcdefgh"))
    amount = X.a + X.b + rng.normal(0, 0.3, 300)
    return X, amount, 1 * (amount > 0)


class Counted(Ridge):
    fitted: ClassVar[list] = []

    def fit(self, X, y, sample_weight=None):
        self.fitted.append((list(X.columns), sample_weight))
        return super().fit(X, y, sample_weight)


@pytest.fixture
def fitted():
    Counted.fitted.clear()
    return Counted.fitted


@pytest.mark.parametrize(
    "scoring", ["r2", "neg_mean_absolute_error", "neg_log_loss", "average_precision", "f1"]
)
def test_linear_scores_equal_scikit_learns(table, scoring):
    X, amount, label = table
    y, model = (
        (amount, Ridge())
        if "r2" in scoring or "error" in scoring
        else (label, LogisticRegression(tol=1e-8))
    )
    expected = cross_val_score(model, StandardScaler().fit_transform(X)[:, :4], y, scoring=scoring)
    found = Fitness(X, y, "linear", scoring=scoring, cv=5).score(np.arange(8) < 4)
    assert found == pytest.approx(expected.mean(), abs=1e-3)


@pytest.mark.parametrize("estimator", ["linear", "trees"])
@pytest.mark.parametrize("algo", ["HBO", "QCS", "OPSO"])
def test_new_judges_work_in_every_space(table, estimator, algo):
    found = select(*table[:2], estimator=estimator, algo=algo, preset="hbo", max_evals=300, seed=0)
    assert {"a", "b"} <= set(found.names)


def test_the_default_panel_serves_a_linear_model_and_trees():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 30))
    y = 0.4 * X[:, :4].sum(axis=1) + X[:, 4] * X[:, 5] + rng.normal(0, 0.3, 1500)
    assert select(X, y, seed=0).indices.tolist() == [0, 1, 2, 3, 4, 5]
    assert select(X, y, estimator="linear", seed=0).indices.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("estimator", NATIVE)
def test_constant_columns_change_nothing(estimator):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(150, 30))
    y = X @ rng.normal(size=30) ** 3 + rng.normal(0, 3, 150) > 0
    padded = np.hstack([np.ones((150, 40)), X, np.full((150, 3), np.nan)])
    first, second = (select(each, y, estimator=estimator, seed=0) for each in (X, padded))
    assert (second.indices - 40).tolist() == first.indices.tolist()
    assert second.history.tolist() == first.history.tolist()


@pytest.mark.parametrize("estimator", [*NATIVE, LogisticRegression()], ids=str)
def test_weights_decide_whose_columns_count(table, estimator):
    X, heavy = table[0], np.arange(300) < 100
    y = np.where(heavy, X.c > 0, X.d > 0)
    weights = np.where(heavy, 1000, 1)
    names = select(X, y, estimator=estimator, sample_weight=weights, seed=0).names
    assert set(names) - {"h"} == {"c"}  # h follows y by chance on the heavy rows
    assert select(X, y, estimator=estimator, sample_weight=~heavy, seed=0).names == ["d"]


def test_weights_are_routed_to_the_estimator(table, fitted):
    with sklearn.config_context(enable_metadata_routing=True):
        last = Ridge().set_fit_request(sample_weight=True)
        make_pipeline(Selector(Counted()), last).fit(*table[:2], sample_weight=np.full(300, 2.0))
    assert {float(weights.mean()) for _, weights in fitted} == {2.0}


@pytest.mark.parametrize("estimator", NATIVE)
def test_a_cheaper_stand_in_is_bought(table, estimator):
    X = table[0].assign(like_a=table[0].a + 0.3 * table[0].h)
    costs = {"a": 100, "b": 10, "like_a": 5, "h": 6}
    found = select(X, table[1], estimator=estimator, costs=costs, max_cost=20, seed=0)
    assert (found.names, found.cost) == (["b", "like_a"], 15)


def test_every_subset_is_affordable_and_a_group_is_paid_once(table, fitted):
    limits = {"costs": [4] * 8, "max_cost": 8, "feature_groups": [["a", "b", "c"]]}
    found = select(*table[:2], estimator=Counted(), preset="hbo", max_evals=60, seed=0, **limits)
    assert max(len(set(columns) - {"b", "c"}) for columns, _ in fitted) == 2
    assert found.cost == 4 * (len(found.names) - 2)


def test_every_group_is_reached(fitted):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(150, 75)))
    bands = np.arange(75).reshape(25, 3)
    found = select(
        X, X[4] + X[40], estimator=Counted(), feature_groups=bands, cv=0.3, max_evals=300, seed=0
    )
    assert {column // 3 for columns, _ in fitted for column in columns} == set(range(25))
    assert found.names == [3, 4, 5, 39, 40, 41]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sample_weight": [1] * 299 + [-2]}, "-2 in row 299"),
        ({"sample_weight": [1] * 298 + [np.nan, 1]}, "row 298"),
        ({"sample_weight": [0] * 300}, "zero in all rows"),
        ({"costs": {"b": -1}}, r"costs\['b'\]"),
        ({"costs": {"bb": 1}}, "Did you mean 'b'"),
        ({"costs": [1, 2]}, "each of the 8 columns"),
        ({"max_cost": 3}, "needs costs"),
        ({"costs": [5] * 8, "max_cost": 3}, "max_cost=3"),
        ({"y": np.column_stack([np.arange(300.0), [np.nan] * 300])}, "Column 1 of y"),
    ],
)
def test_bad_weights_costs_and_targets_are_named(table, arguments, message):
    with pytest.raises(ValueError, match=message):
        select(**{"X": table[0], "y": table[1]} | arguments)


@pytest.mark.parametrize("estimator", [*NATIVE, Ridge()], ids=str)
def test_several_outputs(table, estimator):
    X, amount, _ = table
    assert select(X, np.column_stack([amount, X.g]), estimator=estimator, seed=0).names == list(
        "abg"
    )


def test_several_labels(table):
    labels = pd.DataFrame({"p": table[2], "q": table[0].g > 0})
    found = select(table[0], labels, estimator=KNeighborsClassifier(), seed=0)
    assert (found.names, found.task) == (list("abg"), "classification")


@pytest.mark.parametrize("scoring", ["neg_log_loss", "roc_auc"])
@pytest.mark.parametrize("kind", ["a table each", "a column each"])
def test_chances_of_several_outputs_get_the_mean_score(table, scoring, kind):
    X, amount, y = table
    labels = np.column_stack([y, X.c + amount > 1])
    one = several = KNeighborsClassifier(60)
    if kind == "a table each":
        labels[:, 1] += X.c + amount > -1
    else:
        one = LogisticRegression()
        several = OneVsRestClassifier(one)
    mask, settings = np.arange(8) < 3, {"scoring": scoring, "cv": KFold(3)}
    alone = [Fitness(X, each, one, **settings).score(mask) for each in labels.T]
    assert Fitness(X, labels, several, **settings).score(mask) == pytest.approx(np.mean(alone))


@pytest.mark.parametrize("n_rare", [4, 8])
@pytest.mark.parametrize(
    "estimator",
    ["linear", KNeighborsClassifier(), OneVsRestClassifier(RidgeClassifier())],
    ids=str,
)
def test_auc_takes_a_rare_class_in_a_later_output(table, estimator, n_rare):
    X = table[0]
    labels = np.column_stack([X.a > 0, X.g.rank(ascending=False) <= n_rare])
    scoring = "roc_auc" if estimator == "linear" else None
    found = select(X, labels, estimator=estimator, scoring=scoring, max_features=2, seed=0)
    assert (found.names, found.scoring) == (["a", "g"], "roc_auc")


def test_outer_folds_share_out_the_rare_class_of_a_later_output(table):
    X = table[0]
    labels = np.column_stack([X.a > 0, X.g.rank(ascending=False) <= 5])
    assert assess(X, labels, estimator="linear", scoring="roc_auc", seed=0).score > 0.9


def test_records_go_to_the_estimator_as_they_are(table):
    class Survival(BaseEstimator):
        def fit(self, X, y):
            self.model_ = Ridge().fit(X, np.log(y["time"]))
            return self

        def score(self, X, y):
            return self.model_.score(X, np.log(y["time"]))

    y = np.rec.fromarrays([np.arange(300) % 4 > 0, np.exp(table[1])], names="event,time")
    assert select(table[0], y, estimator=Survival(), seed=0).names == ["a", "b"]
    with pytest.raises(ValueError, match="estimator of your own"):
        select(table[0], y)


@pytest.mark.parametrize("cv", [None, 10])
def test_an_estimator_is_used_frugally_unless_given_a_budget(table, fitted, cv):
    X, amount, _ = table
    assert select(X, amount, estimator=Counted(), cv=cv, seed=0).names == ["a", "b"]
    assert len(fitted) <= 100
    assert select(X, amount, estimator=Counted(), cv=2, max_evals=150, seed=0).nfev == 150


@pytest.mark.parametrize("estimator", [SVC(), LogisticRegression()], ids=str)
def test_an_estimator_that_ranks_is_scored_without_a_threshold(table, estimator):
    found = select(table[0], np.digitize(table[1], [-1, 1]), estimator=estimator, seed=0)
    assert (found.names, found.scoring) == (["a", "b"], "roc_auc")


@pytest.mark.parametrize("cell", ["text", "gap"])
def test_cells_that_the_estimator_refuses_are_named(table, cell):
    X, _, y = table
    X["a"] = np.where(X.a > 0, "up", "down") if cell == "text" else X.a.where(X.h < 2)
    with pytest.raises(ValueError, match=r"in 'a'\. Pass scale="):
        select(X, y, estimator=LogisticRegression(), seed=0)
    assert select(X, y, estimator=LogisticRegression(), scale="standard", seed=0).names == [
        "a",
        "b",
    ]


def test_an_estimator_that_needs_more_columns_gets_them(table):
    class Picky(Ridge):
        def fit(self, X, y):
            if X.shape[1] < 4:
                raise ValueError("too few")
            return super().fit(X, y)

    found = select(*table[:2], estimator=Picky(), seed=0)
    assert len(found.names) >= 4
    assert {"a", "b"} <= set(found.names)
    assert "passed over: too few" in str(found)
    with pytest.raises(ValueError, match="too few") as error:
        select(*table[:2], estimator=Picky(), max_features=3)
    assert "min_features" in error.value.__notes__[0]


def test_parameters_that_name_columns_follow_the_subset(table):
    X, _, y = table
    rising = HistGradientBoostingClassifier(max_iter=10, monotonic_cst=[1, 1] + [-1] * 6)
    fitness = Fitness(X, y, GridSearchCV(rising, {"max_depth": [3]}, cv=2), cv=2)
    assert fitness.score(X.columns.isin(["b", "c"])) > 0.75


def test_a_linear_estimator_gets_the_linear_judges_panel_and_a_curved_one_does_not(table):
    X, amount, _ = table
    y = amount + 3 * X.c * X.d
    straight = make_pipeline(StandardScaler(), Ridge())
    linear = select(X, y, estimator="linear", seed=0).names
    assert select(X, y, estimator=straight, seed=0).names == linear
    assert not {"c", "d"} <= set(linear)
    curved = make_pipeline(PolynomialFeatures(), Ridge())
    assert {"c", "d"} <= set(select(X, y, estimator=curved, seed=0).names)


@pytest.mark.parametrize("kind", ["levels", "some levels", "indicator", "constant"])
def test_a_linear_model_gets_what_its_encoding_can_read(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(3, size=(500, 30)))
    y = 2 * (X[5] == 1) + X[20] + rng.normal(0, 0.5, 500)
    step = {
        "levels": OneHotEncoder(),
        "some levels": make_column_transformer((OneHotEncoder(), [4, 5]), remainder="passthrough"),
        "indicator": SimpleImputer(add_indicator=True),
        "constant": SimpleImputer(strategy="constant", fill_value=-9),
    }[kind]
    if isinstance(step, SimpleImputer):
        X[5] = np.where(X[5] == 1, np.nan, rng.normal(size=500))
    assert select(X, y, estimator=make_pipeline(step, Ridge()), seed=0).names == [5, 20]


def test_indicators_of_categories_leave_a_model_linear(table):
    X, amount, _ = table
    X["kind"] = pd.Categorical(np.arange(300) % 3)
    labels = make_column_selector(dtype_include="category")
    step = make_column_transformer((OneHotEncoder(), labels), remainder=StandardScaler())
    y = amount + 3 * X.c * X.d + 3 * (X.kind == 1)
    linear = select(X, y, estimator="linear", seed=0).names
    assert select(X, y, estimator=make_pipeline(step, Ridge()), seed=0).names == linear
    assert not {"c", "d"} <= set(linear)


def test_columns_that_a_pipeline_drops_are_not_chosen(table):
    X, amount, _ = table
    model = make_pipeline(make_column_transformer((StandardScaler(), ["b", "c", "d"])), Ridge())
    found = select(X, amount, estimator=model, seed=0)
    assert (found.names, found.left_out) == (["b"], dict.fromkeys("aefgh", "dropped"))
    assert select(X, amount, estimator=model, keep=["h"], seed=0).names == ["b", "h"]
    with pytest.raises(ValueError, match="reads 3 columns"):
        select(X, amount, estimator=model, min_features=4)
