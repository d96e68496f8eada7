"""Which columns stand out from noise on their own: a permutation test of all of them at once.

Shuffled targets show what chance gives on this very table, so rare classes, sparse columns and
repeated rows need no assumption about their distribution.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.chunks import VALUES_IN_BLOCK
from pyhyperopt.fs.screening.whole_numbers import (
    LENGTH,
    Indices,
    Reader,
    Whole,
    descending,
    shares_of_length,
    standardised,
)

FALSE_DISCOVERY_RATE = 0.1
FALSE_COLUMNS = 0.8  # that chance may let in on average, even where that rate allows fewer
FEWEST_SHUFFLES, MOST_SHUFFLES = 20, 100
SHUFFLE_WORK = 2**32  # multiplications
SHUFFLED_VALUES = 2**22
CHANCE_STRENGTHS_KEPT = 20_000
FEWEST_GROUPS_TO_FLIP = 20
DEVIATIONS_BEYOND_CHANCE = 3.5  # a maximum of many columns gets that far under once in 100 tables


@dataclass(frozen=True)
class Evidence:
    """`strength` is about 1 for a column of noise, and chance seldom takes any past `bar`.

    `order` lists the columns from the strongest. `by_chance` has the greatest strengths in
    `n_shuffles` shuffles, in rising order.
    `inflation` is how many times repeated rows multiply the variance of a column's correlation.
    """

    strength: NDArray[np.float64]
    inflation: NDArray[np.float64]
    order: Indices
    by_fold: NDArray[np.float32]  # as `strength`, from each fold's training rows
    by_chance: NDArray[np.float64]
    n_shuffles: int
    n_contrasts: int
    bar: float
    stands_out: bool

    def count_passed(self, strengths: NDArray[np.float64]) -> int:
        """Benjamini and Hochberg's rule on descending strengths, less any stragglers.

        Those are the last few, if chance is a likelier source of them than the others' spread.
        """
        as_strong = len(self.by_chance) - self.by_chance.searchsorted(strengths)
        expected, ranks = as_strong / self.n_shuffles, np.arange(1, len(strengths) + 1)
        allowed = np.maximum(FALSE_DISCOVERY_RATE * ranks, FALSE_COLUMNS)
        n = _last((expected <= allowed) & (as_strong < len(self.by_chance)))
        z = np.sqrt(strengths[:n] * self.n_contrasts)
        if n < 2:
            return n
        spread = max(float(z.std()), 1)
        like_the_others = (
            n * np.exp(-np.square((z - z.mean()) / spread) / 2) / spread / np.sqrt(2 * np.pi)
        )
        return _last(like_the_others >= expected[:n] * z)  # the tail's density is about z times it


def _last(flags: NDArray[np.bool_]) -> int:
    return int(np.flatnonzero(flags).max(initial=-1)) + 1


class Grouping:
    """Sums over the rows of each group; without groups, each row is one."""

    def __init__(self, blocks: NDArray[np.int32]) -> None:
        _, self.of_row, self.sizes = np.unique(blocks, return_inverse=True, return_counts=True)
        self.by_group = np.argsort(self.of_row, kind="stable")
        self.count = len(self.sizes)
        self.repeats = self.count < len(blocks)

    def sums(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        starts = np.cumsum(self.sizes) - self.sizes
        return np.add.reduceat(values[..., self.by_group], starts, axis=-1, dtype=np.float64)


class _Shuffler:
    """Groups swap their mean targets. What varies within a group stays in it."""

    def __init__(self, target: Whole, groups: Grouping) -> None:
        self.groups, self.shares = groups, shares_of_length(target)
        self.between = groups.sums(target) / groups.sizes
        self.within = target - self.between[:, groups.of_row]
        self.share_within = float(
            np.square(self.within).sum() / np.square(self.shares * LENGTH).sum()
        )

    def draw(self, rng: np.random.Generator) -> Whole:
        groups = self.groups
        shuffled = self.between[:, rng.permutation(groups.count)[groups.of_row]]
        if not self.share_within:
            return standardised(shuffled, self.shares)
        if groups.count >= FEWEST_GROUPS_TO_FLIP:  # keeps any pattern among a group's rows
            shuffled += self.within * rng.choice([-1, 1], groups.count)[groups.of_row]
        else:
            mixed = np.lexsort((rng.random(len(groups.of_row)), groups.of_row))
            shuffled[:, groups.by_group] += self.within[:, mixed]
        return standardised(shuffled, self.shares)

    def inflation(self, block: Whole) -> NDArray[np.float64]:
        if not self.groups.repeats:
            return np.ones(len(block))
        squares = np.square(self.groups.sums(block)) / LENGTH**2
        within = 1 - (squares / self.groups.sizes).sum(axis=1)
        inflation = (1 - self.share_within) * squares.sum(axis=1) + self.share_within * within
        return np.maximum(inflation, 0.5)


def _beyond_chance(values: NDArray[np.float64]) -> float:
    return float(values.mean() + DEVIATIONS_BEYOND_CHANCE * values.std())


def weigh_columns(
    reader: Reader, target: Whole, parts: list[Whole], groups: Grouping, rng: np.random.Generator
) -> Evidence:
    """`parts` has the target of each fold, which is 0 outside its training rows."""
    columns = np.arange(len(reader.features))
    n_contrasts, n_rows = target.shape
    affordable = min(SHUFFLE_WORK // len(columns), SHUFFLED_VALUES) // target.size
    n_shuffles = min(max(affordable, FEWEST_SHUFFLES), MOST_SHUFFLES)
    shuffler = _Shuffler(target, groups)
    targets = np.concatenate([*parts, target, *(shuffler.draw(rng) for _ in range(n_shuffles))])
    by_fold = np.empty((len(parts), len(columns)), np.float32)

    strength, inflation, by_chance = np.empty(len(columns)), np.empty(len(columns)), np.empty(0)
    peaks, totals = np.zeros((2, 1 + n_shuffles))  # show a few strong columns, or many weak ones
    step = max(32, VALUES_IN_BLOCK // max(n_rows, len(targets)))
    for first in range(0, len(columns), step):
        part = slice(first, first + step)
        block = reader.read(columns[part])
        inflation[part] = shuffler.inflation(block)
        squares = np.square(targets @ block.T, dtype=np.float64).reshape(
            -1, n_contrasts, len(block)
        )
        strengths = squares.mean(axis=1) * (n_rows / LENGTH**4 / inflation[part])
        by_fold[:, part], strengths = np.split(strengths, [len(parts)])
        strength[part], by_chance = strengths[0], np.append(by_chance, strengths[1:])
        peaks = np.maximum(peaks, strengths.max(axis=1))
        totals += np.square(strengths).sum(axis=1)
        if len(by_chance) > CHANCE_STRENGTHS_KEPT:
            by_chance = np.partition(by_chance, -CHANCE_STRENGTHS_KEPT)[-CHANCE_STRENGTHS_KEPT:]
    order = descending(strength)
    bar = _beyond_chance(peaks[1:])
    stands_out = peaks[0] > bar or totals[0] > _beyond_chance(totals[1:])
    return Evidence(
        strength,
        inflation,
        order,
        by_fold,
        np.sort(by_chance),
        n_shuffles,
        n_contrasts,
        bar,
        bool(stands_out),
    )
