"""How good is the default optimiser? The share of BBOB targets that it and its peers reach.

    python bench/bbob.py [--variables 5 10 20] [--instances 1 2 3] [--algos auto pycma]

Each run has 2,000 evaluations per variable, and 51 targets from 1e2 to 1e-8 above the optimum.
"""

import argparse

import cma
import ioh
import numpy as np
import pandas as pd

import pyhyperopt as ph

TARGETS = np.logspace(2, -8, 51)
GROUPS = {
    "separable": range(1, 6),
    "moderate": range(6, 10),
    "ill-conditioned": range(10, 15),
    "multimodal": range(15, 20),
    "weak structure": range(20, 25),
}


def run_pycma(problem: ioh.ProblemType, budget: int, target: float, seed: int) -> float:
    """IPOP-CMA-ES; values past the budget, which pycma may overrun, do not count."""
    values: list[float] = []
    rng = np.random.default_rng(seed)

    def objective(x: np.ndarray) -> float:
        values.append(problem(x))
        return values[-1]

    options = {"bounds": [-5, 5], "maxfevals": budget, "ftarget": target, "seed": seed}
    cma.fmin2(
        objective,
        lambda: rng.uniform(-4, 4, problem.meta_data.n_variables),
        2,
        options | {"verbose": -9, "verb_log": 0},
        restarts=9,
    )
    return min(values[:budget])


def share_reached(algo: str, number: int, instance: int, n: int, per_variable: int) -> float:
    problem = ioh.get_problem(number, instance, n)
    optimum, budget, seed = problem.optimum.y, per_variable * n, 100 * instance + number
    target = optimum + TARGETS[-1]
    if algo == "pycma":
        best = run_pycma(problem, budget, target, seed)
    else:
        best = ph.optimize(problem, algo=algo, max_evals=budget, target=target, seed=seed).fun
    return float(np.mean(best - optimum <= TARGETS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--variables", type=int, nargs="+", default=[10])
    parser.add_argument("--instances", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--algos", nargs="+", default=["auto", "CMAES", "LSHADE", "pycma"])
    parser.add_argument("--evals-per-variable", type=int, default=2000)
    args = parser.parse_args()
    runs = pd.DataFrame(
        (n, algo, group, share_reached(algo, number, instance, n, args.evals_per_variable))
        for n in args.variables
        for algo in args.algos
        for group, numbers in GROUPS.items()
        for number in numbers
        for instance in args.instances
    ).set_axis(["variables", "algo", "group", "share"], axis=1)
    table = runs.pivot_table("share", ["variables", "algo"], "group", sort=False)
    table.insert(0, "all", runs.groupby(["variables", "algo"])["share"].mean())
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
