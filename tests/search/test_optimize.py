import ctypes
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import Bounds, rosen
from scipy.special import erf

import pyhyperopt as ph

BOX = [(-5, 5)] * 3
FUNCTIONS = [
    "sphere",
    "ellipsoid",
    "rosenbrock",
    "rastrigin",
    "ackley",
    "griewank",
    "schwefel",
    "levy",
    "zakharov",
    "styblinski_tang",
]


def bowl(x):
    return float(((x - 1) ** 2).sum())


def test_the_default_finds_a_minimum_within_its_default_budget():
    result = ph.optimize(bowl, BOX, seed=0)
    assert (result.nfev, result.success, result.algo) == (6000, True, "auto")
    assert result.x == pytest.approx([1, 1, 1], abs=1e-5)
    assert result.history[-1].tolist() == (6000, result.fun)
    assert (np.diff(result.history.fun) <= 0).all()


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("n", [1, 2, 19])
def test_functions_have_their_stated_optimum(name, n):
    rng = np.random.default_rng(0)
    fn = getattr(ph.functions, name)(n, shift=rng.uniform(-1, 1, n))
    assert fn(fn.argmin) == pytest.approx(fn.optimum, abs=1e-9)
    assert (fn(rng.uniform(*fn.bounds.T, size=(2000, n))) > fn.optimum).all()


def test_function_values():
    x = np.linspace(-2, 3, 19)
    assert ph.functions.rosenbrock(19)(x) == pytest.approx(rosen(x))
    assert ph.functions.rastrigin(19)(x) == pytest.approx(
        190 + (x**2 - 10 * np.cos(2 * np.pi * x)).sum()
    )
    assert ph.functions.ellipsoid(3)([1, 1, 1]) == pytest.approx(1 + 1e3 + 1e6)
    assert ph.functions.ackley(2)([1, 1]) == pytest.approx(20 - 20 * np.exp(-0.2))
    assert ph.functions.zakharov(2)([1, 1]) == 2 + 1.5**2 + 1.5**4


def test_each_stop_gives_its_reason():
    def run(**stop):
        return ph.optimize(bowl, BOX, "PSO", seed=0, **stop)

    reached = run(target=0.01)
    assert (reached.stop, reached.fun <= 0.01, reached.nfev < 6000) == ("target", True, True)
    assert run(max_iter=3).nfev == 120
    halted = run(callback=lambda result: result.nit == 2)
    assert (halted.stop, halted.nit, halted.success) == ("callback", 2, True)
    flat = ph.optimize(lambda x: 0, BOX, "PSO", patience=4)
    assert (flat.stop, flat.nit) == ("patience", 4)


def test_maximising_mirrors_minimising():
    low = ph.optimize(bowl, BOX, "HBO", target=0.1, seed=0)
    high = ph.optimize(lambda x: -bowl(x), BOX, "HBO", target=-0.1, maximize=True, seed=0)
    assert (high.fun, high.nfev, high.stop) == (-low.fun, low.nfev, "target")
    assert high.history.fun.tolist() == (-low.history.fun).tolist()


def test_scipy_bounds_and_any_case_of_a_name():
    expected = ph.optimize(bowl, BOX, "QCS", max_evals=99, seed=0).fun
    assert ph.optimize(bowl, Bounds([-5] * 3, 5), "qcs", max_evals=99, seed=0).fun == expected
    assert (
        ph.optimize(bowl, BOX, "QCS", options={"p_norm": 3}, max_evals=99, seed=0).fun != expected
    )


def test_more_starts_than_agents_are_all_evaluated():
    starts = np.linspace([5, 5, 5], [1, 1, 1], 9)
    assert ph.optimize(bowl, BOX, "PSO", n_agents=3, x0=starts, max_evals=20).fun == 0


def test_history_is_bounded():
    countdown = iter(range(10**6, 0, -1))
    result = ph.optimize(lambda x: next(countdown), BOX, "Random", max_evals=100_000)
    assert 4000 < len(result.history) <= 16_385
    assert (result.history.nfev + result.history.fun == 10**6 + 1).all()
    assert result.history.nfev[[0, -1]].tolist() == [1, 100_000]


