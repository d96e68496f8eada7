"""The informed start: how many columns to keep, which to search, and the subsets to begin with."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.row_order import first_mentions, interleaved, shuffled
from pyhyperopt._data.sample import Fold, Sample
from pyhyperopt._data.sampling import thinned
from pyhyperopt._data.splits import split
from pyhyperopt._search.binary import ALWAYS, Binary
from pyhyperopt.fs.judges.base import Judge, Mask, Model, Traits
from pyhyperopt.fs.judges.registry import stand_in
from pyhyperopt.fs.screening.rankings import Ranker, Ranking
from pyhyperopt.fs.screening.size import Curve, gains_beyond, telling
from pyhyperopt.fs.screening.survey import Survey
from pyhyperopt.fs.screening.whole_numbers import Indices, descending

MOST_ROWS_TO_TEST = 5000
FOLDS, ROWS_HELD_OUT, MOST_ROUNDS = 5, 600, 3  # small tables are split again, for steadier curves
STEP = 1.3  # from one size to the next
LONGEST_FLAT = 64  # columns or groups; longer panels are tried only while they gain
NARROW = 20  # up to this many columns or groups, all are searched
POOL_WIDTH = 1.5  # in panels


@dataclass(frozen=True)
class Start:
    """`pool` masks the columns to search, and each row of `subsets` is an allowed mask within it.

    `order` ranks all the usable columns, or none. `stands_out` is None if nothing was tested.
    """

    pool: Mask
    subsets: Mask
    order: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    stands_out: bool | None = None

    def led_by(self, mask: Mask) -> Indices:
        return _led_by(mask, self.order)


def _led_by(mask: Mask, order: Indices) -> Indices:
    return order[np.argsort(~mask[order], kind="stable")]


def distinct(subsets: Mask) -> Mask:
    return np.array(list({each.tobytes(): each for each in subsets}.values()))


def _folds(sample: Sample, seed: int) -> tuple[list[Fold], int]:
    """The search's own, if they keep to time; also how often they hold each row out."""
    if sample.in_time_order and sample.folds is not None:
        return sample.folds, 1
    k = min(FOLDS, len(np.unique(sample.blocks)))
    n_rounds = min(-(-ROWS_HELD_OUT // len(sample)), MOST_ROUNDS)
    return [
        fold for each in range(n_rounds) for fold in split(sample, k, seed + each).splits()
    ], n_rounds


def _explained(judge: Judge, masks: Mask) -> NDArray[np.float64]:
    """The judge's scores, stretched to about the range of R2."""
    scores, majority = np.asarray(judge.score(masks)), judge.sample.target.majority
    if judge.model.scoring == "roc_auc":
        return 2 * scores - 1
    if judge.model.scoring in ("neighbors", "accuracy") and majority is not None:
        return 1 - (1 - scores) / min(1, 2 * (1 - majority))  # a rare class keeps errors few
    return scores


class Screening:
    """The tests and rankings of one sample, which several kinds of judge can start from."""

    def __init__(
        self, sample: Sample, model: Model, limits: Binary, usable: Mask, readable: Mask
    ) -> None:
        seed = model.seed or 0
        self._limits, self._usable, self._unread = limits, usable, usable & ~readable
        self._kept = limits.unit_of == ALWAYS
        self._n_units = len(np.unique(limits.unit_of[usable]))
        sample = shuffled(sample, seed)
        self._folds, self._n_rounds = _folds(sample, seed)
        tested = sample = sample.unfolded()
        if len(sample) > MOST_ROWS_TO_TEST:
            rng = np.random.default_rng([seed, 5])
            tested = thinned(sample, np.arange(len(sample)), MOST_ROWS_TO_TEST, rng, weighted=True)
        self._survey = Survey(tested, readable, seed)
        native = cache(partial(stand_in, sample, model))
        self._ranker = Ranker(
            native, sample, self._survey, self._folds, usable, readable, self._kept
        )
        self._by_fold = cache(
            lambda name, folds=self._folds: [native(name).refolded([fold]) for fold in folds]
        )

    @cached_property
    def _together(self) -> Indices:
        return self._survey.together(self._ranker.trees[-1])

    def _rankings(self, names: tuple[str, ...], together: Indices) -> list[Ranking]:
        rankings: list[Ranking] = [getattr(self._ranker, name) for name in names]
        merged = [interleaved(list(orders)) for orders in zip(*rankings, strict=True)]
        rankings.insert(0, merged)
        if len(together):
            rankings.append([first_mentions(np.append(together, order)) for order in merged])
        limits = self._limits
        if limits.max_cost is not None and limits.costs is not None:  # by rank for the money
            costs = np.bincount(limits.unit_of + 1, limits.costs)[limits.unit_of + 1]
            for ranks in np.arange(1, len(merged[0]) + 1) ** np.array([[1], [2]]):
                rankings.append(
                    [order[np.argsort(costs[order] * ranks, kind="stable")] for order in merged]
                )
        return rankings

    def _curves(self, families: tuple[str, ...], ranking: Ranking) -> list[Curve]:
        width = self._usable.sum() / self._n_units
        steps = np.unique(np.rint(width * np.append(0, np.rint(STEP ** np.arange(64)))).astype(int))
        sizes, scores = np.empty(0, np.intp), np.empty((len(families), len(self._folds), 0))
        reach = LONGEST_FLAT * width
        while len(wanted := steps[steps <= reach].tolist()):
            masks, steps = (
                [self._limits.prefixes(order, wanted) for order in ranking],
                steps[steps > reach],
            )
            # Groups and costs can make several steps the same panel.
            panels, firsts = np.unique(masks[-1].sum(axis=1), return_index=True)
            firsts = firsts[panels > sizes.max(initial=0)]
            if not len(firsts):
                break
            found = [
                [
                    _explained(judge, each[firsts])
                    for judge, each in zip(self._by_fold(name), masks[:-1], strict=True)
                ]
                for name in families
            ]
            sizes, scores = (
                np.append(sizes, masks[-1][firsts].sum(axis=1)),
                np.dstack([scores, np.nan_to_num(found)]),
            )
            curves = [Curve(sizes, each, self._n_rounds) for each in scores]
            reach = 1.5 * max(sizes[curve.worth.argmax()] for curve in telling(curves))
        return curves

    def start(self, name: str, traits: Traits) -> Start:
        limits, n_kept = self._limits, int(self._kept.sum())
        together = self._together if "trees" in traits.rankings else np.empty(0, np.intp)
        rankings = self._rankings(traits.rankings, together)
        curves = [self._curves(traits.families or (name,), ranking) for ranking in rankings]
        ranks = descending(np.array([sum(curve.promise for curve in each) for each in curves]))
        orders, best = [rankings[each][-1] for each in ranks], telling(curves[ranks[0]])
        size = round(sum(curve.size for curve in best) / len(best))

        passed = self._kept.copy()
        passed[self._survey.passed()] = passed[together] = True
        passed, depth = limits.whole_units(passed), round(POOL_WIDTH * size)
        n_passed = int(passed.sum())
        if n_passed > n_kept and not gains_beyond(best, n_passed):
            orders = [_led_by(passed, order) for order in orders]
            size, depth = min(size, n_passed), min(depth, n_passed)

        subsets = distinct(np.vstack([limits.prefixes(order, [size - n_kept]) for order in orders]))
        grouped = np.bincount(limits.unit_of + 1)[limits.unit_of + 1] > 1
        pool = (
            subsets.any(axis=0)
            | self._unread
            | (self._usable & (grouped | (self._n_units <= NARROW)))
        )
        pool[interleaved(orders)[:depth]] = True
        stands_out = (
            self._survey.stands_out or len(together) > 0 or (None if self._unread.any() else False)
        )
        return Start(pool, subsets, orders[0], stands_out)
