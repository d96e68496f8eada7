"""The usual test functions, evaluated in C.

Each takes the number of variables and an optional `shift`, which moves the optimum by one number
or by one for each variable. Compare algorithms on shifted functions: several are drawn towards
the origin, and an optimum there flatters them.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from pyhyperopt._native import core
from pyhyperopt._search.objective import NativeObjective
from pyhyperopt._util import checks

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from pyhyperopt._search.registry import Variant

MAX_VARIABLES = 100_000_000


class Function(NativeObjective):
    """A test function; call it on one point or on the rows of an array.

    Parameters
    ----------
    name : str
        The name of a function of this module.
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum, which must stay within the bounds.

    Attributes
    ----------
    bounds : ndarray of shape (n, 2)
        The usual box, which `optimize` takes when it is given no other.
    optimum : float
        The least value.
    argmin : ndarray of shape (n,)
        Where it is.

    Examples
    --------
    >>> from pyhyperopt.functions import Function
    >>> Function("sphere", 2, shift=1)([[1, 1], [4, 5]])
    array([ 0., 25.])
    """

    def __init__(self, name: str, n: int, shift: ArrayLike | None = None) -> None:
        known = core.benchmarks()
        lower, upper, argmin, minimum = known[checks.one_of("name", name, known)]
        self.name, self.n = name, checks.whole("n", n, 1, MAX_VARIABLES)
        if np.shape(0 if shift is None else shift) not in ((), (self.n,)):
            raise ValueError(f"shift={shift!r:.80} must be one number, or {self.n} numbers.")
        self.shift = None if shift is None else np.full(self.n, shift, np.float64)
        self.bounds = np.tile([lower, upper], (self.n, 1))
        self.argmin = np.full(self.n, argmin) + (0 if self.shift is None else self.shift)
        self.optimum = minimum * self.n
        if not ((self.argmin >= lower) & (self.argmin <= upper)).all():
            raise ValueError(
                f"shift={shift!r:.80} moves the optimum of {name} out of its bounds. "
                f"Use shifts from {lower - argmin:g} to {upper - argmin:g}."
            )
        self._native = core.Benchmark(name, self.n, self.shift)

    def __call__(self, x: ArrayLike) -> Any:
        points = np.ascontiguousarray(x, np.float64)
        if points.ndim > 2 or points.shape[-1] != self.n:
            raise ValueError(f"{self!r} takes {self.n} variables, but got shape {points.shape}.")
        return self._native.evaluate(points)

    def __repr__(self) -> str:
        return f"{self.name}({self.n}{'' if self.shift is None else ', shifted'})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self.name, self.n, self.shift)

    @contextmanager
    def _open(self, n_jobs: int | None, variant: Variant) -> Iterator[core.Objective]:
        yield self._native

    def _identity(self) -> Any:
        return self.name, self.n, None if self.shift is None else self.shift.tolist()


def sphere(n: int, shift: ArrayLike | None = None) -> Function:
    """The sum of squares.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from 0 in every variable.

    Returns
    -------
    Function
        With bounds from -5.12 to 5.12.

    Examples
    --------
    >>> from pyhyperopt.functions import sphere
    >>> round(sphere(2)([1, 2]), 3)
    5.0
    """
    return Function("sphere", n, shift)


def ellipsoid(n: int, shift: ArrayLike | None = None) -> Function:
    """A sum of squares with condition number 1e6.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from 0 in every variable.

    Returns
    -------
    Function
        With bounds from -5.12 to 5.12.

    Examples
    --------
    >>> from pyhyperopt.functions import ellipsoid
    >>> round(ellipsoid(2)([1, 2]), 3)
    4000001.0
    """
    return Function("ellipsoid", n, shift)


def rosenbrock(n: int, shift: ArrayLike | None = None) -> Function:
    """A narrow curved valley.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from 1 in every variable.

    Returns
    -------
    Function
        With bounds from -5 to 10.

    Examples
    --------
    >>> from pyhyperopt.functions import rosenbrock
    >>> round(rosenbrock(2)([1, 2]), 3)
    100.0
    """
    return Function("rosenbrock", n, shift)


def rastrigin(n: int, shift: ArrayLike | None = None) -> Function:
    """A bowl with a regular grid of local minima.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from 0 in every variable.

    Returns
    -------
    Function
        With bounds from -5.12 to 5.12.

    Examples
    --------
    >>> from pyhyperopt.functions import rastrigin
    >>> round(rastrigin(2)([1, 2]), 3)
    5.0
    """
    return Function("rastrigin", n, shift)


def ackley(n: int, shift: ArrayLike | None = None) -> Function:
    """A funnel in a rippled plain.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from 0 in every variable.

    Returns
    -------
    Function
        With bounds from -32.768 to 32.768.

    Examples
    --------
    >>> from pyhyperopt.functions import ackley
    >>> round(ackley(2)([1, 2]), 3)
    5.422
    """
    return Function("ackley", n, shift)


def griewank(n: int, shift: ArrayLike | None = None) -> Function:
    """A wide bowl with fine ripples.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from 0 in every variable.

    Returns
    -------
    Function
        With bounds from -600 to 600.

    Examples
    --------
    >>> from pyhyperopt.functions import griewank
    >>> round(griewank(2)([1, 2]), 3)
    0.917
    """
    return Function("griewank", n, shift)


def schwefel(n: int, shift: ArrayLike | None = None) -> Function:
    """Deceptive: the second-best minimum is far from the best.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from 420.969 in every variable.

    Returns
    -------
    Function
        With bounds from -500 to 500.

    Examples
    --------
    >>> from pyhyperopt.functions import schwefel
    >>> round(schwefel(2)([1, 2]), 3)
    835.149
    """
    return Function("schwefel", n, shift)


def levy(n: int, shift: ArrayLike | None = None) -> Function:
    """Many local minima of unequal depth.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from 1 in every variable.

    Returns
    -------
    Function
        With bounds from -10 to 10.

    Examples
    --------
    >>> from pyhyperopt.functions import levy
    >>> round(levy(2)([1, 2]), 3)
    0.125
    """
    return Function("levy", n, shift)


def zakharov(n: int, shift: ArrayLike | None = None) -> Function:
    """One minimum, with all variables coupled.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from 0 in every variable.

    Returns
    -------
    Function
        With bounds from -5 to 10.

    Examples
    --------
    >>> from pyhyperopt.functions import zakharov
    >>> round(zakharov(2)([1, 2]), 3)
    50.312
    """
    return Function("zakharov", n, shift)


def styblinski_tang(n: int, shift: ArrayLike | None = None) -> Function:
    """Two minima along each variable.

    Parameters
    ----------
    n : int
        The number of variables.
    shift : float or array_like of shape (n,), optional
        Moves the optimum from -2.90353 in every variable.

    Returns
    -------
    Function
        With bounds from -5 to 5.

    Examples
    --------
    >>> from pyhyperopt.functions import styblinski_tang
    >>> round(styblinski_tang(2)([1, 2]), 3)
    -24.0
    """
    return Function("styblinski_tang", n, shift)


ALL = (
    sphere,
    ellipsoid,
    rosenbrock,
    rastrigin,
    ackley,
    griewank,
    schwefel,
    levy,
    zakharov,
    styblinski_tang,
)
