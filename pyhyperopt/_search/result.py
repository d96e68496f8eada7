"""What a search returns."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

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
    "callback": "The callback asked to stop.",
}


@dataclass(frozen=True, eq=False)
class Result:
    """The best point of a search, under SciPy's names.

    Attributes
    ----------
    x : ndarray, dict or None
        The best point, as the objective got it; None before the first value.
    fun : float
        Its value.
    nfev, nit : int
        Evaluations, and finished iterations after the first population.
    stop : str or None
        "max_evals", "max_iter", "max_time", "target", "patience" or "callback"; None until then.
    history : record array
        The best value so far, with fields ``nfev`` and ``fun``: improvements, then the end.
    seed : int
        Pass it as ``seed`` to repeat the run.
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


def make_result(
    x: Any,
    fun: float,
    *,
    nfev: int,
    nit: int,
    stop: str | None,
    algo: str,
    seed: int,
    improvements: NDArray[np.void],
) -> Result:
    history = improvements
    if len(history) and history["nfev"][-1] < nfev:
        history = np.empty(len(improvements) + 1, core.HISTORY)
        history[:-1], history[-1] = improvements, (nfev, fun)
    only_nan = nfev > 0 and math.isnan(fun)
    message = f"The objective returned NaN at all {nfev} points." if only_nan else _MESSAGES[stop]
    success = stop is not None and not only_nan
    return Result(x, fun, nfev, nit, success, message, stop, algo, seed, history.view(np.recarray))
