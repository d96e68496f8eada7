"""What a search returns."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native import core

_MESSAGES = {
    None: "The search has not finished.",
    "max_evals": "The budget of evaluations (max_evals) is spent.",
    "max_iter": "The budget of iterations (max_iter) is spent.",
    "max_time": "The time limit (max_time) is reached.",
    "target": "The target is reached.",
    "patience": "No improvement came within the iterations allowed (patience).",
    "exhausted": "Every point has been evaluated.",
    "callback": "The callback asked to stop.",
}


@dataclass(frozen=True, eq=False)
class Result:
    """The best point of a search, under SciPy's names.

    Attributes
    ----------
    x : ndarray, dict or None
        The best point, as the objective got it; None before the first value. With no feasible
        point, the one that violates least. With ``noisy=True``, the recommended one.
    fun : float
        Its value. With ``noisy=True``, the mean of fresh evaluations.
    nfev, nit : int
        Evaluations, and finished iterations after the first population.
    success : bool
        Whether the search has stopped at a feasible point, and saw more than NaN and infinity.
    message : str
        Why it stopped, or failed.
    stop : str or None
        "max_evals", "max_iter", "max_time", "target", "patience", "exhausted" or "callback".
    history : record array
        Each improvement of the best feasible value, then the end; fields ``nfev`` and ``fun``.
    seed : int
        Pass it as ``seed`` to repeat the run.
    maxcv : float
        The farthest that a constraint's value at `x` lies beyond one of its ends.
    constr : ndarray
        The constraints' values at `x`, with those that the objective returns first.
    stderr : float
        The standard error of `fun` with ``noisy=True``; otherwise NaN.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> result = ph.optimize(lambda x: (x[0] - 2) ** 2, [(-5, 5)], max_evals=200, seed=0)
    >>> result.x.round(3), result.nfev, result.stop
    (array([2.]), 200, 'max_evals')
    """

    x: Any
    fun: float
    nfev: int
    nit: int
    success: bool
    message: str
    stop: str | None
    algo: str
    seed: int
    history: np.recarray[Any, Any] = field(repr=False)
    maxcv: float = 0.0
    constr: NDArray[np.float64] = field(default_factory=lambda: np.empty(0), repr=False)
    stderr: float = math.nan


class Best(NamedTuple):
    """What is known of the best point. `failure` says why it is no solution."""

    x: Any = None
    fun: float = math.nan
    maxcv: float = 0.0
    constr: Any = ()
    stderr: float = math.nan
    failure: str | None = None


def make_result(
    best: Best,
    *,
    nfev: int,
    nit: int,
    stop: str | None,
    algo: str,
    seed: int,
    improvements: NDArray[np.void],
    note: str = "",
) -> Result:
    history = improvements
    if len(history) and history["nfev"][-1] < nfev:
        history = np.empty(len(improvements) + 1, core.HISTORY)
        history[:-1], history[-1] = improvements, (nfev, best.fun)
    message = (best.failure or _MESSAGES[stop]) + note
    success = stop is not None and best.failure is None
    more = history.view(np.recarray), best.maxcv, np.asarray(best.constr, np.float64), best.stderr
    return Result(best.x, best.fun, nfev, nit, success, message, stop, algo, seed, *more)
