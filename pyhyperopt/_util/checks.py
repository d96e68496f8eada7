"""Checks of users' arguments, so that every refusal names the value and the way out."""

import math
import os
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np


def suggestion(word: object, known: Iterable[str]) -> str:
    """' Did you mean ...?' if one of `known` is close to `word`, else nothing."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(str(word).lower(), by_lower, n=1)
    return f" Did you mean {by_lower[close[0]]!r}?" if close else ""


def one_of(name: str, value: Any, allowed: Collection[Any]) -> Any:
    if isinstance(value, str | None) and value in allowed:
        return value
    hint = suggestion(value, (each for each in allowed if each is not None))
    raise ValueError(f"{name}={value!r} is not one of {', '.join(map(repr, allowed))}.{hint}")


def known_names(caller: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            hint = suggestion(name, known) or f" It takes {', '.join(known)}."
            raise TypeError(f"{caller} has no argument {name!r}.{hint}")


def whole(name: str, value: Any, low: float = 1, high: float = 2**62) -> int:
    """A whole number within limits; 1e4 is one."""
    if type(value) is int and low <= value <= high:
        return value
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name}={value!r} is not a whole number.")
    if not isinstance(value, Integral) and not float(value).is_integer():
        raise ValueError(f"{name}={value!r} is not a whole number.")
    number = int(value)  # type: ignore[call-overload]
    if not low <= number <= high:
        limit = f"at least {int(low):,}" if number < low else f"at most {int(high):,}"
        raise ValueError(f"{name}={value!r} is out of range. Use {limit}.")
    return number


def real(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name}={value!r} is not a number.")
    if not low <= float(value) <= high:
        raise ValueError(
            f"{name}={value!r} is out of range. Use a number from {low:g} to {high:g}."
        )
    return float(value)


def positive(name: str, value: Any) -> float:
    number = real(name, value)
    if not 0 < number < math.inf:
        raise ValueError(f"{name}={value!r} is out of range. Use a finite number above 0.")
    return number


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name}={value!r} is neither True nor False.")
    return bool(value)


def seed_of(seed: Any) -> int:
    """The integer that reproduces a run; a fresh one for None."""
    if seed is None:
        return int.from_bytes(os.urandom(4), "little")
    if hasattr(seed, "generate_state"):  # a SeedSequence
        return int(seed.generate_state(1, np.uint64)[0])
    if hasattr(seed, "bytes"):  # a NumPy Generator or RandomState
        return int.from_bytes(seed.bytes(4), "little")
    number = whole("seed", seed, 0, math.inf)
    if number < 2**64:
        return number
    return int(np.random.SeedSequence(number).generate_state(1, np.uint64)[0])


def jobs(n_jobs: Any) -> int | None:
    if n_jobs is not None and whole("n_jobs", n_jobs, -4096, 4096) == 0:
        raise ValueError("n_jobs=0 has no meaning. Use a number of workers, or -1 for all cores.")
    return None if n_jobs is None else int(n_jobs)
