"""Forks, threads, signals, misuse and short memory."""

import ctypes
import gc
import multiprocessing
import os
import platform
import signal
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
import pytest

import pyhyperopt as ph

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, fork or rlimits")
own_allocator = pytest.mark.skipif(
    platform.libc_ver()[0] != "glibc" or "ASAN_OPTIONS" in os.environ,
    reason="measures or limits glibc's allocator",
)
BOX = [(-5, 5)] * 3


def sphere(x):
    return float(x @ x)


def select_on_threads(X, y, seed=0):
    selection = ph.fs.select(X, y, algo="PSO", max_evals=120, n_jobs=2, seed=seed)
    return selection.fun, list(selection.indices)


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_select_fork_and_select_again(blobs):
    data = blobs(600, 20)
    before = select_on_threads(*data)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(select_on_threads, data).get(60) == before
    assert select_on_threads(*data) == before


@pytest.mark.parametrize("kind", ["select", "knn", "opf", "function"])
def test_python_threads_give_the_results_of_one(blobs, kind):
    X, y = blobs(400, 20)
    if kind in ("knn", "opf"):
        shared = ph.fs.Fitness(X, y, kind, cv=3, n_jobs=2)
    else:
        shared = ph.functions.rastrigin(20, shift=1)

    def work(seed):
        if kind == "select":
            return select_on_threads(X, y, seed)
        result = ph.optimize(shared, algo="CS", max_evals=200, seed=seed)
        assert [shared(result.x) for _ in range(20)] == [result.fun] * 20
        return result.fun, result.x.tolist()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(8))) == list(map(work, range(8)))


def test_a_search_can_run_inside_anothers_objective(blobs):
    fitness = ph.fs.Fitness(*blobs(), n_jobs=2)

    def outer(x):
        inner = ph.optimize(lambda z: sphere(z - x), BOX, algo="HBO", max_evals=40, seed=1)
        return inner.fun - ph.optimize(fitness, algo="CS", max_evals=10, seed=1).fun

    result = ph.optimize(outer, BOX, algo="PSO", max_evals=40, seed=0)
    assert (result.nfev, result.fun) == (40, outer(result.x))


def test_a_misused_optimizer_raises_and_carries_on():
    settings = {"algo": "PSO", "max_evals": 60, "seed": 0}
    optimizer = ph.Optimizer(BOX, **settings)
    while not optimizer.done:
        with pytest.raises(RuntimeError, match="before ask"):
            optimizer.tell([1.0])
        values = [sphere(x) for x in optimizer.ask()]
        for wrong in ([], values[1:], [*values, 0], [values], 1.0, None, ["a"] * len(values)):
            with pytest.raises((ValueError, TypeError), match=r"tell\(\) must give"):
                optimizer.tell(wrong)
        optimizer.tell(values)
    with pytest.raises(RuntimeError, match="done"):
        optimizer.ask()
    assert optimizer.result().fun == ph.optimize(sphere, BOX, **settings).fun


@pytest.mark.parametrize("from_a_thread", [False, True])
def test_a_running_optimizer_refuses_a_second_caller(from_a_thread):
    optimizer = ph.Optimizer(BOX, max_evals=3, seed=0)

    def intrude():
        for call in (optimizer.ask, lambda: optimizer.tell([0]), lambda: optimizer.run(sphere)):
            with pytest.raises(RuntimeError, match="in use"):
                call()

    def objective(x):
        with ThreadPoolExecutor(1) as other:
            other.submit(intrude).result() if from_a_thread else intrude()
        return sphere(x)

    assert optimizer.run(objective).nfev == 3


def test_threads_that_race_for_one_optimizer_spend_its_budget_exactly():
    function = ph.functions.sphere(50)
    optimizer = ph.Optimizer(function, algo="HBO", max_evals=300_000, seed=0)

    def race(role):
        while not optimizer.done:
            with suppress(RuntimeError):
                optimizer.result() if role % 2 else optimizer.run(function)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(race, range(4)))
    result = optimizer.result()
    assert (result.nfev, result.fun) == (300_000, function(result.x))


@contextmanager
def stopped_by_ctrl_c(pauses=False):
    """Presses Ctrl-C once the block has computed for a while, in native code by then.

    A run that `pauses` to save a checkpoint may notice it there.
    """
    pressed_at, left = [], threading.Event()

    def press(due):
        while not left.wait(0.01):
            if time.process_time() > due:
                pressed_at.append(time.monotonic())
                return signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    finger = threading.Thread(target=press, args=[time.process_time() + 0.6])
    finger.start()
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            yield
        assert time.monotonic() - pressed_at[0] < 1
        assert pauses or "_native" in traceback.extract_tb(caught.tb)[-1].filename
    finally:
        left.set()
        finger.join()
        signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("estimator", ["knn", "opf"])
def test_ctrl_c_stops_one_long_evaluation(blobs, estimator, n_jobs):
    fitness = ph.fs.Fitness(*blobs(300_000, 10), estimator, cv=2, n_jobs=n_jobs)
    with stopped_by_ctrl_c():
        fitness.score(np.ones(10, bool))


@pytest.mark.parametrize("algo", ["FA", "LFD"])
def test_ctrl_c_stops_a_crowd_that_compares_all_pairs(algo):
    with stopped_by_ctrl_c():
        ph.optimize(ph.functions.sphere(300), algo=algo, n_agents=8000, max_iter=1000, seed=0)


def test_ctrl_c_stops_the_opf_classifier(blobs):
    X, y = blobs(200_000, 5)
    classifier = ph.OPFClassifier(n_jobs=2).fit(X[:99], y[:99])
    with stopped_by_ctrl_c():
        classifier.fit(X, y)


