"""Columns as whole numbers, whose inner products are exact in float32.

Every partial sum is a whole number below 2^24, so no BLAS library, thread count or instruction set
can round it differently and flip a rank.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.encoding import Encoded
from pyhyperopt._data.scaling import SCALERS
from pyhyperopt._data.target import Target

Whole = NDArray[np.float32]
Indices = NDArray[np.intp]

LENGTH = 4000.0  # of a standardised column; rounding must leave it under 2^12
MOST_CLASSES = 64  # further ones share a contrast


def descending(values: NDArray[Any]) -> Indices:
    return np.argsort(-values, kind="stable")


def standardised(block: NDArray[Any], shares: Any = 1) -> Whole:
    """Each row centred, stretched to its share of LENGTH and rounded; a constant one is zero."""
    centred = block - block.mean(axis=-1, keepdims=True, dtype=np.float64)
    length = np.sqrt(np.square(centred).sum(axis=-1, keepdims=True))
    centred *= shares * LENGTH / np.where(length > 0, length, 1)
    return np.rint(centred, out=centred).astype(np.float32)


def coarse(columns: Whole, per_deviation: float, most: int) -> Whole:
    """Standardised columns on a few levels, which leaves room for longer products."""
    levels = columns * np.float32(per_deviation * np.sqrt(columns.shape[-1]) / LENGTH)
    return np.clip(np.rint(levels, out=levels), -most, most, out=levels)


class Reader:
    """Some features as numbered columns. A category has one for each of its commonest levels."""

    def __init__(self, encoded: Encoded, features: Indices) -> None:
        self._encoded = encoded
        widths = np.clip(encoded.levels[features] - 1, 1, MOST_CLASSES)
        self.features = np.repeat(features, widths)
        self._levels = np.arange(len(self.features)) - np.repeat(np.cumsum(widths) - widths, widths)

    def read(self, columns: Indices) -> Whole:
        """Dense and standardised."""
        block = self._encoded.dense(self.features[columns])
        coded = self._encoded.levels[self.features[columns]] > 0
        block[coded] = block[coded] == self._levels[columns][coded, None]
        return standardised(block)


def _contrasts(target: Target) -> Whole:
    """The target as standardised columns: one for each class, largest first, or just one."""
    if target.outputs is not None:
        return np.concatenate(list(map(_contrasts, target.outputs)))[:MOST_CLASSES]
    if target.codes is None:
        values, origin, spread = SCALERS["auto"](target.values[None].copy(), len(target.values), 0)
        return standardised((values - origin) / np.where(spread > 0, spread, 1))
    counts = np.bincount(target.codes)
    places = np.argsort(descending(counts))[target.codes] % MOST_CLASSES
    n_classes = min(int(np.count_nonzero(counts)), MOST_CLASSES)
    members = places == np.arange(1 if n_classes == 2 else n_classes)[:, None]
    # Or one odd value in a class of one row would be the best correlation in the table.
    return standardised(members, np.sqrt(np.minimum(members.mean(axis=1) * n_classes, 1))[:, None])


def contrasts(target: Target, weights: NDArray[np.float64] | None) -> Whole:
    """A column's product with these follows its weighted covariance with the target."""
    plain = _contrasts(target)
    if weights is None:
        return plain
    centred = plain - np.average(plain, axis=1, weights=weights)[:, None]
    return standardised(centred * weights, shares_of_length(plain))


def shares_of_length(block: NDArray[Any]) -> NDArray[np.float64]:
    lengths = np.sqrt(np.square(block, dtype=np.float64).sum(axis=1, keepdims=True))
    return np.minimum(lengths / LENGTH, 1)
