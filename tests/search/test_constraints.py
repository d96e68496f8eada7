"""Constraints in every form, through every interface."""

from itertools import count

import numpy as np
import pytest
from joblib import parallel_config
from scipy import sparse
from scipy.optimize import LinearConstraint, NonlinearConstraint

import pyhyperopt as ph

BOX = [(-5, 5)] * 3
SAME = {"max_evals": 300, "seed": 0}
LIMITS = NonlinearConstraint(lambda x: x[:2], -np.inf, 0)


def bowl(x):
    return ((x - 1) ** 2).sum(axis=-1)


def outcome(result):
    return result.x.tolist(), result.fun, result.constr.tolist(), result.history.tolist()


@pytest.mark.parametrize(
    "constraints",
    [
        LinearConstraint([1, 1, 1], -np.inf, 0),
        LinearConstraint(sparse.csr_array(np.ones((1, 3))), 0, 0),
        [NonlinearConstraint(np.sum, -1, 0), NonlinearConstraint(abs, 0, [4, 4, 4])],
        {"type": "ineq", "fun": lambda x, most: most - x.sum(), "args": (0,)},
        ({"type": "eq", "fun": np.sum},),
    ],
)
def test_scipys_forms_lead_to_the_constrained_minimum(constraints):
    result = ph.optimize(bowl, BOX, constraints=constraints, max_evals=1000, seed=0)
    assert (result.success, result.maxcv <= 1e-4) == (True, True)
    assert result.x == pytest.approx([0, 0, 0], abs=1e-2)


@pytest.mark.parametrize("algo", ["auto", "PSO", "OHBO"])
@pytest.mark.filterwarnings("ignore:n_jobs=2 cannot help")
def test_every_interface_gives_one_result(algo, tmp_path):
    same = {"bounds": BOX, "algo": algo, **SAME}
    given, returned = same | {"constraints": LIMITS}, same | {"n_constraints": 2}
    told = [ph.Optimizer(**given), ph.Optimizer(**returned)]
    for optimizer, fn in zip(told, [bowl, lambda x: (bowl(x), *x[:2])], strict=True):
        while not optimizer.done:
            optimizer.tell([fn(x) for x in optimizer.ask()])
    ph.optimize(bowl, checkpoint=tmp_path / "run", callback=lambda r: r.nit == 2, **given)
    with parallel_config(backend="threading"):
        on_workers = ph.optimize(bowl, n_jobs=2, **given)
    expected = ph.optimize(bowl, **given)
    assert expected.success
    for result in (
        *(optimizer.result() for optimizer in told),
        on_workers,
        ph.optimize(bowl, checkpoint=tmp_path / "run", **given),
        ph.optimize(bowl, vectorized=True, **given),
        ph.optimize(lambda x: (bowl(x), x[:2]), **returned),
        ph.optimize(lambda x: np.r_[bowl(x), x[:2]][::-1].copy()[::-1], **returned),
        ph.optimize(lambda x: (bowl(x), x[:, :2]), vectorized=True, **returned),
        ph.optimize(lambda x: np.c_[bowl(x), x[:, :2]], vectorized=True, **returned),
    ):
        assert outcome(result) == outcome(expected)
    stored = ph.read_checkpoint(tmp_path / "run")
    assert outcome(stored)[:3] == outcome(expected)[:3]


def test_each_function_is_called_once_with_a_point_of_its_own():
    seen = [[], [], []]

    def vandal(x, points):
        points.append(x.tolist())
        x[:] = np.nan
        return 0.0

    limits = [{"type": "ineq", "fun": vandal, "args": (points,)} for points in seen[1:]]
    ph.optimize(vandal, BOX, args=(seen[0],), constraints=limits, **SAME)
    assert len(seen[0]) == 300
    assert seen[0] == seen[1] == seen[2]


