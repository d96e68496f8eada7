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

    Attributes
    ----------
    bounds : ndarray of shape (n, 2)
    optimum : float
        The least value.
    argmin : ndarray of shape (n,)
        Where it is.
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
    """The sum of squares."""
    return Function("sphere", n, shift)


def ellipsoid(n: int, shift: ArrayLike | None = None) -> Function:
    """A sum of squares with condition number 1e6."""
    return Function("ellipsoid", n, shift)


def rosenbrock(n: int, shift: ArrayLike | None = None) -> Function:
    """A narrow curved valley."""
    return Function("rosenbrock", n, shift)


def rastrigin(n: int, shift: ArrayLike | None = None) -> Function:
    """A bowl with a regular grid of local minima."""
    return Function("rastrigin", n, shift)


def ackley(n: int, shift: ArrayLike | None = None) -> Function:
    """A funnel in a rippled plain."""
    return Function("ackley", n, shift)


def griewank(n: int, shift: ArrayLike | None = None) -> Function:
    """A wide bowl with fine ripples."""
    return Function("griewank", n, shift)


def schwefel(n: int, shift: ArrayLike | None = None) -> Function:
    """Deceptive: the second-best minimum is far from the best."""
    return Function("schwefel", n, shift)


def levy(n: int, shift: ArrayLike | None = None) -> Function:
    """Many local minima of unequal depth."""
    return Function("levy", n, shift)


def zakharov(n: int, shift: ArrayLike | None = None) -> Function:
    """One minimum, with all variables coupled."""
    return Function("zakharov", n, shift)


def styblinski_tang(n: int, shift: ArrayLike | None = None) -> Function:
    """Two minima along each variable."""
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
