"""Searching for the trade-offs between several objectives."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyhyperopt._search.objective import bounds_of
from pyhyperopt._search.optimizer import ARGUMENTS, Optimizer
from pyhyperopt._search.pareto_front import Front
from pyhyperopt._util import checks

MOST_OBJECTIVES = 100


class _FrontOptimizer(Optimizer):
    def __init__(
        self, bounds: Any, algo: str, n_objectives: int, max_points: int, **arguments: Any
    ) -> None:
        self._n_objectives = checks.whole("n_objectives", n_objectives, 2, MOST_OBJECTIVES)
        self._max_points = checks.whole("max_points", max_points)
        super().__init__(bounds, algo, **arguments)

    def result(self) -> Front:  # type: ignore[override]
        run = super().result()
        points, values, _ = self._resumed().pareto(self._max_points)
        no_values = run.nfev > 0 and not len(points)
        failure = f"An objective was NaN or infinitely bad at each of the {run.nfev} points."
        return Front(
            self._domain.show_all(points),
            values,
            tuple(np.broadcast_to(self._driver.config["maximize"], self._n_objectives).tolist()),
            run.maxcv,
            run.nfev,
            run.nit,
            run.success and not no_values,
            failure if no_values else run.message,
            run.stop,
            run.algo,
            run.seed,
        )


def pareto(
    fn: Any,
    bounds: Any = None,
    algo: str = "auto",
    *,
    n_objectives: int = 2,
    max_points: int = 1000,
    **arguments: Any,
) -> Front:
    """Minimise several objectives at once, which need no common scale.

    Parameters
    ----------
    fn : callable
        Takes one point and returns `n_objectives` numbers, and then any ``n_constraints``.
        A point with a NaN among its objectives is never returned.
    bounds
        As for `optimize`.
    algo : "auto" or "NSGA2"
    n_objectives : int
    max_points : int
        A larger front is thinned evenly to this size, keeping the best in each objective.
    **arguments
        Those of `Optimizer`, but for ``target``, ``noisy`` and ``asynchronous``. ``maximize`` may
        be a list with an entry for each objective, ``callback`` gets the `Front` so far, and
        ``patience`` counts iterations that add no point to it.

    Returns
    -------
    Front
        The non-dominated points of all the feasible ones that were evaluated.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> front = ph.pareto(lambda x: [x[0] ** 2, 100 * (x[0] - 2) ** 2], [(-5, 5)], seed=0)
    >>> front.x[front.balanced()].round(1), front.fun.shape[1]
    (array([1.]), 2)
    """
    checks.known_names("pareto()", arguments, (*ARGUMENTS, "n_objectives", "max_points"))
    bounds = bounds_of(fn) if bounds is None else bounds
    search = _FrontOptimizer(bounds, algo, n_objectives, max_points, **arguments)
    return search.run(fn)  # type: ignore[return-value]
