"""How much of the true front do ph.pareto and its peers find, and at what overhead?

    python bench/pareto.py [--seeds 3] [--solvers auto NSGA2] [--forms plain mirrored rounded]

ZDT1 to 4 and 6, DTLZ1, 2, 4 and 7 (3 objectives) and WFG1, 4 and 9, from pygmo, with 10,000
evaluations. The score is the hypervolume of what a solver returns (for a peer, of all that it
evaluated) over that of the true front, both scaled by the true front's range, from the point 1.1.
"mirrored" reverses every other variable and gives each objective its own unit and offset;
"rounded" keeps 6 digits of each value. Overhead is CPU time per evaluation on a trivial objective.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import moocore
import numpy as np
import pandas as pd
import pygmo as pg

import pyhyperopt as ph

BUDGET = 10_000
Objective = Callable[[np.ndarray], Any]


def problems() -> dict[str, tuple[Any, np.ndarray]]:
    """Each with a dense sample that contains its front."""
    t = np.linspace(0, 1, 10_001)
    u, v = np.mgrid[0:1:401j, 0:1:401j].reshape(2, -1)
    (sin_t, sin_u, sin_v), (cos_t, cos_u, cos_v) = (
        [f(np.pi / 2 * each) for each in (t, u, v)] for f in (np.sin, np.cos)
    )
    first = 1 - np.exp(-4 * t) * np.sin(6 * np.pi * t) ** 6
    first = first.min() + t * (1 - first.min())
    sphere, ellipse = [cos_u * cos_v, cos_u * sin_v, sin_u], [2 * sin_t, 4 * cos_t]
    ridges = sum(each * (1 + np.sin(3 * np.pi * each)) for each in (u, v))
    stairs = 1 - t + np.sin(10 * np.pi * t) / (10 * np.pi)
    return {
        name: (pg.problem(problem), moocore.filter_dominated(np.column_stack(front)))
        for name, problem, front in [
            ("ZDT1", pg.zdt(1, 30), [t**2, 1 - t]),
            ("ZDT2", pg.zdt(2, 30), [t, 1 - t**2]),
            ("ZDT3", pg.zdt(3, 30), [t, 1 - np.sqrt(t) - t * np.sin(10 * np.pi * t)]),
            ("ZDT4", pg.zdt(4, 10), [t**2, 1 - t]),
            ("ZDT6", pg.zdt(6, 10), [first, 1 - first**2]),
            ("DTLZ1", pg.dtlz(1, 7, 3), [u * v / 2, u * (1 - v) / 2, (1 - u) / 2]),
            ("DTLZ2", pg.dtlz(2, 12, 3), sphere),
            ("DTLZ4", pg.dtlz(4, 12, 3, 100), sphere),
            ("DTLZ7", pg.dtlz(7, 22, 3), [u, v, 6 - ridges]),
            ("WFG1", pg.wfg(1, 24, 2, 4), [2 - 2 * cos_t, 4 * stairs]),
            ("WFG4", pg.wfg(4, 24, 2, 4), ellipse),
            ("WFG9", pg.wfg(9, 24, 2, 4), ellipse),
        ]
    }


def ours(algo: str, fn: Objective, box: np.ndarray, m: int, seed: int) -> np.ndarray:
    return ph.pareto(fn, box.T, algo, n_objectives=m, max_evals=BUDGET, seed=seed).x


def pygmo_nsga2(fn: Objective, box: np.ndarray, m: int, seed: int) -> None:
    class Problem:
        def fitness(self, x: np.ndarray) -> Any:
            return fn(x)

        def get_bounds(self) -> tuple[np.ndarray, ...]:
            return tuple(box)

        def get_nobj(self) -> int:
            return m

    tuned = pg.nsga2(BUDGET // 40 - 1, m=1 / box.shape[1], eta_c=15, eta_m=20, seed=seed)
    pg.algorithm(tuned).evolve(pg.population(Problem(), 40, seed=seed))


def pymoo_sms(fn: Objective, box: np.ndarray, m: int, seed: int) -> None:
    from pymoo.algorithms.moo.sms import SMSEMOA
    from pymoo.core.problem import ElementwiseProblem
    from pymoo.optimize import minimize

    class Problem(ElementwiseProblem):
        def _evaluate(self, x: np.ndarray, out: dict[str, Any]) -> None:
            out["F"] = fn(x)

    problem = Problem(n_var=box.shape[1], n_obj=m, xl=box[0], xu=box[1])
    minimize(problem, SMSEMOA(pop_size=30), ("n_eval", BUDGET), seed=seed)


SOLVERS: dict[str, Callable[..., Any]] = {
    "auto": partial(ours, "auto"),
    "NSGA2": partial(ours, "NSGA2"),
    "pygmo": pygmo_nsga2,
    "pymoo": pymoo_sms,
}


def share_found(solver: str, problem: Any, front: np.ndarray, form: str, seed: int) -> float:
    box, m, seen = np.array(problem.get_bounds()), problem.get_nobj(), []
    mirrored = (np.arange(box.shape[1]) % 2 == seed % 2) & (form == "mirrored")
    units = np.array([1e-3, 1e4, 7][:m])

    def exact(x: np.ndarray) -> np.ndarray:
        return problem.fitness(np.where(mirrored, box.sum(axis=0) - x, x))

    def fn(x: np.ndarray) -> Any:
        seen.append(values := exact(x))
        if form == "rounded":
            return [float(f"{each:.6g}") for each in values]
        return (values - 5) * units if form == "mirrored" else values

    returned = SOLVERS[solver](fn, box, m, seed)
    found = np.array(seen[:BUDGET] if returned is None else [exact(x) for x in returned])
    low, width = front.min(axis=0), np.ptp(front, axis=0)
    ours, true = (moocore.hypervolume((f - low) / width, ref=[1.1] * m) for f in (found, front))
    return float(ours / true)


def overhead(solver: str, n: int, m: int) -> float:
    """Microseconds for each evaluation, the call of the objective included."""

    def fn(x: np.ndarray) -> list[float]:
        a, b, c = x[:3].tolist()
        return [a + c, 1 - a + c] if m == 2 else [a + c, b + c, 2 - a - b + c]

    times = []
    for seed in range(1 if solver == "pymoo" else 7):
        start = time.process_time()
        SOLVERS[solver](fn, np.array([[0.0] * n, [1.0] * n]), m, seed)
        times.append(time.process_time() - start)
    return 1e6 * min(times) / BUDGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=["auto", "NSGA2", "pygmo"])
    parser.add_argument("--forms", nargs="+", default=["plain", "mirrored", "rounded"])
    args = parser.parse_args()
    runs = pd.DataFrame(
        (form, solver, name, share_found(solver, problem, front, form, seed))
        for name, (problem, front) in problems().items()
        for form in args.forms
        for solver in args.solvers
        for seed in range(args.seeds)
    ).set_axis(["form", "solver", "problem", "share"], axis=1)
    table = runs.pivot_table("share", ["form", "solver"], "problem", sort=False)
    table.insert(0, "all", table.mean(axis=1))
    print(table.round(3).to_string())
    for n, m in ((30, 2), (12, 3)):
        costs = ", ".join(f"{each} {overhead(each, n, m):.2f}" for each in args.solvers)
        print(f"Microseconds per evaluation with {n} variables and {m} objectives: {costs}")


if __name__ == "__main__":
    main()
