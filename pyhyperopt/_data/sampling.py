"""Samples of tall tables that keep what is rare."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows

ROWS_KEPT_PER_CLASS = 100  # in a plain sample, so that a rare class stays visible
FEWEST_TESTED = 0.2  # the share of a sample that short test parts may take


def strata_of(sample: Sample) -> NDArray[np.integer] | None:
    """Classes; or, among amounts, the far values and the rest. Of several, a row's rarest."""
    if not sample.target.parts:
        return None
    strata, fewest, first = np.zeros(len(sample), np.intp), np.full(len(sample), np.inf), 0
    for part in sample.target.parts:
        codes = 1 * (part.values != part.tamed().values) if part.codes is None else part.codes
        counts = np.bincount(codes)
        strata = np.where(counts[codes] < fewest, first + codes, strata)
        fewest, first = np.minimum(fewest, counts[codes]), first + len(counts)
    return strata


def _drawn(
    places: Rows,
    strata: NDArray[np.integer] | None,
    limit: int,
    rng: np.random.Generator,
    weighted: bool,
) -> tuple[Rows, NDArray[np.float64]]:
    """At most `limit` of `places`, and their weights."""
    order, limit = rng.permutation(len(places)), min(limit, len(places))
    if strata is None:
        return places[order[:limit]], np.ones(limit)
    codes = strata[places[order]]
    counts = np.bincount(codes)
    rank = np.empty(len(places))
    starts = np.repeat(np.cumsum(counts) - counts, counts)
    rank[np.argsort(codes, kind="stable")] = np.arange(len(places)) - starts
    share = limit // int(np.count_nonzero(counts))
    assured = max(1, share // 2 if weighted else min(ROWS_KEPT_PER_CLASS, share // 20))
    turn = np.where(rank < assured, rank - assured, rank / counts[codes])
    kept = places[order[np.argsort(turn, kind="stable")[:limit]]]
    taken = np.bincount(strata[kept], minlength=len(counts))
    if not weighted or (np.abs(taken - counts * limit / len(places)) <= 1.5).all():
        return kept, np.ones(limit)
    return kept, (counts / np.maximum(taken, 1) * limit / len(places))[strata[kept]]


def thinned(
    sample: Sample, places: Rows, limit: int | None, rng: np.random.Generator, weighted: bool
) -> Sample:
    """At most `limit` of `places`, in their order, with what they leave of the folds.

    If `weighted`, half of them are shared out equally among the classes, and weights undo that.
    """
    if limit is None or len(places) <= limit:
        return sample.within(places)
    strata = strata_of(sample) if weighted or sample.target.task == "classification" else None
    tested = np.zeros(len(sample), bool)
    for _, test in sample.folds or ():
        tested[test] = True
    parts, tested = [(np.arange(len(places)), limit)], tested[places]
    if 0 < tested.mean() < FEWEST_TESTED:  # or the last days of a long series would be lost
        n_tested = min(int(tested.sum()), max(round(FEWEST_TESTED * limit), 1))
        parts = [(np.flatnonzero(tested), n_tested), (np.flatnonzero(~tested), limit - n_tested)]
    factors = np.zeros(len(sample))
    for part, n in parts:
        kept, weights = _drawn(places[part], strata, n, rng, weighted)
        factors[kept] = weights
    kept = places[factors[places] > 0]
    thin, weights = sample.within(kept), factors[kept]
    if (weights == 1).all():
        return thin
    return replace(thin, weights=weights if thin.weights is None else weights * thin.weights)
