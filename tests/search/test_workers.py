"""Points in any order, and evaluations on joblib's and Dask's workers."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
from joblib import Parallel, delayed, parallel_config

import pyhyperopt as ph

BOX = [(-5, 5)] * 3
STREAMING = ["auto", "CMAES", "QCMAES", "Random"]


def make_bowl():
    """A closure reaches other processes by value."""
    return lambda x: float(((x - 1) ** 2).sum())


bowl = make_bowl()


@contextmanager
def dask_workers(n_workers=1, **how):
    distributed = pytest.importorskip("distributed")
    how = {"threads_per_worker": 2, "processes": False} | how
    with (
        distributed.LocalCluster(
            n_workers=n_workers, protocol="tcp://", host="127.0.0.1", dashboard_address=None, **how
        ) as cluster,
        distributed.Client(cluster),
        parallel_config(backend="dask"),
    ):
        yield cluster


@pytest.fixture(params=["threading", "loky", "dask"])
def backend(request):
    name = request.param
    with dask_workers() if name == "dask" else parallel_config(backend=name, n_jobs=2):
        yield name


@pytest.mark.parametrize("algo", STREAMING)
def test_points_are_asked_at_any_time_and_told_in_any_order(algo):
    optimizer = ph.Optimizer(BOX, algo, max_evals=1500, seed=0)
    rng, held, seen = np.random.default_rng(0), [], []
    while not optimizer.done:
        held += list(optimizer.ask(int(rng.integers(1, 5))))
        while len(held) > 6 or (held and len(seen) + len(held) == 1500):
            seen.append(held.pop(rng.integers(len(held))))
            optimizer.tell([bowl(seen[-1])], [seen[-1]])
    result = optimizer.result()
    assert (result.nfev, result.fun) == (len(seen), min(map(bowl, seen)))
    assert len({x.tobytes() for x in seen[:200]}) == 200
    assert result.fun < (1 if algo == "Random" else 1e-3)


@pytest.mark.parametrize("decimals", [1, 6])
def test_rounded_points_answer_those_that_were_asked(decimals):
    optimizer = ph.Optimizer(BOX, max_evals=200, seed=0)
    for _ in range(50):
        points = optimizer.ask(4).round(decimals)
        optimizer.tell([bowl(x) for x in points], points)
    result = optimizer.result()
    assert (result.stop, result.nfev, result.fun) == ("max_evals", 200, bowl(result.x))


def test_plain_ask_gives_back_the_points_that_await_values():
    optimizer = ph.Optimizer(BOX, "Random", seed=0)
    points = optimizer.ask(50)
    optimizer.tell([1, 2], points[[7, 0]])
    assert optimizer.ask().tolist() == np.delete(points, [7, 0], axis=0).tolist()


@pytest.mark.parametrize("algo", ["auto", "PSO", "QHBO"])
def test_earlier_results_cost_nothing_and_are_not_repeated(algo):
    optimizer, calls = ph.Optimizer(BOX, algo, max_evals=90, seed=0), []
    optimizer.tell([-1.0, 12.0], [[1, 1, 1], [3, 3, 3]])
    result = optimizer.run(lambda x: calls.append(x.tolist()) or bowl(x))
    assert (result.fun, result.x.tolist(), len(calls)) == (-1, [1, 1, 1], 90)
    assert [3, 3, 3] not in calls


def test_other_algorithms_take_a_whole_batch_in_any_order_and_refuse_the_rest():
    optimizer = ph.Optimizer(BOX, "PSO", max_evals=90, seed=0)
    with pytest.raises(ValueError, match=r"PSO cannot.*CMAES"):
        optimizer.ask(3)
    with pytest.raises(ValueError, match=r"PSO cannot.*CMAES"):
        optimizer.run(bowl, asynchronous=True)
    while not optimizer.done:
        points = optimizer.ask()[::-1]
        with pytest.raises(ValueError, match="PSO cannot"):
            optimizer.tell([0], points[:1])
        optimizer.tell([bowl(x) for x in points], points)
    assert optimizer.result().fun == ph.optimize(bowl, BOX, "PSO", max_evals=90, seed=0).fun


def test_workers_give_the_result_of_one_and_return_its_errors(backend):
    same = {"algo": "PSO", "max_evals": 60, "seed": 0}
    same["constraints"] = {"type": "ineq", "fun": lambda x: -x[0]}
    home = os.getpid(), threading.get_ident()

    def away(x, fn):
        assert (os.getpid(), threading.get_ident()) != home
        return fn(x)

    expected = ph.optimize(bowl, BOX, n_jobs=1, **same)
    assert ph.optimize(away, BOX, args=(bowl,), **same).x.tolist() == expected.x.tolist()
    named = {"k": ph.Integer(0, 9), "c": ph.Choice(["a", "b"]), "r": ph.Real(1, 2, log=True)}
    for asynchronous in (False, True):
        how = {"max_evals": 30, "asynchronous": asynchronous}
        assert ph.optimize(lambda p: p["k"] + p["r"], named, **how).nfev == 30
        with pytest.raises(ZeroDivisionError):
            ph.optimize(lambda x: 1 / 0, BOX, **how)


def test_a_slow_job_holds_up_nobody(backend, tmp_path):
    def uneven(x):
        if x.any():
            (tmp_path / x.tobytes().hex()).touch()
            return 1.0
        for _ in range(2000):  # the first job ends only after all the others
            if len(list(tmp_path.iterdir())) == 39:
                return 0.0
            time.sleep(0.01)
        return 2.0

    result = ph.optimize(uneven, BOX, "Random", x0=[0, 0, 0], max_evals=40, asynchronous=True)
    assert (result.nfev, result.fun) == (40, 0)


def test_a_generator_in_the_objective_moves_on_in_a_worker(backend):
    rng = np.random.default_rng(0)
    result = ph.optimize(lambda x: rng.normal(), BOX, noisy=True, max_evals=60, asynchronous=True)
    assert result.stderr > 1e-3


@pytest.mark.parametrize("backend", ["loky", "dask"], indirect=True)
def test_what_cannot_be_sent_is_refused(backend):
    with pytest.raises(TypeError, match="backend='threading'"):
        ph.optimize(lambda x, lock: 0, BOX, args=(threading.Lock(),))


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_worker_that_dies_ends_the_call(asynchronous):
    dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
    fatal = {"fn": lambda x: os._exit(1), "bounds": BOX, "max_evals": 1}
    with pytest.raises(RuntimeError, match="terminated"):
        ph.optimize(**fatal, n_jobs=2, asynchronous=asynchronous)
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        dask_workers(processes=True, threads_per_worker=1),
        pytest.raises(distributed.KilledWorker),
    ):
        ph.optimize(**fatal, asynchronous=asynchronous)


def test_searches_that_fill_a_cluster_can_use_it_themselves():
    search = delayed(ph.optimize)(make_bowl(), BOX, "PSO", max_evals=9)
    with dask_workers():
        assert [result.nfev for result in Parallel(batch_size=1)([search] * 2)] == [9, 9]


def test_workers_that_join_a_cluster_get_work(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("pyhyperopt._search.workers.RECOUNT_SECONDS", 0)

    def worker_number(x):
        time.sleep(0.01)
        return distributed.get_worker().name

    with dask_workers(threads_per_worker=1) as cluster:
        how = {"maximize": True, "target": 1, "callback": lambda result: cluster.scale(2) and None}
        result = ph.optimize(worker_number, BOX, "Random", asynchronous=True, max_evals=999, **how)
    assert result.stop == "target"


@pytest.mark.parametrize("algo", ["auto", "CMAES"])
def test_a_killed_asynchronous_run_repeats_nothing_that_it_finished(tmp_path, algo):
    code = f"""
