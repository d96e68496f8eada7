"""Quaternion and octonion arithmetic on arrays of shape (..., 4) or (..., 8), with broadcasting.

The real part comes first. Octonions multiply by Cayley-Dickson:
(a, b)(c, d) = (ac - d*b, da + bc*).
"""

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
    """Multiply numbers. The product is not commutative, and for octonions not associative.

    Parameters
    ----------
    a, b : array_like of shape (..., k), k being 4 or 8
        The left and the right factors, both of one kind.

    Returns
    -------
    ndarray of shape (..., k)
        The products ab.

    Examples
    --------
    >>> from pyhyperopt.hypercomplex import multiply
    >>> multiply([0, 1, 0, 0], [0, 0, 1, 0])  # ij = k
    array([0., 0., 0., 1.])
    """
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
    """Negate the imaginary parts.

    Parameters
    ----------
    q : array_like of shape (..., k), k being 4 or 8
        Quaternions or octonions.

    Returns
    -------
    ndarray of shape (..., k)
        The conjugates.

    Examples
    --------
    >>> from pyhyperopt.hypercomplex import conjugate
    >>> conjugate([1, 2, 3, 4])
    array([ 1., -2., -3., -4.])
    """
    numbers = _numbers(q)
    out = np.empty(numbers.shape)
    core.conjugate(_rows(numbers), _rows(out))
    return out


def inverse(q: ArrayLike) -> NDArray[np.float64]:
    """Find the numbers whose products with `q` are 1.

    Parameters
    ----------
    q : array_like of shape (..., k), k being 4 or 8
        Quaternions or octonions.

    Returns
    -------
    ndarray of shape (..., k)
        ``conjugate(q) / norm(q) ** 2``; NaN for zero, which has no inverse.

    Examples
    --------
    >>> from pyhyperopt.hypercomplex import inverse
    >>> inverse([1, 1, 1, 1])
    array([ 0.25, -0.25, -0.25, -0.25])
    """
    numbers = _numbers(q)
    out = np.empty(numbers.shape)
    core.inverse(_rows(numbers), _rows(out))
    return out


def norm(q: ArrayLike, p: float = 2) -> Any:
    """Measure the size of numbers.

    Parameters
    ----------
    q : array_like of shape (..., k), k being 4 or 8
        Quaternions or octonions.
    p : float, default 2
        The order of the norm, from 1 to infinity.

    Returns
    -------
    ndarray of shape (...)
        The p-norm of the coefficients.

    Examples
    --------
    >>> from pyhyperopt.hypercomplex import norm
    >>> norm([[1, 1, 1, 1], [0, 3, 0, 4]])
    array([2., 5.])
    """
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
    p : float, default 2
        The order of the norm, from 1 to infinity.

    Returns
    -------
    ndarray of shape (...)
        ``lower + (upper - lower) * norm(q, p) / k ** (1 / p)``.

    Examples
    --------
    >>> from pyhyperopt.hypercomplex import span
    >>> span([[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 1, 1]], -10, 10)
    array([-10.,   0.,  10.])
    """
    numbers = _numbers(q)
    out = np.empty(np.broadcast_shapes(numbers.shape[:-1], np.shape(lower), np.shape(upper)))
    low, high = (np.broadcast_to(np.asarray(end, np.float64), out.shape) for end in (lower, upper))
    rows = _rows(np.broadcast_to(numbers, out.shape + numbers.shape[-1:]))
    core.span(rows, low.reshape(-1), high.reshape(-1), checks.real("p", p, 1), out.reshape(-1))
    return out[()]
