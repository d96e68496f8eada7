"""A data set as a study's problem: select on some rows, then score on those and on the rest."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyhyperopt.fs._encoding import encode
from pyhyperopt.fs._fitness import make_judge
from pyhyperopt.fs._holdout import Holdout
from pyhyperopt.fs._penalty import Penalty, linear_penalty
from pyhyperopt.fs._plan import Plan
from pyhyperopt.fs._search import penalty_for, search, start_for, usable_columns
from pyhyperopt.fs._select import DEFAULTS, plan_for
from pyhyperopt.fs._splits import Splits, make_splits
from pyhyperopt.fs._table import Rows, Table
from pyhyperopt.study._cell import Cell, Record
from pyhyperopt.study._identity import identity, table_digest, vector_digest
from pyhyperopt.study._objective import UNLIMITED, Objective, evaluations_allowed
from pyhyperopt.study._scores import SCORES, label_scores

if TYPE_CHECKING:
    from pyhyperopt.fs._fitness import Judge

Mask = NDArray[np.bool_]
History = list[tuple[int, float]]


def _penalty(plan: Plan, judge: Judge, splits: Splits) -> Penalty:
    """The one that `search` sets on these splits."""
    if plan.penalty is not None:
        return linear_penalty(plan.penalty, plan.model, plan.limits.length)
    built_in = plan.model.built_in
    left_out = encode(plan.data.table, splits.rows, "minmax").left_out if built_in else {}
    start = start_for(plan, judge, splits, usable_columns(plan, left_out))
    return penalty_for(plan, judge.narrowed(np.flatnonzero(start.pool)), start)


def _fitness(judge: Judge, penalty: Penalty, mask: Mask) -> float:
    """The value that `search` minimises."""
    loss = penalty.weight * (penalty.perfect - float(judge.score(mask)))
    loss = math.log(loss + penalty.log_offset) if penalty.log_offset else loss
    return loss + float(penalty.size_cost[np.count_nonzero(mask)])


def _by_own_optimizer(
    plan: Plan, judge: Judge, penalty: Penalty, cell: Cell
) -> tuple[Mask, History]:
    value_of, given = partial(_fitness, judge, penalty), plan.search
    budget = evaluations_allowed(given, UNLIMITED)
    objective = Objective(value_of, plan.limits, budget, given.get("max_time"), given.get("target"))
    return objective._run(cell.entrant.algo, cell.seed)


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
    test_size: float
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

    def _split(self, plan: Plan) -> tuple[Rows, Rows, Splits]:
        """The rows to select on, those held out, and the search's own splits of the former."""
        train = np.arange(plan.data.table.n_rows)
        test = train[:0]
        if self.test_size:
            outer = make_splits(self.test_size, plan.data, train, plan.seed, name="test_size")
            train, test = (outer.rows[side] for side in next(iter(outer)))
        return train, test, make_splits(plan.cv, plan.data, train, plan.seed, plan.max_rows)

    def check(self, cell: Cell) -> None:
        self._split(self._plan(cell, 1))

    def solve(self, cell: Cell, n_jobs: int | None) -> Record:
        plan = self._plan(cell, n_jobs)
        train, test, splits = self._split(plan)
        judge = make_judge(plan.data, splits, plan.model, seed=plan.seed, n_jobs=n_jobs)
        algo = cell.entrant.algo
        penalty = None if isinstance(algo, str) else _penalty(plan, judge, splits)
        began = time.perf_counter()
        if penalty is None:
            selection = search(plan, train, cell.seed)
            mask, history = selection.support, selection.history.tolist()
        elif algo is None:
            mask = np.ones(plan.limits.length, bool)
            history = [(1, _fitness(judge, penalty, mask))]
        else:
            mask, history = _by_own_optimizer(plan, judge, penalty, cell)
        seconds = time.perf_counter() - began
        held_out = _test_scores(plan, train, test, mask) if len(test) else {}
        nfev, fitness = history[-1]
        return {
            "split_seed": cell.split_seed,
            "fitness": fitness,
            "nfev": nfev,
            "time": seconds,
            "n_features": int(mask.sum()),
            **{f"search_{name}": value for name, value in _search_scores(judge, mask).items()},
            **{f"test_{name}": value for name, value in held_out.items()},
            "selected": np.flatnonzero(mask).tolist(),
            "history": history,
        }
