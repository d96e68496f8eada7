"""Stratified samples of tall tables."""

from __future__ import annotations

import numpy as np

from pyhyperopt._data.table import Rows
from pyhyperopt._data.target import Target

ROWS_KEPT_PER_CLASS = 100  # so that a rare class stays visible


def stratified(target: Target, rows: Rows, limit: int | None, rng: np.random.Generator) -> Rows:
    """At most `limit` of `rows`, in their order, stratified by class."""
    if limit is None or len(rows) <= limit:
        return rows
    order = rng.permutation(len(rows))
    if target.codes is not None:
        codes = target.codes[rows[order]]
        counts = np.bincount(codes)
        by_class = np.argsort(codes, kind="stable")
        rank = np.empty(len(rows))
        rank[by_class] = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
        assured = max(1, min(ROWS_KEPT_PER_CLASS, limit // (20 * int(np.count_nonzero(counts)))))
        turn = np.where(rank < assured, rank - assured, rank / counts[codes])
        order = order[np.argsort(turn, kind="stable")]
    return rows[np.sort(order[:limit])]
