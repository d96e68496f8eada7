"""How busy are workers on jobs of uneven length, and what does not waiting cost each evaluation?

    python bench/workers.py [--workers 8] [--job 0.1] [--jobs 320] [--seeds 3] [--only busy|loss]

Jobs sleep for a log-normal time with sigma 1, so few cores will do. Workers are busy for the share
of the time between the first job's start and the last job's start that they spend in jobs. The
loss is simulated through ask and tell, with the same lengths and no clock: it compares the share
of BBOB's 51 targets from 1e2 to 1e-8 that equal budgets reach.
"""

import argparse
import heapq
import itertools
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config

import pyhyperopt as ph

ALGORITHMS = ("auto", "CMAES")
TARGETS = np.logspace(2, -8, 51)
BUDGETS = ((5, 200), (5, 1000), (10, 5000))  # variables, evaluations


def job(x: np.ndarray, mean_seconds: float, log: Path) -> float:
    began = time.time()
    time.sleep(mean_seconds * np.random.default_rng(x.view(np.uint64)).lognormal(-0.5, 1))
    with log.open("a") as file:
        print(began, time.time(), file=file)
    return float(((x - 1) ** 2).sum())


@contextmanager
def workers_of(backend: str, count: int) -> Iterator[None]:
    if backend != "dask":
        with parallel_config(backend=backend, n_jobs=count):
            yield
        return
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=count, threads_per_worker=1, **local), parallel_config(backend="dask"):
        yield


def busy_share(n_workers: int, n_jobs: int, mean_seconds: float, **how: Any) -> float:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        ph.optimize(job, [(-5, 5)] * 5, args=(mean_seconds, log), max_evals=n_jobs, seed=0, **how)
        starts, ends = np.loadtxt(log).T
    return (np.minimum(ends, starts.max()) - starts).sum() / (n_workers * np.ptp(starts))


def print_busy(n_workers: int, n_jobs: int, mean_seconds: float) -> None:
    for backend in ("threading", "loky", "dask"):
        with workers_of(backend, n_workers):
            busy_share(n_workers, 4 * n_workers, mean_seconds, algo="Random")  # they start up
            waiting = busy_share(n_workers, n_jobs // 4, mean_seconds)
            free = busy_share(n_workers, n_jobs, mean_seconds, asynchronous=True)
        print(f"{backend:10} in batches {waiting:.0%}, asynchronous {free:.0%}", flush=True)


def search_unevenly(problem: Any, algo: str, budget: int, seed: int, n_workers: int) -> float:
    optimizer = ph.Optimizer(problem, algo, max_evals=budget, seed=seed)
    rng, now, running = np.random.default_rng(seed), 0.0, []
    while not optimizer.done:
        for x in optimizer.ask(n_workers - len(running)):
            heapq.heappush(running, (now + rng.lognormal(), x.tolist()))
        now, x = heapq.heappop(running)
        optimizer.tell([problem(x)], [x])
    return optimizer.result().fun


def print_loss(n_workers: int, n_seeds: int) -> None:
    import ioh

    rows = []
    cases = itertools.product(ALGORITHMS, BUDGETS, range(1, 25), range(1, n_seeds + 1))
    for algo, (n, budget), number, seed in cases:
        problem = ioh.get_problem(number, seed, n)
        found = {
            "in batches": ph.optimize(problem, algo=algo, max_evals=budget, seed=seed).fun,
            "asynchronous": search_unevenly(problem, algo, budget, seed, n_workers),
        }
        shares = {how: np.mean(fun - problem.optimum.y <= TARGETS) for how, fun in found.items()}
        rows.append({"algo": algo, "variables": n, "evaluations": budget} | shares)
    print(pd.DataFrame(rows).groupby(["algo", "variables", "evaluations"]).mean().round(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--job", type=float, default=0.1, help="mean seconds")
    parser.add_argument("--jobs", type=int, default=320)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=("busy", "loss"))
    args = parser.parse_args()
    if args.only != "loss":
        print_busy(args.workers, args.jobs, args.job)
    if args.only != "busy":
        print_loss(args.workers, args.seeds)


if __name__ == "__main__":
    main()