VARIABLES = {
    "lr": ph.Real(1e-5, 0.3, log=True),
    "k": ph.Integer(1, 4),
    "kind": ph.Choice(["a", None, (1, 2)]),
}


def test_named_variables_are_drawn_evenly():
    seen = []
    ph.optimize(lambda point: seen.append(point) or 0, VARIABLES, "Random", max_evals=6000, seed=0)
    assert Counter(point["k"] for point in seen) == pytest.approx(
        dict.fromkeys([1, 2, 3, 4], 1500), rel=0.1
    )
    assert Counter(point["kind"] for point in seen) == pytest.approx(
        dict.fromkeys(["a", None, (1, 2)], 2000), rel=0.1
    )
    assert np.median([point["lr"] for point in seen]) == pytest.approx(np.sqrt(3e-6), rel=0.2)


@pytest.mark.parametrize("algo", ["HBO", "QABC"])
@pytest.mark.parametrize(("maximize", "expected"), [(False, (1e-5, 1, 3)), (True, (0.3, 4, 3000))])
def test_both_ends_of_named_variables_are_reachable(algo, maximize, expected):
    variables = VARIABLES | {"n": ph.Integer(3, 3000, log=True)}
    result = ph.optimize(
        lambda p: np.log(p["lr"]) + p["k"] + np.log(p["n"]),
        variables,
        algo,
        maximize=maximize,
        seed=1,
    )
    assert (result.x["lr"], result.x["k"], result.x["n"]) == expected


@pytest.mark.parametrize("algo", ["auto", "OHBO"])
def test_a_named_start_is_evaluated_exactly(algo):
    start = {"lr": 0.001, "k": 2, "kind": None}
    result = ph.optimize(lambda point: point != start, VARIABLES, algo, x0=start, max_evals=50)
    assert (result.x, result.fun) == (start, 0)


def test_processes_take_lambdas_and_return_their_exceptions():
    same = {"algo": "PSO", "max_evals": 70, "seed": 0}
    expected = ph.optimize(bowl, BOX, **same).fun
    assert ph.optimize(lambda x: float(((x - 1) ** 2).sum()), BOX, n_jobs=2, **same).fun == expected
    assert (
        ph.optimize(
            lambda x: ((x - 1) ** 2).sum(axis=1), BOX, n_jobs=2, vectorized=True, **same
        ).fun
        == expected
    )
    with pytest.raises(ZeroDivisionError):
        ph.optimize(lambda x: 1 / 0, BOX, n_jobs=2, **same)


def test_a_dask_cluster_can_take_the_evaluations():
    distributed = pytest.importorskip("distributed")
    from joblib import parallel_config

    same = {"algo": "PSO", "max_evals": 60, "seed": 0}
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        distributed.Client(cluster),
        parallel_config(backend="dask"),
    ):
        found = ph.optimize(lambda x: distributed.get_worker() and bowl(x), BOX, n_jobs=-1, **same)
    assert found.fun == ph.optimize(bowl, BOX, **same).fun


def test_n_jobs_says_when_it_cannot_help():
    with pytest.warns(UserWarning, match="cannot help HBO.*PSO"):
        ph.optimize(bowl, BOX, "HBO", n_jobs=2, max_evals=40)


def test_c_objectives():
    numba = pytest.importorskip("numba")
    types = numba.types

    @numba.cfunc(types.double(types.CPointer(types.double), types.intc))
    def compiled(x, n):
        total = 0.0
        for i in range(n):
            total += (x[i] - 1) ** 2
            x[i] = 99
        return total

    signature = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int, ctypes.POINTER(ctypes.c_double))
    count_first = signature(lambda n, x: bowl(np.array(x[:n])))
    same = {"algo": "PSO", "max_evals": 200, "seed": 0}
    expected = ph.optimize(bowl, BOX, **same).x.tolist()
    for fn in (compiled, compiled.ctypes, count_first):
        for n_jobs in (1, 2):
            assert ph.optimize(fn, BOX, n_jobs=n_jobs, **same).x.tolist() == expected
    with pytest.raises(TypeError, match="must be double f"):
        ph.optimize(ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(abs), BOX)


