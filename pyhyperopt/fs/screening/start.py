"""The informed start: how many columns to keep, which to search, and the subsets to begin with."""

from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np

from pyhyperopt._data.row_order import shuffled
from pyhyperopt._data.sample import Fold, Sample
from pyhyperopt._data.sampling import thinned
from pyhyperopt._data.splits import split
from pyhyperopt._search.binary import ALWAYS, Binary
from pyhyperopt._util.orders import first_mentions, interleaved
from pyhyperopt.fs.judges.base import Mask, Model, Traits
from pyhyperopt.fs.judges.registry import stand_in
from pyhyperopt.fs.screening.curves import Tracer
from pyhyperopt.fs.screening.rankings import Ranker, Ranking
from pyhyperopt.fs.screening.size import beaten, contenders, gains_beyond, telling
from pyhyperopt.fs.screening.survey import Survey
from pyhyperopt.fs.screening.whole_numbers import Indices

MOST_ROWS_TO_TEST = 5000
FOLDS, ROWS_HELD_OUT, MOST_ROUNDS = 5, 600, 3  # small tables are split again, for steadier curves
NARROW = 20  # up to this many columns or groups, all are searched
POOL_WIDTH = 1.5  # in panels
SMALLEST, LARGEST = 2 / 3, 2  # in panels, for a search that may correct the size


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
    k = min(FOLDS, sample.n_blocks)
    n_rounds = min(-(-ROWS_HELD_OUT // len(sample)), MOST_ROUNDS)
    return [
        fold for each in range(n_rounds) for fold in split(sample, k, seed + each).splits()
    ], n_rounds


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
        folds, n_rounds = _folds(sample, seed)
        tested = sample = sample.unfolded()
        if len(sample) > MOST_ROWS_TO_TEST:
            rng = np.random.default_rng([seed, 5])
            tested = thinned(sample, np.arange(len(sample)), MOST_ROWS_TO_TEST, rng, weighted=True)
        everyone = np.arange(len(sample), dtype=np.int32)
        with_all = [*folds, (everyone, everyone[:0])]
        self._survey = Survey(tested, readable, [sample.rows[train] for train, _ in with_all], seed)
        native = cache(partial(stand_in, sample, model))
        self._ranker = Ranker(native, self._survey, with_all, readable, self._kept)
        self._tracer = Tracer(native, folds, n_rounds, limits, usable, self._survey.by_strength)

    @cached_property
    def _together(self) -> Indices:
        return self._survey.together(self._ranker.trees[-1])

    def _rankings(self, names: tuple[str, ...], together: Indices, passed: Mask) -> list[Ranking]:
        rankings: list[Ranking] = [getattr(self._ranker, name) for name in names]
        merged = [interleaved(list(orders)) for orders in zip(*rankings, strict=True)]
        rankings.insert(0, merged)
        if len(together):
            rankings.append([first_mentions(np.append(together, order)) for order in merged])
        limits = self._limits
        if limits.max_cost is not None and limits.costs is not None:  # by rank for the money
            merged = self._tracer.whole(merged)
            costs = np.bincount(limits.unit_of + 1, limits.costs)[limits.unit_of + 1]
            for ranks in np.arange(1, len(merged[0]) + 1) ** np.array([[1], [2]]):
                rankings.append(
                    [
                        _led_by(passed, order[np.argsort(costs[order] * ranks, kind="stable")])
                        for order in merged
                    ]
                )
        return rankings

    def start(self, name: str, traits: Traits) -> Start:
        limits, n_kept = self._limits, int(self._kept.sum())
        together = self._together if "trees" in traits.rankings else np.empty(0, np.intp)
        passed = self._kept.copy()
        originals, copies = self._survey.passed()
        passed[originals] = passed[together] = True
        n_passed = int(limits._whole_units(passed).sum())
        passed[copies] = True  # one may serve in place of its original
        passed = limits._whole_units(passed)
        rankings = self._rankings(traits.rankings, together, passed)
        families = traits.families or (name,)
        curves = [self._tracer.curves(families, ranking) for ranking in rankings]
        ranks = contenders(curves)
        orders = [self._tracer.whole_order(rankings[each]) for each in ranks]
        best = telling(curves[ranks[0]])
        size = round(sum(curve.size for curve in best) / len(best))

        # Columns that failed the tests come in only if the limits or the curves call for them.
        sources = orders
        if n_passed > n_kept and not gains_beyond(best, n_passed):
            fewer, led = min(size, n_passed), [_led_by(passed, order) for order in orders]
            panel = limits._prefixes(led[0], [fewer - n_kept])[0]
            if not beaten(curves[ranks[0]], self._tracer.scores_of(families, panel), fewer):
                enough = len(limits._prefixes(np.flatnonzero(passed), [fewer])) > 0
                size, orders = fewer, led
                sources = [order[passed[order]] for order in led] if enough else led
        subsets = distinct(np.vstack([limits._prefixes(each, [size - n_kept]) for each in sources]))
        grouped = np.bincount(limits.unit_of + 1)[limits.unit_of + 1] > 1
        pool = (
            subsets.any(axis=0)
            | self._unread
            | (self._usable & (grouped | (self._n_units <= NARROW)))
        )
        pool[interleaved(sources)[: max(round(POOL_WIDTH * size), NARROW * traits.resizes)]] = True
        if traits.resizes:
            ends = [round(share * (size - n_kept)) for share in (SMALLEST, LARGEST)]
            others = limits._prefixes(orders[0][pool[orders[0]]], ends)
            subsets = distinct(np.vstack([subsets, others]))
        stands_out = (
            self._survey.stands_out or len(together) > 0 or (None if self._unread.any() else False)
        )
        return Start(pool, subsets, orders[0], stands_out)
