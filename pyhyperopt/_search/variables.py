"""Named variables. Each maps an interval of positions onto its values."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyhyperopt._native import core
from pyhyperopt._util import checks
from pyhyperopt._util.digests import stable_repr


@dataclass(frozen=True)
class _Range:
    low: float
    high: float
    log: bool = False

    def _check_order(self) -> None:
        if not self.low <= self.high:
            raise ValueError(f"{self} has low above high. Swap them.")
        if not math.isfinite(self.high - self.low):
            raise ValueError(f"{self} is not finite. Give both ends as finite numbers.")
        if checks.flag("log", self.log) and self.low <= 0:
            raise ValueError(f"{self} needs low above 0 for a log scale.")

    def _stretch(self, value: float) -> float:
        return math.log(value) if self.log else value


@dataclass(frozen=True)
class Real(_Range):
    """A number in a range.

    Parameters
    ----------
    low, high : float
        Both can occur.
    log : bool
        Search evenly by magnitude.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> space = {"rate": ph.Real(1e-5, 1, log=True)}
    >>> ph.optimize(lambda p: p["rate"], space, max_evals=200, seed=0).x
    {'rate': 1e-05}
    """

    _kind = "real"

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            object.__setattr__(self, end, checks.real(end, getattr(self, end)))
        self._check_order()

    def _interval(self) -> tuple[float, float]:
        return self._stretch(self.low), self._stretch(self.high)

    def _position(self, name: str, value: Any) -> float:
        return self._stretch(checks.real(name, value, self.low, self.high))

    def _scale(self) -> core.Scale:
        return core.Scale(self.low, self.high, self.log)


@dataclass(frozen=True)
class Integer(_Range):
    """A whole number in a range.

    Parameters
    ----------
    low, high : int
        Both can occur, and unless `log` each number is as likely.
    log : bool
        Search evenly by magnitude.
    step : int
        Only low, low + step and so on occur, up to `high`.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> space = {"width": ph.Integer(16, 256, step=16)}
    >>> ph.optimize(lambda p: abs(p["width"] - 100), space, seed=0).x
    {'width': 96}
    """

    step: int = field(default=1, kw_only=True)

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            object.__setattr__(self, end, checks.whole(end, getattr(self, end), -(2**51), 2**51))
        object.__setattr__(self, "step", checks.whole("step", self.step))
        self._check_order()
        if self.log and self.step > 1:
            raise ValueError(f"{self} has a step and a log scale. Drop one, or use a Choice.")

    def __repr__(self) -> str:  # checkpoints hold it, so a step of 1 stays unsaid
        step = f", step={self.step}" * (self.step > 1)
        return f"Integer(low={self.low}, high={self.high}, log={self.log!r}{step})"

    @property
    def _kind(self) -> str:
        return "log integer" if self.log else "integer"

    @property
    def _last(self) -> float:
        """Of the levels, which go up from `low` by 1."""
        return self.low + (self.high - self.low) // self.step

    def _interval(self) -> tuple[float, float]:
        margin = 0.5 if self.low < self._last else 0
        return self._stretch(self.low - margin), self._stretch(self._last + margin)

    def _position(self, name: str, value: Any) -> float:
        steps, rest = divmod(checks.whole(name, value, self.low, self.high) - self.low, self.step)
        if rest:
            raise ValueError(f"{name}={value!r} is not {self.low} plus a multiple of {self.step}.")
        return self._stretch(self.low + steps)

    def _scale(self) -> core.Scale:
        levels = range(int(self.low), int(self.high) + 1, self.step)
        return core.Scale(self.low, self._last, self.log, levels)


class Searchable:
    """Stands for many values, so it cannot be one."""


def _holds_variable(value: Any, depth: int = 8) -> bool:
    if depth and isinstance(value, dict | list | tuple | set | frozenset):
        inner = value.values() if isinstance(value, dict) else value
        return any(_holds_variable(each, depth - 1) for each in inner)
    return isinstance(value, _Range | Choice | Searchable)


def _equal(a: Any, b: Any) -> bool:
    arrays = isinstance(a, np.ndarray | np.generic) or isinstance(b, np.ndarray | np.generic)
    try:
        return np.array_equal(a, b) if arrays else bool(a == b or (a != a and b != b))  # or NaN
    except ValueError:  # they hold arrays, and so have no plain answer
        return stable_repr(a) == stable_repr(b)


def storable(value: Any) -> Any:
    """A variable's value as JSON can hold it: text, a number or None, and else its repr."""
    value = value.item() if isinstance(value, np.generic) else value
    return value if type(value) in (str, int, float, bool, type(None)) else stable_repr(value)


class Choice:
    """One of some values, whose order means nothing.

    Parameters
    ----------
    values : list
        Any objects but variables.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> ph.optimize(lambda p: len(p["loss"]), {"loss": ph.Choice(["entropy", "gini"])}).x
    {'loss': 'gini'}
    """

    _kind = "choice"

    def __init__(self, values: Iterable[Any]) -> None:
        if isinstance(values, str | bytes | set | frozenset):
            raise TypeError(f"Choice({values!r}) needs a list, so that the values have an order.")
        self.values = tuple(values)
        if not self.values:
            raise ValueError("Choice([]) has no values. Give at least one.")
        if _holds_variable([self.values, values]):  # a dict gives only its keys
            raise TypeError(
                f"{self!r:.80} holds a variable, which would never be searched. Give it a name of "
                "its own beside the Choice, and ignore it where it does not apply."
            )
        self._index = Integer(0, len(self.values) - 1)

    def __repr__(self) -> str:
        return f"Choice({list(self.values)!r})"

    def _interval(self) -> tuple[float, float]:
        return self._index._interval()

    def _position(self, name: str, value: Any) -> float:
        for index, candidate in enumerate(self.values):
            if candidate is value:
                return index
        for index, candidate in enumerate(self.values):  # 1 == True == 1.0, so types come first
            if type(candidate) is type(value) and _equal(candidate, value):
                return index
        stored = [stable_repr(each) for each in self.values]  # as a checkpoint has them
        if isinstance(value, str) and value in stored:
            return stored.index(value)
        for index, candidate in enumerate(self.values):
            if _equal(candidate, value):
                return index
        raise ValueError(f"{name}={value!r} is not one of {list(self.values)!r}.")

    def _scale(self) -> core.Scale:
        return core.Scale(0, len(self.values) - 1, False, self.values)


Variable = Real | Integer | Choice