def test_ioh_problems_work_as_they_are():
    ioh = pytest.importorskip("ioh")
    sphere = ioh.get_problem(1, 1, 3)
    result = ph.optimize(sphere, max_evals=900, seed=0)
    assert (sphere.state.evaluations, result.fun) == (900, pytest.approx(sphere.optimum.y))
    one_max = ioh.get_problem(1, 1, 10, ioh.ProblemClass.PBO)
    assert ph.optimize(one_max, algo="HBO", max_evals=2000, seed=0).fun == 10


def test_an_optimizer_over_masks_maximises_a_fitness(blobs):
    fitness = ph.fs.Fitness(*blobs())
    result = ph.Optimizer(ph.Binary(8), "HBO", max_evals=300, seed=0).run(fitness)
    assert result.fun == ph.optimize(fitness, algo="HBO", max_evals=300, seed=0).fun
    assert result.fun == fitness(result.x) > result.history.fun[0]


@pytest.mark.parametrize(
    ("transfer", "chance"),
    [
        ("S1", lambda x: 1 / (1 + np.exp(-2 * x))),
        ("S2", lambda x: 1 / (1 + np.exp(-x))),
        ("S3", lambda x: 1 / (1 + np.exp(-x / 2))),
        ("S4", lambda x: 1 / (1 + np.exp(-x / 3))),
        ("V1", lambda x: np.abs(erf(np.sqrt(np.pi) / 2 * x))),
        ("V2", lambda x: np.abs(np.tanh(x))),
        ("V3", lambda x: np.abs(x) / np.sqrt(1 + x**2)),
        ("V4", lambda x: np.abs(2 / np.pi * np.arctan(np.pi / 2 * x))),
    ],
)
def test_transfer_functions_give_their_chances(transfer, chance):
    """A box search with the same seed starts from the same positions."""
    positions = ph.Optimizer([(-3, 3)] * 5000, "PSO", seed=0).ask().ravel()
    bits = ph.Optimizer(ph.Binary(5000, transfer, limit=3), "PSO", seed=0).ask().ravel()
    for stretch in np.array_split(np.argsort(positions), 6):
        assert bits[stretch].mean() == pytest.approx(chance(positions[stretch]).mean(), abs=0.012)


@pytest.mark.parametrize("size", [1, 3, 17])
def test_repair_keeps_the_largest_positions(size):
    positions = ph.Optimizer([(0, 1)] * 20, "PSO", seed=0).ask()
    masks = ph.Optimizer(ph.Binary(20, min_features=size, max_features=size), "PSO", seed=0).ask()
    expected = positions >= np.sort(positions)[:, [-size]]
    assert list(map(tuple, masks)) == list(dict.fromkeys(map(tuple, expected)))


