"""A function as a study's problem."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from pyhyperopt._native import core
from pyhyperopt._search.domain import domain_of
from pyhyperopt._search.objective import is_ioh, wants_maximum
from pyhyperopt._search.optimizer import ARGUMENTS, Optimizer
from pyhyperopt._search.recheck import recheck
from pyhyperopt._search.registry import Variant, resolve
from pyhyperopt._search.resume import native_digest
from pyhyperopt._search.variables import Choice, storable
from pyhyperopt._util.digests import with_digests
from pyhyperopt.fs._trials import BUDGETS
from pyhyperopt.study._cell import Cell, Record, spread
from pyhyperopt.study._identity import described
from pyhyperopt.study._objective import run_own
from pyhyperopt.study.store.folder import as_json

MOST_POINTS_CHECKED = 16
OF_THE_VALUE = ("maximize", "args", "vectorized", "constraints", "n_constraints")


def _stored(x: Any) -> Any:
    if isinstance(x, Mapping):
        return {str(name): _stored(value) for name, value in x.items()}
    return x.tolist() if isinstance(x, np.ndarray) else storable(x)


class _PayingForRepeats(Variant):
    def _new_run(self, config: Mapping[str, Any]) -> core.Run:
        return super()._new_run({**config, "variables": None, "count_repeats": True})


@dataclass(frozen=True)
class FunctionProblem:
    name: str
    fn: Any
    bounds: Any
    settings: dict[str, Any]
    pays_for_repeats: bool = False  # of a discrete point, as the runs in format 1 did
    arguments: ClassVar[tuple[str, ...]] = ARGUMENTS

    @property
    def travels(self) -> bool:
        """An ioh problem cannot be pickled."""
        return not is_ioh(self.fn)

    @property
    def _usual_budget(self) -> int:
        return int(core.EVALS_PER_VARIABLE * domain_of(self.bounds).length)

    def in_effect(self, cell: Cell) -> dict[str, Any]:
        limited = any(cell.settings.get(name) is not None for name in BUDGETS)
        return {
            "maximize": self._settings(cell)["maximize"],
            "max_evals": None if limited else self._usual_budget,
        }

    def identity(self) -> Any:
        domain = domain_of(self.bounds)
        bounds = with_digests(domain._config() | domain._identity())
        known_as = repr(self.fn.meta_data) if is_ioh(self.fn) else native_digest(self.fn)
        return described({"variables": domain.length, "bounds": bounds, "objective": known_as})

    def _settings(self, cell: Cell) -> dict[str, Any]:
        given = cell.settings.get("maximize")
        return cell.settings | {"maximize": wants_maximum(self.fn) if given is None else given}

    def _optimizer(self, cell: Cell, n_jobs: int | None) -> Optimizer:
        settings, algo = self._settings(cell), cell.entrant.algo
        if callable(algo):  # only to check the budget
            algo, settings = "Random", settings | {"options": None}
        elif self.pays_for_repeats and isinstance(algo, str) and algo != "auto":
            algo = _PayingForRepeats(resolve(algo).algorithm, resolve(algo).space)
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
        if is_ioh(self.fn) and self.fn.state.evaluations:  # so that its loggers see a new run
            self.fn.reset()
        settings, began = self._settings(cell), time.perf_counter()
        if callable(cell.entrant.algo):
            search = run_own(cell, self.fn, domain_of(self.bounds), settings, self._usual_budget)
            result = search.result()
        else:
            result = (search := self._optimizer(cell, n_jobs)).run(self.fn)
        seconds, feasible = time.perf_counter() - began, search._run.report().worst is None
        if feasible and np.isnan(result.fun):
            raise ValueError(result.message)
        sign = -1 if settings["maximize"] else 1
        violation = np.inf if np.isnan(result.maxcv) else result.maxcv
        constrained = {"maxcv": violation, "feasible": feasible, "constr": result.constr.tolist()}
        return {
            "fitness": sign * result.fun,
            **(constrained if len(result.constr) else {}),
            "nfev": result.nfev,
            "time": seconds,
            "x": _stored(result.x),
            "history": [(nfev, sign * fun) for nfev, fun in result.history.tolist()],
        }

    def _row_at(self, cell: Cell, x: Any) -> list[float]:
        """The fitness, and then the constraints' values."""
        settings = {key: each for key, each in self._settings(cell).items() if key in OF_THE_VALUE}
        once = Optimizer(
            self.bounds, "Random", **settings, x0=x, max_evals=1, n_jobs=1, progress=False
        )
        result = once.run(self.fn)
        return [-result.fun if settings["maximize"] else result.fun, *result.constr]

    def _witnesses(self, stored: list[tuple[Cell, Record]]) -> Iterator[tuple[Cell, Any, Any]]:
        """Points with their stored values: the best of some runs, and the first of one."""
        named = self.bounds if isinstance(self.bounds, Mapping) else {}
        choices = {
            name: {repr(as_json(_stored(value))): value for value in each.values}
            for name, each in named.items()
            if isinstance(each, Choice)
        }
        if all(len(each) == len(named[name].values) for name, each in choices.items()):
            distinct = {repr(record["x"]): (cell, record) for cell, record in stored}
            for cell, record in spread(list(distinct.values()), MOST_POINTS_CHECKED):
                x = {name: record["x"][str(name)] for name in named} or record["x"]
                for name, each in choices.items():
                    x[name] = each.get(repr(x[name]), x[name])
                yield cell, x, [record["fitness"], *record.get("constr", ())]
        # The best points may all be one, at which two functions agree.
        for cell, record in stored:
            values = dict(record["history"][:1])
            if (
                isinstance(cell.entrant.algo, str)
                and 1 in values
                and not cell.settings.get("noisy")
            ):
                yield cell, self._optimizer(cell, 1).ask()[0], [values[1]]
                return

    def change(self, stored: list[tuple[Cell, Record]], n_jobs: int | None) -> str | None:
        if is_ioh(self.fn):  # it is known by its name, and its loggers would take calls for a run
            return None
        for cell, x, row in self._witnesses(stored):
            verdict = recheck(
                np.array(row, float),
                lambda: np.resize(self._row_at(cell, x), len(row)),  # noqa: B023
                noisy=cell.settings.get("noisy", False),
                rtol=1e-6 if cell.settings.get("vectorized") else 1e-9,  # batches sum otherwise
            )
            if verdict != "same":
                return None if verdict == "noisy" else f"it no longer gives {row} at {x!r:.80}"
        return None