@pytest.mark.parametrize("kind", ["function", "fitness"])
def test_ctrl_c_keeps_the_best_so_far(blobs, kind, tmp_path):
    fn = ph.functions.rastrigin(30) if kind == "function" else ph.fs.Fitness(*blobs(1000, 30))
    path = tmp_path / "search" if kind == "fitness" else None
    optimizer = ph.Optimizer(fn, algo="CS", max_evals=10**10, seed=0, checkpoint=path)
    with stopped_by_ctrl_c(pauses=path is not None):
        optimizer.run(fn)
    result = optimizer.result()
    assert result.nfev > 0
    assert result.fun == fn(result.x)
    assert path is None or ph.read_checkpoint(path).fun == result.fun


@linux_only
def test_no_thread_outlives_a_call(blobs):
    def threads():
        return set(os.listdir("/proc/self/task"))

    X, y = blobs(3000, 20)
    fitness, seen = ph.fs.Fitness(X, y, n_jobs=4), set()

    @ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_int)
    def watcher(x, n):
        seen.update(threads())
        return 0

    before = threads()
    ph.optimize(watcher, BOX, algo="PSO", max_evals=90, n_jobs=4)
    assert len(seen - before) >= 3
    fitness.score(np.ones(20, bool))
    ph.OPFClassifier(n_jobs=4).fit(X, y).predict(X)
    with stopped_by_ctrl_c():
        ph.optimize(fitness, algo="PSO", max_evals=10**9, progress=False)
    time.sleep(0.2)  # the kernel lists a thread for a moment after it is joined
    assert threads() <= before


def test_subnormals_survive_the_library(blobs):
    select_on_threads(*blobs())
    assert (sys.float_info.min / 4).hex() == "0x0.4000000000000p-1022"
    assert (np.finfo(np.float32).tiny / np.float32(4)).view(np.int32) == 2**21


class MallocInfo(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_int * 10),)


def memory_in_use():
    """Bytes from malloc, and Python's own small blocks."""
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo
    mallinfo.restype = MallocInfo
    counts = mallinfo().counts
    mapped, on_the_heap = counts[4], counts[7]
    return np.array([mapped + on_the_heap, sys.getallocatedblocks()])


@own_allocator
def test_thousands_of_runs_leak_nothing(blobs):
    X, y = blobs(40, 6)
    fitnesses = [ph.fs.Fitness(X, y, estimator, cv=2) for estimator in ("knn", "opf")]
    names = list(ph.algorithms())

    def run_many(rounds):
        for i in range(rounds):
            settings = {"algo": names[i % len(names)], "max_evals": 35, "seed": i}
            ph.optimize(sphere, BOX, **settings)
            ph.optimize(fitnesses[i % 2], **settings)
            ph.Optimizer(BOX, **settings).ask()
            with suppress(ZeroDivisionError):
                ph.optimize(lambda x: 1 / 0, BOX, **settings)
            with suppress(TypeError):
                ph.optimize(lambda x: "text", BOX, **settings)
            with suppress(MemoryError):
                ph.optimize(sphere, BOX, n_agents=2**50, **settings)

    run_many(200)
    before = memory_in_use()
    run_many(2000)
    grown_bytes, grown_blocks = memory_in_use() - before
    assert grown_bytes < 2000 * 32  # the least that malloc gives out
    assert grown_blocks < 1000


UNDER_A_CAP = """
import resource, sys, time
import numpy as np
import pyhyperopt as ph

def rows(n):
    return np.arange(n, dtype=np.float32)[:, None], np.arange(n, dtype=np.int8) % 2

def cap(spare):
    with open("/proc/self/statm") as sizes:
        limit = int(sizes.read().split()[0]) * resource.getpagesize() + spare * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))

def small_job():
    return ph.fs.select(*rows(50), algo="PSO", max_evals=40, n_jobs=2, seed=0).fun

expected, OPFClassifier = small_job(), ph.OPFClassifier
too_long, long = rows(2**24 + 1), rows(100_000)
wide = np.random.default_rng(0).normal(size=(8000, 50)), np.arange(8000) % 2
for call in sys.argv[1:]:
    cap(128)
    start = time.process_time()
    try:
        outcome = eval(call)
    except Exception as error:
        outcome = f"{type(error).__name__}: {error}"
    print(time.process_time() - start, outcome)
assert small_job() == expected
"""
REFUSALS = {
    "ph.functions.sphere(10**9)": "ValueError: n=1000000000 is out of range",
    "ph.Binary(10**9)": "at most 10,000,000",
    "ph.optimize(sum, [(0, 1)], n_agents=10**12)": "MemoryError: Not enough memory",
    "ph.optimize(sum, [(0, 1)] * 10**4, 'OPSO', n_agents=1000)": "MemoryError: Not enough memory",
    "cap(1024) or ph.fs.Fitness(*too_long)": "ValueError: 16,777,217 rows exceed the limit",
    "OPFClassifier().fit(*too_long)": "ValueError: 16,777,217 rows exceed the limit",
    "ph.fs.Fitness(*long, 'opf', cv='loo')": "Use cv=5",
    "ph.fs.Fitness(*long, n_neighbors=9999, scoring='roc_auc')([True])": "MemoryError: ",
    "OPFClassifier(n_jobs=1).fit(*wide)": "MemoryError: ",
}


@own_allocator
def test_under_a_memory_cap_refusals_are_quick_and_clear():
    child = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *REFUSALS], capture_output=True, text=True, timeout=120
    )
    assert child.returncode == 0, child.stderr
    for (call, expected), line in zip(REFUSALS.items(), child.stdout.splitlines(), strict=True):
        seconds, outcome = line.split(" ", 1)
        assert expected in outcome, call
        assert float(seconds) < 5, call
