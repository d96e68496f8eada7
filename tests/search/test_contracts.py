"""The contracts, for every algorithm in every space."""

import logging
import os
import random
import signal
import threading

import numpy as np
import pytest

import pyhyperopt as ph
from pyhyperopt._search.registry import resolve

NAMES = [
    prefix + name
    for name in ph.algorithms()
    for prefix in ("", "Q", "O")
    if not (prefix and name == "auto")
]
BOX = [(-5, 5), (0, 1), (-300, -100)]
pytestmark = pytest.mark.parametrize("algo", NAMES)


def bowl(x):
    return float(((x - 0.3) ** 2).sum())


class Spy:
    """Keeps the very arrays that it is given, and copies of them."""

    def __init__(self, fn, fail_at=None):
        self.fn, self.fail_at = fn, fail_at
        self.kept, self.points, self.values = [], [], []
        self.error = LookupError("from the objective")

    def __call__(self, x):
        if len(self.points) == self.fail_at:
            raise self.error
        self.kept.append(x)
        self.points.append(x.copy())
        self.values.append(self.fn(x))
        return self.values[-1]


def outcome(result):
    return result.x.tolist(), result.fun, result.nfev, result.nit, result.history.tolist()


HARD_CASES = {
    "usual": (bowl, BOX),
    "one variable": (bowl, [(-1, 2)]),
    "constant": (lambda x: 1.0, BOX),
    "huge values": (lambda x: 1e300 * float(np.sin(x).mean()), BOX),
    "far box": (bowl, [(1000, 1001)] * 3),
    "vast box": (lambda x: float(np.abs(x).max()), [(-1e300, 1e300)] * 2),
    "fixed variable": (bowl, [(2, 2), (0, 1)]),
    "all fixed": (bowl, [(2, 2)]),
    "infinite": (lambda x: np.inf, BOX),
    "some NaN and infinity": (
        lambda x: np.nan if x[0] < -1 else np.inf if x[0] > 3 else bowl(x),
        BOX,
    ),
    "minus infinity": (lambda x: -np.inf if x[0] > 1 else bowl(x), BOX),
}


def test_exact_budget_honest_best_and_points_in_bounds(algo):
    for case, (fn, bounds) in HARD_CASES.items():
        for n_agents, budget in [(None, 107), (resolve(algo).algorithm.min_agents, 307), (None, 1)]:
            spy = Spy(fn)
            result = ph.optimize(spy, bounds, algo, n_agents=n_agents, max_evals=budget, seed=1)
            lower, upper = np.transpose(bounds)
            assert len(spy.points) == result.nfev == budget, case
            assert ((spy.points >= lower) & (spy.points <= upper)).all(), case
            np.testing.assert_array_equal(spy.kept, spy.points, case)
            np.testing.assert_equal(fn(result.x), result.fun, case)
            np.testing.assert_equal(result.fun, np.fmin.reduce(spy.values), case)


def test_the_objective_may_change_its_array(algo):
    def vandal(x):
        value, x[:] = bowl(x), np.nan
        return value

    runs = [ph.optimize(fn, BOX, algo, max_evals=200, seed=0) for fn in (bowl, vandal)]
    assert outcome(runs[0]) == outcome(runs[1])


def test_only_nan_is_a_failure_that_says_why(algo):
    result = ph.optimize(lambda x: np.nan, BOX, algo, max_evals=150, seed=0)
    assert (result.success, result.nfev) == (False, 150)
    assert "NaN" in result.message


@pytest.mark.parametrize("transfer", ["threshold", "S2", "V3"])
def test_subsets_are_within_limits_and_never_redrawn(algo, transfer):
    spy = Spy(lambda mask: float(mask @ np.sin(np.arange(12))))
    space = ph.Binary(
        12, transfer, min_features=3, max_features=5, keep=[7], feature_groups=[[0, 1]]
    )
    result = ph.optimize(spy, space, algo, max_evals=150, seed=0)
    masks = np.array(spy.points)
    assert masks.shape == (150, 12)
    assert set(masks.sum(axis=1)) <= {3, 4, 5}
    assert masks[:, 7].all()
    assert (masks[:, 0] == masks[:, 1]).all()
    assert spy.fn(result.x) == result.fun == min(spy.values)


def test_an_exception_comes_back_and_the_run_can_go_on(algo):
    spy = Spy(bowl, fail_at=77)
    optimizer = ph.Optimizer(BOX, algo, max_evals=200, seed=0)
    with pytest.raises(LookupError) as caught:
        optimizer.run(spy)
    assert caught.value is spy.error
    assert (optimizer.result().nfev, optimizer.result().fun) == (77, min(spy.values))
    assert outcome(optimizer.run(bowl)) == outcome(
        ph.optimize(bowl, BOX, algo, max_evals=200, seed=0)
    )


@pytest.mark.filterwarnings("ignore:n_jobs=2 cannot help")
def test_one_seed_gives_one_result_however_it_is_driven(algo):
    from joblib import parallel_config

    fn = ph.functions.rastrigin(3, shift=1)
    first = ph.optimize(fn, algo=algo, max_evals=150)
    same = {"algo": algo, "max_evals": 150, "seed": first.seed}
    optimizer = ph.Optimizer(fn.bounds, **same)
    while not optimizer.done:
        points = optimizer.ask()
        assert optimizer.ask().tolist() == points.tolist()
        optimizer.tell([fn(x) for x in points])
    with parallel_config(backend="threading"):
        in_parallel = ph.optimize(lambda x: fn(x), fn.bounds, n_jobs=2, **same)
    for other in (
        optimizer.result(),
        in_parallel,
        ph.optimize(lambda x: fn(x), fn.bounds, **same),
        ph.optimize(lambda points: fn(points), fn.bounds, vectorized=True, **same),
        ph.optimize(fn, callback=lambda result: None, **same),
    ):
        assert outcome(other) == outcome(first)


