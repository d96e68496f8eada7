"""Holding a user's own optimiser to the budget that the others get."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyhyperopt._search.binary import ALWAYS, Binary
from pyhyperopt._search.domain import Domain
from pyhyperopt.study._entrants import wanted_arguments

USUAL_AGENTS = 30  # turns max_iter into evaluations where n_agents is not given
UNLIMITED = 2**31 - 1


class BudgetSpent(BaseException):
    """Ends a user's optimiser; `except Exception` in its code does not catch it."""


def evaluations_allowed(settings: Mapping[str, Any], usual: int) -> int:
    """The budget in evaluations. An iteration is one for each agent, as is the first population."""
    limits = []
    if settings.get("max_evals") is not None:
        limits.append(settings["max_evals"])
    if settings.get("max_iter") is not None:
        limits.append((settings.get("n_agents") or USUAL_AGENTS) * (settings["max_iter"] + 1))
    return int(min(limits, default=usual if settings.get("max_time") is None else UNLIMITED))


def _subset(limits: Binary, position: NDArray[np.float64]) -> NDArray[np.bool_]:
    mask = position > 0.5
    try:
        limits.starts(mask)
    except ValueError:
        size = int(np.count_nonzero(mask & (limits.unit_of != ALWAYS)))
        return limits.prefixes(np.argsort(-position, kind="stable"), [size])[0]
    return mask


class Objective:
    """What a study hands your own optimiser: call it on a point, and minimise what it returns.

    It counts the calls, remembers the best point, and ends your optimiser at the first call past
    the budget. Points are clipped to the bounds. For a data set a point is a mask over the columns
    that all entrants search, or positions in [0, 1] that keep a column above 0.5. A subset that
    breaks the limits is repaired by position, and its value is the one that the others minimise.

    Attributes
    ----------
    bounds : ndarray of shape (n, 2)
    max_evals, nfev : int
        The budget, and how much of it is spent.
    """

    def __init__(
        self,
        value_of: Callable[[NDArray[Any]], float],
        domain: Domain,
        max_evals: int,
        max_time: float | None = None,
        target: float | None = None,
    ) -> None:
        config = domain.config()
        self._lower = np.zeros(domain.length) if domain.masks else config["lower"]
        self._upper = np.ones(domain.length) if domain.masks else config["upper"]
        self.bounds = np.column_stack([self._lower, self._upper])
        self.max_evals, self.nfev = max_evals, 0
        self._value_of, self._domain, self._budget = value_of, domain, max_evals
        self._deadline = time.monotonic() + (max_time or math.inf)
        self._target = -math.inf if target is None else target
        self._best: NDArray[Any] | None = None
        self._history: list[tuple[int, float]] = []
        self._error: Exception | None = None
        # It also keeps copies, which would count nothing, from going to workers.
        self._lock = threading.Lock()

    def __call__(self, x: ArrayLike) -> Any:
        """The value of a point, or an array with that of each row."""
        points = np.asarray(x, np.float64)
        if points.ndim not in (1, 2) or points.shape[-1] != self._domain.length:
            raise ValueError(
                f"The point has shape {points.shape}. Give rows of {self._domain.length} numbers."
            )
        with self._lock:
            return self._one(points) if points.ndim == 1 else np.array(list(map(self._one, points)))

    def _one(self, position: NDArray[np.float64]) -> float:
        best = self._history[-1][1] if self._history else math.inf
        late = self.nfev and time.monotonic() > self._deadline
        if self.nfev >= self._budget or late or best <= self._target:
            raise BudgetSpent
        self.nfev += 1
        if np.isnan(position).any():
            return math.inf
        point = (
            _subset(self._domain, position)
            if isinstance(self._domain, Binary)
            else position.clip(self._lower, self._upper)
        )
        try:
            value = self._value_of(point.copy())
        except Exception as error:
            self._error = error  # some libraries swallow it
            raise
        if value < best or (self._best is None and value == best):
            self._best = point
            self._history.append((self.nfev, value))
        return math.inf if math.isnan(value) else value

    def _run(
        self, optimizer: Any, seed: int, starts: Iterable[NDArray[Any]] = ()
    ) -> tuple[NDArray[Any], list[tuple[int, float]]]:
        """The best point that is evaluated, whatever `optimizer` returns, and the history."""
        try:
            for start in starts:
                self(start)
            left = self.max_evals - (n_starts := self.nfev)
            offered = {"bounds": self.bounds.copy(), "max_evals": left, "seed": seed}
            if left:
                optimizer(self, **{name: offered[name] for name in wanted_arguments(optimizer)})
                if self.nfev == n_starts:
                    self._best = None  # the starts are not its result
        except BudgetSpent:
            pass
        if self._error is not None:
            raise self._error
        if self._best is None:
            raise ValueError(
                "No call that the optimiser made of the objective gave a value. It must "
                "call the objective that it is given, on points within the limits."
            )
        last, value = self._history[-1]
        return self._best, self._history + [(self.nfev, value)] * (last < self.nfev)
