"""The optimiser's own time per evaluation."""

import logging
from collections.abc import Callable, Iterator
from contextlib import chdir
from importlib import import_module
from itertools import count
from tempfile import gettempdir
from typing import Any

import numpy as np
from common import Row, seconds

import pyhyperopt as ph

AGENTS = 30

# Our name: the twin in NiaPy, or else in mealpy or Opytimizer.
NIAPY_TWINS = {
    "ABC": "ArtificialBeeColonyAlgorithm",
    "BA": "BatAlgorithm",
    "CS": "CuckooSearch",
    "FA": "FireflyAlgorithm",
    "FPA": "FlowerPollinationAlgorithm",
    "PSO": "ParticleSwarmAlgorithm",
}
MEALPY_TWINS = {
    "HBO": "HBO.OriginalHBO",
    "AIWPSO": "PSO.AIW_PSO",
    "ALO": "ALO.OriginalALO",
    "AOA": "ArchOA.OriginalArchOA",
    "SMA": "SMA.OriginalSMA",
    "Tunicate": "TSA.OriginalTSA",
    "AO": "AO.OriginalAO",
    "LSHADE": "SHADE.L_SHADE",
    "CMAES": "ES.CMA_ES",
}
OPYTIMIZER_TWINS = {"BSA": "evolutionary.BSA", "CSA": "swarm.CSA"}


def trivial(x: np.ndarray) -> float:
    return x[0]


class TrivialProblem:
    def __init__(self, n: int) -> None:
        self.n = n

    def fitness(self, x: np.ndarray) -> list[float]:
        return [x[0]]

    def get_bounds(self) -> tuple[list[float], list[float]]:
        return [-5.0] * self.n, [10.0] * self.n


def per_evaluation(run: Callable[[], int]) -> float:
    """`run` returns how many evaluations it made."""
    counts = []
    return seconds(lambda _: counts.append(run())) / counts[-1]


def ours(fn: Any, n: int, algo: str, max_evals: int) -> float:
    bounds = np.tile([-5.0, 10.0], (n, 1))
    return per_evaluation(
        lambda: ph.optimize(fn, bounds, algo, n_agents=AGENTS, max_evals=max_evals, seed=0).nfev
    )


def pygmo_row(algo: str, n: int, native: bool) -> Row:
    import pygmo

    def run() -> int:
        problem = pygmo.rosenbrock(n) if native else TrivialProblem(n)
        method = pygmo.pso(gen=600, seed=0) if algo == "PSO" else pygmo.bee_colony(300, 1000, 0)
        return (
            pygmo.algorithm(method)
            .evolve(pygmo.population(problem, AGENTS, seed=0))
            .problem.get_fevals()
        )

    fn = ph.functions.rosenbrock(n) if native else trivial
    return Row(f"{algo}, {n} variables", ours(fn, n, algo, 18_030), per_evaluation(run))


def against_pygmo(native: bool) -> Iterator[Row]:
    return (pygmo_row(algo, n, native) for algo in ("PSO", "ABC") for n in (10, 100, 1000))


def run_niapy(name: str) -> int:
    from niapy.algorithms import basic
    from niapy.problems import Problem
    from niapy.task import Task

    class Trivial(Problem):
        def _evaluate(self, x: np.ndarray) -> float:
            return x[0]

    task = Task(Trivial(10, -5, 10), max_evals=3000)
    method = getattr(basic, name)(population_size=AGENTS, seed=0)
    method.run(task)
    return task.evals


def run_mealpy(name: str) -> int:
    import mealpy

    module, kind = name.split(".")
    method = getattr(getattr(mealpy, module), kind)(epoch=100, pop_size=AGENTS)
    problem = {"obj_func": trivial, "bounds": mealpy.FloatVar([-5] * 10, [10] * 10), "log_to": None}
    with np.errstate(all="ignore"):
        method.solve(problem, seed=0)
    return method.nfe_counter


def run_opytimizer(name: str) -> int:
    logging.disable()
    from opytimizer import Opytimizer
    from opytimizer.core import Function
    from opytimizer.core.stopping import MaxIterations
    from opytimizer.spaces import SearchSpace

    family, kind = name.split(".")
    method = getattr(import_module(f"opytimizer.optimizers.single_objective.{family}"), kind)()
    calls = count()
    space = SearchSpace(AGENTS, 10, 1, [-5] * 10, [10] * 10)
    Opytimizer(space, method, Function(lambda x: (next(calls), x[0, 0])[1])).start(
        MaxIterations(100)
    )
    return next(calls)


def against_twins() -> Iterator[Row]:
    for twins, run, library in (
        (NIAPY_TWINS, run_niapy, "NiaPy"),
        (MEALPY_TWINS, run_mealpy, "mealpy"),
        (OPYTIMIZER_TWINS, run_opytimizer, "Opytimizer"),
    ):
        for algo, twin in twins.items():
            with chdir(gettempdir()):  # Opytimizer writes a log file where it runs
                theirs = per_evaluation(lambda run=run, twin=twin: run(twin))
            yield Row(algo, ours(trivial, 10, algo, 3000), theirs, library)
