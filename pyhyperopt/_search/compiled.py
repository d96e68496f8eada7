"""Objectives in machine code: ctypes functions and numba cfuncs."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from pyhyperopt._native import core


def pointer_of(fn: Any) -> Any:
    """The ctypes function behind `fn`, or None."""
    pointer = fn.ctypes if hasattr(fn, "address") and hasattr(fn, "ctypes") else fn  # numba
    return pointer if isinstance(pointer, ctypes._CFuncPtr) else None  # type: ignore[attr-defined]


def _role(kind: Any) -> str:
    target = getattr(kind, "_type_", None)
    if target is ctypes.c_double:
        return "x"
    if target == "P":  # void *, or NumPy's ndpointer
        return "x" if getattr(kind, "_dtype_", None) in (None, np.dtype(float)) else "?"
    return "n" if target in tuple("iIlLqQ") else "?"


@contextmanager
def open_compiled(fn: Any, length: int, n_threads: int) -> Iterator[core.Objective]:
    pointer = pointer_of(fn)
    roles = "".join(map(_role, pointer.argtypes or ()))
    if pointer.restype is not ctypes.c_double or roles not in ("x", "xn", "nx"):
        raise TypeError(
            f"A C objective must be double f(double *x, int n) or double f(int n, double *x), "
            f"with restype and argtypes set; this one has {pointer.restype} and {pointer.argtypes}."
        )
    address = ctypes.cast(pointer, ctypes.c_void_p).value
    if not address:
        raise ValueError("The C objective is a null pointer.")
    objective = core.CFunction(fn, address, roles[0] == "n", length, n_threads)
    usual_hook, watching = sys.unraisablehook, True

    def hook(unraisable: Any) -> None:
        """An exception cannot cross C: numba and ctypes report it here, and return a number."""
        origin = f"{unraisable.err_msg} {unraisable.object!r}"
        if watching and ("numba" in origin or "ctypes callback" in origin):
            objective.fail(unraisable.exc_value)
        else:
            usual_hook(unraisable)

    sys.unraisablehook = hook
    try:
        yield objective
    finally:
        watching = False
        if sys.unraisablehook is hook:
            sys.unraisablehook = usual_hook
