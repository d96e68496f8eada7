"""Named variables. Each maps an interval of positions onto its values."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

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
    """A number from `low` to `high`, both included; with `log`, searched evenly by magnitude."""

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            object.__setattr__(self, end, checks.real(end, getattr(self, end)))
        self._check_order()

    def interval(self) -> tuple[float, float]:
        return self._stretch(self.low), self._stretch(self.high)

    def position(self, name: str, value: Any) -> float:
        return self._stretch(checks.real(name, value, self.low, self.high))

    def value(self, position: float) -> float:
        if not self.log:
            return position
        first, last = self.interval()  # exp(log(x)) need not be x
        if position <= first or position >= last:
            return self.low if position <= first else self.high
        return min(max(math.exp(position), self.low), self.high)


@dataclass(frozen=True)
class Integer(_Range):
    """A whole number from `low` to `high`, both included, and each as likely unless `log`."""

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            object.__setattr__(self, end, checks.whole(end, getattr(self, end), -(2**51), 2**51))
        self._check_order()

    def interval(self) -> tuple[float, float]:
        margin = 0.5 if self.low < self.high else 0
        return self._stretch(self.low - margin), self._stretch(self.high + margin)

    def position(self, name: str, value: Any) -> float:
        return self._stretch(checks.whole(name, value, self.low, self.high))

    def value(self, position: float) -> int:
        nearest = round(math.exp(position) if self.log else position)
        return int(min(max(nearest, self.low), self.high))


class Choice:
    """One of the given values, which may be any objects."""

    def __init__(self, values: Iterable[Any]) -> None:
        if isinstance(values, str | bytes | set | frozenset):
            raise TypeError(f"Choice({values!r}) needs a list, so that the values have an order.")
        self.values = tuple(values)
        if not self.values:
            raise ValueError("Choice([]) has no values. Give at least one.")
        self._index = Integer(0, len(self.values) - 1)

    def __repr__(self) -> str:
        return f"Choice({list(self.values)!r})"

    def interval(self) -> tuple[float, float]:
        return self._index.interval()

    def position(self, name: str, value: Any) -> float:
        for index, candidate in enumerate(self.values):  # 1 == True == 1.0, so types come first
            if candidate is value or (type(candidate) is type(value) and candidate == value):
                return index
        stored = [stable_repr(each) for each in self.values]  # as a checkpoint has them
        if isinstance(value, str) and value in stored:
            return stored.index(value)
        if value not in self.values:
            raise ValueError(f"{name}={value!r} is not one of {list(self.values)!r}.")
        return self.values.index(value)

    def value(self, position: float) -> Any:
        return self.values[self._index.value(position)]


Variable = Real | Integer | Choice
