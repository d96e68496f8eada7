"""Samples of tall tables that keep what is rare."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows

ROWS_KEPT_PER_CLASS = 100  # in a plain sample, so that a rare class stays visible


def _strata(sample: Sample) -> NDArray[np.integer] | None:
    """Classes; or, among amounts, the far values and the rest."""
    if not sample.target.parts:
        return None
    first = sample.target.parts[0]
    return (
        (first.values != first.tamed().values).astype(np.int32)
        if first.codes is None
        else first.codes
    )


def thinned(
    sample: Sample, places: Rows, limit: int | None, rng: np.random.Generator, weighted: bool
) -> Sample:
    """At most `limit` of `places`, in their order, with what they leave of the folds.

    If `weighted`, half of them are shared out equally among the classes, and weights undo that.
    """
    if limit is None or len(places) <= limit:
        return sample.within(places)
    order, strata = (
        rng.permutation(len(places)),
        _strata(sample) if weighted else sample.target.codes,
    )
    if strata is None:
        return sample.within(places[np.sort(order[:limit])])
    codes = strata[places[order]]
    counts = np.bincount(codes)
    rank = np.empty(len(places))
    starts = np.repeat(np.cumsum(counts) - counts, counts)
    rank[np.argsort(codes, kind="stable")] = np.arange(len(places)) - starts
    share = limit // int(np.count_nonzero(counts))
    assured = max(1, share // 2 if weighted else min(ROWS_KEPT_PER_CLASS, share // 20))
    turn = np.where(rank < assured, rank - assured, rank / counts[codes])
    kept = places[np.sort(order[np.argsort(turn, kind="stable")[:limit]])]
    taken, thin = np.bincount(strata[kept], minlength=len(counts)), sample.within(kept)
    if not weighted or (np.abs(taken - counts * limit / len(places)) <= 1.5).all():
        return thin
    weights = (counts / np.maximum(taken, 1) * limit / len(places))[strata[kept]]
    return replace(thin, weights=weights if thin.weights is None else weights * thin.weights)
