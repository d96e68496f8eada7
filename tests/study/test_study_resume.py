"""A resumed study calls the user's code to see whether it is still the same."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import NonlinearConstraint
from sklearn.datasets import load_diabetes, load_iris, load_wine
from sklearn.naive_bayes import GaussianNB

import pyhyperopt as ph
from pyhyperopt.study import StudyError, compare, load

FIXTURES = Path(__file__).parents[1] / "fixtures"
IRIS, BOX = load_iris(return_X_y=True), [(-1, 2)] * 2


@pytest.fixture
def study(tmp_path):
    def run(algorithms, problem, runs=2, **settings):
        settings = {"seed": 0, "max_evals": 30, "out": tmp_path, **settings}
        return compare(algorithms, {"p": problem}, runs=runs, **settings)

    return run


@pytest.mark.parametrize("later", [["HBO"], ["PSO"]])
def test_a_change_in_a_file_is_noticed_also_by_a_new_entrant(study, tmp_path, later):
    def fn(x):
        return x @ x + float((tmp_path / "offset").read_text())

    (tmp_path / "offset").write_text("0")
    study(["HBO"], (fn, BOX))
    (tmp_path / "offset").write_text("12")
    with pytest.raises(StudyError, match="no longer gives"):
        study(later, (fn, BOX))


def test_a_change_away_from_the_optimum_is_noticed(study):
    assert study(["PSO"], (sum, [(0, 1)] * 2), max_evals=900).runs["fitness"].tolist() == [0, 0]
    with pytest.raises(StudyError, match="no longer gives"):
        study(["PSO"], (lambda x: 2 * sum(x), [(0, 1)] * 2), max_evals=900)


def test_the_check_is_cheap(study):
    calls = []
    problem = (lambda x: calls.append(x) or x @ x), BOX
    study(["HBO", "PSO"], problem, runs=30)
    calls.clear()
    study(["HBO", "PSO"], problem, runs=30)
    assert len(calls) == 17


def endless(objective, bounds, seed=None):
    rng = np.random.default_rng(seed)
    while True:
        objective(rng.uniform(*bounds.T))


@pytest.mark.parametrize("noisy", [False, True])
def test_noise_resumes(study, noisy):
    rng = np.random.default_rng(0)
    problem = (lambda x: x @ x + rng.normal()), BOX
    first = study(["PSO", endless], problem, noisy=noisy, max_evals=90)
    more = study(["PSO", endless], problem, runs=3, noisy=noisy, max_evals=90)
    assert set(first.runs["fitness"]) < set(more.runs["fitness"])


def test_an_unseeded_optimiser_or_scorer_resumes(study):
    rng = np.random.default_rng(0)
    entrants = {"own": lambda objective, bounds: endless(objective, bounds)}
    settings = {"estimator": GaussianNB(), "preset": "hbo", "scoring": lambda *_: rng.random()}
    assert [len(study(entrants, IRIS, runs, **settings).runs) for runs in (1, 2)] == [1, 2]


def test_a_changed_scorer_is_noticed(study):
    def scored(weight):
        return {"estimator": GaussianNB(), "scoring": lambda fit, X, y: weight * fit.score(X, y)}

    for _ in range(2):
        study(["HBO"], IRIS, **scored(1))
    with pytest.raises(StudyError, match="scored otherwise"):
        study(["PSO"], IRIS, **scored(0.5))


def test_tasks_are_not_mixed(study):
    X, y = load_diabetes(return_X_y=True)
    y = pd.Series(y // 10 + 0.0)
    assert set(study(["HBO"], (X, y)).runs["test_scoring"]) == {"r2"}
    with pytest.raises(StudyError, match="had task = 'regression'"):
        study(["PSO"], (X, y.astype("category")))


def test_changed_constraints_and_args_are_noticed(study):
    def run(scale=1, end=9, shift=0):
        limit = NonlinearConstraint(lambda x: scale * x[0], -9, end)
        return study(["PSO"], (lambda x, a: x @ x + a, BOX), constraints=limit, args=(shift,))

    assert run().runs.equals(run().runs)
    for change in ({"scale": 2}, {"end": 8}, {"shift": 1}):
        with pytest.raises(StudyError):
            run(**change)


@pytest.mark.parametrize(
    ("fn", "bounds"),
    [
        (lambda order: order @ np.arange(6), ph.Permutation(6)),
        (lambda mask: -mask[:3].sum(), ph.Binary(8, "S2")),
        (lambda p: p[1] * p["n"], {1: ph.Real(1e-3, 1, log=True), "n": ph.Choice(np.arange(1, 4))}),
        (lambda p: p["o"][0] + p["m"].sum(), {"o": ph.Permutation(4), "m": ph.Binary(3)}),
        (lambda p: p["f"]() + p["x"], {"f": ph.Choice([lambda: 1, lambda: 0]), "x": (0, 1)}),
        (lambda p: sum(p["c"]), {"c": ph.Choice([(3, 4), (1, 1), np.array([0, 1])])}),
    ],
)
def test_every_kind_of_point_can_be_checked(study, fn, bounds):
    entrants = ["PSO", "auto", endless]
    for runs in (1, 2):
        assert study(entrants, (fn, bounds), runs, maximize=False).failures.empty
    with pytest.raises(StudyError, match="no longer gives"):
        study(entrants, (lambda x: fn(x) + 1, bounds), maximize=False)


def mixed(p):
    return (p["a"] - 3) ** 2 + len(p["c"])


# The calls that wrote the fixtures, with runs=2, in release 0.1.0. Never write them again.
MIXED = {"mixed": (mixed, {"a": ph.Integer(0, 4), "c": ph.Choice(["x", "yy"])})}
CALLS = {
    "named": (["HBO", "QCS"], MIXED | {"sphere": ph.functions.sphere(2)}, {}),
    "preset": (["HBO", endless], {"wine": load_wine(return_X_y=True)}, {"preset": "hbo"}),
    "auto": (["auto", "PSO"], {"sphere": ph.functions.sphere(2, shift=1)}, {}),
    "selection": (["HBO"], {"iris": IRIS}, {}),
}


def resumed(tmp_path, name, runs, algorithms=None):
    if not (tmp_path / name).exists():
        shutil.copytree(FIXTURES / "studies-v1" / name, tmp_path / name)
    entrants, problems, settings = CALLS[name]
    settings = settings | {"runs": runs, "seed": 0, "max_evals": 40, "out": tmp_path / name}
    return compare(algorithms or entrants, problems, **settings)


@pytest.mark.parametrize("name", ["named", "preset"])
def test_format_1_gains_the_runs_that_its_release_made(tmp_path, name):
    expected = load(FIXTURES / "studies-v1" / name).runs.drop(columns="time")
    runs = shutil.copytree(FIXTURES / "studies-v1" / name, tmp_path / name) / "runs.jsonl"
    lines = runs.read_bytes().splitlines(keepends=True)
    runs.write_bytes(b"".join(lines[: len(lines) // 2]))
    for _ in range(2):
        pd.testing.assert_frame_equal(
            resumed(tmp_path, name, 2).runs.drop(columns="time"), expected
        )


@pytest.mark.parametrize("name", ["auto", "selection"])
def test_format_1_never_gains_runs_of_a_changed_default(tmp_path, name):
    stored = load(FIXTURES / "studies-v1" / name).runs
    assert resumed(tmp_path, name, 2).runs.equals(stored)
    if name == "auto":
        assert len(resumed(tmp_path, name, 3, ["PSO"]).runs) == 3
    with pytest.raises(StudyError, match="of another release"):
        resumed(tmp_path, name, 3)
    assert set(load(tmp_path / name).runs["time"]) >= set(stored["time"])
