"""Whether whole numbers in y are amounts, such as counts, or the names of classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.cells import cells_of, runs_one_way
from pyhyperopt._data.table import Table

ALWAYS_CLASSES, FEW_CLASSES = 5, 20  # so few values lie in some order by chance or by design
MOST_ROWS, MOST_COLUMNS = 3000, 1000


def _share_in_order(table: Table, codes: NDArray[np.int32]) -> float | None:
    """Of what tells the values apart in X, the share that changes smoothly with their order.

    It is near 1 for amounts and near 0 for shuffled codes; None if nothing tells them apart.
    """
    cells = cells_of(table)
    features = np.arange(0, table.n_features, table.n_features // MOST_COLUMNS + 1)
    rows = np.random.default_rng(0).permutation(len(codes))[:MOST_ROWS]
    block = cells.block(features, rows)
    block = np.nan_to_num(block, posinf=0, neginf=0)
    if runs_one_way(codes):  # then a row counter follows their order, whatever they are
        block = block[~runs_one_way(block[:, np.argsort(rows)])]
    ordered = np.sort(block, axis=1)
    ranks = np.array(
        [
            a.searchsorted(b) + a.searchsorted(b, "right")
            for a, b in zip(ordered, block, strict=True)
        ],
        np.float64,
    ).reshape(block.shape)
    ranks -= len(rows)
    ranks /= np.maximum(ranks.std(axis=1, keepdims=True), 1e-9)

    _, present, counts = np.unique(codes[rows], return_inverse=True, return_counts=True)
    sums = np.add.reduceat(ranks[:, np.argsort(present)], np.cumsum(counts) - counts, axis=1)
    between, freedom = sums / np.sqrt(counts), len(counts) - 1
    degree = min(1 + len(counts) // 15, 3)
    places = 2 * (np.cumsum(counts) - counts / 2) / len(rows) - 1
    curves = np.linalg.qr(np.vander(places, degree + 1) * np.sqrt(counts)[:, None])[0]
    smooth, total = np.square(between @ curves).sum(axis=1), np.square(between).sum(axis=1)
    bar = 2 * np.log(1000 * max(len(block), 1))
    telling = (smooth > degree + bar) | (total > freedom + bar + np.sqrt(2 * freedom * bar))
    if not telling.any():
        return None
    chance = (len(rows) - total[telling]) / max(len(rows) - len(counts), 1)  # for one freedom
    beyond = (smooth[telling] - degree * chance).sum()
    return float(beyond / max((total[telling] - freedom * chance).sum(), beyond, 1e-9))


def _counted_like_amounts(distinct: NDArray[Any], counts: NDArray[np.intp]) -> bool:
    """Many classes are numbered from the start, or spaced out and equal by design. The counts of
    amounts rise and fall smoothly."""
    smooth = counts.var() > 2 * counts.mean() and np.diff(counts).var() < counts.var()
    if len(distinct) <= FEW_CLASSES:  # and thin out; classes may be numbered from the commonest
        return bool(smooth and counts.argmax() and counts[-1] <= max(2, counts.max() / 20))
    nearly_gapless = distinct[-1] - distinct[0] < 1.2 * len(distinct)
    numbered = nearly_gapless and distinct[0] in (0, 1)
    designed = not nearly_gapless and counts.var() < counts.mean() / 4
    return bool(smooth or not (counts.min() >= 2 and (numbered or designed)))


def looks_measured(table: Table, distinct: NDArray[Any], codes: NDArray[np.int32]) -> bool:
    if distinct.dtype.kind not in "fiu" or len(distinct) <= 2:
        return False
    counts = np.bincount(codes)
    if (distinct != np.round(distinct)).any() or counts.mean() < 1.5:
        return True
    if len(distinct) <= ALWAYS_CLASSES:
        return False
    share = _share_in_order(table, codes)
    if share is None or 0.4 < share < 0.75:
        return _counted_like_amounts(distinct, counts)
    return share >= 0.75
