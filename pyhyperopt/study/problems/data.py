"""A data set as a study's problem: select on some rows, then score on those and on the rest."""

import time
import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from itertools import chain, count
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.digests import table_digest, vector_digest
from pyhyperopt._data.table import Table
from pyhyperopt._search.outside import Algorithm
from pyhyperopt._search.recheck import recheck
from pyhyperopt.fs._trials import BUDGETS, DEFAULTS, OF_THE_SEARCH, Labels, Settings, Trial
from pyhyperopt.study._cell import Cell, Record, spread
from pyhyperopt.study._identity import described
from pyhyperopt.study._objective import UNLIMITED, evaluations_allowed, run_own
from pyhyperopt.study.problems.scores import SCORES, label_scores

Mask = NDArray[np.bool_]
History = list[tuple[int, float]]
MOST_SUBSETS_CHECKED = 4


def _limits(settings: Settings) -> dict[str, Any]:
    return dict(zip(BUDGETS, settings.budget, strict=True)) | {"n_agents": settings.population}


def _by_own_optimizer(trial: Trial, settings: Settings, cell: Cell) -> tuple[Mask, History]:
    """On the pool and from the starts that named algorithms get."""
    field = trial.field(settings)
    limits = _limits(field.settings) | {"target": settings.target, "n_jobs": settings.n_jobs}
    if settings.max_time:
        limits["max_time"] = max(settings.max_time - trial.seconds_to_prepare, 0.01)
    starts = field.starts if len(field.starts) else None
    result = run_own(cell, field.fitness, field.pool, limits, UNLIMITED, starts).result()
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
    each = [label_scores(classes, *part) for part in parts if part[2] is None or part[2].any()]
    means = {name: float(np.mean([part[name] for part in each])) for name in SCORES if each}
    return {f"{prefix}_{name}": value for name, value in ({"score": score} | means).items()}


def _kind(cell: Cell) -> Hashable:
    """Equal for entrants that can share a trial."""
    return frozenset(
        (name, value if isinstance(value, str | int | float) else id(value))
        for name, value in cell.settings.items()
        if name not in OF_THE_SEARCH
    )


def _all_scores(trial: Trial, mask: Mask) -> Record:
    found: Record = _scores("search", trial.classes, *trial.searched(mask))
    if len(trial.test):
        scoring, score, parts = trial.held_out(mask)
        found |= {"test_scoring": scoring, **_scores("test", trial.classes, score, parts)}
        found["test_share"] = len(trial.test) / (len(trial.test) + len(trial.train))
        found["split"] = zlib.crc32(np.sort(trial.test).astype("<i8").tobytes())
    return found


@dataclass(frozen=True)
class DataProblem:
    name: str
    X: Any
    y: Any
    groups: Any
    test_size: Any  # a share, which may be 0, or splits
    settings: dict[str, Any]
    travels: ClassVar[bool] = True
    arguments: ClassVar[tuple[str, ...]] = tuple(DEFAULTS)

    def identity(self) -> Any:
        table = Table(self.X)
        digests = {"y": vector_digest(self.y), "groups": vector_digest(self.groups)}
        shape = {"rows": table.n_rows, "columns": table.n_features}
        return described(
            {**shape, "X": table_digest(table), **digests, "test_size": self.test_size}
        )

    def _settings(self, cell: Cell, n_jobs: int | None) -> Settings:
        algo = cell.entrant.algo
        # Where no algorithm is named, `select` would spare an estimator's fits.
        own = (
            {"algo": "auto", "options": None} if algo is None or callable(algo) else {"algo": algo}
        )
        own |= {} if self.groups is None else {"groups": self.groups}
        how = {"seed": cell.split_seed, "n_jobs": n_jobs, "progress": False}
        settings = Settings.read("compare()", cell.settings | own | how)
        # A preset's iterations are those of its population, but `ask` gives any number of points.
        in_evals = isinstance(algo, Algorithm) and "max_iter" not in signature(algo.cls).parameters
        if in_evals and settings.preset and not cell.settings.keys() & BUDGETS:
            return replace(settings, max_evals=evaluations_allowed(_limits(settings), UNLIMITED))
        return settings

    def _trial(self, cell: Cell, n_jobs: int | None) -> Trial:
        return Trial(self.X, self.y, self._settings(cell, n_jobs), self.test_size, cell.run)

    def check(self, cell: Cell) -> None:
        self._trial(cell, 1).check()

    def in_effect(self, cell: Cell) -> dict[str, Any]:
        found = self._trial(cell, 1).in_effect()
        numbers = described({key: found[key] for key in ("n_agents", *BUDGETS)})
        return {"for": cell.entrant.label, **found, **numbers}

    def start(self, cell: Cell) -> Hashable:
        at_random = cell.settings.get("preset") is not None  # as the papers start
        return None if at_random else _kind(cell)

    def solver(self, first: Cell, n_jobs: int | None) -> Callable[[Cell], Record]:
        return partial(self._solve, self._trial(first, n_jobs), n_jobs)

    def _solve(self, trial: Trial, n_jobs: int | None, cell: Cell) -> Record:
        settings = self._settings(cell, n_jobs)
        seconds = trial.seconds_to_prepare * (cell.entrant.algo is not None)
        began = time.perf_counter()
        mask, history = _outcome(trial, settings, cell)
        seconds += time.perf_counter() - began
        nfev, fitness = history[-1]
        return {
            "split_seed": cell.split_seed,
            "fitness": fitness,
            "nfev": nfev,
            "time": seconds,
            "n_features": int(mask.sum()),
            **({} if (cost := trial.cost(mask)) is None else {"cost": cost}),
            **_all_scores(trial, mask),
            "selected": np.flatnonzero(mask).tolist(),
            "history": history,
        }

    def _recheck(self, cell: Cell, trial: Trial, record: Record, n_jobs: int | None) -> str:
        mask = np.isin(np.arange(trial.n_features), record["selected"])
        now = _all_scores(trial, mask)
        if now.get("test_scoring") != record.get("test_scoring"):
            return "changed"
        names = [name for name in ("search_score", "test_score") if name in record]
        # A trial remembers its scores, so noise shows only in a new one.
        again = (_all_scores(self._trial(cell, n_jobs), mask) for _ in count())
        rows = ([each[name] for name in names] for each in chain([now], again))
        return recheck(np.array([record[name] for name in names], float), rows.__next__)

    def change(self, stored: list[tuple[Cell, Record]], n_jobs: int | None) -> str | None:
        groups: dict[Hashable, list[tuple[Cell, Record]]] = {}  # one split for each kind of entrant
        for cell, record in stored:
            group = groups.setdefault(_kind(cell), [])
            if not group or group[0][0].run == cell.run:
                group.append((cell, record))
        for group in groups.values():
            first, trial = group[0][0], self._trial(group[0][0], n_jobs)
            distinct = {repr(record["selected"]): record for _, record in group}
            for record in spread(list(distinct.values()), MOST_SUBSETS_CHECKED):
                verdict = self._recheck(first, trial, record, n_jobs)
                if verdict == "changed":
                    return f"the columns {record['selected']!r:.80} are now scored otherwise"
                if verdict == "noisy":
                    break
        return None
