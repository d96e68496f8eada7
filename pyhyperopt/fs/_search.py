"""Carrying out a plan on some rows: split, judge, start, search."""

from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from pyhyperopt._data.cells import cells_of
from pyhyperopt._data.left_out import left_out, muting
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt._search.binary import ALWAYS
from pyhyperopt.fs._field import Field, make_field
from pyhyperopt.fs._plan import Plan
from pyhyperopt.fs._selection import Selection, Source
from pyhyperopt.fs._settings import Settings
from pyhyperopt.fs.judges.base import Judge, Mask
from pyhyperopt.fs.judges.registry import helper_model
from pyhyperopt.fs.screening.start import Screening, Start, distinct

FEWEST_ROWS_TO_RANK = 4


@dataclass(frozen=True)
class Prepared:
    """All that searches of the same rows share."""

    plan: Plan
    n_rows_given: int
    judge: Judge
    left_out: dict[int, str]
    start: Start
    seconds: float

    def field(self, settings: Settings) -> Field:
        return make_field(self.judge, self.plan.limits, self.plan.starts, self.start, settings)


def _usable_columns(plan: Plan, reasons: dict[int, str]) -> Mask:
    """The columns that carry something, and those that the caller asked for."""
    wanted = np.ones(plan.limits.length, bool)
    wanted[list(reasons)] = False
    n_read = plan.limits.length - list(reasons.values()).count("dropped")
    if n_read < plan.limits.min_features:
        raise ValueError(
            f"min_features={plan.limits.min_features}, but the estimator's ColumnTransformer reads "
            f"{n_read} columns. Give it more, or remainder='passthrough'."
        )
    if not wanted.any():
        raise ValueError(
            "Every column of X is constant or an identifier, so none can be selected. "
            "To use an identifier all the same, name it in keep."
        )
    usable = plan.limits._whole_units(wanted | plan.starts.any(axis=0))
    if usable.sum() < plan.limits.min_features:
        raise ValueError(
            f"min_features={plan.limits.min_features}, but only {usable.sum()} columns are neither "
            "constant nor identifiers. Lower it."
        )
    if not len(plan.limits._prefixes(np.flatnonzero(usable), [1])):
        raise ValueError(
            "The limits allow only columns that are constant or identifiers. Widen them."
        )
    return usable


def _proposers(plan: Plan) -> tuple[str, ...]:
    from pyhyperopt.fs.judges.reading import is_linear

    model = plan.model
    linear = not model.traits.encodes and is_linear(model.estimator, plan.sample.table)
    return ("linear",) if linear else model.traits.proposers


def _proposed(
    plan: Plan, judge: Judge, sample: Sample, screening: Screening, unread: Mask
) -> Start:
    """The panels that native judges would choose, for a costly judge to decide among."""
    limits, starts, orders = plan.limits, [], []
    for name in _proposers(plan):
        model = helper_model(name, sample, plan.model)
        start = screening.start(name, model.traits)
        quiet = Settings(n_jobs=model.n_jobs, progress=False)
        result, _ = make_field(model.judge(sample), limits, plan.starts[:0], start, quiet).run(
            plan.settings.seed
        )
        starts.append(replace(start, subsets=result.x[None]))
        orders.append(start.led_by(result.x))
    first, n_kept = starts[0], int((limits.unit_of == ALWAYS).sum())
    size, subsets = int(first.subsets.sum()) - n_kept, [each.subsets for each in starts]
    if plan.model.scoring_given:  # its unit is unknown, so it can only compare panels of one size
        subsets = [limits._prefixes(order, [size]) for order in orders]
    if unread.any():  # only the estimator can say what these are worth
        subsets.append(
            limits._prefixes(
                np.append(np.flatnonzero(unread), orders[0]), [size + int(unread.sum())]
            )
        )
    if not judge.accepts(subsets[0][0]):  # it may need more columns, or certain ones
        subsets.append(limits._prefixes(orders[0], [size + 2**power for power in range(24)]))
    panels = distinct(np.vstack(subsets))
    if len(starts) == 1 and plan.settings.frugal and not plan.model.scoring_given:
        # The proposer is the same kind of model, and has tried the swaps already.
        first = replace(first, pool=panels.any(axis=0))
    return replace(first, subsets=panels)


def _start(
    plan: Plan, judge: Judge, sample: Sample, reasons: dict[int, str], usable: Mask
) -> Start:
    readable = usable.copy()
    readable[[*reasons, *cells_of(sample.table).faults]] = False
    rankable = readable.any() and sample.target.parts and len(sample) >= FEWEST_ROWS_TO_RANK
    if not (plan.settings.base.informed and rankable):
        return Start(usable, plan.starts[:0])
    screening, model = Screening(sample, plan.model, plan.limits, usable, readable), plan.model
    if model.traits.proposers:
        unread = usable & ~readable & (plan.limits.unit_of != ALWAYS)
        return _proposed(plan, judge, sample, screening, unread)
    return screening.start(model.estimator, model.traits)


def prepare(plan: Plan, rows: Rows) -> Prepared:
    """No row outside `rows` is read."""
    began, informed, model = perf_counter(), plan.settings.base.informed, plan.model
    given = plan.sample.take(rows)
    if given.weights is not None:
        given = given.take(np.flatnonzero(given.weights))
    sample = plan.split(given)
    sample.target.check_varies()
    # Rows that are in none of the caller's splits have no say; those that sampling left out do.
    whole = given if len(sample) == plan.max_rows else sample
    reasons = left_out(whole)
    unused = reasons if model.traits.encodes else left_out(whole, reads_text=True)
    if informed and not model.traits.encodes:
        from pyhyperopt.fs.judges.reading import ignored_by

        ignored = dict.fromkeys(ignored_by(model.estimator, sample.table), "dropped")
        reasons, unused = ignored | reasons, ignored | unused
    usable, sample = _usable_columns(plan, unused), muting(sample, unused)
    tame = sample.tamed() if informed else sample
    judge = model.judge(sample if model.scoring_given else tame)
    start = _start(plan, judge, tame, reasons, usable)
    unusable = {feature: why for feature, why in reasons.items() if not usable[feature]}
    return Prepared(plan, len(rows), judge, unusable, start, perf_counter() - began)


def search(ready: Prepared, settings: Settings, seed: int) -> Selection:
    """`settings` and `seed` move the agents; the splits, start and fitness follow the plan's."""
    field, plan, sample = ready.field(settings), ready.plan, ready.judge.sample
    result, front = field.run(seed, ready.seconds)
    names = sample.table.names
    categorical, filled = (
        [names[f] for f in each if f not in ready.left_out] for each in ready.judge.changes()
    )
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
        estimator=plan.model.name,
        scoring=plan.model.scoring_name,
        task=sample.target.task,
        rows=np.sort(sample.rows),
        n_rows_given=ready.n_rows_given,
        columns=names,
        left_out={names[feature]: why for feature, why in ready.left_out.items()},
        encoded=categorical,
        filled=filled,
        stands_out=ready.start.stands_out,
        _named=sample.table.named,
        _front=front,
        cost=None if plan.costs is None else plan.limits.cost_of(result.x),
        _notes=(*sample.notes, *field.judge.notes()),
        _source=Source(plan, ready.judge, field.pool.penalty, ready.start.led_by(result.x)),
    )
