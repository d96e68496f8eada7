"""Whether an objective still gives what was stored. Only calling it can tell."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

AGREEING_CALLS, MOST_CALLS = 4, 30  # rounded noise often gives the same value a few times
SPREADS = 10  # the best stored value is lucky, and a few calls understate the noise


def recheck(
    stored: Any, call: Callable[[], Any], *, noisy: bool = False, rtol: float = 1e-9
) -> Literal["same", "noisy", "changed"]:
    """Compares a value, or a row of them, with fresh calls at its point. One does if it is equal.

    Calls that disagree with each other show noise, and the stored value need only lie near them.
    """
    fresh: list[Any] = []
    while len(fresh) < MOST_CALLS:
        fresh.append(call())
        equal = np.isclose(fresh, stored, rtol=rtol, atol=0, equal_nan=True).any(axis=0)
        if equal.all():
            return "same" if len(fresh) == 1 else "noisy"
        low, high = np.fmin.reduce(fresh), np.fmax.reduce(fresh)
        with np.errstate(invalid="ignore", over="ignore"):
            reach = SPREADS * (high - low)
            if np.all(equal | ((low - reach <= stored) & (stored <= high + reach))):
                return "noisy"
        if len(fresh) >= AGREEING_CALLS * (1 + np.any(low < high)) and not noisy:
            break
    return "changed"
