"""A function as a study's problem."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from pyhyperopt._search.domain import domain_of
from pyhyperopt._search.fingerprint import objective_fingerprint
from pyhyperopt._search.objective import (
    NativeObjective,
    is_ioh,
    wants_maximum,
)
from pyhyperopt._search.optimizer import ARGUMENTS, Optimizer
from pyhyperopt._util.digests import stable_repr, with_digests
from pyhyperopt.fs._trials import BUDGETS
from pyhyperopt.study._cell import Cell, Record
from pyhyperopt.study._identity import identity
from pyhyperopt.study._objective import run_own

EVALUATIONS_PER_VARIABLE = 2000


def _stored(x: Any) -> Any:
    if isinstance(x, np.ndarray):
        return x.tolist()
    return {
        str(name): value if isinstance(value, str | int | float | None) else stable_repr(value)
        for name, value in x.items()
    }


@dataclass(frozen=True)
class FunctionProblem:
    name: str
    fn: Any
    bounds: Any
    arguments: ClassVar[tuple[str, ...]] = ARGUMENTS

    @property
    def travels(self) -> bool:
        """Whether workers can have it. An ioh problem cannot be pickled."""
        return not is_ioh(self.fn)

    def in_effect(self, cell: Cell) -> dict[str, Any]:
        usual = EVALUATIONS_PER_VARIABLE * domain_of(self.bounds).length
        limited = any(cell.settings.get(name) is not None for name in BUDGETS)
        return {
            "maximize": self._settings(cell)["maximize"],
            "max_evals": None if limited else usual,
        }

    def identity(self) -> dict[str, Any]:
        domain = domain_of(self.bounds)
        found = identity(
            {
                "variables": domain.length,
                "bounds": with_digests(domain.config() | domain.identity()),
            }
        )
        if isinstance(self.fn, NativeObjective):
            found["settings"]["function"] = objective_fingerprint(self.fn)
        else:
            found["code"].append(objective_fingerprint(self.fn))
        return found

    def _settings(self, cell: Cell) -> dict[str, Any]:
        given = cell.settings.get("maximize")
        return cell.settings | {"maximize": wants_maximum(self.fn) if given is None else given}

    def _optimizer(self, cell: Cell, n_jobs: int | None) -> Optimizer:
        settings, algo = self._settings(cell), cell.entrant.algo
        if callable(algo):  # only to check the budget
            algo, settings = "Random", settings | {"options": None}
        return Optimizer(
            self.bounds, algo, **settings, seed=cell.seed, n_jobs=n_jobs, progress=False
        )

    def check(self, cell: Cell) -> None:
        self._optimizer(cell, 1)

    def start(self, cell: Cell) -> None:
        return None

    def solver(self, first: Cell, n_jobs: int | None) -> Callable[[Cell], Record]:
        return partial(self._solve, n_jobs)

    def _solve(self, n_jobs: int | None, cell: Cell) -> Record:
        sign = -1 if self._settings(cell)["maximize"] else 1
        began = time.perf_counter()
        if callable(cell.entrant.algo):
            domain = domain_of(self.bounds)
            usual = EVALUATIONS_PER_VARIABLE * domain.length
            result = run_own(cell, self.fn, domain, self._settings(cell), usual).result()
        else:
            result = self._optimizer(cell, n_jobs).run(self.fn)
        if np.isnan(result.fun):
            raise ValueError(result.message)
        x, history = result.x, [(nfev, sign * fun) for nfev, fun in result.history.tolist()]
        nfev, fitness = history[-1]
        seconds = time.perf_counter() - began
        return {
            "fitness": fitness,
            "nfev": nfev,
            "time": seconds,
            "x": _stored(x),
            "history": history,
        }
