"""How good is the point that a noisy search recommends, and how honest is its value?

    python bench/noisy.py [--variables 10] [--evals 5000] [--seeds 7] [--no-peers]

Three shifted functions get normal noise of deviation 0.01 and 1. The score is the mean over these
six of log10 of the median true value at the returned point; lower is better. The bias is the median
of the reported minus the true value, in deviations.
"""

import argparse
import itertools

import cma
import numpy as np
import pandas as pd

import pyhyperopt as ph

FUNCTIONS = ("sphere", "ellipsoid", "rosenbrock")
DEVIATIONS = (0.01, 1)
OURS = {
    "auto": {"noisy": True},
    "CMAES": {"algo": "CMAES", "noisy": True},
    "auto, noisy=False": {},
}
PEER = "pycma, 20 agents"


def measure(
    solver: str, name: str, deviation: float, seed: int, n: int, budget: int
) -> tuple[float, float]:
    """The true value at the returned point, and the bias of the reported one."""
    rng, function = np.random.default_rng(seed), ph.functions.Function(name, n)
    offset = function.argmin - rng.uniform(-3, 3, n)

    def noisy(x: np.ndarray) -> float:
        return float(function(x + offset) + deviation * rng.normal())

    if solver == PEER:
        options = {"bounds": [-5, 5], "maxfevals": budget, "popsize": 20, "seed": seed + 1}
        options |= {"verbose": -9, "verb_log": 0}
        x = cma.fmin2(noisy, rng.uniform(-4, 4, n), 2, options)[1].result.xfavorite
        return function(x + offset), np.nan
    result = ph.optimize(noisy, [(-5, 5)] * n, max_evals=budget, seed=seed, **OURS[solver])
    true = function(result.x + offset)
    return true, (result.fun - true) / deviation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--variables", type=int, default=10)
    parser.add_argument("--evals", type=int, default=5000)
    parser.add_argument("--seeds", type=int, default=7)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    solvers = [*OURS, *([] if args.no_peers else [PEER])]
    runs = pd.DataFrame(
        (*case, *measure(*case, args.variables, args.evals))
        for case in itertools.product(solvers, FUNCTIONS, DEVIATIONS, range(args.seeds))
    ).set_axis(["solver", "function", "deviation", "seed", "true", "bias"], axis=1)
    table = np.log10(runs.pivot_table("true", "solver", ["function", "deviation"], "median"))
    summary = {"score": table.mean(axis=1), "bias": runs.groupby("solver")["bias"].median()}
    print(table.round(2).to_string(), pd.DataFrame(summary).round(2).to_string(), sep="\n\n")


if __name__ == "__main__":
    main()
