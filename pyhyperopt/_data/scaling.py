"""Scaling. Blocks are (columns, rows); only the first `n_fit` rows decide how they are scaled,
together with `hidden` more zeros that a sparse column leaves out.

Each scaler returns numbers with an origin and a spread for each column, and the scaled values are
(numbers - origin) / spread. Native fitness ignores the origin, which changes no distance.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Block = NDArray[np.float64]
Scaled = tuple[Block, Block, Block]

FAR_OUT = 15.0  # interquartile ranges beyond a quartile
RANK_SHRINK = 1.5  # gives ranks about the deviation of a bell-shaped column after min-max


def _unscaled(block: Block, n_fit: int, hidden: int = 0) -> Scaled:
    return block, np.zeros((len(block), 1)), np.ones((len(block), 1))


def _minmax(block: Block, n_fit: int, hidden: int = 0) -> Scaled:
    lowest = block[:, :n_fit].min(axis=1, keepdims=True)
    return block, lowest, block[:, :n_fit].max(axis=1, keepdims=True) - lowest


def _standard(block: Block, n_fit: int, hidden: int = 0) -> Scaled:
    _, lowest, width = _minmax(block, n_fit)
    unit = np.where(width > 0, width, 1)  # in which squares cannot overflow
    shares, zero = (block[:, :n_fit] - lowest) / unit, -lowest / unit if hidden else 0
    mean = (shares.sum(axis=1, keepdims=True) + hidden * zero) / (n_fit + hidden)
    squares = ((shares - mean) ** 2).sum(axis=1, keepdims=True) + hidden * (zero - mean) ** 2
    deviation = np.sqrt(squares / (n_fit + hidden))
    return block, lowest + width * mean, width * deviation


def _rank(block: Block, n_fit: int, hidden: int = 0) -> Scaled:
    """Mid-ranks among the fitted rows, from 0 to 1."""
    ranks = np.empty_like(block)
    for out, column, known in zip(ranks, block, np.sort(block[:, :n_fit], axis=1), strict=True):
        out[:] = known.searchsorted(column) + known.searchsorted(column, "right")
    if hidden:
        ranks += hidden * (np.sign(block) + 1)
    return _minmax(ranks, n_fit)


def _has_far_values(ordered: Block) -> NDArray[np.bool_]:
    """By quartiles; where one value fills the middle half, by those of the other values."""
    n = ordered.shape[1]
    quarter = (n - 1) // 4
    least, low, high, most = ordered[:, [0, quarter, n - 1 - quarter, n - 1]].T
    tied = np.flatnonzero(low == high)
    below = np.count_nonzero(ordered[tied] < low[tied, None], axis=1)
    above = np.count_nonzero(ordered[tied] > low[tied, None], axis=1)
    low[tied] = ordered[tied, np.minimum((below + 2) // 4, quarter)]
    high[tied] = ordered[tied, n - 1 - (above + 2) // 4]
    return np.asarray(np.maximum(most - high, low - least) > FAR_OUT * (high - low))


def _auto(block: Block, n_fit: int, hidden: int = 0) -> Scaled:
    """Min-max, but ranks where a few far values would squeeze all the others together."""
    ordered = np.sort(block[:, :n_fit], axis=1)
    far = _has_far_values(ordered)
    block[far] = _rank(block[far], n_fit, hidden)[0]
    block, origin, spread = _minmax(block, n_fit)
    spread[far] *= RANK_SHRINK
    return block, origin, spread


SCALERS: dict[str | None, Callable[[Block, int, int], Scaled]] = {
    "auto": _auto,
    "minmax": _minmax,
    "standard": _standard,
    "rank": _rank,
    None: _unscaled,
}
