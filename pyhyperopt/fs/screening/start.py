"""The informed start: the columns worth searching, and the subsets to begin with.

Tests decide which columns stand out from noise, alone or together. Rankings order them, and native
k-NN, whatever the search's own estimator is, scores the first few columns of each ranking.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.row_order import first_mentions
from pyhyperopt._data.sample import Sample
from pyhyperopt._search.binary import Binary
from pyhyperopt.fs.judges.nearest import NearestJudge
from pyhyperopt.fs.judges.registry import make_model
from pyhyperopt.fs.screening import rankings
from pyhyperopt.fs.screening.evidence import Grouping, weigh_columns
from pyhyperopt.fs.screening.interactions import interacting
from pyhyperopt.fs.screening.penalty import (
    ROWS_TO_JUDGE,
    PassedCounts,
    default_penalty,
    effective_rows,
    size_costs,
)
from pyhyperopt.fs.screening.whole_numbers import Indices, contrasts, read_columns

Mask = NDArray[np.bool_]

NARROW = 20  # up to this many columns, all are searched
CANDIDATE_VALUES = 2**22  # of the strongest columns, which the rankings read
MOST_COMPARED = 500  # columns, each with every other
PREFIX_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 26, 34, 45, 60, 90, 135, 200)
RELIEF_WIDTHS = (60, 15)
POOL_DEPTH = 20  # columns of each order, but at most one for every few rows
ROWS_PER_DEPTH = 5
WIDEN = 1.5  # the least depth, in sizes of the best prefix
PATIENCE = 2  # longer prefixes without a gain
PLENTY = 30  # columns that pass alone; then only pairs are tested
FEW_ROWS = 80  # below this, orders that fit the rows closely fit their noise
CHANCE_GAIN = 2.0
LEADERS = 20  # starting subsets chosen by value alone


@dataclass(frozen=True)
class Start:
    """`pool` masks the columns to search; each row of `subsets` is an allowed mask within it.

    The subsets come best first, and `weakest` holds at most one that should score at chance.
    `stands_out` is None if nothing was tested.
    """

    pool: Mask
    subsets: Mask
    weakest: tuple[Mask, ...] = ()
    counts: PassedCounts = field(default_factory=PassedCounts)
    stands_out: bool | None = None


class _Proxy:
    """Leave-one-out k-NN with the default penalty."""

    def __init__(self, sample: Sample, limits: Binary, n_jobs: int | None) -> None:
        k = min(5, sample.fewest_training_rows)
        self.model = make_model(
            "knn", sample.target.task, scoring=None, n_neighbors=k, n_jobs=n_jobs
        )
        self.judge = NearestJudge(sample, self.model)
        self.limits, self.n_rows = limits, effective_rows(sample.target, sample.blocks)
        self._scores: dict[bytes, float] = {}

    def neighbors(self, features: Indices) -> NDArray[np.int32]:
        mask = np.zeros(self.limits.length, bool)
        mask[features] = True
        return self.judge.neighbors(mask)

    def _score(self, mask: Mask) -> float:
        key = np.flatnonzero(mask).tobytes()
        if key not in self._scores:
            self._scores[key] = self.judge.score(mask)
        return self._scores[key]

    def best_prefixes(
        self, orders: list[Indices], counts: PassedCounts
    ) -> tuple[Mask, list[float]]:
        """Distinct allowed prefixes with their values, the best first."""
        limits = self.limits
        size_cost = size_costs(self.n_rows, limits.length, counts)
        penalty = default_penalty(self.model, self.judge.sample.target, self.n_rows, size_cost)
        found = {}
        for order in orders:
            least, n_worse = math.inf, 0
            for mask in limits.prefixes(order, (0, *PREFIX_SIZES)):
                value = penalty.value(self._score(mask), mask)
                found[mask.tobytes()] = value, mask
                least, n_worse = min(least, value), 0 if value < least else n_worse + 1
                if n_worse >= PATIENCE and mask.sum() >= POOL_DEPTH:
                    break
        ranked = sorted(found.values(), key=lambda each: each[0])
        masks = np.array([mask for _, mask in ranked], bool).reshape(-1, limits.length)
        return masks, [value for value, _ in ranked]


@dataclass(frozen=True)
class _Survey:
    """Orders of the features, and the features that passed a test."""

    orders: list[Indices]
    passed: Mask
    counts: PassedCounts
    stands_out: bool


def _interleaved(orders: list[Indices]) -> Indices:
    ranks = np.concatenate([np.arange(len(order)) for order in orders])
    return first_mentions(np.concatenate(orders)[np.argsort(ranks, kind="stable")])


def _survey(proxy: _Proxy, readable: Mask, seed: int) -> _Survey:
    encoded, groups = proxy.judge.encoded, Grouping(proxy.judge.sample.blocks)
    target = contrasts(proxy.judge.sample.target)
    owner = np.repeat(np.arange(len(readable)), encoded.spans[:, 1] - encoded.spans[:, 0])
    tested = np.flatnonzero(readable[owner])
    evidence = weigh_columns(encoded, tested, target, groups, np.random.default_rng([seed, 4]))

    # From here on, a column is known by its place among the strongest.
    strongest = evidence.order[: CANDIDATE_VALUES // target.shape[1]]
    columns, feature = read_columns(encoded, tested[strongest]), owner[tested[strongest]]
    strength = evidence.strength[strongest]
    steps = rankings.stepwise(columns, target, evidence.bar * evidence.inflation[strongest])
    reliefs = [rankings.relief(columns, target, proxy.neighbors(feature))]
    for width in RELIEF_WIDTHS:
        if width < len(columns):
            near = proxy.neighbors(feature[reliefs[-1][:width]])
            front = reliefs[-1][:MOST_COMPARED]
            reliefs.append(front[rankings.relief(columns[front], target, near)])
    by_strength = np.arange(len(columns))
    promising = _interleaved([by_strength, reliefs[0], reliefs[-1]])
    longest = 2 if evidence.n_passed >= PLENTY else 4 if evidence.stands_out else 6
    together = promising[interacting(columns[promising], steps.residual, groups, longest)]

    passed = by_strength < evidence.n_passed
    compared = by_strength[: min(max(evidence.n_passed, PLENTY), MOST_COMPARED)]
    diverse = rankings.least_redundant(columns[compared], strength[compared])
    passed[steps.order[: steps.n_passed]] = passed[together] = True
    front = np.flatnonzero(passed)[:MOST_COMPARED]
    passed[front[rankings.repeats_earlier(columns[front])]] = False

    orders = [diverse, by_strength, reliefs[0]]
    if proxy.n_rows >= FEW_ROWS:
        orders += [steps.order, *reliefs[1:]]
    elif steps.n_passed > 1:
        orders.append(np.concatenate([steps.order[: steps.n_passed], diverse]))
    if len(together):
        orders.append(np.concatenate([together, diverse]))
        orders.append(np.concatenate([steps.order[: steps.n_passed], together]))
    everything = owner[tested[evidence.order]]
    n_backed = len(np.unique(feature[passed & (by_strength < evidence.n_passed)]))
    if (
        proxy.judge.sample.target.codes is None
    ):  # a close fit leaves no doubt about the columns it omits
        n_backed = min(n_backed, steps.n_passed)
    elif proxy.n_rows >= ROWS_TO_JUDGE:  # nor do many rows; its bar is stricter, so allow one
        n_backed = min(n_backed, steps.n_passed + 1)
    # On few rows forward least squares passes too little, and a search cannot tell which to drop.
    n_needed = n_backed if proxy.n_rows < FEW_ROWS else min(n_backed, steps.n_passed)
    return _Survey(
        [first_mentions(np.concatenate([feature[order], everything])) for order in orders],
        np.isin(np.arange(len(readable)), feature[passed]),
        PassedCounts(n_backed, n_needed),
        evidence.stands_out or len(together) > 0,
    )


def _with_smaller_sizes(subsets: Mask) -> Mask:
    """Moves the best of each smaller size up behind the leaders, so that the front has them."""
    sizes = subsets.sum(axis=1)
    firsts = np.unique(sizes, return_index=True)[1]
    places = np.arange(len(subsets))
    return subsets[
        first_mentions(np.concatenate([places[:LEADERS], firsts[sizes[firsts] < sizes[0]], places]))
    ]


def informed_start(
    sample: Sample,
    limits: Binary,
    usable: Mask,
    *,
    strict: bool,
    seed: int,
    n_jobs: int | None,
) -> Start:
    """`usable` masks the columns allowed.

    If `strict`, the pool of a wide table has only the columns that passed a test.
    """
    uninformed = Start(usable, np.zeros((0, len(usable)), bool))
    readable = usable.copy()
    try:
        proxy = _Proxy(sample, limits, n_jobs)
    except ValueError:  # such as for infinite values, which a user's estimator may accept
        return uninformed
    readable[list(proxy.judge.notes().left_out)] = False
    if not readable.any():
        return uninformed
    survey = _survey(proxy, readable, seed)
    orders, counts = survey.orders, survey.counts
    stands_out = survey.stands_out or (None if (usable & ~readable).any() else False)
    subsets, values = proxy.best_prefixes(orders, counts)
    if not len(subsets):
        return uninformed

    narrow = usable.sum() <= NARROW
    if strict and not narrow and survey.passed.any():
        passed = survey.passed
        trusted, trusted_values = proxy.best_prefixes([o[passed[o]] for o in orders], counts)
        # Untested columns are let in only by a prefix that gains more than chance would give it.
        choice = (subsets & ~passed).sum(axis=1) * math.log(len(usable))
        chance = CHANCE_GAIN * (choice / proxy.n_rows + 1 / math.sqrt(proxy.n_rows))
        if len(trusted) and (np.array(values) + chance).min() >= trusted_values[0]:
            subsets, orders = trusted, [o[passed[o]] for o in orders]
    depth = max(min(POOL_DEPTH, int(proxy.n_rows / ROWS_PER_DEPTH)), int(WIDEN * subsets[0].sum()))
    if strict and proxy.n_rows < min(FEW_ROWS, len(usable)) and survey.passed.any():
        depth = 0  # the tests have chosen better than a search on these rows could
    pool = usable.copy() if narrow else usable & ~readable
    pool |= subsets[0]
    for order in orders:
        pool[order[:depth]] = True
    subsets = subsets[~(subsets & ~limits.whole_units(pool)).any(axis=1)]
    weakest = tuple(limits.prefixes(survey.orders[1][::-1], [1]))
    return Start(pool, _with_smaller_sizes(subsets), weakest, counts, stands_out)
