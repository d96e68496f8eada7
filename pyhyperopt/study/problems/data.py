"""A data set as a study's problem: select on some rows, then score on those and on the rest."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.digests import table_digest, vector_digest
from pyhyperopt._data.table import Table
from pyhyperopt.fs._trials import BUDGETS, DEFAULTS, OF_THE_SEARCH, Labels, Settings, Trial
from pyhyperopt.study._cell import Cell, Record
from pyhyperopt.study._identity import identity
from pyhyperopt.study._objective import UNLIMITED, run_own
from pyhyperopt.study.problems.scores import SCORES, label_scores

Mask = NDArray[np.bool_]
History = list[tuple[int, float]]


def _by_own_optimizer(trial: Trial, settings: Settings, cell: Cell) -> tuple[Mask, History]:
    """On the pool and from the starts that named algorithms get."""
    field, (max_evals, max_iter, max_time) = trial.field(settings), settings.budget
    limits = {
        "max_evals": max_evals,
        "max_iter": max_iter,
        "max_time": max_time and max(max_time - trial.seconds_to_prepare, 0.01),
        "n_agents": settings.population,
        "target": settings.target,
        "n_jobs": settings.n_jobs,
    }
    starts = field.starts if len(field.starts) else None
    result = run_own(cell, trial.fitness(field), field.pool, limits, UNLIMITED, starts).result()
    return result.x, result.history.tolist()


def _outcome(trial: Trial, settings: Settings, cell: Cell) -> tuple[Mask, History]:
    if cell.entrant.algo is None:
        mask = np.ones(trial.n_features, bool)
        return mask, [(1, trial.value(settings, mask))]
    if callable(cell.entrant.algo):
        return _by_own_optimizer(trial, settings, cell)
    selection = trial.search(settings, cell.seed)
    return selection.support, selection.history.tolist()


def _scores(prefix: str, classes: Any, score: float, parts: Labels) -> dict[str, float]:
    """Pooled or averaged over the folds, as `score` is."""
    each = [label_scores(classes, *part) for part in parts]
    means = {name: float(np.mean([part[name] for part in each])) for name in SCORES if each}
    return {f"{prefix}_{name}": value for name, value in ({"score": score} | means).items()}


@dataclass(frozen=True)
class DataProblem:
    name: str
    X: Any
    y: Any
    groups: Any
    test_size: Any  # a share, which may be 0, or splits
    travels: ClassVar[bool] = True
    arguments: ClassVar[tuple[str, ...]] = tuple(DEFAULTS)

    def identity(self) -> dict[str, Any]:
        table = Table(self.X)
        digests = {"y": vector_digest(self.y), "groups": vector_digest(self.groups)}
        shape = {"rows": table.n_rows, "columns": table.n_features}
        return identity({**shape, "X": table_digest(table), **digests, "test_size": self.test_size})

    def _settings(self, cell: Cell, n_jobs: int | None) -> Settings:
        algo = cell.entrant.algo
        own = {"algo": algo} if isinstance(algo, str) else {"options": None}
        own |= {} if self.groups is None else {"groups": self.groups}
        how = {"seed": cell.split_seed, "n_jobs": n_jobs, "progress": False}
        return Settings.read("compare()", cell.settings | own | how)

    def _trial(self, cell: Cell, n_jobs: int | None) -> Trial:
        return Trial(self.X, self.y, self._settings(cell, n_jobs), self.test_size, cell.run)

    def check(self, cell: Cell) -> None:
        self._trial(cell, 1).check()

    def in_effect(self, cell: Cell) -> dict[str, Any]:
        found = self._trial(cell, 1).in_effect()
        numbers = identity({key: found[key] for key in ("n_agents", *BUDGETS)})["settings"]
        return {"for": cell.entrant.label, **found, **numbers}

    def start(self, cell: Cell) -> Hashable:
        if cell.settings.get("preset") is not None:  # the papers start at random
            return None
        return frozenset(
            (name, value if isinstance(value, str | int | float) else id(value))
            for name, value in cell.settings.items()
            if name not in OF_THE_SEARCH
        )

    def solver(self, first: Cell, n_jobs: int | None) -> Callable[[Cell], Record]:
        return partial(self._solve, self._trial(first, n_jobs), n_jobs)

    def _solve(self, trial: Trial, n_jobs: int | None, cell: Cell) -> Record:
        settings = self._settings(cell, n_jobs)
        seconds = trial.seconds_to_prepare * (cell.entrant.algo is not None)
        began = time.perf_counter()
        mask, history = _outcome(trial, settings, cell)
        seconds += time.perf_counter() - began
        held_out: dict[str, Any] = {}
        if len(trial.test):
            scoring, score, parts = trial.held_out(mask)
            held_out = {"test_scoring": scoring, **_scores("test", trial.classes, score, parts)}
        nfev, fitness = history[-1]
        return {
            "split_seed": cell.split_seed,
            "fitness": fitness,
            "nfev": nfev,
            "time": seconds,
            "n_features": int(mask.sum()),
            **_scores("search", trial.classes, *trial.searched(mask)),
            **held_out,
            "selected": np.flatnonzero(mask).tolist(),
            "history": history,
        }
