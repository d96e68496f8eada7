"""Searching for the trade-offs between several objectives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyhyperopt._search.objective import bounds_of
from pyhyperopt._search.optimizer import ARGUMENTS, Optimizer
from pyhyperopt._util import checks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_OBJECTIVES = 100


@dataclass(frozen=True, eq=False)
class Front:
    """The points that no evaluated point beats in every objective, by the first objective.

    Attributes
    ----------
    x : ndarray of shape (points, variables), or list of dicts
    fun : ndarray of shape (points, objectives)
    maximize : tuple of bool
        For each objective.
    maxcv : float
        With no feasible point, the front holds those that violate least, and this is by how much.
    nfev, nit, success, message, stop, algo, seed
        As in `Result`.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> front = ph.pareto(lambda p: [p["n"], -p["n"]], {"n": ph.Integer(1, 3)}, seed=0)
    >>> len(front), front.x[0], front.fun[0]
    (3, {'n': 1}, array([ 1., -1.]))
    """

    x: Any
    fun: NDArray[np.float64]
    maximize: tuple[bool, ...]
    maxcv: float
    nfev: int
    nit: int
    success: bool
    message: str
    stop: str | None
    algo: str
    seed: int

    def __len__(self) -> int:
        return len(self.fun)

    def __repr__(self) -> str:
        return f"<Front of {len(self)} points from {self.nfev} evaluations. {self.message}>"

    def _shortfalls(self) -> NDArray[np.float64]:
        """From 0 at the front's best value of each objective to 1 at its worst."""
        if not len(self):
            raise ValueError(f"The front has no points. {self.message}")
        losses = np.clip(np.where(self.maximize, -self.fun, self.fun), -1e300, 1e300)
        ranges = np.ptp(losses, axis=0)
        return np.asarray((losses - losses.min(axis=0)) / np.where(ranges > 0, ranges, 1))

    def _names(self, names: Sequence[str] | None) -> list[str]:
        usual = [f"f{k}" for k in range(len(self.maximize))]
        if names is not None and (isinstance(names, str) or len(names) != len(usual)):
            raise ValueError(f"names={names!r} must be a list of {len(usual)}, as in {usual}.")
        return usual if names is None else list(names)

    def balanced(self, weights: ArrayLike | None = None) -> int:
        """The point whose worst objective is best, each scaled by its range on the front.

        Parameters
        ----------
        weights : list of float, optional
            How much a shortfall in each objective matters; by default all alike.

        Returns
        -------
        int
            Its index in `x` and `fun`.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> front = ph.pareto(lambda p: [p["n"], -100 * p["n"]], {"n": ph.Integer(0, 8)}, seed=0)
        >>> front.x[front.balanced()], front.x[front.balanced([3, 1])]
        ({'n': 4}, {'n': 2})
        """
        count = len(self.maximize)
        given = np.ones(count) if weights is None else np.asarray(weights, np.float64)
        if given.shape != (count,) or not (given.min() >= 0 and 0 < given.max() < np.inf):
            raise ValueError(f"weights={weights!r} must be {count} numbers >= 0, not all 0.")
        weighted = given * self._shortfalls()
        return int(np.lexsort([weighted.sum(axis=1), weighted.max(axis=1)])[0])

    def to_frame(self, names: Sequence[str] | None = None) -> pd.DataFrame:
        """The front as a table.

        Parameters
        ----------
        names : list of str, optional
            Of the objectives; by default "f0", "f1" and so on.

        Returns
        -------
        DataFrame
            A row for each point: its objectives, then its variables.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> front = ph.pareto(lambda p: [p["n"], 1 / p["n"]], {"n": ph.Integer(1, 2)}, seed=0)
        >>> front.to_frame(["cost", "time"])
           cost  time  n
        0   1.0   1.0  1
        1   2.0   0.5  2
        """
        import pandas as pd

        variables = pd.DataFrame(self.x)
        if not isinstance(self.x, list):
            variables = variables.add_prefix("x")
        return pd.concat([pd.DataFrame(self.fun, columns=self._names(names)), variables], axis=1)

    def plot(self, ax: Axes | None = None, names: Sequence[str] | None = None) -> Axes:
        """Draw the front and mark its balanced point.

        Two objectives are a scatter plot. More are parallel axes, with a line for each point.

        Parameters
        ----------
        ax : Axes, optional
        names : list of str, optional
            Of the objectives.

        Returns
        -------
        Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> front = ph.pareto(lambda x: [x[0], 1 - x[0]], [(0, 1)], max_evals=50, seed=0)
        >>> front.plot(names=["cost", "time"]).get_xlabel()
        'cost'
        """
        from pyhyperopt._report.figures import axes, plain

        labels, chosen = [plain(name) for name in self._names(names)], self.balanced()
        ax = axes(ax)
        if len(labels) == 2:
            ax.scatter(self.fun[:, 0], self.fun[:, 1], s=10, color="C0")
            ax.scatter(*self.fun[chosen], color="C1", label="balanced")
            ax.set(xlabel=labels[0], ylabel=labels[1])
        else:
            shortfalls = self._shortfalls()
            ax.plot(shortfalls.T, color="C0", linewidth=0.6, alpha=max(0.08, len(self) ** -0.4))
            ax.plot(shortfalls[chosen], color="C1", linewidth=2, label="balanced")
            ends = self.fun[[shortfalls.argmin(0), shortfalls.argmax(0)], range(len(labels))]
            best, worst = np.where(abs(ends) < 1e-3 * abs(ends).max(0), 0, ends)  # shorter labels
            below = [f"{value:.3g}\n{label}" for value, label in zip(best, labels, strict=True)]
            ax.set_xticks(range(len(labels)), below)
            ax.secondary_xaxis("top").set_xticks(ax.get_xticks(), [f"{x:.3g}" for x in worst])
            ax.set_yticks([0, 1], ["best", "worst"])
        ax.legend()
        return ax


class _FrontOptimizer(Optimizer):
    def __init__(
        self, bounds: Any, algo: str, n_objectives: int, max_points: int, **arguments: Any
    ) -> None:
        self._n_objectives = checks.whole("n_objectives", n_objectives, 2, MOST_OBJECTIVES)
        self._max_points = checks.whole("max_points", max_points)
        super().__init__(bounds, algo, **arguments)

    def result(self) -> Front:  # type: ignore[override]
        run = super().result()
        points, values, _ = self._run.pareto(self._max_points)
        return Front(
            self._domain._show_all(points),
            values,
            tuple(np.broadcast_to(self._driver.config["maximize"], self._n_objectives).tolist()),
            run.maxcv,
            run.nfev,
            run.nit,
            run.success,
            run.message,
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
        A point with a NaN or infinitely bad objective is never returned.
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
