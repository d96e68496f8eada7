"""Quaternion and octonion arithmetic on arrays of shape (..., 4) or (..., 8), with broadcasting.

The real part comes first. Octonions multiply by Cayley-Dickson:
(a, b)(c, d) = (ac - d*b, da + bc*).
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyhyperopt._native import core
from pyhyperopt._util import checks

__all__ = ["conjugate", "inverse", "multiply", "norm", "span"]


def _numbers(q: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(q, np.float64)
    if array.shape[-1:] not in ((4,), (8,)):
        raise ValueError(
            f"An array of shape {array.shape} holds neither quaternions nor octonions. "
            "Its last axis must have 4 or 8 coefficients."
        )
    return array


def _rows(array: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.ascontiguousarray(array).reshape(-1, array.shape[-1])


def multiply(a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
    """The product ab. It is not commutative, and for octonions not associative."""
    left, right = _numbers(a), _numbers(b)
    if left.shape[-1] != right.shape[-1]:
        raise ValueError(
            f"Shapes {left.shape} and {right.shape} mix quaternions (4 coefficients) and "
            "octonions (8). Pad the quaternions with four zeros."
        )
    left, right = np.broadcast_arrays(left, right)
    out = np.empty(left.shape)
    core.multiply(_rows(left), _rows(right), _rows(out))
    return out


def conjugate(q: ArrayLike) -> NDArray[np.float64]:
    """The numbers with their imaginary parts negated."""
    numbers = _numbers(q)
    out = np.empty(numbers.shape)
    core.conjugate(_rows(numbers), _rows(out))
    return out


def inverse(q: ArrayLike) -> NDArray[np.float64]:
    """``conjugate(q) / norm(q) ** 2``; NaN for zero, which has no inverse."""
    numbers = _numbers(q)
    out = np.empty(numbers.shape)
    core.inverse(_rows(numbers), _rows(out))
    return out


def norm(q: ArrayLike, p: float = 2) -> Any:
    """The p-norm of the coefficients, of shape (...); `p` is from 1 to infinity."""
    numbers = _numbers(q)
    out = np.empty(numbers.shape[:-1])
    core.norm(_rows(numbers), checks.real("p", p, 1), out.reshape(-1))
    return out[()]


def span(q: ArrayLike, lower: ArrayLike, upper: ArrayLike, p: float = 2) -> Any:
    """Map hypercomplex numbers to an interval by their norm.

    Parameters
    ----------
    q : array_like of shape (..., k), k being 4 or 8
        Numbers with coefficients in [0, 1].
    lower, upper : array_like
        Where the all-zero and the all-one number go.

    Returns
    -------
    ndarray of shape (...)
        ``lower + (upper - lower) * norm(q, p) / k ** (1 / p)``.
    """
    numbers = _numbers(q)
    out = np.empty(np.broadcast_shapes(numbers.shape[:-1], np.shape(lower), np.shape(upper)))
    low, high = (np.broadcast_to(np.asarray(end, np.float64), out.shape) for end in (lower, upper))
    rows = _rows(np.broadcast_to(numbers, out.shape + numbers.shape[-1:]))
    core.span(rows, low.reshape(-1), high.reshape(-1), checks.real("p", p, 1), out.reshape(-1))
    return out[()]
