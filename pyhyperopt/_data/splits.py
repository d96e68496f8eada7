"""From `cv` to rows for training and testing. No group is ever on both sides."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Fold, Sample, fold_of, restricted
from pyhyperopt._data.sampling import strata_of, thinned
from pyhyperopt._util import checks


def _deal(sample: Sample, rng: np.random.Generator) -> NDArray[np.intp]:
    """A place for each row's group in a random order by class, so that every stretch or stride
    of places is stratified."""
    items = sample.rows if sample.groups is None else sample.groups
    _, first_row, item_of_row = np.unique(items, return_index=True, return_inverse=True)
    order = rng.permutation(len(first_row))
    codes: Any = sample.target.parts[0].codes if sample.target.parts else None
    if sample.target.task == "classification":
        codes = strata_of(sample)
    if codes is not None:
        order = order[np.argsort(codes[first_row[order]], kind="stable")]
    return np.argsort(order)[item_of_row]


def _k_folds(sample: Sample, k: int, rng: np.random.Generator, name: str) -> list[Fold]:
    places = _deal(sample, rng)
    if k > places.max() + 1:
        what = "rows" if sample.groups is None else "groups"
        raise ValueError(f"{name}={k} exceeds the {places.max() + 1} {what}. Use fewer folds.")
    return [fold_of(places % k == fold) for fold in range(k)]


def _hold_out(sample: Sample, share: float, rng: np.random.Generator, name: str) -> list[Fold]:
    if not 0 < share < 1:
        raise ValueError(f"{name}={share} is neither a whole number of folds nor a share below 1.")
    places = _deal(sample, rng)
    n = int(places.max()) + 1
    n_test = min(max(round(share * n), 1), n - 1)
    return [fold_of((places * n_test + int(rng.integers(n))) % n < n_test)]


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


def _from_splitter(splitter: Any, sample: Sample, seed: int | None, name: str) -> list[Fold]:
    splitter = deepcopy(splitter)  # a RandomState in it would give each caller other splits
    if getattr(splitter, "random_state", 0) is None and seed is not None:
        splitter.random_state = seed % 2**32  # or it would draw from NumPy's global generator
    extra = {}
    if sample.groups is not None and _takes_groups(splitter):
        given = sample.given_groups
        extra["groups"] = sample.groups if given is None else given[sample.rows]
    table = sample.table
    X = table.data if len(sample) == table.n_rows else table.rows(sample.rows)
    try:
        return _listed(splitter.split(X, sample.target.values, **extra), len(sample), name)
    except ValueError as error:
        if len(sample) < table.n_rows:
            error.add_note(
                f"{name} was given {len(sample):,} of the {table.n_rows:,} rows: the others are "
                "held out, or have no weight. Use fewer or smaller splits."
            )
        raise


def _kept_apart(folds: list[Fold], sample: Sample, name: str) -> list[Fold]:
    """The caller's groups must be apart already. Relatives found by us leave the train side."""
    if sample.groups is None:
        return folds
    given = (
        None
        if sample.given_groups is None
        else np.unique(sample.given_groups[sample.rows], return_inverse=True)[1]
    )
    if given is not None and any(np.isin(given[test], given[train]).any() for train, test in folds):
        raise ValueError(
            f"{name} puts rows of one group on both sides of a split, which leaks. Give a "
            "number of folds, or a splitter that keeps groups whole, such as GroupKFold."
        )
    groups = sample.groups
    purged = [(train[~np.isin(groups[train], groups[test])], test) for train, test in folds]
    if any(
        2 * len(left) < len(train) for (left, _), (train, _) in zip(purged, folds, strict=True)
    ) and (sample.id_columns and given is None):
        subject = sample.table.names[sample.id_columns[0]]
        raise ValueError(
            f"{name} puts rows of one {subject!r} on both sides of a split, which leaks. Give a "
            "number of folds, or GroupKFold; if the column is a feature, name it in keep."
        )
    if not all(len(train) for train, _ in purged):
        raise ValueError(
            f"Every training row of a split of {name} is a copy of a test row. Drop the copies."
        )
    return purged


def keeps_to_time(cv: Any) -> bool:
    return any(kind.__name__ == "TimeSeriesSplit" for kind in type(cv).__mro__)


def reusable(cv: Any) -> Any:
    """`cv` in a form that can split several sets of rows."""
    if hasattr(cv, "test_fold"):  # a PredefinedSplit counts the rows of the whole table
        return list(cv.split())
    return list(cv) if isinstance(cv, Iterator) else cv


def _leaves_one_out(cv: Any, sample: Sample) -> bool:
    if isinstance(cv, str):
        return bool(checks.one_of("cv", cv, ("loo",)))
    kind = type(cv).__name__
    return kind == "LeaveOneOut" or (kind == "LeaveOneGroupOut" and sample.groups is not None)


def split(
    sample: Sample,
    cv: Any,
    seed: int | None,
    max_rows: int | None = None,
    *,
    name: str = "cv",
    weighted: bool = True,
) -> Sample:
    """The sample, or `max_rows` of it, with folds. Without a seed, k folds are scikit-learn's."""
    rng = np.random.default_rng([seed or 0, 1])
    if isinstance(cv, Integral):
        cv = checks.whole(name, cv, 2)
        if seed is None and sample.groups is None:
            from sklearn.model_selection import KFold, StratifiedKFold

            cv = KFold(cv) if sample.target.codes is None else StratifiedKFold(cv)
    if sample.groups is not None and sample.n_blocks < 2:
        raise ValueError("groups has only one group, so no split can keep it apart. Drop groups.")

    if _leaves_one_out(cv, sample) or isinstance(cv, Real):
        sample = thinned(sample, np.arange(len(sample)), max_rows, rng, weighted)
        if isinstance(cv, int):
            return replace(sample, folds=_k_folds(sample, cv, rng, name))
        if isinstance(cv, Real):
            return replace(sample, folds=_hold_out(sample, float(cv), rng, name))
        return sample
    if hasattr(cv, "split"):
        folds = _from_splitter(cv, sample, seed, name)
    else:
        n_rows = sample.table.n_rows
        folds = restricted(_listed(cv, n_rows, name), sample.rows, n_rows, name)
    folds = _kept_apart(folds, sample, name)
    used = np.zeros(len(sample), bool)  # rows in no split are held out, even from the scaling
    for train, test in folds:
        used[train] = used[test] = True
    return thinned(replace(sample, folds=folds), np.flatnonzero(used), max_rows, rng, weighted)


def outer_split(sample: Sample, outer: Any, cv: Any, seed: int, name: str) -> Sample:
    """Folds around searches that use `cv`. If that keeps to time, so do they."""
    n_rows = len(sample)
    if keeps_to_time(cv) and isinstance(outer, Real) and float(outer) > 0:
        from sklearn.model_selection import TimeSeriesSplit

        if float(outer) < 1:
            cut = n_rows - max(1, round(float(outer) * n_rows))
            outer = [(np.arange(cut - cv.gap), np.arange(cut, n_rows))]
        else:
            outer = TimeSeriesSplit(checks.whole(name, outer, 2), gap=cv.gap)
    return split(sample, outer, seed, name=name).with_weight()
