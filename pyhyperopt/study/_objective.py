"""Holding a user's own optimiser to the budget that the others get."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyhyperopt._domain import Domain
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


class Objective:
    """What a study hands your own optimiser: call it on a point, and minimise what it returns.

    It counts the calls, remembers the best point, and ends your optimiser at the first call past
    the budget. Points are clipped to the bounds. For a data set a point is a mask, or positions
    in [0, 1] that keep a column above 0.5; the value is the run's `fs.Fitness` with the size
    penalty, and infinity for a subset that is empty or breaks the limits.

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
        self._lock = (
            threading.Lock()
        )  # it also keeps copies, which would count nothing, from workers

    def __call__(self, x: ArrayLike) -> Any:
        """The value of a point, or an array with that of each row."""
        points = np.asarray(x, np.float64)
        if points.ndim not in (1, 2) or points.shape[-1] != self._domain.length:
            raise ValueError(
                f"The point has shape {points.shape}. Give rows of {self._domain.length} numbers."
            )
        with self._lock:
            return self._one(points) if points.ndim == 1 else np.array(list(map(self._one, points)))

    def _is_allowed(self, point: NDArray[Any]) -> bool:
        if not self._domain.masks:
            return not np.isnan(point).any()
        try:
            self._domain.starts(point)
        except ValueError:
            return False
        return True

    def _one(self, position: NDArray[np.float64]) -> float:
        best = self._history[-1][1] if self._history else math.inf
        late = self.nfev and time.monotonic() > self._deadline
        if self.nfev >= self._budget or late or best <= self._target:
            raise BudgetSpent
        self.nfev += 1
        point = position > 0.5 if self._domain.masks else position.clip(self._lower, self._upper)
        if not self._is_allowed(point):
            return math.inf
        try:
            value = self._value_of(point.copy())
        except Exception as error:
            self._error = error  # some libraries swallow it
            raise
        if value < best or (self._best is None and value == best):
            self._best = point
            self._history.append((self.nfev, value))
        return math.inf if math.isnan(value) else value

    def _run(self, optimizer: Any, seed: int) -> tuple[NDArray[Any], list[tuple[int, float]]]:
        """The best point that `optimizer` evaluates, whatever it returns, and the history."""
        offered = {"bounds": self.bounds.copy(), "max_evals": self.max_evals, "seed": seed}
        try:  # noqa: SIM105
            optimizer(self, **{name: offered[name] for name in wanted_arguments(optimizer)})
        except BudgetSpent:
            pass
        if self._error is not None:
            raise self._error
        if self._best is None:
            raise ValueError(
                f"None of the optimiser's {self.nfev} calls of the objective gave a value. It must "
                "call the objective that it is given, on points within the limits."
            )
        last, value = self._history[-1]
        return self._best, self._history + [(self.nfev, value)] * (last < self.nfev)
