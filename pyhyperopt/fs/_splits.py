"""From `cv` to rows for training and testing. No group is ever on both sides."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._util import checks
from pyhyperopt.fs._sampling import sample_rows
from pyhyperopt.fs._table import Rows, Table
from pyhyperopt.fs._target import Target

Fold = tuple[NDArray[np.int32], NDArray[np.int32]]
ONE_PASS_ROWS = 7  # for each ordered pair of folds; with more, packing each fold is cheaper


@dataclass(frozen=True)
class Data:
    """A whole problem as the caller gave it."""

    table: Table
    target: Target
    groups: NDArray[np.int32] | None
    group_labels: NDArray[Any]  # by code


@dataclass(frozen=True)
class Splits:
    """`rows` of the table are in use; everything else here counts positions in `rows`.

    Without `folds`, each group (or each row, without `groups`) is left out in turn.
    """

    rows: Rows
    folds: list[Fold] | None
    groups: NDArray[np.int32] | None
    must_pool: bool = False

    @property
    def pooled(self) -> bool:
        """Whether predictions are scored together: when rows or groups are left out one by one."""
        if self.folds is None or self.must_pool:
            return True
        blocks = self.blocks
        return all((blocks[test] == blocks[test[0]]).all() for _, test in self.folds)

    def lack_variety(self, target: Target) -> bool:
        """Whether a test part misses a class or, in regression, has just one row."""
        if target.codes is None:
            return any(len(test) < 2 for _, test in self)
        codes = target.codes[self.rows]
        n_classes = len(np.unique(codes))
        return any(len(np.unique(codes[test])) < n_classes for _, test in self)

    @property
    def blocks(self) -> NDArray[np.int32]:
        """For each row, a number that it shares with the rows that must not predict it."""
        return np.arange(len(self.rows), dtype=np.int32) if self.groups is None else self.groups

    @property
    def fewest_training_rows(self) -> int:
        if self.folds is None:
            return len(self.rows) - int(np.bincount(self.blocks).max())
        return min(len(train) for train, _ in self.folds)

    @cached_property
    def one_pass_blocks(self) -> NDArray[np.int32] | None:
        """Each row's fold, if each fold trains on all the other rows in their order and the folds
        are small. k-NN then packs the rows once for all folds, and has each fold skip its own."""
        if self.folds is None:
            return self.blocks
        n_rows, n_folds = len(self.rows), len(self.folds)
        if n_rows > ONE_PASS_ROWS * n_folds * (n_folds - 1):
            return None
        blocks = np.full(n_rows, n_folds, np.int32)
        for number, (_, test) in enumerate(self.folds):
            blocks[test] = number
        for number, (train, test) in enumerate(self.folds):
            if (blocks[test] != number).any() or not np.array_equal(
                train, np.flatnonzero(blocks != number)
            ):
                return None
        return blocks

    def __iter__(self) -> Iterator[Fold]:
        if self.folds is not None:
            return iter(self.folds)
        blocks = self.blocks
        return (_fold(blocks == block) for block in np.unique(blocks))


def _fold(is_test: NDArray[np.bool_]) -> Fold:
    return np.flatnonzero(~is_test).astype(np.int32), np.flatnonzero(is_test).astype(np.int32)


def _deal(data: Data, rows: Rows, rng: np.random.Generator) -> NDArray[np.intp]:
    """A place for each row's group in a random order by class, so that every stretch or stride
    of places is stratified."""
    items = rows if data.groups is None else data.groups[rows]
    _, first_row, item_of_row = np.unique(items, return_index=True, return_inverse=True)
    order = rng.permutation(len(first_row))
    if data.target.codes is not None:
        order = order[np.argsort(data.target.codes[rows[first_row[order]]], kind="stable")]
    return np.argsort(order)[item_of_row]


def _k_folds(data: Data, rows: Rows, k: int, rng: np.random.Generator, name: str) -> list[Fold]:
    places = _deal(data, rows, rng)
    if k > places.max() + 1:
        what = "rows" if data.groups is None else "groups"
        raise ValueError(f"{name}={k} exceeds the {places.max() + 1} {what}. Use fewer folds.")
    return [_fold(places % k == fold) for fold in range(k)]


def _hold_out(data: Data, rows: Rows, share: float, rng: np.random.Generator) -> list[Fold]:
    places = _deal(data, rows, rng)
    n = int(places.max()) + 1
    n_test = min(max(round(share * n), 1), n - 1)
    return [_fold((places * n_test + int(rng.integers(n))) % n < n_test)]


def _indices(given: Any, n_rows: int, name: str) -> NDArray[np.int32]:
    indices = np.asarray(given)
    if indices.dtype == bool and indices.shape == (n_rows,):
        indices = np.flatnonzero(indices)
    if indices.ndim != 1 or not len(indices) or indices.dtype.kind not in "iu":
        raise ValueError(
            f"{name} has a split with {given!r:.60} on one side. Each must be (train, test), two "
            "non-empty arrays of row numbers."
        )
    if indices.min() < 0 or indices.max() >= n_rows:
        worst = indices.min() if indices.min() < 0 else indices.max()
        raise ValueError(f"{name} has the row number {worst}, but X has {n_rows} rows.")
    return indices.astype(np.int32)


def _listed(splits: Any, n_rows: int, name: str) -> list[Fold]:
    try:
        pairs = [(train, test) for train, test in splits]
    except (TypeError, ValueError) as error:
        if hasattr(splits, "gi_frame"):  # a splitter's own complaint
            raise
        raise TypeError(
            f"{name}={splits!r:.60} is not understood. Give a number of folds, a share to hold "
            "out, 'loo', a scikit-learn splitter, or a list of (train, test) row numbers."
        ) from error
    if not pairs:
        raise ValueError(f"{name} has no splits. A generator is spent after one use; give a list.")
    return [(_indices(train, n_rows, name), _indices(test, n_rows, name)) for train, test in pairs]


def _takes_groups(splitter: Any) -> bool:
    """scikit-learn's own splitters warn about groups that they ignore."""
    if not type(splitter).__module__.startswith("sklearn."):
        return True
    return bool(splitter.get_metadata_routing().consumes("split", ["groups"]))


