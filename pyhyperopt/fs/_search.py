"""Carrying out a plan on some rows: split, judge, start, search."""

from __future__ import annotations

from dataclasses import dataclass
from time import perf_counter

import numpy as np

from pyhyperopt._data.row_order import in_kernel_order
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.sampling import stratified
from pyhyperopt._data.splits import split
from pyhyperopt._data.table import Rows
from pyhyperopt.fs._fitness import Fitness
from pyhyperopt.fs._limits import Pool
from pyhyperopt.fs._plan import Plan
from pyhyperopt.fs._selection import Selection
from pyhyperopt.fs._settings import Settings
from pyhyperopt.fs.judges.base import Judge, Mask
from pyhyperopt.fs.screening import penalty
from pyhyperopt.fs.screening.start import Start, informed_start

MOST_ROWS_FOR_START = 5000


@dataclass(frozen=True)
class Prepared:
    """All that searches of the same rows share."""

    plan: Plan
    n_rows_given: int
    judge: Judge
    usable: Mask
    start: Start
    seconds: float


@dataclass(frozen=True)
class Field:
    """What one search runs on. `starts` and `judge` are over the pool."""

    pool: Pool
    judge: Judge
    starts: Mask


def _usable_columns(plan: Plan, left_out: dict[int, str]) -> Mask:
    """The columns that carry something, and those that the caller asked for."""
    wanted = np.ones(plan.limits.length, bool)
    wanted[list(left_out)] = False
    if not wanted.any():
        raise ValueError("Every column of X is constant or an identifier, so none can be selected.")
    usable = plan.limits.whole_units(wanted | plan.starts.any(axis=0))
    if usable.sum() < plan.limits.min_features:
        raise ValueError(
            f"min_features={plan.limits.min_features}, but only {usable.sum()} columns are neither "
            "constant nor identifiers. Lower it."
        )
    return usable


def _informed(plan: Plan, sample: Sample, usable: Mask) -> Start:
    """It reads the same numbers for every estimator and scaling, so that all get one start."""
    seed = plan.settings.seed
    sample = in_kernel_order(sample, seed)
    if sample.folds is not None or len(sample) > MOST_ROWS_FOR_START:
        rng = np.random.default_rng([seed, 5])
        sample = sample.take(
            stratified(sample.target, np.arange(len(sample)), MOST_ROWS_FOR_START, rng)
        )
    strict = plan.settings.size_share is None and isinstance(plan.model.scoring, str)
    return informed_start(
        sample, plan.limits, usable, strict=strict, seed=seed, n_jobs=plan.model.n_jobs
    )


def prepare(plan: Plan, rows: Rows) -> Prepared:
    """No row outside `rows` is read."""
    began = perf_counter()
    sample = split(plan.sample.take(rows), plan.cv, plan.settings.seed, plan.max_rows)
    sample.target.check_varies()
    judge = plan.model.judge(sample)
    usable = _usable_columns(plan, judge.notes().left_out)
    informed = plan.settings.base.informed
    start = _informed(plan, sample, usable) if informed else Start(usable, plan.starts[:0])
    return Prepared(plan, len(rows), judge, usable, start, perf_counter() - began)


def field_for(ready: Prepared, settings: Settings) -> Field:
    """The caller's subsets, then as many informed ones as the agents and the budget admit."""
    plan, start = ready.plan, ready.start
    measured = settings.size_share is None and not penalty.has_known_range(plan.model)
    room = min(settings.population, settings.budget[0] or np.inf) - len(plan.starts)
    weakest = start.weakest if measured and room > 1 else ()
    best = start.subsets[: max(0, int(room) - len(weakest))]
    subsets = np.vstack([plan.starts, best, *weakest])
    features = np.flatnonzero(plan.limits.whole_units(start.pool | subsets.any(axis=0)))
    judge, starts = ready.judge.narrowed(features), subsets[:, features]

    n_rows = penalty.effective_rows(judge.sample.target, judge.sample.blocks)
    counts = penalty.PassedCounts() if measured else start.counts  # its price is set in ln(loss)
    size_cost = penalty.size_costs(n_rows, plan.limits.length, counts)
    if settings.size_share is not None:
        price = penalty.linear_penalty(settings.size_share, plan.model, plan.limits.length)
    elif measured:
        ends = np.vstack([starts[:1], starts[1:][-1:]])
        price = penalty.measured_penalty(judge.remember(ends), size_cost)
    else:
        price = penalty.default_penalty(plan.model, judge.sample.target, n_rows, size_cost)
    return Field(Pool(plan.limits, features, price), judge, starts)


def search(ready: Prepared, settings: Settings, seed: int) -> Selection:
    """`settings` and `seed` move the agents; the splits, start and fitness follow the plan's."""
    field, sample, model = field_for(ready, settings), ready.judge.sample, ready.plan.model
    x0 = field.starts if len(field.starts) else None
    optimizer = settings.optimizer(field.pool, seed, x0, ready.seconds)
    result = optimizer.run(Fitness._of(field.judge, field.pool.length))
    if not result.fun < np.inf:
        raise ValueError(
            f"scoring={model.scoring_name!r} gave NaN or -inf for every subset that was tried."
        )
    front = [(field.pool.features[members], score) for members, score in optimizer._run.front()]
    names, notes = sample.table.names, ready.judge.notes()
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
        estimator=model.name,
        scoring=model.scoring_name,
        task=sample.target.task,
        rows=np.sort(sample.rows),
        n_rows_given=ready.n_rows_given,
        columns=names,
        left_out={names[f]: why for f, why in notes.left_out.items() if not ready.usable[f]},
        encoded=[names[f] for f in notes.categorical],
        filled=[names[f] for f in notes.filled],
        stands_out=ready.start.stands_out,
        _named=sample.table.named,
        _front=front,
    )
