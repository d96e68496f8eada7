"""Cheap orders of standardised columns, each good for another kind of table."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.chunks import VALUES_IN_BLOCK
from pyhyperopt.fs.screening.whole_numbers import (
    LENGTH,
    Indices,
    Whole,
    coarse,
    descending,
    shares_of_length,
    standardised,
)

GREEDY_STEPS = 60
LEAST_NEW_VARIANCE = 0.005  # below this share, rounding decides what a column adds
COPY_CORRELATION = 0.995


def _correlations(columns: Whole, others: Whole) -> NDArray[np.float64]:
    return (columns @ others.T).astype(np.float64) / LENGTH**2


@dataclass(frozen=True)
class Stepwise:
    """The first `n_passed` of `order` each added more than chance, and leave `residual`."""

    order: Indices
    n_passed: int
    residual: Whole


def stepwise(columns: Whole, target: Whole, bars: NDArray[np.float64]) -> Stepwise:
    """Forward least squares. `bars` is the strength that each column could reach by chance."""
    n_rows = target.shape[1]
    left, residual = target.astype(np.float64), target
    covariances, variances = _correlations(target, columns), np.ones(len(columns))
    basis = np.empty((0, n_rows), np.float32)
    order: list[int] = []
    n_passed, whole = 0, np.square(shares_of_length(target)).mean()
    for step in range(min(GREEDY_STEPS, n_rows // 3)):
        fresh = variances > LEAST_NEW_VARIANCE
        gains = fresh * np.square(covariances).sum(axis=0) / np.where(fresh, variances, 1)
        best, unexplained = int(gains.argmax()), np.square(left).sum() / LENGTH**2
        if not gains[best] or unexplained < LEAST_NEW_VARIANCE / 10:
            break
        order.append(best)
        known = (_correlations(basis, columns[best])[:, None] * basis).sum(axis=0)
        direction = standardised(columns[best] - known)
        basis = np.vstack([basis, direction])
        along, explained = _correlations(columns, direction), _correlations(target, direction)
        covariances -= explained[:, None] * along
        variances -= np.square(along)
        variances[best] = 0
        left -= explained[:, None] * direction
        if n_passed == step and (n_rows - step) * gains[best] * whole > bars[best] * unexplained:
            n_passed, residual = step + 1, standardised(left)
    return Stepwise(np.array(order, np.intp), n_passed, residual)


def least_redundant(columns: Whole, strength: NDArray[np.float64]) -> Indices:
    """mRMR: each next column has the most strength for its correlation with those before it."""
    overlap, free = np.zeros(len(columns)), np.ones(len(columns), bool)
    order = []
    for step in range(min(GREEDY_STEPS, len(columns))):
        merit = np.sqrt(strength) / (overlap / max(step, 1) + 0.2)
        order.append(int(np.where(free, merit, -1).argmax()))
        free[order[-1]] = False
        overlap += np.abs(_correlations(columns, columns[order[-1]]))
    return np.array(order, np.intp)


def repeats_earlier(columns: Whole) -> NDArray[np.bool_]:
    """Whether each column is all but a copy of one before it."""
    alike = np.abs(_correlations(columns, columns)) > COPY_CORRELATION
    return np.asarray(np.tril(alike, -1).any(axis=1))


def relief(columns: Whole, target: Whole, neighbors: NDArray[np.int32]) -> Indices:
    """Relief: first come the columns in which neighbours differ most when their targets do."""
    n_rows, k = neighbors.shape
    rows, others = np.repeat(np.arange(n_rows), k), neighbors.ravel()
    rows, others = rows[others >= 0], others[others >= 0]
    unlike = np.square(target[:, rows] - target[:, others], dtype=np.float64).sum(axis=0)
    unlike = np.sign(unlike) if len(target) > 1 else np.sqrt(unlike)  # classes are equally far
    weights = coarse(standardised(unlike), 8, 100)
    levels = np.ascontiguousarray(coarse(columns, 8, 31).astype(np.int8).T)
    merit, spread = np.zeros(len(columns)), np.zeros(len(columns))
    step = min(max(VALUES_IN_BLOCK // len(columns), 16), 2048)  # few enough to stay exact
    for first in range(0, len(rows), step):
        part = slice(first, first + step)
        gaps = np.abs(levels[rows[part]] - levels[others[part]]).astype(np.float32)
        merit += weights[part] @ gaps
        spread += np.ones(len(gaps), np.float32) @ gaps
    return descending(merit - weights.mean(dtype=np.float64) * spread)