def _from_splitter(
    splitter: Any, data: Data, rows: Rows, seed: int | None, name: str
) -> list[Fold]:
    splitter = deepcopy(splitter)  # a RandomState in it would give each caller other splits
    if getattr(splitter, "random_state", 0) is None and seed is not None:
        splitter.random_state = seed % 2**32  # or it would draw from NumPy's global generator
    extra = {}
    if data.groups is not None and _takes_groups(splitter):
        extra["groups"] = data.group_labels[data.groups[rows]]
    X = data.table.data if len(rows) == data.table.n_rows else data.table.rows(rows)
    return _listed(splitter.split(X, data.target.values[rows], **extra), len(rows), name)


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


def _check_apart(folds: list[Fold], groups: NDArray[np.int32], name: str) -> None:
    for train, test in folds:
        if np.isin(groups[test], groups[train]).any():
            raise ValueError(
                f"{name} puts rows of one group on both sides of a split, which leaks. Give a "
                "number of folds, or a splitter that keeps groups whole, such as GroupKFold."
            )


def reusable(cv: Any) -> Any:
    """`cv` in a form that can split several sets of rows."""
    if hasattr(cv, "test_fold"):  # a PredefinedSplit counts the rows of the whole table
        return list(cv.split())
    return list(cv) if isinstance(cv, Iterator) else cv


def _leaves_one_out(cv: Any, data: Data) -> bool:
    if isinstance(cv, str):
        return bool(checks.one_of("cv", cv, ("loo",)))
    kind = type(cv).__name__
    return kind == "LeaveOneOut" or (kind == "LeaveOneGroupOut" and data.groups is not None)


def make_splits(
    cv: Any, data: Data, rows: Rows, seed: int | None, max_rows: int | None = None, name: str = "cv"
) -> Splits:
    """Splits of `rows`, or of a sample of them. Without a seed, k folds are scikit-learn's."""
    rng = np.random.default_rng([seed or 0, 1])
    if isinstance(cv, Integral):
        cv = checks.whole(name, cv, 2)
        if seed is None and data.groups is None:
            from sklearn.model_selection import KFold, StratifiedKFold

            cv = KFold(cv) if data.target.codes is None else StratifiedKFold(cv)
    if data.groups is not None and len(np.unique(data.groups[rows])) < 2:
        raise ValueError("groups has only one group, so no split can keep it apart. Drop groups.")

    folds: list[Fold] | None = None
    if _leaves_one_out(cv, data) or isinstance(cv, Real):
        rows = sample_rows(data.target, rows, max_rows, rng)
        if isinstance(cv, int):
            folds = _k_folds(data, rows, cv, rng, name)
        elif isinstance(cv, Real):
            if not 0 < float(cv) < 1:
                raise ValueError(
                    f"{name}={cv} is neither a whole number of folds nor a share below 1."
                )
            folds = _hold_out(data, rows, float(cv), rng)
    else:
        if hasattr(cv, "split"):
            folds = _from_splitter(cv, data, rows, seed, name)
        else:
            folds = restricted(_listed(cv, data.table.n_rows, name), rows, data.table.n_rows, name)
        if data.groups is not None:
            _check_apart(folds, data.groups[rows], name)
        used = np.zeros(len(rows), bool)  # rows in no split are held out, even from the scaling
        for train, test in folds:
            used[train] = used[test] = True
        kept = sample_rows(data.target.take(rows), np.flatnonzero(used), max_rows, rng)
        folds, rows = restricted(folds, kept, len(rows), name), rows[kept]
    return Splits(rows, folds, None if data.groups is None else data.groups[rows])


def outer_splits(outer: Any, cv: Any, data: Data, seed: int, name: str) -> Splits:
    """Splits of all rows around searches that use `cv`. If that keeps to time, so do they."""
    n_rows = data.table.n_rows
    in_time = any(kind.__name__ == "TimeSeriesSplit" for kind in type(cv).__mro__)
    if in_time and isinstance(outer, Real) and float(outer) > 0:
        from sklearn.model_selection import TimeSeriesSplit

        if float(outer) < 1:
            cut = n_rows - max(1, round(float(outer) * n_rows))
            outer = [(np.arange(cut - cv.gap), np.arange(cut, n_rows))]
        else:
            outer = TimeSeriesSplit(checks.whole(name, outer, 2), gap=cv.gap)
    return make_splits(outer, data, np.arange(n_rows), seed, name=name)
