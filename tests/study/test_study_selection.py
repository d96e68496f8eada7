"""Studies with each judge, weights, costs, several outputs and rows that belong together."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB

import pyhyperopt as ph
from pyhyperopt.study import StudyError, compare, load

X, Y = load_wine(return_X_y=True)


def endless(objective, bounds, seed):
    rng = np.random.default_rng(seed)
    while True:
        objective(rng.uniform(*bounds.T))


class Sampler:
    def __init__(self, lower, upper, rng):
        self.ask = lambda: rng.uniform(lower, upper, (7, len(lower)))

    def ask(self): ...

    def tell(self, positions, values): ...


ENTRANTS = ["auto", "HBO", ph.Algorithm(Sampler, space="octonion"), endless]


@pytest.mark.parametrize("estimator", ["linear", "trees", "opf"])
def test_every_entrant_gets_the_usual_budget_of_the_judge(estimator):
    runs = compare(ENTRANTS, [(X, Y)], runs=1, seed=0, estimator=estimator).runs
    assert runs["nfev"].nunique() == 1
    assert (runs["test_accuracy"] > 0.8).all()


def test_no_entrant_spares_the_fits_of_an_estimator():
    runs = compare(ENTRANTS, [(X[:, :4], Y)], runs=1, seed=0, estimator=GaussianNB(), cv=0.3).runs
    assert runs["nfev"].tolist() == [2000] * 4


@pytest.mark.parametrize("estimator", [None, "linear", GaussianNB()])
def test_held_out_scores_are_weighted(estimator, tmp_path):
    weights = np.where(np.arange(178) % 3, 1e-6, 1)
    spoilt = np.where(weights < 1, Y[::-1], Y)
    given = {"runs": 2, "seed": 0, "max_evals": 20, "estimator": estimator, "out": tmp_path}
    runs = compare(["HBO"], [(X, spoilt, {"sample_weight": weights})], **given).runs
    assert runs["test_accuracy"].tolist() == pytest.approx(runs["test_score"].tolist())
    assert runs["test_accuracy"].mean() > 0.7
    for other in ({"sample_weight": np.roll(weights, 1)}, {}):
        with pytest.raises(StudyError, match="its own settings"):
            compare(["HBO"], [(X, spoilt, other)], **given)


def test_costs_are_kept_to_and_reported(tmp_path):
    costs = np.arange(13.0) + 1
    given = {"runs": 2, "max_evals": 60, "costs": costs, "max_cost": 12, "out": tmp_path}
    compare(ENTRANTS, [(X, Y)], baseline=True, **given)
    runs = (study := load(tmp_path)).runs
    assert runs["cost"].tolist() == [costs[list(each)].sum() for each in runs["selected"]]
    assert (runs["cost"] <= 12).tolist() == [True] * 8 + [False] * 2
    assert study.table("cost")["mean"]["all columns"].item() == 91


@pytest.mark.parametrize("labels", [False, True])
def test_several_outputs(labels, tmp_path):
    table = np.random.default_rng(0).normal(size=(200, 8))
    outputs = table[:, [2, 5]] > 0 if labels else table[:, [2, 5]]
    for runs in (1, 2):
        given = {"runs": runs, "max_evals": 60, "estimator": "linear", "out": tmp_path}
        study = compare(ENTRANTS, [(table, outputs)], baseline=True, **given)
    assert all({2, 5} <= set(each) for each in study.runs["selected"])
    assert (study.runs["test_score"] > 0.8).all()


@pytest.mark.parametrize("word", ["Copies", "'patient_id' repeats"])
def test_rows_that_belong_together_stay_together(word):
    rng = np.random.default_rng(0)
    subjects = np.arange(400) % 100
    table = pd.DataFrame(rng.normal(size=(100, 6))[subjects]).add_prefix("c")
    if word != "Copies":
        table = (table + rng.normal(0, 0.01, table.shape)).assign(patient_id=subjects)
    noise = table, rng.integers(0, 2, 100)[subjects]
    study = compare(["HBO"], [noise], runs=6, seed=0, max_evals=40, baseline=True)
    assert (study.table()["mean"] < 0.65).all(axis=None)
    assert word in str(study)


def test_each_problem_may_have_its_own_settings():
    def above(least):
        return sum, [(0, 4)] * 2, {"constraints": {"type": "ineq", "fun": lambda x: x[0] - least}}

    problems = {"one": above(1), "two": above(2), "short": (sum, [(0, 4)], {"max_evals": 9})}
    runs = compare(["auto"], problems, runs=1, seed=0, max_evals=300).runs
    assert runs["fitness"][:2].tolist() == pytest.approx([1, 2], abs=1e-3)
    assert runs["nfev"].tolist() == [300, 300, 9]
    with pytest.raises(TypeError, match=r"The problem 'f'.*constraints"):
        compare(["auto"], {"f": (sum, [(0, 4)], {"constraint": []})})