def test_integers_choices_and_masks():
    space = {"k": ph.Integer(0, 9), "c": ph.Choice(["a", "bb"]), "m": ph.Binary(3)}
    enough = NonlinearConstraint(lambda p: [p["k"] + 5 * len(p["c"]), p["m"].sum()], [13, 2], 99)
    result = ph.optimize(lambda p: p["k"] + p["m"] @ [1, 4, 2], space, constraints=enough, seed=0)
    assert (result.x["k"], result.x["c"], result.x["m"].tolist()) == (3, "bb", [True, False, True])


def test_without_a_feasible_point_the_worst_constraint_is_named():
    limits = [LinearConstraint([0, 0, 1], 0, 1), NonlinearConstraint(lambda x: x[:2], [0, 7], 9)]
    result = ph.optimize(bowl, BOX, constraints=limits, **SAME)
    assert (result.success, result.maxcv) == (False, pytest.approx(2, abs=1e-3))
    assert "value 1 of constraints[1]" in result.message


@pytest.mark.parametrize("failed", [(0, np.nan), np.nan, np.inf])
def test_nan_is_a_violation_and_may_stand_for_a_whole_row(failed):
    def simulator(x):
        return failed if x[0] > 0 else (bowl(x), -1)

    optimizer = ph.Optimizer(BOX, n_constraints=1, **SAME)
    while not optimizer.done:
        optimizer.tell([simulator(x) for x in optimizer.ask()])
    result = ph.optimize(simulator, BOX, n_constraints=1, **SAME)
    assert (result.success, result.x[0] <= 0) == (True, True)
    assert outcome(optimizer.result()) == outcome(result)


@pytest.mark.parametrize("algo", ["auto", "PSO", "HBO"])
def test_an_equality_is_met_under_a_noisy_objective(algo):
    rng, plane = np.random.default_rng(0), LinearConstraint([1, 1, 0], 1, 1)
    how = {"constraints": plane, "noisy": True, "max_evals": 900, "seed": 0}
    result = ph.optimize(lambda x: bowl(x) + rng.normal(0, 0.1), BOX, algo, **how)
    assert (result.success, abs(result.x[:2].sum() - 1) <= 1e-4) == (True, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"constraints": NonlinearConstraint(np.sum, 1, 0)}, "No value lies between"),
        ({"constraints": NonlinearConstraint(np.sum, [0, 0], 1)}, "1 values, but its ends have 2"),
        ({"constraints": LinearConstraint([1, 1], 0, 1)}, "2 columns"),
        ({"constraints": np.sum}, "not a constraint"),
        ({"constraints": {"type": "ineq", "fun": lambda x: x[0] > 3}}, "both True and False"),
        ({"constraints": {"type": "ineq", "fun": lambda x: None}}, "real numbers"),
        ({"n_constraints": 1}, "must give 2 values"),
        ({"fn": lambda x: (1, 2)}, "n_constraints"),
        ({"fn": lambda x: (bowl(x), 0), "n_constraints": 1, "vectorized": True}, "for each of"),
    ],
)
def test_bad_constraints_name_their_cause(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ph.optimize(**{"fn": bowl, "bounds": BOX} | arguments)


@pytest.mark.parametrize("later", [1, 3])
def test_the_best_survives_a_changing_number_of_values(later):
    calls, values = count(), []
    changing = NonlinearConstraint(lambda x: np.zeros(2 if next(calls) < 50 else later), -1, 1)
    optimizer = ph.Optimizer(BOX, constraints=changing, **SAME)
    with pytest.raises(ValueError, match=f"gave {later} values, but it gave before 2"):
        optimizer.run(lambda x: values.append(bowl(x)) or values[-1])
    assert (optimizer.result().nfev, optimizer.result().fun) == (50, min(values[:50]))


def test_an_array_of_args_is_unpacked_as_in_scipy():
    limit = {"type": "ineq", "fun": lambda x, a, b: x[0] - a - b, "args": np.array([1.0, 2.0])}
    found = ph.optimize(lambda x: x[0], [(-5, 5)], constraints=limit, **SAME)
    assert found.fun == pytest.approx(3, abs=1e-4)