@pytest.mark.parametrize("budget", [{}, {"max_evals": 10**9}])
def test_a_timed_run_is_a_prefix_of_a_longer_one(algo, budget):
    short = Spy(bowl)
    assert ph.optimize(short, BOX, algo, max_time=0.01, seed=0, **budget).stop == "max_time"
    longer = Spy(bowl, fail_at=len(short.points))
    with pytest.raises(LookupError):
        ph.optimize(longer, BOX, algo, max_time=600, seed=0, **budget)
    assert longer.values == short.values


def test_a_broken_run_resumes_to_the_same_result(algo, tmp_path):
    same = {"algo": algo, "max_evals": 200, "checkpoint": tmp_path / "run"}
    for fail_at in (3, 70):
        with pytest.raises(LookupError):
            ph.optimize(Spy(bowl, fail_at), BOX, seed=5, **same)
    resumed = ph.optimize(bowl, BOX, **same)
    assert outcome(resumed) == outcome(ph.optimize(bowl, BOX, algo, max_evals=200, seed=5))


def test_starts_are_evaluated_first_and_exactly(algo):
    starts, spy = [[0.3, 0.3, -100], [1 / 3, 0.1, -200.7]], Spy(bowl)
    result = ph.optimize(spy, BOX, algo, x0=starts, max_evals=100, seed=0)
    assert np.array(spy.points[:2]).tolist() == starts
    assert result.x.tolist() == starts[0]


def test_iterations_bound_a_run_and_each_calls_back(algo):
    seen = []
    result = ph.optimize(bowl, BOX, algo, max_iter=4, callback=seen.append, seed=0)
    assert (result.nit, result.stop, len(seen)) == (4, "max_iter", 4)


def test_bad_options_are_refused_before_any_work(algo):
    spy = Spy(bowl)
    with pytest.raises(ValueError, match="no option 'misspelt'"):
        ph.optimize(spy, BOX, algo, options={"misspelt": 1})
    for name, option in resolve(algo).algorithm.options.items():
        for bad in (option.low - 1, np.nan) if np.isfinite(option.low) else (np.nan,):
            with pytest.raises(ValueError, match=name):
                ph.optimize(spy, BOX, algo, options={name: bad})
    assert not spy.points
    defaults = ph.algorithms()[resolve(algo).algorithm.name]
    runs = [
        ph.optimize(bowl, BOX, algo, options=each, max_evals=99, seed=0) for each in ({}, defaults)
    ]
    assert outcome(runs[0]) == outcome(runs[1])


def test_nothing_global_is_touched(algo, blobs, tmp_path, monkeypatch, capfd):
    def state():
        return (
            random.getstate(),
            np.random.get_state()[1].tolist(),  # noqa: NPY002
            np.random.get_state()[2],  # noqa: NPY002
            signal.getsignal(signal.SIGINT),
            list(logging.root.handlers),
            threading.active_count(),
            os.listdir(),
        )

    monkeypatch.chdir(tmp_path)
    before = state()
    ph.optimize(bowl, BOX, algo, max_evals=100)
    selection = ph.fs.select(*blobs(60), algo=algo, max_evals=107)
    assert selection.nfev == 107
    assert state() == before
    assert capfd.readouterr() == ("", "")


def test_a_feasible_point_wins_and_equal_ends_are_met(algo):
    spy = Spy(lambda x: (bowl(x), 1 - x[0]))
    result = ph.optimize(spy, [(-5, 5)] * 2, algo, n_constraints=1, max_evals=207, seed=0)
    assert len(spy.points) == result.nfev == 207
    assert result.fun == min(value for value, limit in spy.values if limit <= 0)
    circle = {"type": "eq", "fun": lambda x: x @ x - 4}
    result = ph.optimize(bowl, [(-5, 5)] * 2, algo, constraints=circle, max_evals=900, seed=0)
    assert (result.success, result.fun) == (True, bowl(result.x))
    assert abs(result.x @ result.x - 4) <= 1e-4


def test_no_point_is_paid_for_twice_and_a_finite_space_ends(algo):
    spy = Spy(lambda order: float(order @ [3, 1, 4, 2]))
    result = ph.optimize(spy, ph.Permutation(4), algo, seed=0)
    assert len(set(map(tuple, spy.points))) == len(spy.points) == result.nfev == 24
    assert (result.stop, result.fun) == ("exhausted", 10)


def test_under_noise_the_value_comes_from_fresh_evaluations_in_the_budget(algo):
    rng = np.random.default_rng(0)
    spy = Spy(lambda x: bowl(x) + rng.normal())
    result = ph.optimize(spy, BOX, algo, noisy=True, max_evals=207, seed=0)
    assert len(spy.points) == result.nfev == 207
    assert (spy.points[-5:] == result.x).all()
    assert abs(result.fun - bowl(result.x)) < 5 * result.stderr < 5