def test_progress_shows_the_best_value_and_the_time_left(capsys):
    result = ph.optimize(bowl, BOX, "PSO", max_evals=100, progress=True)
    shown = capsys.readouterr().err
    assert f"best {result.fun:.6g}" in shown
    assert "left" in shown


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"bounds": None}, ValueError, r"bounds=\[\(-5, 5\)\]"),
        ({"bounds": [(0, 1), (2, 1)]}, ValueError, r"bounds\[1\] = \(2.0, 1.0\) is reversed"),
        ({"bounds": [(0, np.inf)]}, ValueError, "not finite"),
        ({"bounds": [(0, None)]}, ValueError, "not finite"),
        ({"bounds": (0, 1)}, ValueError, "shape"),
        ({"bounds": {"x": 3}}, TypeError, "ph.Real"),
        ({"algo": "TSA"}, ValueError, "TreeSeed.*Tunicate"),
        ({"algo": "Qauto"}, ValueError, "no prefix"),
        ({"algo": "HB0"}, ValueError, "Did you mean 'HBO'"),
        ({"max_eval": 5}, TypeError, "Did you mean 'max_evals'"),
        ({"max_evals": 0}, ValueError, "max_evals=0"),
        ({"max_evals": 2.5}, ValueError, "whole number"),
        ({"max_time": -1}, ValueError, "max_time=-1"),
        ({"seed": -1}, ValueError, "seed=-1"),
        ({"n_jobs": 0}, ValueError, "n_jobs=0"),
        ({"algo": "HBO", "n_agents": 1}, ValueError, "at least 2"),
        ({"algo": "PSO", "n_agents": 10**12}, MemoryError, "fewer agents"),
        ({"algo": "QPSO", "options": {"p_norm": 0.5}}, ValueError, "p_norm"),
        ({"x0": [9, 0, 0]}, ValueError, "outside its bounds"),
        ({"x0": [0, 0]}, ValueError, "3 values"),
        ({"x0": np.zeros((5, 3)), "max_evals": 4}, ValueError, "5 points"),
        ({"fn": lambda x: None}, TypeError, "one real number.*None"),
        ({"fn": lambda x: "3"}, TypeError, "one real number"),
        ({"fn": lambda x: x}, TypeError, "one real number"),
        ({"fn": lambda x: 0, "vectorized": True}, ValueError, "one value for each"),
        ({"fn": ph.functions.sphere(2)}, ValueError, "do not fit"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        ph.optimize(**{"fn": bowl, "bounds": BOX} | arguments)


def test_optimising_loads_nothing_but_numpy():
    code = """
import sys, pyhyperopt as ph
ph.optimize(ph.functions.sphere(2), max_evals=50)
print(sorted({"scipy", "sklearn", "pandas", "joblib", "tqdm"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_masked_value_never_wins(vectorized):
    result = ph.optimize(
        lambda x: 1 + np.ma.sqrt(x).sum(axis=-1),
        [(-5, 5)],
        "PSO",
        vectorized=vectorized,
        max_evals=90,
    )
    assert result.fun >= 1


def test_run_goes_on_after_a_callback_stop():
    optimizer = ph.Optimizer(BOX, "PSO", max_evals=500)
    assert optimizer.run(bowl, callback=lambda result: True).nfev == 60
    assert optimizer.run(bowl, callback=None).nfev == 500


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    algo=st.sampled_from(list(ph.algorithms())),
    space=st.sampled_from(["", "Q", "O"]),
    sides=st.lists(st.tuples(st.floats(-1e9, 1e9), st.floats(0, 1e9)), min_size=1, max_size=6),
    max_evals=st.integers(1, 150),
    seed=st.integers(0, 2**32),
)
def test_budget_bounds_best_and_seed_hold_in_any_box(algo, space, sides, max_evals, seed):
    bounds, points = np.cumsum(sides, axis=1), []
    same = {"algo": algo if algo == "auto" else space + algo, "max_evals": max_evals, "seed": seed}
    box = Bounds(*bounds.T)
    result = ph.optimize(lambda x: points.append(x) or np.sin(x).sum(), box, **same)
    assert len(points) == result.nfev == max_evals
    assert ((bounds[:, 0] <= points) & (points <= bounds[:, 1])).all()
    assert result.fun == np.sin(result.x).sum() == min(np.sin(x).sum() for x in points)
    assert ph.optimize(lambda x: np.sin(x).sum(), box, **same).x.tolist() == result.x.tolist()


def test_args_follow_the_point():
    assert ph.optimize(lambda x, a, b: a - b, BOX, args=(5, 2), max_evals=3).fun == 3
    assert ph.optimize(lambda x, a: len(a), BOX, args=[5, 2], max_evals=3).fun == 2
    with pytest.raises(TypeError, match="takes no args"):
        ph.optimize(ph.functions.sphere(2), args=(1,))


def test_seed_sequences_repeat_and_their_children_differ():
    seeds = [np.random.SeedSequence(1), np.random.SeedSequence(1)]
    found = [ph.optimize(bowl, BOX, max_evals=5, seed=s) for s in [*seeds, *seeds[0].spawn(2)]]
    assert (
        found[0].fun == found[1].fun == ph.optimize(bowl, BOX, max_evals=5, seed=found[0].seed).fun
    )
    assert len({result.fun for result in found}) == 3


def test_joblibs_configuration_gives_the_workers_unless_n_jobs_does():
    from threading import current_thread, main_thread

    from joblib import parallel_config

    def at_home(x):
        return current_thread() is main_thread()

    with parallel_config(backend="threading", n_jobs=2):
        assert ph.optimize(at_home, BOX, "PSO", max_evals=9, maximize=True).fun == 0
        assert ph.optimize(at_home, BOX, "PSO", max_evals=9, n_jobs=1).fun == 1
        assert ph.optimize(at_home, BOX, "HBO", max_evals=9).fun == 1


@pytest.mark.parametrize(
    "bounds", [([0, 0], [1, 1]), [(0, 0), (1, 1)], ([0, 0], [1, 5]), ([0, 0, 0], [1, 1, 1])]
)
def test_two_corners_are_not_taken_for_pairs(bounds):
    with pytest.raises(ValueError, match=r"Bounds\(lower, upper\)"):
        ph.optimize(bowl, bounds)
    assert ph.optimize(bowl, [(0, 0), (1, 5)], max_evals=9).x[0] == 0


@pytest.mark.parametrize("maximize", [False, True])
def test_only_infinity_is_no_success(maximize):
    worst = -np.inf if maximize else np.inf
    result = ph.optimize(lambda x: worst, BOX, maximize=maximize, max_evals=9)
    assert (result.success, "no finite value" in result.message) == (False, True)
    assert ph.optimize(lambda x: -worst, BOX, maximize=maximize, max_evals=9).success


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_compiled_objective_that_raises_never_wins(n_jobs):
    numba = pytest.importorskip("numba")

    def fragile(x, n):
        if x[0] > 4:
            raise ValueError("out of range")
        return 1 + x[0] ** 2

    double, hook = ctypes.c_double, sys.unraisablehook
    for fn in (
        numba.cfunc("float64(CPointer(float64), intc)")(fragile),
        ctypes.CFUNCTYPE(double, ctypes.POINTER(double), ctypes.c_int)(fragile),
    ):
        optimizer = ph.Optimizer(BOX, "PSO", n_jobs=n_jobs, seed=0)
        with pytest.raises(ValueError, match="out of range"):
            optimizer.run(fn)
        assert not optimizer.result().fun < 1
    assert sys.unraisablehook is hook


def test_c_signatures_are_taken_only_if_they_can_be_called():
    double, count = ctypes.c_double, ctypes.c_int
    source = ctypes.CFUNCTYPE(double, ctypes.POINTER(double), count)(lambda x, n: n)
    fn = ctypes.cast(source, ctypes.CFUNCTYPE(double))
    fn.argtypes = np.ctypeslib.ndpointer(float), count
    assert ph.optimize(fn, BOX, max_evals=3).fun == 3
    for wrong in (np.ctypeslib.ndpointer(np.float32), count), (*fn.argtypes, ctypes.c_void_p):
        fn.argtypes = wrong
        with pytest.raises(TypeError, match="must be double f"):
            ph.optimize(fn, BOX)


def test_x0_must_fit_the_default_budget_too():
    with pytest.raises(ValueError, match="x0 has 2001 points, but max_evals=2000"):
        ph.optimize(sum, [(0, 1)], x0=np.zeros((2001, 1)))


def test_noise_that_is_sometimes_infinite_is_named():
    values = iter([1.0] * 50 + [np.inf] * 50)
    result = ph.optimize(lambda x: next(values), [(0, 1)], noisy=True, max_evals=100)
    assert not result.success
    assert "fresh evaluation of the recommended point was infinite" in result.message
