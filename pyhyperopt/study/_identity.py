"""How a folder recognises the settings and data that it was made with."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from pyhyperopt._data.digests import vector_digest
from pyhyperopt._util.digests import stable_repr


def name_of(fn: Any) -> str:
    fn = getattr(fn, "func", fn)  # a partial
    return str(getattr(fn, "__name__", type(fn).__name__))


def described(value: Any) -> Any:
    """As JSON. Code is known only by its name: calling it shows whether it has changed."""
    if isinstance(value, str | bool | None):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return int(float(value)) if float(value).is_integer() else float(value)
    if isinstance(value, Mapping):
        return {str(key): described(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple | set | frozenset | range):
        listed = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [described(each) for each in listed]
    if hasattr(value, "__array__") and not isinstance(value, type):
        return f"array {np.shape(value)} {vector_digest(value)}"
    if hasattr(value, "get_params") and not isinstance(value, type):
        return {type(value).__name__: described(value.get_params(deep=False))}
    if any(hasattr(value, each) for each in ("split", "_score_func", "lb")):
        # The repr of a splitter, a scorer or a constraint leaves much out.
        return {type(value).__name__: described(vars(value))}
    if callable(value):
        return f"function {name_of(value)}"
    return stable_repr(value)
