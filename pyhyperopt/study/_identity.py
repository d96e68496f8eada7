"""How a folder recognises the settings, data and code that it was made with."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from pyhyperopt._data.digests import vector_digest
from pyhyperopt._search.fingerprint import is_users_own, objective_fingerprint
from pyhyperopt._util.digests import stable_repr


def name_of(fn: Any) -> str:
    fn = getattr(fn, "func", fn)  # a partial
    return str(getattr(fn, "__name__", type(fn).__name__))


def _described(value: Any, code: list[str]) -> Any:
    if isinstance(value, str | bool | None):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return int(float(value)) if float(value).is_integer() else float(value)
    if isinstance(value, Mapping):
        return {str(key): _described(value[key], code) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple | set | frozenset | range):
        listed = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [_described(each, code) for each in listed]
    if hasattr(value, "__array__") and not isinstance(value, type):
        return f"array {np.shape(value)} {vector_digest(value)}"
    if is_users_own(type(value)) and not callable(value):  # an estimator or a splitter
        code.append(objective_fingerprint(type(value)))
    if hasattr(value, "get_params") and not isinstance(value, type):
        return {type(value).__name__: _described(value.get_params(deep=False), code)}
    if hasattr(value, "split") or hasattr(value, "_score_func"):  # a long repr is cut short
        return {type(value).__name__: _described(vars(value), code)}
    if callable(value):
        code.append(objective_fingerprint(value))
        return f"function {name_of(value)}"
    return stable_repr(value)


def identity(settings: Mapping[str, Any]) -> dict[str, Any]:
    """`settings` must stay equal. `code` may change while the functions still do the same."""
    code: list[str] = []
    return {"settings": _described(settings, code), "code": code}
