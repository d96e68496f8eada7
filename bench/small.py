"""How good is the default when evaluations are scarce, and when values are rounded?

    python bench/small.py [--digits 6] [--instances 1] [--seeds 3] [--no-peers]

The score is the share of 51 targets, from 1e2 to 1e-8 above the optimum, that the best evaluated
point reaches on the 24 BBOB functions. Overhead is CPU time outside the function. The peers take
about a minute for each seed.
"""

import argparse
import contextlib
import itertools
import time
from collections.abc import Callable

import ioh
import numpy as np
import pandas as pd
from scipy.optimize import minimize

import pyhyperopt as ph

TARGETS = np.logspace(2, -8, 51)
BUDGETS = {5: 100, 10: 300}
PEERS = {"COBYQA": {"initial_tr_radius": 2, "final_tr_radius": 1e-8}, "SLSQP": {"ftol": 1e-11}}


class Rounded:
    """A problem as a solver sees it. It raises StopIteration past its budget."""

    def __init__(self, problem: ioh.ProblemType, digits: int) -> None:
        self.problem, self.digits = problem, digits
        self.budget = BUDGETS[problem.meta_data.n_variables]

    def __call__(self, x: np.ndarray) -> float:
        if self.problem.state.evaluations == self.budget:
            raise StopIteration
        return float(f"{self.problem(x):.{self.digits}g}")


def solve(solver: str, fn: Callable[[np.ndarray], float], n: int, seed: int) -> None:
    bounds, rng = [(-5, 5)] * n, np.random.default_rng(seed)
    if solver not in PEERS:
        ph.optimize(fn, bounds, solver, max_evals=BUDGETS[n], seed=seed)
        return
    with contextlib.suppress(StopIteration):
        while True:
            minimize(fn, rng.uniform(-4, 4, n), method=solver, bounds=bounds, options=PEERS[solver])


def measure(solver: str, problem: ioh.ProblemType, digits: int, seed: int) -> tuple[float, float]:
    """The score, and the microseconds of overhead for each evaluation."""
    fn, n = Rounded(problem, digits), problem.meta_data.n_variables
    start = time.process_time()
    for x in np.zeros((fn.budget, n)):
        fn(x)
    in_function = time.process_time() - start
    problem.reset()
    start = time.process_time()
    solve(solver, fn, n, seed)
    overhead = time.process_time() - start - in_function
    error = problem.state.current_best.y - problem.optimum.y
    return float(np.mean(error <= TARGETS)), 1e6 * overhead / fn.budget


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--digits", type=int, default=17, help="significant digits of a value")
    parser.add_argument("--instances", type=int, nargs="+", default=[1])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    solvers = ["auto", "CMAES", *([] if args.no_peers else PEERS)]
    ph.optimize(ph.functions.sphere(2), max_evals=1)  # so that no import is timed
    cases = itertools.product(solvers, BUDGETS, range(1, 25), args.instances, range(args.seeds))
    runs = pd.DataFrame(
        (solver, n, *measure(solver, ioh.get_problem(f, instance, n), args.digits, 100 * seed + f))
        for solver, n, f, instance, seed in cases
    ).set_axis(["solver", "variables", "score", "overhead"], axis=1)
    table = runs.pivot_table(["score", "overhead"], "solver", "variables", margins=True)
    print(table.drop("All").round(3).to_string())
    if not args.no_peers:
        overheads = table["overhead", "All"]
        print(f"COBYQA's overhead is {overheads['COBYQA'] / overheads['auto']:.0f} times auto's")


if __name__ == "__main__":
    main()