import itertools, os, sys, time, joblib, pyhyperopt as ph
calls = itertools.count(1)
def bowl(x):
    if next(calls) == 100:
        os._exit(9)
    time.sleep(abs(x[0]) / 2000)
    return float(((x - 1) ** 2).sum())
with joblib.parallel_config(backend="threading", n_jobs=4):
    ph.optimize(bowl, {BOX}, {algo!r}, max_evals=150, asynchronous=True, checkpoint=sys.argv[1])
"""
    path, calls = tmp_path / "run", []
    assert subprocess.run([sys.executable, "-c", code, path], check=False).returncode == 9
    stored = ph.read_checkpoint(path)
    same = {"max_evals": 150, "asynchronous": True, "checkpoint": path}
    result = ph.optimize(lambda x: calls.append(x) or bowl(x), BOX, algo, **same)
    assert stored.nfev >= 100 - 6
    assert 0 < len(calls) - (150 - stored.nfev) <= 3  # these check the objective
    assert (result.nfev, result.fun <= stored.fun) == (150, True)


@pytest.mark.parametrize("failure", [ZeroDivisionError, ValueError])
def test_an_error_loses_none_of_the_points_before_it(backend, failure):
    same = {"bounds": BOX, "algo": "PSO", "max_evals": 70, "seed": 0}
    first = ph.Optimizer(**same).ask()
    optimizer, plain = ph.Optimizer(**same), make_bowl()

    def fragile(x):
        if not np.array_equal(x, first[21]):
            return plain(x)
        return [1, 2] if failure is ValueError else 1 / 0

    with pytest.raises(failure):
        optimizer.run(fragile)
    assert (optimizer.result().nfev, optimizer.result().fun) == (21, min(map(bowl, first[:21])))
    assert optimizer.run(plain).fun == ph.optimize(plain, n_jobs=1, **same).fun


def test_workers_start_no_evaluation_after_max_time():
    seen = []

    def slow(x):
        seen.append(x)
        time.sleep(0.2)
        return bowl(x)

    with parallel_config(backend="threading", n_jobs=2):
        result = ph.optimize(slow, BOX, "PSO", max_time=0.1, seed=0)
    assert (result.stop, result.nfev, len(seen)) == ("max_time", 2, 2)


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "how", [{}, {"asynchronous": True}, {"constraints": {"type": "eq", "fun": sum}}]
)
def test_stop_iteration_comes_back_unchanged(how, n_jobs):
    with parallel_config(backend="threading"), pytest.raises(StopIteration):
        ph.optimize(lambda x: next(iter(())), BOX, n_jobs=n_jobs, **how)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("algo", ["auto", "Random"])
def test_rounding_may_take_an_asked_point_past_a_bound(algo, named):
    box = [(-0.1, 0.1), (0.3, 0.3), (-2 / 3, 1)]
    optimizer = ph.Optimizer(dict(enumerate(box)) if named else box, algo, max_evals=90, seed=0)
    while not optimizer.done:
        asked = [list(x.values()) if named else x for x in optimizer.ask(3)]
        points = np.round(asked, 3).astype(np.float32)
        optimizer.tell(points.sum(1), [dict(enumerate(x)) for x in points] if named else points)
    result = optimizer.result()
    x = [result.x[at] for at in range(3)]
    assert result.nfev == 90
    assert all(low <= value <= high for value, (low, high) in zip(x, box, strict=True))
    assert result.fun == pytest.approx(sum(x), abs=1e-3)


def test_a_point_far_outside_is_refused_by_its_variable():
    optimizer = ph.Optimizer({"x0": (0, 1), "x1": (0, 1)})
    optimizer.ask(1)
    with pytest.raises(ValueError, match=r"points\['x0'\]=1.5 is out of range"):
        optimizer.tell([1], [{"x0": 1.5, "x1": 0.0}])
