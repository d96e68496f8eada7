"""Short stand-ins for arrays and functions, by which a checkpoint recognises its problem."""

from __future__ import annotations

import ctypes
import hashlib
import os
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial
from numbers import Number
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from pyhyperopt._search.objective import NativeObjective, is_ioh
from pyhyperopt._util.digests import digest, stable_repr

MOST_ITEMS, MOST_TRAITS = 1000, 20_000


def _parts(value: Any) -> list[Any]:
    """What a function, container or object is made of."""
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, BuiltinMethodType):
        return [value.__self__]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType):
        used = [value.__globals__.get(name) for name in _names_in(value.__code__)]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used]
    if isinstance(value, CellType):
        try:
            return [value.cell_contents]
        except ValueError:  # not yet bound
            return []
    if isinstance(value, Mapping):
        return [list(value), list(value.values())]
    if isinstance(value, list | tuple):  # far items count only if they are quick to read
        far = [each for each in value[MOST_ITEMS:] if isinstance(each, int | float | str)]
        return [len(value), *value[:MOST_ITEMS], repr(far)]
    if isinstance(value, np.ndarray):
        return [value.ravel().tolist()]
    if hasattr(value, "to_numpy"):
        return [value.to_numpy()]
    if isinstance(value, type):
        own = (vars(kind) for kind in value.__mro__ if is_users_own(kind))
        return [each for members in own for each in members.values() if _is_method(each)]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget]
    return [type(value), type(value).__dict__.get("__call__"), getattr(value, "__dict__", None)]


def _is_method(member: Any) -> bool:
    return isinstance(member, FunctionType | staticmethod | classmethod | property)


def is_users_own(kind: type) -> bool:
    """Whether a class may be edited between runs, unlike those of Python and its packages."""
    package = kind.__module__.partition(".")[0]
    if package in sys.stdlib_module_names or package == "pyhyperopt":
        return False
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return file is None or not {"site-packages", "dist-packages"} & set(file.split(os.sep))


def _names_in(code: CodeType) -> list[str]:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _traits(fn: Any) -> Iterator[str]:
    """The nearest things that `fn` reaches first, up to a limit."""
    waiting, seen = deque([fn]), {}
    for _ in range(MOST_TRAITS):
        if not waiting:
            return
        value = waiting.popleft()
        if isinstance(value, Number | str | bytes | ModuleType | np.generic | None):
            yield getattr(value, "__name__", None) or repr(value)
        elif isinstance(value, type) and not is_users_own(value):
            yield value.__name__
        elif isinstance(value, np.ndarray) and value.dtype != object:
            yield digest(value)
        elif is_ioh(value):
            yield stable_repr(value.meta_data)
        elif id(value) not in seen:
            seen[id(value)] = value  # kept alive, so that its id stays its own
            yield str(getattr(value, "__name__", "")) + type(value).__name__
            if isinstance(value, ctypes._CFuncPtr) or hasattr(value, "address"):  # type: ignore[attr-defined]
                yield os.urandom(8).hex()  # compiled code shows nothing, so is never taken on trust
            waiting.extend(_parts(value))


def objective_fingerprint(fn: Any) -> str:
    """Equal for the same code on the same data. For Python code, unequal proves nothing."""
    native = isinstance(fn, NativeObjective)
    traits = fn._identity() if native else list(_traits(fn))
    return ("native " if native else "") + hashlib.sha256(repr(traits).encode()).hexdigest()[:16]
