"""A data set as a study's problem: select on some rows, then score on those and on the rest."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._util.digests import stable_repr
from pyhyperopt._util.text import listing
from pyhyperopt.fs._categories import as_numbers
from pyhyperopt.fs._digests import table_digest, vector_digest
from pyhyperopt.fs._holdout import Holdout
from pyhyperopt.fs._plan import BUDGETS, Plan
from pyhyperopt.fs._search import Prepared, prepare, search
from pyhyperopt.fs._select import DEFAULTS, plan_for
from pyhyperopt.fs._splits import make_splits, outer_splits
from pyhyperopt.fs._table import Rows, Table
from pyhyperopt.study._cell import Cell, Record
from pyhyperopt.study._identity import identity
from pyhyperopt.study._objective import UNLIMITED, Objective, evaluations_allowed
from pyhyperopt.study._scores import SCORES, label_scores

if TYPE_CHECKING:
    from pyhyperopt.fs._fitness import Judge

Mask = NDArray[np.bool_]
History = list[tuple[int, float]]


def _by_own_optimizer(ready: Prepared, cell: Cell) -> tuple[Mask, History]:
    """On the pool and from the starts that named algorithms get."""
    given = ready.arguments
    objective = Objective(
        lambda mask: ready.pool.penalty.value(float(ready.pool_judge.score(mask)), mask),
        ready.pool,
        evaluations_allowed(given, UNLIMITED),
        given.get("max_time"),
        given.get("target"),
    )
    mask, history = objective._run(cell.entrant.algo, cell.seed, ready.starts)
    return ready.pool.show(mask), history


def _outcome(ready: Prepared, cell: Cell) -> tuple[Mask, History]:
    if cell.entrant.algo is None:
        mask = np.ones(ready.plan.limits.length, bool)
        return mask, [(1, ready.pool.penalty.value(float(ready.judge.score(mask)), mask))]
    if callable(cell.entrant.algo):
        return _by_own_optimizer(ready, cell)
    selection = search(ready, cell.seed)
    return selection.support, selection.history.tolist()


def _search_scores(judge: Judge, mask: Mask) -> dict[str, float]:
    """Pooled or averaged over the folds, as the search's own score is."""
    scores = {"score": float(judge.score(mask))}
    splits, target = judge.splits, judge.target
    if target.classes is None:
        return scores
    in_one_pass = splits.folds is None and judge.model.native and judge.model.is_knn
    tests: list[Any] = [np.arange(len(splits.rows))] if in_one_pass else [t for _, t in splits]
    if splits.pooled:
        tests = [np.concatenate(tests)]
    predicted = np.split(judge.predict(mask), np.cumsum([len(test) for test in tests])[:-1])
    folds = [
        label_scores(target.classes, target.values[test], labels)
        for test, labels in zip(tests, predicted, strict=True)
    ]
    return scores | {name: float(np.mean([fold[name] for fold in folds])) for name in SCORES}


def _test_scores(plan: Plan, train: Rows, test: Rows, mask: Mask) -> dict[str, Any]:
    holdout, classes = Holdout(plan, train, test), plan.data.target.classes
    labels = {} if classes is None else label_scores(classes, holdout.truth, holdout.predict(mask))
    return {"scoring": holdout.scoring, "score": holdout.score(mask), **labels}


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

    def _plan(self, cell: Cell, n_jobs: int | None) -> Plan:
        algo = cell.entrant.algo
        own = {"algo": algo} if isinstance(algo, str) else {"options": None}
        own |= {} if self.groups is None else {"groups": self.groups}
        how = {"seed": cell.split_seed, "n_jobs": n_jobs, "progress": False}
        return plan_for("compare()", self.X, self.y, cell.settings | own | how)

    def _split(self, plan: Plan, run: int) -> tuple[Rows, Rows]:
        """The rows to select on, and those held out."""
        if isinstance(self.test_size, float) and not self.test_size:
            return np.arange(plan.data.table.n_rows), np.arange(0)
        outer = outer_splits(self.test_size, plan.cv, plan.data, plan.seed, "test_size")
        folds = list(outer)
        train, test = folds[run % len(folds)]
        return outer.rows[train], outer.rows[test]

    def check(self, cell: Cell) -> None:
        plan = self._plan(cell, 1)
        make_splits(plan.cv, plan.data, self._split(plan, 0)[0], plan.seed, plan.max_rows)

    def in_effect(self, cell: Cell) -> dict[str, Any]:
        """The cell's settings with their defaults and preset filled in, for the report."""
        plan = self._plan(cell, 1)
        model, table, rows = plan.model, plan.data.table, self._split(plan, 0)[0]
        encodes = model.built_in and table.named
        identifiers = as_numbers(table, rows, len(rows)).identifiers if encodes else []
        return {
            "for": cell.entrant.label,
            "task": plan.data.target.task,
            "estimator": model.estimator_name,
            "n_neighbors": model.n_neighbors if model.is_knn else None,
            "scoring": model.scoring_name,
            "cv": "listed" if isinstance(plan.cv, list) else stable_repr(plan.cv),
            "scale": model.scale,
            "penalty": plan.penalty,
            "transfer": plan.limits.transfer,
            "max_rows": plan.max_rows,
            **identity({key: plan.search.get(key) for key in ("n_agents", *BUDGETS)})["settings"],
            "identifiers": listing([table.names[each] for each in identifiers], 8) or None,
        }

    def solve(self, cell: Cell, n_jobs: int | None) -> Record:
        plan = self._plan(cell, n_jobs)
        train, test = self._split(plan, cell.run)
        ready = prepare(plan, train)
        began = time.perf_counter()
        mask, history = _outcome(ready, cell)
        seconds = time.perf_counter() - began + ready.seconds * (cell.entrant.algo is not None)
        held_out = _test_scores(plan, train, test, mask) if len(test) else {}
        nfev, fitness = history[-1]
        return {
            "split_seed": cell.split_seed,
            "fitness": fitness,
            "nfev": nfev,
            "time": seconds,
            "n_features": int(mask.sum()),
            **{
                f"search_{name}": value for name, value in _search_scores(ready.judge, mask).items()
            },
            **{f"test_{name}": value for name, value in held_out.items()},
            "selected": np.flatnonzero(mask).tolist(),
            "history": history,
        }
