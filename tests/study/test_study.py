"""compare: entrants, problems, budgets, seeds, splits and scores."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.model_selection import ShuffleSplit, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler

import pyhyperopt as ph
from pyhyperopt.study import compare
from pyhyperopt.study.problems.scores import label_scores

WINE = load_wine(return_X_y=True)
SPHERE = ph.functions.sphere(3, shift=1)


def endless(objective, bounds, seed):
    rng = np.random.default_rng(seed)
    while True:
        objective(rng.uniform(*bounds.T))


def outcomes(study):
    return study.runs.drop(columns="time").set_index(["problem", "algorithm", "run"]).sort_index()


class Spy(GaussianNB):
    """Notes the rows that it sees; column 0 of X must be the row number."""

    seen = []  # noqa: RUF012

    def fit(self, X, y):
        self.seen.append(("fit", frozenset(X[:, 0].astype(int))))
        return super().fit(X, y)

    def predict(self, X):
        self.seen.append(("predict", frozenset(X[:, 0].astype(int))))
        return super().predict(X)

    def predict_proba(self, X):
        self.seen.append(("predict", frozenset(X[:, 0].astype(int))))
        return super().predict_proba(X)


def spied(algo, *groups, **settings):
    X, y = WINE
    Spy.seen.clear()
    numbered = np.column_stack([np.arange(len(y)), X])
    settings = {"estimator": Spy(), "keep": [0], "cv": 0.3, "max_evals": 12, **settings}
    study = compare([algo], {"wine": (numbered, y, *groups)}, runs=1, **settings)
    assert study.failures.empty
    return list(Spy.seen)


def outer_split(seen):
    """The rows of the largest fit, and of the prediction after it."""
    at = int(np.argmax([len(rows) for _, rows in seen]))
    return seen[at][1], seen[at + 1][1]


def test_one_row_for_each_run_with_equal_budgets():
    problems = {"wine": WINE, "sphere": SPHERE}
    study = compare(["HBO", "qcs", "ABC", endless], problems, runs=2, seed=0, max_evals=107)
    assert len(study.runs) == 16
    assert list(study.runs.columns[:5]) == ["problem", "algorithm", "run", "seed", "fitness"]
    assert (study.runs["nfev"] == 107).all()
    assert study.runs["seed"].is_unique
    assert study.algorithms == ["HBO", "qcs", "ABC", "endless"]
    assert study.table()["mean"].shape == (2, 4)


@pytest.mark.parametrize("problem", [WINE, ph.functions.sphere(1)], ids=["data", "function"])
def test_default_budgets_are_equal(problem):
    study = compare(["HBO", "ABC", "CS", endless], [problem], runs=1, seed=0)
    assert study.runs["nfev"].nunique() == 1


def test_a_preset_sets_the_budget_in_iterations():
    study = compare(["CS", "BA", endless], [WINE], runs=1, seed=0, preset="hypercomplex")
    assert study.runs["nfev"].tolist() == [140, 390, 390]


def test_a_row_repeats_with_its_seed():
    entrants = {"big": {"algo": "PSO", "n_agents": 50}, "PSO": {"options": {"w": 0.3}}}
    study = compare(entrants, [SPHERE], runs=2, max_evals=200)
    for row in study.runs.itertuples():
        settings = {"algo": "PSO", **entrants[row.algorithm]}
        result = ph.optimize(SPHERE, max_evals=200, seed=row.seed, **settings)
        assert (row.fitness, row.x) == (result.fun, tuple(result.x))
        assert (study.history(row.problem, row.algorithm, row.run) == result.history).all()
    again = compare(entrants, [SPHERE], runs=2, max_evals=200, seed=study.seed)
    pd.testing.assert_frame_equal(outcomes(again), outcomes(study))


def test_other_cells_change_no_cell():
    few = compare(["QCS"], {"wine": WINE}, runs=2, seed=3, max_evals=60)
    problems = {"other": load_breast_cancer(return_X_y=True), "wine": WINE}
    many = compare(["HBO", "QCS"], problems, runs=3, seed=3, max_evals=60, baseline=True)
    pd.testing.assert_frame_equal(outcomes(many).loc[outcomes(few).index], outcomes(few))
    other_seed = compare(["QCS"], {"wine": WINE}, runs=2, seed=4, max_evals=60)
    assert not set(other_seed.runs["seed"]) & set(few.runs["seed"])


def test_entrants_share_the_split_and_never_search_its_test_rows():
    seen = [spied(algo, seed=1) for algo in ("HBO", "QCS", endless)]
    assert set(seen[0]) == set(seen[1]) == set(seen[2])
    assert set(seen[0]) != set(spied("HBO", seed=2))
    train, test = outer_split(seen[0])
    assert (len(train), len(test), train & test) == (125, 53, set())
    searched = [rows for _, rows in seen[0] if rows not in (train, test)]
    assert searched
    assert all(rows < train for rows in searched)


def test_no_group_is_on_both_sides():
    groups = np.arange(178) // 4
    seen = spied("HBO", groups, seed=0)
    assert sum(what == "predict" for what, _ in seen) > 10
    for what, rows in seen:
        if what == "fit":
            fitted = rows
        else:
            assert not set(groups[list(fitted)]) & set(groups[list(rows)])


@pytest.mark.parametrize("settings", [{}, {"preset": "hbo"}, {"preset": "hypercomplex"}, {"cv": 3}])
def test_one_subset_has_one_fitness_for_every_kind_of_entrant(settings):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 3, (120, 4))  # full of distance ties
    y = (X[:, 0] + rng.normal(size=120) > 1).astype(int)

    def own(objective):
        objective(np.ones(4, bool))

    entrants = ["HBO", "QCS", own]
    study = compare(
        entrants, [(X, y)], runs=3, seed=0, baseline=True, min_features=4, max_evals=9, **settings
    )
    assert study.failures.empty
    spread = study.runs.groupby("run")[["fitness", "search_score", "test_score"]].agg(np.ptp)
    assert (spread < 1e-12).all(axis=None)


def test_an_own_optimiser_pays_the_same_price_for_few_columns():
    def own(objective):
        objective(np.arange(13) == 6)

    study = compare(["HBO", own], [WINE], runs=2, seed=0, keep=[6], max_features=1, max_evals=5)
    assert (study.runs.groupby("run")["fitness"].agg(np.ptp) < 1e-12).all()


def test_held_out_scores_are_those_of_scikit_learn():
    train, test = outer_split(spied("HBO", seed=5))  # the split follows from names and labels
    X, y = WINE
    train, test = sorted(train), sorted(test)
    study = compare(["HBO"], {"wine": WINE}, runs=1, seed=5, preset="hbo", max_evals=50)
    row = study.runs.iloc[0]
    scaled = MinMaxScaler().fit(X[train]).transform(X)[:, list(row["selected"])]
    predicted = KNeighborsClassifier().fit(scaled[train], y[train]).predict(scaled[test])
    assert row["test_accuracy"] == row["test_score"] == metrics.accuracy_score(y[test], predicted)
    assert row["test_f1"] == pytest.approx(metrics.f1_score(y[test], predicted, average="macro"))
    assert row["n_features"] == len(row["selected"])
    expected = 0.99 * (1 - row["search_accuracy"]) + 0.01 * row["n_features"] / 13
    assert row["fitness"] == pytest.approx(expected)


@pytest.mark.parametrize("estimator", ["knn", "opf", GaussianNB()])
@pytest.mark.parametrize("cv", ["loo", 4, 0.3])
@pytest.mark.parametrize("grouped", [False, True])
def test_search_scores_agree_with_the_score_that_guided(estimator, cv, grouped):
    X, y = (each[::4] for each in WINE)
    problem = (X, y, np.arange(len(y)) % 9) if grouped else (X, y)
    settings = {"estimator": estimator, "cv": cv, "scoring": "f1_macro", "max_features": 1}
    row = compare(["HBO"], [problem], runs=1, seed=0, max_evals=3, **settings).runs.iloc[0]
    assert row["search_f1"] == pytest.approx(row["search_score"])


def test_noise_scores_well_only_on_the_rows_that_guided():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(100, 60)), np.arange(100) % 2
    runs = compare(["HBO"], [noise], runs=12, seed=0, preset="hbo", max_evals=600).runs
    assert runs["search_accuracy"].mean() > 0.85
    assert runs["test_accuracy"].mean() < 0.6


@pytest.mark.parametrize("n_classes", [2, 5])
def test_label_scores(n_classes):
    classes = np.array(list("abcde")[:n_classes])
    truth, predicted = np.random.default_rng(0).choice(classes[:4], (2, 60))
    scores = label_scores(classes, truth, predicted)
    how = {"average": "macro"} if n_classes > 2 else {"average": "binary", "pos_label": "b"}
    expected = metrics.precision_recall_fscore_support(truth, predicted, **how)[:3]
    assert (scores["precision"], scores["sensitivity"], scores["f1"]) == pytest.approx(expected)
    negatives = metrics.multilabel_confusion_matrix(truth, predicted)[:, 0]
    specificity = negatives[:, 0] / negatives.sum(axis=1)
    assert scores["specificity"] == pytest.approx(specificity[int(n_classes == 2) :].mean())
    assert scores["opf_accuracy"] == ph.opf_accuracy(truth, predicted)
    times = np.arange(60) % 4
    repeated = label_scores(classes, truth.repeat(times), predicted.repeat(times))
    assert label_scores(classes, truth, predicted, times / 100) == pytest.approx(repeated)
    predicted[:9], truth[truth == "a"] = "a", "b"  # a class that is only claimed
    weighed = label_scores(classes, truth, predicted, np.full(60, 0.5))
    assert weighed == pytest.approx(label_scores(classes, truth, predicted))


def test_kinds_of_data():
    X, y = WINE
    frame = pd.DataFrame(X).add_prefix("c").assign(kind=np.where(y, "p", None))
    problems = {
        "frame": (frame, pd.Series(y).map("class {}".format)),
        "sparse": (sparse.csr_matrix(X), y),
        "lists": (X.tolist(), y.tolist()),
        "regression": load_diabetes(return_X_y=True),
    }
    study = compare(["HBO"], problems, runs=1, seed=0, max_evals=40, baseline=True)
    assert study.runs["test_scoring"].tolist() == ["accuracy"] * 6 + ["r2"] * 2
    assert list(study.table("test_accuracy").index) == ["frame", "sparse", "lists"]


def test_without_held_out_rows_there_are_no_test_scores():
    study = compare("HBO", WINE, runs=1, seed=0, max_evals=40, test_size=None)
    assert not [name for name in study.runs if name.startswith("test_")]
    assert "Mean fitness" in repr(study)


def test_kinds_of_function():
    problems = {
        "named": (lambda p: p["a"] + (p["b"] == "x"), {"a": (0, 1), "b": ph.Choice(["x", "y"])}),
        "masks": (lambda mask: mask.sum(), ph.Binary(4)),
        "infinite": (lambda x: np.inf, [(0, 1)]),
        "fitness": ph.fs.Fitness(*WINE),
    }
    study = compare(["PSO", endless], problems, runs=1, seed=0, max_evals=60)
    assert study.failures.empty
    means = study.table()["mean"]
    assert (means.loc["infinite"] == np.inf).all()
    assert (means.loc["fitness"] < -0.9).all()  # a maximised value is negated
    assert (means.loc["masks"] == 1).all()
    assert study.runs["x"][0]["b"] == "y"


def test_an_own_optimiser_cannot_overspend_or_misreport():
    points = []

    def fn(x):
        points.append(x)
        return x.sum()

    def cheat(objective, max_evals):
        for _ in range(10 * max_evals):
            try:
                objective(np.full((4, 2), -9.0))
            except BaseException:
                continue
        return -1e9

    row = compare([cheat], [(fn, [(1, 2)] * 2)], runs=1, max_evals=11).runs.iloc[0]
    assert (len(points), row["nfev"], row["fitness"], row["x"]) == (11, 11, 2, (1, 1))


def test_an_own_optimiser_is_held_to_limits_time_and_target():
    runs = compare([endless], [WINE], runs=2, seed=0, max_features=4, max_evals=200).runs
    assert (runs["n_features"] <= 4).all()
    assert compare([endless], [SPHERE], runs=1, max_time=0.01).runs["nfev"][0] > 0
    row = compare([endless], [SPHERE], runs=1, seed=0, target=30).runs.iloc[0]
    assert row["fitness"] <= 30
    assert row["nfev"] < 6000


def test_a_failed_run_is_recorded_and_loses_nothing():
    def broken(objective):
        raise RuntimeError("no luck")

    entrants = {"HBO": "HBO", "broken": broken, "idle": lambda objective: 0.0}
    with pytest.warns(UserWarning, match="4 of 6 runs failed.*RuntimeError: no luck"):
        study = compare(entrants, [SPHERE], runs=2, seed=0, max_evals=50)
    assert study.runs["fitness"].notna().tolist() == [True] * 2 + [False] * 4
    assert "must call the objective" in study.failures["error"].iloc[-1]
    assert study.table()["runs"].iloc[0].tolist() == [2, 0, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithms": ["TSA"]}, "TreeSeed"),
        ({"algorithms": ["HBO", "HBO"]}, "'HBO' 2 times"),
        ({"algorithms": []}, "algorithms is empty"),
        ({"algorithms": [3]}, "entrant 3 is not understood"),
        ({"algorithms": {"big PSO": {"n_agents": 50}}}, "names no algorithm"),
        ({"algorithms": {"HBO": {"n_agent": 9}}}, "entrant 'HBO'.*Did you mean 'n_agents'"),
        ({"algorithms": {"HBO": {"options": {"degre": 2}}}}, "'HBO' on 'wine'.*'degree'"),
        ({"algorithms": [lambda f, budget: 0]}, r"f\(objective, bounds, max_evals, seed\)"),
        ({"problems": {}}, "problems is empty"),
        ({"problems": {"f": len}}, r"\(function, bounds\)"),
        ({"problems": {"short": (WINE[0], WINE[1][:9])}}, "on 'short': y has shape"),
        ({"problems": [SPHERE], "baseline": True}, "baseline=True"),
        ({"problems": [SPHERE], "preset": "hbo"}, "no argument 'preset'"),
        ({"max_eval": 9}, "Did you mean 'max_evals'"),
        ({"run": 9}, "Did you mean 'runs'"),
        ({"max_evals": 0}, "max_evals=0"),
        ({"checkpoint": "file"}, "takes no checkpoint"),
        ({"cv": iter([])}, "generator"),
        ({"runs": 0}, "runs=0"),
        ({"runs": 10**9}, "over the limit"),
        ({"test_size": 1}, "test_size=1"),
        ({"n_jobs": 0}, "n_jobs=0"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, arguments, message):
    usual = {"algorithms": ["HBO"], "problems": {"wine": WINE}, "out": tmp_path / "out"}
    with pytest.raises((TypeError, ValueError), match=message):
        compare(**usual | arguments)
    assert not list(tmp_path.iterdir())


def test_an_own_optimiser_gets_the_pool_and_the_starts_of_the_others():
    X = np.random.default_rng(0).normal(size=(200, 300))
    problem = X, X[:, 5] + X[:, 250] > 0
    means = compare(["Random", endless], [problem], runs=3, seed=0, max_evals=100).table()["mean"]
    assert means["endless"].item() == pytest.approx(means["Random"].item(), abs=0.03)
    assert means["endless"].item() > 0.9


@pytest.mark.parametrize("limits", [{}, {"feature_groups": [[0, 1, 2], [3, 4]], "keep": [7]}])
def test_an_own_optimisers_subsets_are_repaired(limits):
    def halves(objective, seed):
        for position in np.random.default_rng(seed).random((30, 13)):
            assert np.isfinite(objective(position))

    sizes = {"min_features": 4, "max_features": 4}
    study = compare([halves], [WINE], runs=2, seed=0, preset="hbo", **sizes, **limits)
    assert study.runs["n_features"].tolist() == [4, 4]


def test_held_out_rows_can_be_given_or_follow_time():
    assert outer_split(spied("HBO", test_size=[(range(170), range(170, 178))], seed=0)) == (
        set(range(170)),
        set(range(170, 178)),
    )
    train, test = outer_split(spied("HBO", cv=TimeSeriesSplit(2, gap=3), seed=0))
    assert (max(train), min(test), len(test)) == (121, 125, 53)


def test_a_splitter_with_a_generator_gives_one_split():
    cv = ShuffleSplit(1, test_size=0.3, random_state=np.random.RandomState(0))
    same = {"runs": 3, "seed": 0, "preset": "hbo", "penalty": 0, "max_evals": 20, "cv": cv}
    first, second = (compare(["HBO"], [WINE], **same).runs for _ in range(2))
    assert first["fitness"].tolist() == pytest.approx(1 - second["search_score"])


def test_each_problem_has_its_own_default_metric():
    problems = {"wine": WINE, "sphere": SPHERE}
    study = compare(["HBO", "PSO"], problems, runs=2, seed=0, max_evals=40, baseline=True)
    means = study.table()["mean"]
    assert means.loc["wine"].equals(study.table("test_score")["mean"].loc["wine"])
    assert means.loc["sphere"].equals(study.table("fitness")["mean"].loc["sphere"])
    assert set(study.friedman().ranks.index) == {"HBO", "PSO"}
    assert "wine (accuracy)" in repr(study)


def test_entrants_of_different_presets_are_not_compared_by_fitness():
    entrants = {"paper": {"preset": "hypercomplex"}, "QCS": "QCS"}
    printed = repr(compare(entrants, [WINE], runs=1, seed=0, test_size=None))
    assert "Mean search_accuracy" in printed
    assert "unequal numbers of evaluations, from 140 to 2,000" in printed


def test_ioh_problems_run_beside_workers():
    problem = pytest.importorskip("ioh").get_problem(1, 1, 2)
    assert compare(["PSO"], [problem], runs=2, max_evals=40, n_jobs=2).failures.empty
