"""Some rows of a problem, with their groups and splits."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.table import Rows, Table
from pyhyperopt._data.target import Target

Fold = tuple[NDArray[np.int32], NDArray[np.int32]]


@dataclass(frozen=True, eq=False)
class Sample:
    """`rows` of `table`. The target, groups, weights and folds all count places in `rows`.

    Without `folds`, each group (or each row, without `groups`) is left out in turn. Rows past the
    first `n_fit` are held out, even from filling and scaling.
    """

    table: Table
    rows: Rows
    target: Target
    groups: NDArray[np.int32] | None
    given_groups: NDArray[Any] | None = None  # the caller's labels, for all the table's rows
    weights: NDArray[np.float64] | None = None
    vouched_for: tuple[int, ...] = ()  # columns that are features, however they look
    id_columns: tuple[int, ...] = ()  # they name subjects that have several rows
    muted: tuple[int, ...] = ()  # identifiers, which no judge may read
    notes: tuple[str, ...] = ()  # on groups that the caller did not give
    in_time_order: bool = False
    folds: list[Fold] | None = None
    must_pool: bool = False
    n_fit: int | None = None
    derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: Rows) -> Sample:
        """Some of the rows, in that order, with no folds."""
        return replace(
            self,
            rows=self.rows[places],
            target=self.target.take(places),
            groups=None if self.groups is None else self.groups[places],
            weights=None if self.weights is None else self.weights[places],
            folds=None,
            must_pool=False,
        )

    def within(self, places: Rows, name: str = "cv") -> Sample:
        """As `take`, with what those rows leave of the folds."""
        folds = None if self.folds is None else restricted(self.folds, places, len(self), name)
        return replace(self.take(places), folds=folds, must_pool=self.must_pool)

    def with_weight(self) -> Sample:
        """Without the rows that weigh nothing."""
        if self.weights is None or self.weights.all():
            return self
        return self.within(np.flatnonzero(self.weights))

    def unfolded(self) -> Sample:
        return self if self.folds is None else replace(self, folds=None, must_pool=False)

    def tamed(self) -> Sample:
        target = self.target.tamed()
        return self if target is self.target else replace(self, target=target)

    def held_out(self, train: Rows, test: Rows) -> Sample:
        """One fold, whose test rows take no part in anything that is fitted."""
        if np.isin(test, train).any():
            raise ValueError("A split has rows on both sides, so its test rows are not held out.")
        fold = np.split(np.arange(len(train) + len(test), dtype=np.int32), [len(train)])
        both = self.take(np.concatenate([train, test]))
        return replace(both, folds=[(fold[0], fold[1])], n_fit=len(train))

    @property
    def blocks(self) -> NDArray[np.int32]:
        """For each row, a number that it shares with the rows that must not predict it."""
        return np.arange(len(self), dtype=np.int32) if self.groups is None else self.groups

    @property
    def n_blocks(self) -> int:
        return len(self) if self.groups is None else int(np.count_nonzero(np.bincount(self.groups)))

    def splits(self) -> Iterator[Fold]:
        if self.folds is not None:
            return iter(self.folds)
        blocks = self.blocks
        return (fold_of(blocks == block) for block in np.unique(blocks))

    @cached_property
    def pooled(self) -> bool:
        """Whether predictions are scored together: when rows or groups are left out one by one."""
        if self.folds is None or self.must_pool:
            return True
        blocks = self.blocks
        return all((blocks[test] == blocks[test[:1]]).all() for _, test in self.folds)

    def lacks_variety(self) -> bool:
        """Whether a test part misses a class or, in regression, has just one row."""
        if self.target.task != "classification":
            return any(len(test) < 2 for _, test in self.splits())
        outputs: list[Any] = [part.codes for part in self.target.parts]
        return any(
            len(np.unique(codes[test])) < n_classes
            for codes, n_classes in ((each, len(np.unique(each))) for each in outputs)
            for _, test in self.splits()
        )

    @property
    def fewest_training_rows(self) -> int:
        if self.folds is None:
            return len(self) - int(np.bincount(self.blocks).max())
        return min(len(train) for train, _ in self.folds)


def fold_of(is_test: NDArray[np.bool_]) -> Fold:
    return np.flatnonzero(~is_test).astype(np.int32), np.flatnonzero(is_test).astype(np.int32)


def restricted(folds: list[Fold], kept: Rows, n_before: int, name: str) -> list[Fold]:
    """The folds on the rows `kept` alone, renumbered."""
    place = np.full(n_before, -1, np.int32)
    place[kept] = np.arange(len(kept))
    moved = [(place[train], place[test]) for train, test in folds]
    left = [(train[train >= 0], test[test >= 0]) for train, test in moved]
    left = [(train, test) for train, test in left if len(train) and len(test)]
    if not left:
        raise ValueError(f"No split of {name} has both sides among the rows that are searched.")
    return left
