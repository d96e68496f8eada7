"""Holding a user's own optimiser to the budget that the others get."""

import copy
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyhyperopt._search.binary import Binary
from pyhyperopt._search.domain import Domain
from pyhyperopt._search.optimizer import Optimizer
from pyhyperopt._search.outside import Outside
from pyhyperopt.study._cell import Cell
from pyhyperopt.study._entrants import wanted_arguments

USUAL_AGENTS = 30  # turns max_iter into evaluations where n_agents is not given
UNLIMITED = 2**31 - 1
NOT_FOR_OWN = ("n_agents", "options", "max_iter", "patience", "callback", "x0", "asynchronous")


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
    the budget. Points are clipped to the bounds. For a data set a point is a mask over the columns
    that all entrants search, or positions in [0, 1] that keep a column above 0.5. A subset that
    breaks the limits is repaired by position, and its value is the one that the others minimise.

    Attributes
    ----------
    bounds : ndarray of shape (n, 2)
    max_evals : int
        The budget.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> def centre(objective):
    ...     print(objective(objective.bounds.mean(axis=1)), objective.nfev, objective.max_evals)
    >>> study = ph.study.compare([centre], [(sum, [(0, 4)] * 2)], runs=1, max_evals=50)
    4.0 1 50
    """

    def __init__(
        self, search: Optimizer, evaluate: Callable[[Any], NDArray[np.float64]], max_evals: int
    ) -> None:
        self._search, self._evaluate, self.max_evals = search, evaluate, max_evals
        self._domain = domain = search._domain
        config, self._coordinates = domain._config(), domain._coordinates()
        ends = (
            config.get("lower", np.zeros(domain.length)),
            config.get("upper", np.ones(domain.length)),
        )
        self.bounds = np.column_stack(ends)
        self._one_each = np.array_equal(self._coordinates, np.arange(domain.length))
        self._error: Exception | None = None
        # It also keeps copies, which would count nothing, from going to workers.
        self._lock = threading.Lock()

    @property
    def nfev(self) -> int:
        """How much of the budget is spent.

        Returns
        -------
        int

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> def corners(objective):
        ...     objective(objective.bounds.T)
        ...     print(objective.nfev)
        >>> study = ph.study.compare([corners], [(sum, [(0, 4)] * 2)], runs=1)
        2
        """
        return self._search._run.nfev

    def _positions(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """The run has one coordinate for a group of columns, and none for what is kept or fixed."""
        if self._one_each:
            return points
        free = self._coordinates >= 0
        units = self._coordinates[free]
        sums = np.zeros((len(points), len(self._search._box()[0])))
        np.add.at(sums.T, units, points.T[free])
        return sums / np.bincount(units, minlength=sums.shape[1]).clip(1)

    def __call__(self, x: ArrayLike) -> Any:
        """Evaluate points.

        Parameters
        ----------
        x : array_like of shape (n,) or (points, n)

        Returns
        -------
        float, or an array with the value of each row

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> def corners(objective):
        ...     print(objective(objective.bounds.T))
        >>> study = ph.study.compare([corners], [(sum, [(0, 4)] * 2)], runs=1)
        [0. 8.]
        """
        points, length = np.asarray(x, np.float64), self._domain.length
        if points.ndim not in (1, 2) or points.shape[-1] != length:
            raise ValueError(f"The point has shape {points.shape}. Give rows of {length} numbers.")
        rows = self._positions(points.reshape(-1, length))
        # Nothing is evaluated after the point that reaches a target.
        whole = len(rows) and self._search._driver.config["target"] is None
        with self._lock:
            try:
                parts = [self._evaluate(part) for part in ([rows] if whole else rows)]
                values = np.concatenate([[], *parts])
            except Exception as error:
                self._error = error  # some libraries swallow it
                raise
        if len(values) < len(rows):
            raise BudgetSpent
        return float(values[0]) if points.ndim == 1 else values


def run_own(
    cell: Cell, fn: Any, domain: Domain, settings: Mapping[str, Any], usual: int, starts: Any = None
) -> Optimizer:
    """The search that the cell's optimiser makes. What it returns is not used."""
    if isinstance(domain, Binary):
        domain = copy.copy(domain)
        domain.transfer = "threshold"
    budget, own = evaluations_allowed(settings, usual), cell.entrant.algo
    settings = {name: each for name, each in settings.items() if name not in NOT_FOR_OWN}
    settings |= {"max_evals": budget, "x0": starts, "seed": cell.seed, "progress": False}
    search = Optimizer(domain, Outside(), **settings)
    with search._opened(fn) as evaluate:
        objective = Objective(search, evaluate, budget)
        n_starts = objective.nfev
        if search.done:
            return search
        offered = {
            "bounds": objective.bounds.copy(),
            "max_evals": budget - n_starts,
            "seed": cell.seed,
        }
        with suppress(BudgetSpent):
            own(objective, **{name: offered[name] for name in wanted_arguments(own)})
    if objective._error is not None:
        raise objective._error
    if objective.nfev == n_starts and not search.done:
        raise ValueError("The optimiser must call the objective that it is given, but never did.")
    return search
