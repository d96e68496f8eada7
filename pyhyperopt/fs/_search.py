"""Carrying out a plan on some rows: split, encode, start, search."""

from __future__ import annotations

from dataclasses import dataclass, replace
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._search.optimizer import Optimizer
from pyhyperopt.fs._encoding import Encoded, encode
from pyhyperopt.fs._fitness import Fitness, make_judge
from pyhyperopt.fs._layout import laid_out, reordered
from pyhyperopt.fs._limits import Pool, whole_units
from pyhyperopt.fs._native_judge import NativeJudge
from pyhyperopt.fs._penalty import (
    Backing,
    Penalty,
    default_penalty,
    effective_rows,
    has_known_range,
    linear_penalty,
    measured_penalty,
    size_costs,
)
from pyhyperopt.fs._plan import Plan
from pyhyperopt.fs._sampling import sample_rows
from pyhyperopt.fs._selection import Selection
from pyhyperopt.fs._splits import Splits, make_splits
from pyhyperopt.fs._start import Start, informed_start
from pyhyperopt.fs._table import Rows

if TYPE_CHECKING:
    from pyhyperopt.fs._fitness import Judge

MOST_ROWS_FOR_START = 5000
LEAST_SECONDS = 0.01  # for the search, if the start took all of max_time


def _usable_columns(plan: Plan, left_out: dict[int, str]) -> NDArray[np.bool_]:
    """The columns that carry something, and those that the caller asked for."""
    wanted = np.ones(plan.limits.length, bool)
    wanted[list(left_out)] = False
    if not wanted.any():
        raise ValueError("Every column of X is constant or an identifier, so none can be selected.")
    usable = whole_units(plan.limits, wanted | plan.starts.any(axis=0))
    if usable.sum() < plan.limits.min_features:
        raise ValueError(
            f"min_features={plan.limits.min_features}, but only {usable.sum()} columns are neither "
            "constant nor identifiers. Lower it."
        )
    return usable


def _informed(plan: Plan, judge: Judge, splits: Splits, usable: NDArray[np.bool_]) -> Start:
    """It reads the same numbers for every estimator and scaling, so that all get one start."""
    splits = laid_out(splits, plan.seed)
    everyone, rng = np.arange(len(splits.rows)), np.random.default_rng([plan.seed, 5])
    sample = sample_rows(plan.data.target.take(splits.rows), everyone, MOST_ROWS_FOR_START, rng)
    splits = reordered(Splits(splits.rows, None, splits.groups), sample, False)
    if (
        isinstance(judge, NativeJudge)
        and plan.model.scale == "auto"
        and len(everyone) <= MOST_ROWS_FOR_START
    ):
        encoded = judge.encoded
    else:
        try:
            encoded = encode(plan.data.table, splits.rows, "auto")
        except ValueError:  # such as for infinite values, which a user's estimator may accept
            return Start(usable, plan.starts[:0])
    return informed_start(
        encoded,
        plan.data.target.take(splits.rows),
        splits,
        plan.limits,
        usable,
        strict=plan.penalty is None and isinstance(plan.model.scoring, str),
        seed=plan.seed,
        n_jobs=plan.n_jobs,
    )


def _start_for(plan: Plan, judge: Judge, splits: Splits, usable: NDArray[np.bool_]) -> Start:
    """The caller's subsets, then as many informed ones as the agents and the budget admit."""
    if not plan.informed:
        return Start(usable, plan.starts)
    found = _informed(plan, judge, splits, usable)
    room = min(plan.search["n_agents"], plan.search.get("max_evals", np.inf)) - len(plan.starts)
    poor = found.poor if _is_measured(plan) and room > 1 else ()
    best = found.subsets[: max(0, int(room) - len(poor))]
    subsets = np.vstack([plan.starts, best, *poor])
    pool = whole_units(plan.limits, found.pool | subsets.any(axis=0))
    return replace(found, pool=pool, subsets=subsets)


def _is_measured(plan: Plan) -> bool:
    return plan.penalty is None and not has_known_range(plan.model)


