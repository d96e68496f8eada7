"""What standardised columns add to each other, with no judge."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyhyperopt.fs.screening.whole_numbers import (
    LENGTH,
    Indices,
    Whole,
    shares_of_length,
    standardised,
)

GREEDY_STEPS = 60
NEAR_COPY = 0.95  # a correlation
LEAST_NEW_VARIANCE = 0.005  # below this share, rounding decides what a column adds


def correlations(columns: Whole, others: Whole) -> NDArray[np.float64]:
    return (columns @ others.T).astype(np.float64) / LENGTH**2


@dataclass(frozen=True)
class Stepwise:
    """The columns that each added more than chance, and what they leave of the target."""

    order: Indices
    residual: Whole


def stepwise(columns: Whole, target: Whole, bars: NDArray[np.float64]) -> Stepwise:
    """Forward least squares. `bars` is the strength that each column could reach by chance."""
    n_rows = target.shape[1]
    left = target.astype(np.float64)
    covariances, variances = correlations(target, columns), np.ones(len(columns))
    basis = np.empty((0, n_rows), np.float32)
    order: list[int] = []
    whole = np.square(shares_of_length(target)).mean()
    for step in range(min(GREEDY_STEPS, n_rows // 3)):
        fresh = variances > LEAST_NEW_VARIANCE
        gains = fresh * np.square(covariances).sum(axis=0) / np.where(fresh, variances, 1)
        best, unexplained = int(gains.argmax()), np.square(left).sum() / LENGTH**2
        by_chance = (n_rows - step) * gains[best] * whole <= bars[best] * unexplained
        if by_chance or unexplained < LEAST_NEW_VARIANCE / 10:
            break
        order.append(best)
        known = (correlations(basis, columns[best])[:, None] * basis).sum(axis=0)
        direction = standardised(columns[best] - known)
        basis = np.vstack([basis, direction])
        along, explained = correlations(columns, direction), correlations(target, direction)
        covariances -= explained[:, None] * along
        variances -= np.square(along)
        variances[best] = 0
        left -= explained[:, None] * direction
    return Stepwise(np.array(order, np.intp), standardised(left) if order else target)


def least_redundant(columns: Whole, strength: NDArray[np.floating]) -> Indices:
    """mRMR: each next column has the most strength for its correlation with those before it."""
    overlap, free = np.zeros(len(columns)), np.ones(len(columns), bool)
    order = []
    for step in range(min(GREEDY_STEPS, len(columns))):
        merit = np.sqrt(strength) / (overlap / max(step, 1) + 0.2)
        order.append(int(np.where(free, merit, -1).argmax()))
        free[order[-1]] = False
        overlap += np.abs(correlations(columns, columns[order[-1]]))
    return np.array(order, np.intp)


def repeats_earlier(columns: Whole) -> NDArray[np.bool_]:
    """Whether each column is nearly a copy of one before it, in any unit."""
    alike = np.abs(correlations(columns, columns)) > NEAR_COPY
    return np.asarray(np.tril(alike, -1).any(axis=1))
