"""Studies with constraints, noise, other variables, other judges and users' algorithms."""

import numpy as np
import pytest
from scipy.optimize import LinearConstraint
from sklearn.datasets import load_wine

import pyhyperopt as ph
from pyhyperopt.study import compare, load

WINE, BOX = load_wine(return_X_y=True), [(-2, 2)] * 2


class Walk:
    def __init__(self, lower, upper, rng):
        self.rng, self.lower, self.upper = rng, lower, upper

    def ask(self):
        return self.rng.uniform(self.lower, self.upper, (7, len(self.lower)))

    def tell(self, positions, values):
        pass


def at(*points):
    """An optimiser that tries one of the points in each run, in turn."""
    left = list(points) * 99
    return lambda objective: objective([left.pop(0)] * 2)


@pytest.mark.parametrize("test", ["rank-sum", "signed-rank"])
def test_a_feasible_run_beats_an_infeasible_one(test):
    entrants = {"far": at(-2), "near": at(-1), "mostly": at(*[0] * 9, -1), "always": at(2)}
    limit = LinearConstraint([[1, 1]], 0, np.inf)
    study = compare(entrants, {"p": (sum, BOX)}, runs=10, seed=0, constraints=limit)
    table = study.table(test=test).loc["p"]
    assert table["infeasible"].tolist() == [10, 10, 1, 0]
    assert table["mean"].tolist() == pytest.approx([np.nan, np.nan, 0, 4], nan_ok=True)
    assert table["best"].tolist() == [False, False, True, True]
    assert study.table("maxcv")["mean"].loc["p"].tolist() == [4, 2, 0.2, 0]
    assert study.wilcoxon(reference="near", test=test)["outcome"].tolist() == [
        "win",
        "loss",
        "loss",
    ]
    assert "n/a (10 infeasible)" in study.to_markdown()
    twice = dict.fromkeys("pq", (sum, BOX))
    ranks = compare(entrants, twice, runs=5, seed=0, constraints=limit).friedman().ranks
    assert list(ranks.index[2:]) == ["near", "far"]


def test_constraints_hold_for_every_kind_of_entrant(tmp_path):
    def sampler(objective, bounds, seed):
        objective(np.random.default_rng(seed).uniform(*bounds.T, (999, 2)))

    entrants = ["auto", "PSO", ph.Algorithm(Walk), sampler]
    problems = {"p": (lambda x: (x @ x, 1 - x[0]), BOX), "none": (lambda x: (0, np.nan), BOX)}
    for runs in (1, 2):
        study = compare(entrants, problems, runs=runs, n_constraints=1, max_evals=300, out=tmp_path)
    found = load(tmp_path).runs.set_index("problem")
    assert found["feasible"].tolist() == [True] * 8 + [False] * 8
    assert found.loc["p", "fitness"].between(0.999, 2).all()
    assert study.report(tmp_path / "report.html").exists()


def test_a_row_repeats_with_its_seed():
    def cost(order, weights):
        return order @ weights

    settings = {"args": (np.arange(6.0),), "max_evals": 80, "noisy": True}
    for algo in ("auto", "QCS", ph.Algorithm(Walk, space="octonion")):
        row = compare([algo], [(cost, ph.Permutation(6))], runs=1, **settings).runs.iloc[0]
        result = ph.optimize(cost, ph.Permutation(6), algo, seed=int(row["seed"]), **settings)
        assert (row["algorithm"], row["fitness"]) == (result.algo, result.fun)
        assert row["x"] == tuple(result.x)


@pytest.mark.parametrize(("preset", "budget"), [("hypercomplex", 390), (None, 2000)])
def test_an_own_algorithm_gets_the_budget_of_the_others(preset, budget):
    entrants = ["QPSO", ph.Algorithm(Walk, space="quaternion")]
    study = compare(entrants, [WINE], runs=1, seed=0, preset=preset)
    assert study.runs["nfev"].tolist() == [budget] * 2
    with pytest.raises(TypeError, match=r"Algorithm\(Walk\)"):
        compare([Walk], [WINE])


def test_a_changed_algorithm_is_noticed(tmp_path, monkeypatch):
    same = {"problems": [(sum, BOX)], "max_evals": 40, "out": tmp_path}
    for runs in (1, 2):
        compare([ph.Algorithm(Walk)], runs=runs, **same)
    monkeypatch.setattr(Walk, "ask", lambda self: self.lower)
    with pytest.raises(ph.study.StudyError, match="entrant 'Walk' has changed"):
        compare([ph.Algorithm(Walk)], **same)


def test_numpy_numbers_in_a_choice_are_stored_as_numbers(tmp_path):
    space = {"n": ph.Choice(np.array([8, 16])), "r": ph.Choice(np.float32([0.5, 2]))}
    compare(["PSO"], [(lambda p: p["n"] + p["r"], space)], runs=1, seed=0, out=tmp_path)
    assert load(tmp_path).runs["x"].item() == {"n": 8, "r": 0.5}


def test_each_run_on_an_ioh_problem_begins_anew(tmp_path):
    ioh = pytest.importorskip("ioh")
    problem = ioh.get_problem(1, 1, 2)
    for _ in range(2):
        study = compare(["PSO"], {"f": problem}, runs=3, max_evals=50, out=tmp_path)
        assert problem.state.evaluations == 50
        assert problem.state.current_best.y == study.runs["fitness"].iloc[-1]
    with pytest.raises(ph.study.StudyError, match="had objective"):
        compare(["PSO"], {"f": ioh.get_problem(1, 2, 2)}, max_evals=50, out=tmp_path)


def test_your_own_optimiser_sees_fixed_variables_and_kept_members():
    def corner(objective, bounds):
        objective(bounds[:, 1])
        objective(bounds[:, 0])

    named = {"a": ph.Integer(2, 2), "m": ph.Binary(3, keep=[1]), "r": (-1, 1)}
    problems = {
        "box": (sum, [(1, 1), (-3, 3), (2, 2)]),
        "named": (lambda p: p["a"] + p["m"].sum() + p["r"], named),
    }
    assert compare([corner], problems, runs=1, seed=0).runs["x"].map(repr).tolist() == [
        "(1.0, -3.0, 2.0)",
        "{'a': 2, 'm': [False, True, False], 'r': -1.0}",
    ]


@pytest.mark.parametrize(
    "values", [[{0: 1, 1: 5}, {0: 1, 1: 2}], [{"h": (1, 2)}, None], [[np.ones(2)], [np.zeros(2)]]]
)
def test_a_study_of_any_choices_resumes_unless_the_function_changed(values, tmp_path):
    def study(runs, shift=0):
        def cost(p):
            return p["r"] + (p["c"] is values[1]) + shift * (p["r"] < 0.05)

        problems = {"p": (cost, {"c": ph.Choice(values), "r": (0, 1)})}
        return compare(["auto"], problems, runs=runs, seed=0, max_evals=40, out=tmp_path)

    study(1)
    assert len(study(2).runs) == 2
    with pytest.raises(ph.study.StudyError, match="has changed"):
        study(3, shift=1)
