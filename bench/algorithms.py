"""Which algorithm, and in which space? All of them on shifted functions at one budget.

    python bench/algorithms.py [--variables 20] [--evals 20000] [--runs 11]

Every run has its own shift, which all algorithms share. Prints a Markdown table.
"""

import argparse

import numpy as np
from scipy import stats

import pyhyperopt as ph
from pyhyperopt.functions import Function

FUNCTIONS = [
    "sphere",
    "ellipsoid",
    "zakharov",
    "rosenbrock",
    "rastrigin",
    "ackley",
    "griewank",
    "levy",
]
SOLVED = 1e-8
LEVEL = 0.01


def shifted(name: str, n: int, run: int) -> Function:
    """The optimum lies anywhere in the middle 80% of the box."""
    plain = Function(name, n)
    lower, upper = plain.bounds.T
    argmin = lower + np.random.default_rng(run).uniform(0.1, 0.9, n) * (upper - lower)
    return Function(name, n, argmin - plain.argmin)


def errors(algo: str, args: argparse.Namespace) -> np.ndarray:
    """By function and run; at least SOLVED."""

    def error(name: str, run: int) -> float:
        function = shifted(name, args.variables, run)
        target = function.optimum + SOLVED
        result = ph.optimize(function, algo=algo, max_evals=args.evals, target=target, seed=run)
        return max(SOLVED, result.fun - function.optimum)

    return np.array([[error(name, run) for run in range(args.runs)] for name in FUNCTIONS])


def digits(found: np.ndarray, baseline: np.ndarray) -> float:
    """Powers of ten by which the error is under random search's, on average."""
    return float(np.mean(np.log10(baseline / found)))


def versus_real(found: np.ndarray, real: np.ndarray, baseline: np.ndarray) -> str:
    """The digits, and on how many functions a paired test finds it better and worse."""
    wins = losses = 0
    for gain in np.log10(real / found):
        if gain.any() and stats.wilcoxon(gain).pvalue < LEVEL:
            wins += gain.mean() > 0
            losses += gain.mean() < 0
    return f"{digits(found, baseline):.1f} (+{wins} -{losses})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--variables", type=int, default=20)
    parser.add_argument("--evals", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=11)
    args = parser.parse_args()
    real = {algo: errors(algo, args) for algo in ph.algorithms()}
    baseline = real["Random"]
    header = ["Algorithm", *FUNCTIONS, "Digits", "Q", "O"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for algo in sorted(real, key=lambda algo: -digits(real[algo], baseline)):
        medians = [f"{m:.2g}" if m > SOLVED else "0" for m in np.median(real[algo], axis=1)]
        spaces = [
            "" if algo == "auto" else versus_real(errors(prefix + algo, args), real[algo], baseline)
            for prefix in "QO"
        ]
        cells = [algo, *medians, f"{digits(real[algo], baseline):.1f}", *spaces]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
