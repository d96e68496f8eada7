"""The order in which the kernels get the rows."""

from __future__ import annotations

import numpy as np

from pyhyperopt.fs._splits import Splits, restricted
from pyhyperopt.fs._table import Rows


def reordered(splits: Splits, order: Rows, keep_fold_order: bool) -> Splits:
    """The same splits with `rows[order]` for rows. Folds keep their order or take that one."""
    groups = None if splits.groups is None else splits.groups[order]
    if splits.folds is None:
        return Splits(splits.rows[order], None, groups)
    folds = restricted(splits.folds, order, len(order), "cv")
    if not keep_fold_order:
        folds = [(np.sort(train), np.sort(test)) for train, test in folds]
    return Splits(splits.rows[order], folds, groups, splits.must_pool)


def laid_out(splits: Splits, seed: int | None) -> Splits:
    """The splits as the kernels read them fastest: the first fold's rows side by side.

    With a seed, rows are shuffled, so that distance ties do not follow the order of a file.
    """
    n = len(splits.rows)
    if seed is not None:
        splits = reordered(splits, np.random.default_rng([seed, 2]).permutation(n), False)
    if splits.folds is None or splits.one_pass_blocks is not None:
        return splits
    listed = np.concatenate([*splits.folds[0], np.arange(n)])
    return reordered(splits, listed[np.sort(np.unique(listed, return_index=True)[1])], True)
