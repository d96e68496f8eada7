"""How good is the default optimiser on bits, tours, grids and mixed variables?

    python bench/discrete.py [bits tours mixed grids] [--seeds 3] [--no-peers]

bits: the 25 PBO functions of ioh, 100 bits, 10,000 evaluations. 0 is the median random string and 1
    the best that any run found, so leaving out the peers can only raise the score.
tours: 50 uniform cities, 10,000 evaluations; length over the best of 30 full 2-opt descents.
mixed: BBOB on 2 reals, 2 integers and 2 shuffled choices, 100 evaluations; the share of 51 targets
    from 1e2 to 1e-8 that is reached.
grids: BBOB on 3 integers and 2 shuffled choices of 3 levels each, 60 evaluations of the 243 cells;
    the share of runs that find the best.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ioh
import numpy as np
import pandas as pd

import pyhyperopt as ph

Runs = Iterator[tuple[str, float]]
TARGETS = np.logspace(2, -8, 51)


def climb(fn: Callable[..., float], x: np.ndarray, mutate: Callable[..., np.ndarray]) -> float:
    """A (1+1) evolutionary algorithm."""
    least = fn(x)
    for _ in range(9_999):
        if (value := fn(y := mutate(x))) <= least:
            x, least = y, value
    return least


def flip_some(rng: np.random.Generator, bits: np.ndarray) -> np.ndarray:
    while not (flips := rng.random(len(bits)) < 1 / len(bits)).any():
        pass
    return bits ^ flips


def reverse_some(rng: np.random.Generator, tour: np.ndarray) -> np.ndarray:
    first, end = sorted(rng.integers(len(tour) + 1, size=2))
    return np.concatenate([tour[:first], tour[first:end][::-1], tour[end:]])


def bits(seeds: range, peers: bool) -> Runs:
    space = ph.Binary(100, min_features=0)
    for number in range(1, 26):
        problem = ioh.get_problem(number, 2 if number < 22 else 1, 100, ioh.ProblemClass.PBO)

        def loss(mask: np.ndarray, problem: Any = problem) -> float:
            return -problem(mask.view(np.int8).tolist())

        runs = []
        for seed in seeds:
            for algo in ["auto", "HBO"] if peers else ["auto"]:
                runs.append((algo, ph.optimize(loss, space, algo, max_evals=10_000, seed=seed).fun))
            if peers:
                rng = np.random.default_rng(seed)
                runs.append(("(1+1)", climb(loss, rng.random(100) < 0.5, partial(flip_some, rng))))
        chance = np.median([loss(x) for x in np.random.default_rng(0).random((1000, 100)) < 0.5])
        best = min(value for _, value in runs)
        yield from ((algo, (value - chance) / (best - chance)) for algo, value in runs)


def two_opt(distances: np.ndarray, tour: np.ndarray) -> np.ndarray:
    while True:
        after = np.roll(tour, -1)
        legs = distances[tour, after]
        saved = np.add.outer(legs, legs) - distances[tour][:, tour] - distances[after][:, after]
        i, j = divmod(np.triu(saved, 2).argmax(), len(tour))
        if j < i + 2 or saved[i, j] < 1e-12:
            return tour
        tour[i + 1 : j + 1] = tour[j:i:-1].copy()


def tours(seeds: range, peers: bool) -> Runs:
    following = np.roll(np.arange(50), -1)
    for seed in seeds:
        rng = np.random.default_rng(seed)
        cities = rng.random((50, 2))
        distances = np.linalg.norm(cities[:, None] - cities, axis=2)

        def length(tour: np.ndarray, distances: np.ndarray = distances) -> float:
            return distances[tour, tour[following]].sum()

        best = min(length(two_opt(distances, rng.permutation(50))) for _ in range(30))
        for algo in ["auto", "HBO"] if peers else ["auto"]:
            found = ph.optimize(length, ph.Permutation(50), algo, max_evals=10_000, seed=seed)
            yield algo, found.fun / best
        if peers:
            yield "(1+1)", climb(length, rng.permutation(50), partial(reverse_some, rng)) / best


def tpe(fn: Callable[..., float], space: dict[str, Any], budget: int, seed: int) -> float:
    import optuna

    def draw(trial: Any, name: str, variable: Any) -> Any:
        if isinstance(variable, ph.Choice):
            return trial.suggest_categorical(name, variable.values)
        suggest = trial.suggest_int if isinstance(variable, ph.Integer) else trial.suggest_float
        return suggest(name, variable.low, variable.high)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(lambda trial: fn({k: draw(trial, k, v) for k, v in space.items()}), budget)
    return study.best_value


def errors(n_reals: int, levels: list[int], budget: int, seeds: range, peers: bool) -> Runs:
    """On BBOB with its optimum on the grid. The last two variables are choices."""
    space: dict[str, Any] = {f"real {j}": ph.Real(-5, 5) for j in range(n_reals)}
    space |= {f"integer {j}": ph.Integer(0, n - 1) for j, n in enumerate(levels[:-2])}
    space |= {f"choice {j}": ph.Choice(range(n)) for j, n in enumerate(levels[-2:])}
    for number, seed in (
        (number, 100 * seed + number) for number in range(1, 25) for seed in seeds
    ):
        problem, rng = ioh.get_problem(number, 1, len(space)), np.random.default_rng(seed)
        grids = [np.linspace(-4, 4, n) for n in levels]
        for grid, best in zip(grids, problem.optimum.x[n_reals:], strict=True):
            grid += best - grid[np.abs(best - grid).argmin()]
        for grid in grids[-2:]:
            rng.shuffle(grid)

        def error(point: dict[str, Any], problem: Any = problem, grids: Any = grids) -> float:
            x = list(point.values())
            x[n_reals:] = (grid[level] for grid, level in zip(grids, x[n_reals:], strict=True))
            return problem(x) - problem.optimum.y

        for algo in ["auto", "Random"] if peers else ["auto"]:
            yield algo, ph.optimize(error, space, algo, max_evals=budget, seed=seed).fun
        if peers:
            yield "TPE", tpe(error, space, budget, seed)


def mixed(seeds: range, peers: bool) -> Runs:
    for algo, error in errors(2, [8, 16, 4, 6], 100, seeds, peers):
        yield algo, np.mean(error <= TARGETS)


def grids(seeds: range, peers: bool) -> Runs:
    for algo, error in errors(0, [3] * 5, 60, seeds, peers):
        yield algo, float(error <= TARGETS[-1])


def main() -> None:
    suites = {suite.__name__: suite for suite in (bits, tours, mixed, grids)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", default=suites)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    for name in args.suites:
        runs = pd.DataFrame(suites[name](range(args.seeds), not args.no_peers))
        means = runs.groupby(0, sort=False)[1].mean()
        print(
            f"{name}:", ", ".join(f"{algo} {mean:.3f}" for algo, mean in means.items()), flush=True
        )


if __name__ == "__main__":
    main()
