"""Short stand-ins for arrays and functions, by which a checkpoint recognises its problem."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from pyhyperopt._domain import stable_repr
from pyhyperopt._objective import NativeObjective, is_ioh


def digest(*arrays: Any) -> str:
    hasher = hashlib.sha256()
    for array in arrays:
        hasher.update(repr(np.shape(array)).encode())
        hasher.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return hasher.hexdigest()[:16]


def with_digests(settings: Any) -> Any:
    """Settings that JSON can hold: each array gives way to its digest."""
    if isinstance(settings, Mapping):
        return {key: with_digests(value) for key, value in settings.items()}
    return digest(settings) if isinstance(settings, np.ndarray) else settings


def _trait(value: Any) -> str:
    """Lists and objects count only by type, since objectives keep tallies in them."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return digest(value)
    return (
        stable_repr(value) if isinstance(value, int | float | str | tuple) else type(value).__name__
    )


def _traits(fn: Any) -> list[str]:
    if isinstance(fn, partial):
        return [*_traits(fn.func), *map(_trait, (*fn.args, *fn.keywords.values()))]
    if is_ioh(fn):
        return [stable_repr(fn.meta_data)]
    owner = getattr(fn, "__self__", fn)
    code = getattr(fn, "__code__", None) or getattr(type(fn).__call__, "__code__", None)
    name = getattr(fn, "__qualname__", type(fn).__qualname__)
    if code is None:
        return [name, str(id(fn))]  # nothing to go by, so never taken on trust
    known = getattr(fn, "__globals__", {})
    values = [
        *code.co_consts,
        *code.co_names,
        *(getattr(fn, "__defaults__", None) or ()),
        *(cell.cell_contents for cell in getattr(fn, "__closure__", None) or ()),
        *(known[used] for used in code.co_names if used in known),
        *getattr(owner, "__dict__", {}).values(),
    ]
    return [name, code.co_code.hex(), *map(_trait, values)]


def objective_fingerprint(fn: Any) -> str:
    """Equal for the same code on the same constants. For Python code, unequal proves nothing."""
    native = isinstance(fn, NativeObjective)
    traits = fn._identity() if native else _traits(fn)
    return ("native " if native else "") + hashlib.sha256(repr(traits).encode()).hexdigest()[:16]
