"""How good is the default under constraints? The share of CEC 2006 targets that it reaches.

    python bench/constrained.py [--float32] [--mirror] [--seeds 3] [--peers SLSQP pycma]

Every problem but g20, which has no known feasible point, gets 20,000 evaluations. Its 7 targets lie
from 1 to 1e-6 above the optimum, relative to the optimum where that is beyond 1 in size, and count
at any evaluated point that is truly feasible. Equalities hold within 1e-4. `--peers` alone skips
the peers. For each seed pycma takes a minute or two, and so does SLSQP with `--float32`.
"""

import argparse
import contextlib
import functools
import itertools
import warnings

import cma
import numpy as np
import pandas as pd
import pygmo
from scipy.optimize import minimize

import pyhyperopt as ph

BUDGET, TOLERANCE = 20_000, 1e-4
NUMBERS = [number for number in range(1, 25) if number != 20]


class Done(Exception):
    """The budget is spent, or every target is reached."""


class Problem:
    """In the unit cube. A row is the objective, then constraints that must be at most 0."""

    def __init__(self, number: int, dtype: type, mirror: bool, seed: int) -> None:
        definition = pygmo.cec2006(number)
        self.problem, self.dtype = pygmo.problem(definition), dtype
        self.lower, self.upper = self.problem.get_bounds()
        self.n, self.n_equal = self.problem.get_nx(), self.problem.get_nec()
        self.mirrored = mirror & (np.random.default_rng(seed).random(self.n) < 0.5)
        optimum = self.problem.fitness(definition.best_known())[0]
        self.targets = optimum + max(1, abs(optimum)) * np.logspace(0, -6, 7)
        self.best, self.n_evals = np.inf, 0
        self.remembered = functools.lru_cache(1000)(lambda x: self(np.array(x)))

    def as_row(self, values: np.ndarray) -> np.ndarray:
        bands = np.outer(values[1 : 1 + self.n_equal], [1.0, -1.0]).ravel() - TOLERANCE
        return np.concatenate([values[:1], bands, values[1 + self.n_equal :]])

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if self.n_evals == BUDGET or self.best <= self.targets[-1]:
            raise Done
        self.n_evals += 1
        shares = np.clip(np.where(self.mirrored, 1 - x, x), 0, 1)
        values = self.problem.fitness(self.lower + shares * (self.upper - self.lower))
        if values[0] < self.best and (self.as_row(values)[1:] <= 0).all():
            self.best = values[0]
        return self.as_row(values.astype(self.dtype).astype(float))

    # Peers ask for the two apart, and pay once.
    def objective(self, x: np.ndarray) -> float:
        return float(self.remembered(tuple(x))[0])

    def constraints(self, x: np.ndarray) -> np.ndarray:
        return self.remembered(tuple(x))[1:]


def solve(solver: str, problem: Problem, seed: int) -> None:
    """Peers restart from uniform points until the problem stops them."""
    bounds, rng = [(0, 1)] * problem.n, np.random.default_rng(seed)
    if solver == "auto":
        count = problem.problem.get_nc() + problem.n_equal
        ph.optimize(problem, bounds, n_constraints=count, max_evals=BUDGET, seed=seed)
    while solver == "SLSQP":  # in the problem's own units, and just inside, which suit it better
        sides = problem.upper - problem.lower
        minimize(
            lambda x, sides=sides: problem.objective(x / sides),
            rng.random(problem.n) * sides,
            method="SLSQP",
            bounds=[(0, side) for side in sides],
            constraints={
                "type": "ineq",
                "fun": lambda x, sides=sides: -problem.constraints(x / sides) - 1e-8,
            },
            options={"maxiter": 200, "ftol": 1e-10},
        )
    while solver == "pycma":
        cma.fmin_con2(
            problem.objective,
            rng.uniform(0.1, 0.9, problem.n),
            0.25,
            lambda x: list(problem.constraints(x)),
            options={"bounds": [0, 1], "verbose": -9, "seed": int(rng.integers(1, 2**31))},
            kwargs_confit={"logging": 0},
        )


def measure(solver: str, problem: Problem, seed: int) -> tuple[float, int]:
    with contextlib.suppress(Done), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        solve(solver, problem, seed)
    return float(np.mean(problem.best <= problem.targets)), problem.n_evals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--float32", action="store_true", help="round every value")
    parser.add_argument("--mirror", action="store_true", help="reverse about half of the variables")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peers", nargs="*", choices=["SLSQP", "pycma"], default=["SLSQP"])
    args = parser.parse_args()
    dtype = np.float32 if args.float32 else np.float64
    cases = itertools.product(["auto", *args.peers], NUMBERS, range(args.seeds))
    runs = pd.DataFrame(
        (solver, number, *measure(solver, Problem(number, dtype, args.mirror, seed), seed))
        for solver, number, seed in cases
    ).set_axis(["solver", "problem", "score", "evaluations"], axis=1)
    table = runs.pivot_table(["score", "evaluations"], "problem", "solver", margins=True)
    print(table.drop(columns="All", level=1).round(3).to_string())


if __name__ == "__main__":
    main()
