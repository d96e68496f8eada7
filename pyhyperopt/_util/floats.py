"""Fitting float64 columns into the float32 of the kernels without losing their differences."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_ROWS = 2**24
OPF_MATRIX_BYTES = 256 * 2**20  # per thread; 8,000 training rows


def centres(columns: NDArray[Any]) -> NDArray[np.float64]:
    """A middling value of each row of `columns`. Being one of its values, it keeps whole numbers
    whole, and so ties tied."""
    sample = columns[:, :: max(1, columns.shape[1] // 31)]
    middle = sample.shape[1] // 2
    return np.partition(sample, middle, axis=1)[:, middle : middle + 1].astype(np.float64)


def magnitude(centred: NDArray[np.float64]) -> float:
    """The largest, short of a fill value such as 1e37, beside which all others would vanish."""
    sizes = np.abs(centred)
    usual = float(np.median(sizes[:, :: max(1, sizes.shape[1] // 31)], axis=1).max())
    return min(float(sizes.max()), 2.0**30 * usual or np.inf)


def unit_for(largest: float) -> float:
    """A power of two that takes `largest` near 2^30, where the squares of float32 numbers have
    room both ways. It changes no comparison."""
    return float(np.ldexp(1.0, min(30 - int(np.frexp(largest)[1]), 1000)))


def narrow(centred: NDArray[np.float64], unit: float) -> NDArray[np.float32]:
    """`centred` in the given unit, within the kernels' range. It is overwritten."""
    with np.errstate(over="ignore", under="ignore"):
        centred *= unit
        return np.clip(centred, -(2.0**50), 2.0**50, out=centred).astype(np.float32, order="C")


def check_rows(n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise ValueError(f"{n_rows:,} rows exceed the limit of {MAX_ROWS:,}. Use a sample of them.")
