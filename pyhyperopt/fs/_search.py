"""Carrying out a plan on some rows: split, encode, start, search."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._optimizer import Optimizer
from pyhyperopt.fs._encoding import Encoded, encode
from pyhyperopt.fs._fitness import Fitness, make_judge
from pyhyperopt.fs._limits import Pool, whole_units
from pyhyperopt.fs._native_judge import NativeJudge
from pyhyperopt.fs._penalty import default_penalty, effective_rows, linear_penalty
from pyhyperopt.fs._plan import Plan
from pyhyperopt.fs._selection import Selection
from pyhyperopt.fs._splits import Splits, laid_out, make_splits, sample_rows
from pyhyperopt.fs._start import Start, informed_start
from pyhyperopt.fs._table import Rows

if TYPE_CHECKING:
    from pyhyperopt.fs._fitness import Judge

MOST_ROWS = 5000  # that the start reads


def _usable(plan: Plan, left_out: dict[int, str]) -> NDArray[np.bool_]:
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


def _start(plan: Plan, judge: Judge, splits: Splits, usable: NDArray[np.bool_]) -> Start:
    if not plan.informed:
        return Start(usable, plan.starts)
    # The same numbers for every estimator and scaling, so that all get the same start.
    splits = laid_out(splits, plan.seed)
    rng = np.random.default_rng([plan.seed, 5])
    everyone = np.arange(len(splits.rows))
    sample = sample_rows(plan.data.target.take(splits.rows), everyone, MOST_ROWS, rng)
    groups = None if splits.groups is None else splits.groups[sample]
    splits = Splits(splits.rows[sample], None, groups)
    if (
        isinstance(judge, NativeJudge)
        and plan.model.scale == "auto"
        and len(sample) == len(everyone)
    ):
        encoded = judge.encoded
    else:
        encoded = encode(plan.data.table, splits.rows, "auto")
    room = min(plan.search["n_agents"], plan.search.get("max_evals", np.inf)) - len(plan.starts)
    found = informed_start(
        encoded,
        plan.data.target.take(splits.rows),
        splits,
        plan.limits,
        usable,
        n_subsets=max(0, int(room)),
        strict=plan.penalty is None and isinstance(plan.model.scoring, str),
        seed=plan.seed,
        n_jobs=plan.n_jobs,
    )
    subsets = np.concatenate([plan.starts, found.subsets])
    pool = whole_units(plan.limits, found.pool | subsets.any(axis=0))
    return replace(found, pool=pool, subsets=subsets)


def _notes(encoded: Encoded | None, names: list[Any], usable: NDArray[np.bool_]) -> dict[str, Any]:
    if encoded is None:
        return {"left_out": {}, "encoded": [], "filled": []}
    return {
        "left_out": {names[f]: why for f, why in encoded.left_out.items() if not usable[f]},
        "encoded": [names[f] for f in encoded.categorical],
        "filled": [names[f] for f in encoded.filled],
    }


def search(plan: Plan, rows: Rows) -> Selection:
    """Selects on `rows`; no other row is read."""
    data, model, n_features = plan.data, plan.model, plan.limits.length
    splits = make_splits(plan.cv, data, rows, plan.seed, plan.max_rows)
    target = data.target.take(splits.rows)
    target.check_varies()
    judge = make_judge(data, splits, model, seed=plan.seed, n_jobs=plan.n_jobs)
    encoded = judge.encoded if isinstance(judge, NativeJudge) else None
    if encoded is None and model.built_in:
        encoded = encode(data.table, splits.rows, "minmax")
    usable = _usable(plan, {} if encoded is None else encoded.left_out)
    start = _start(plan, judge, splits, usable)

    features = np.flatnonzero(start.pool)
    if plan.penalty is None:
        penalty = default_penalty(
            model, target, effective_rows(target, splits.blocks), n_features, start.n_backed
        )
    else:
        penalty = linear_penalty(plan.penalty, model, n_features)
    optimizer = Optimizer(
        Pool(plan.limits, features, penalty),
        x0=start.subsets[:, features] if len(start.subsets) else None,
        seed=plan.seed,
        n_jobs=plan.n_jobs,
        **plan.search,
    )
    result = optimizer.run(Fitness._of(judge.narrowed(features), len(features)))
    if not result.success:
        raise ValueError(
            f"scoring={model.scoring_name!r} gave NaN for every subset that was tried."
        )
    return Selection(
        support=result.x,
        search_score=optimizer._run.report()[2],
        fun=result.fun,
        nfev=result.nfev,
        nit=result.nit,
        stop=result.stop,
        message=result.message,
        history=result.history,
        seed=result.seed,
        algo=result.algo,
        estimator=model.estimator if model.built_in else type(model.estimator).__name__,
        scoring=model.scoring_name,
        task=target.task,
        rows=np.sort(splits.rows),
        n_rows_given=len(rows),
        columns=data.table.names,
        stands_out=start.stands_out,
        _named=data.table.named,
        _front=[(features[members], score) for members, score in optimizer._run.front()],
        **_notes(encoded, data.table.names, usable),
    )