def _penalty_for(plan: Plan, judge: Judge, start: Start) -> Penalty:
    """`judge` is narrowed to the pool."""
    if plan.penalty is not None:
        return linear_penalty(plan.penalty, plan.model, plan.limits.length)
    n_rows = effective_rows(judge.target, judge.splits.blocks)
    backing = Backing() if _is_measured(plan) else start.backing  # its price is set in ln(loss)
    size_cost = size_costs(n_rows, plan.limits.length, backing)
    if isinstance(judge, NativeJudge) or not _is_measured(plan):
        return default_penalty(plan.model, judge.target, n_rows, size_cost)
    ends = np.vstack([start.subsets[:1], start.subsets[1:][-1:]])
    return measured_penalty(judge.score_ahead(ends[:, start.pool]), size_cost)


def _notes(encoded: Encoded | None, names: list[Any], usable: NDArray[np.bool_]) -> dict[str, Any]:
    if encoded is None:
        return {"left_out": {}, "encoded": [], "filled": []}
    return {
        "left_out": {names[f]: why for f, why in encoded.left_out.items() if not usable[f]},
        "encoded": [names[f] for f in encoded.categorical],
        "filled": [names[f] for f in encoded.filled],
    }


@dataclass(frozen=True)
class Prepared:
    """All that searches of the same rows share. `starts` and `pool_judge` are over the pool."""

    plan: Plan
    n_rows_given: int
    judge: Judge
    pool: Pool
    pool_judge: Judge
    starts: NDArray[np.bool_]
    stands_out: bool | None
    notes: dict[str, Any]
    seconds: float

    @property
    def arguments(self) -> dict[str, Any]:
        """For `Optimizer`, less the time that preparing took."""
        given = self.plan.search
        if "max_time" not in given:
            return given
        return given | {"max_time": max(given["max_time"] - self.seconds, LEAST_SECONDS)}


def prepare(plan: Plan, rows: Rows) -> Prepared:
    """No row outside `rows` is read."""
    data, model, began = plan.data, plan.model, perf_counter()
    splits = make_splits(plan.cv, data, rows, plan.seed, plan.max_rows)
    data.target.take(splits.rows).check_varies()
    judge = make_judge(data, splits, model, seed=plan.seed, n_jobs=plan.n_jobs)
    encoded = judge.encoded if isinstance(judge, NativeJudge) else None
    if encoded is None and model.built_in:
        encoded = encode(data.table, splits.rows, "minmax")
    usable = _usable_columns(plan, {} if encoded is None else encoded.left_out)
    start = _start_for(plan, judge, splits, usable)
    features = np.flatnonzero(start.pool)
    pool_judge = judge.narrowed(features)
    return Prepared(
        plan=plan,
        n_rows_given=len(rows),
        judge=judge,
        pool=Pool(plan.limits, features, _penalty_for(plan, pool_judge, start)),
        pool_judge=pool_judge,
        starts=start.subsets[:, features],
        stands_out=start.stands_out,
        notes=_notes(encoded, data.table.names, usable),
        seconds=perf_counter() - began,
    )


def search(ready: Prepared, seed: int) -> Selection:
    """`seed` moves the agents; the splits, start and fitness follow the plan's."""
    data, model, features = ready.plan.data, ready.plan.model, ready.pool.features
    optimizer = Optimizer(
        ready.pool,
        x0=ready.starts if len(ready.starts) else None,
        seed=seed,
        n_jobs=ready.plan.n_jobs,
        **ready.arguments,
    )
    result = optimizer.run(Fitness._of(ready.pool_judge, len(features)))
    if not result.fun < np.inf:
        raise ValueError(
            f"scoring={model.scoring_name!r} gave NaN or -inf for every subset that was tried."
        )
    front = [(features[members], score) for members, score in optimizer._run.front()]
    return Selection(
        support=result.x,
        search_score=next(score for members, score in front if len(members) == result.x.sum()),
        fun=result.fun,
        nfev=result.nfev,
        nit=result.nit,
        stop=result.stop,
        message=result.message,
        history=result.history,
        seed=result.seed,
        algo=result.algo,
        estimator=model.estimator_name,
        scoring=model.scoring_name,
        task=data.target.task,
        rows=np.sort(ready.judge.splits.rows),
        n_rows_given=ready.n_rows_given,
        columns=data.table.names,
        stands_out=ready.stands_out,
        _named=data.table.named,
        _front=front,
        **ready.notes,
    )
