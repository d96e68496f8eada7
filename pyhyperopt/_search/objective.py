"""From whatever users pass as `fn` to something that the C library can evaluate."""

from __future__ import annotations

import ctypes
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native import core
from pyhyperopt._search.binary import Binary
from pyhyperopt._search.domain import BOUNDS_EXAMPLE, Domain
from pyhyperopt._search.registry import Variant, registry
from pyhyperopt._util.machine import thread_count

POINTS_PER_WORKER = 16  # in one call to joblib; the clock and the checkpoint come between calls


class NativeObjective:
    """An objective that brings its own way into the C library."""

    higher_is_better = False
    bounds: Any

    @contextmanager
    def _open(self, n_jobs: int | None, variant: Variant) -> Iterator[core.Objective]:
        raise NotImplementedError

    def _identity(self) -> Any:
        """What tells it from other objectives in a checkpoint."""
        raise NotImplementedError


def is_ioh(fn: Any) -> bool:
    return hasattr(getattr(fn, "meta_data", None), "optimization_type")


def bounds_of(fn: Any) -> Any:
    bounds = getattr(fn, "bounds", None)
    if bounds is None:
        raise ValueError(f"The objective needs bounds. Call optimize(fn, {BOUNDS_EXAMPLE}).")
    if is_ioh(fn) and bounds.lb.dtype.kind == "i":
        if bounds.lb.any() or (bounds.ub != 1).any():
            raise ValueError(
                "Integer ioh problems must be binary. Wrap others in ph.Integer bounds."
            )
        return Binary(len(bounds.lb))
    return bounds


def wants_maximum(fn: Any) -> bool:
    if is_ioh(fn):
        return bool(fn.meta_data.optimization_type.name == "MAX")
    return isinstance(fn, NativeObjective) and fn.higher_is_better


def as_values(given: Any, count: int, source: str) -> NDArray[np.float64]:
    """One real number for each of `count` points."""
    values = np.asarray(given)
    if hasattr(given, "mask") and isinstance(given, np.ma.MaskedArray):
        values = np.ma.filled(given.astype(np.float64), np.nan)
    if values.dtype == object and all(hasattr(each, "__float__") for each in values.flat):
        values = values.astype(np.float64)
    if values.dtype.kind not in "fiub":
        raise TypeError(f"{source} must give real numbers, but gave {given!r:.80}.")
    if values.size != count or (values.ndim > 1 and len(values) != count):
        raise ValueError(
            f"{source} must give one value for each of the {count} points, but gave shape "
            f"{values.shape}."
        )
    return np.array(values, dtype=np.float64).reshape(count)


def _c_function(fn: Any, length: int, n_jobs: int | None) -> core.Objective | None:
    pointer: Any = fn.ctypes if hasattr(fn, "address") and hasattr(fn, "ctypes") else fn  # numba
    if not isinstance(pointer, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        return None

    def role(kind: Any) -> str:
        if kind is ctypes.c_void_p or getattr(kind, "_type_", None) is ctypes.c_double:
            return "x"
        return "n" if getattr(kind, "_type_", None) in tuple("iIlLqQ") else "?"

    roles = "".join(map(role, pointer.argtypes or ()))
    if pointer.restype is not ctypes.c_double or roles not in ("x", "xn", "nx", "xnx", "nxx"):
        raise TypeError(
            f"A C objective must be double f(double *x, int n) or double f(int n, double *x), "
            f"with restype and argtypes set; this one has {pointer.restype} and {pointer.argtypes}."
        )
    address = ctypes.cast(pointer, ctypes.c_void_p).value
    if not address:
        raise ValueError("The C objective is a null pointer.")
    return core.CFunction(fn, address, roles[0] == "n", length, thread_count(n_jobs or 1))


def useful_jobs(n_jobs: int | None, variant: Variant) -> int:
    """`n_jobs` for evaluations that run side by side, or 1 with a warning if none can."""
    if n_jobs in (None, 1) or not variant.algorithm.one_at_a_time:
        return n_jobs or 1
    batched = ", ".join(name for name, each in registry().items() if not each.one_at_a_time)
    warnings.warn(
        f"n_jobs={n_jobs} cannot help {variant.name}, which evaluates one point at a time. "
        f"It helps these algorithms: {batched}.",
        stacklevel=2,
    )
    return 1


def on_users_points(fn: Any, domain: Domain, vectorized: bool) -> Callable[[Any], Any]:
    if is_ioh(fn):
        return lambda x: fn((x.astype(int) if domain.masks else x).tolist())
    if domain.plain:
        return fn
    if vectorized:
        return lambda points: fn([domain.show(point) for point in points])
    return lambda point: fn(domain.show(point))


@contextmanager
def _in_parallel(
    call: Callable[[Any], Any], domain: Domain, vectorized: bool, n_jobs: int
) -> Iterator[core.Objective]:
    from joblib import Parallel, delayed, effective_n_jobs

    n_workers = effective_n_jobs(n_jobs)
    with Parallel(n_jobs, max_nbytes=None) as parallel:  # a memory map would be read-only

        def evaluate(points: NDArray[Any]) -> NDArray[np.float64]:
            parts = np.array_split(points, min(n_workers, len(points))) if vectorized else points
            answers = parallel(delayed(call)(part) for part in parts)
            return np.concatenate(
                [
                    as_values(answer, len(part) if vectorized else 1, "The objective")
                    for part, answer in zip(parts, answers, strict=True)
                ]
            )

        batch = 0 if vectorized else POINTS_PER_WORKER * n_workers
        yield core.PythonFunction(evaluate, domain.length, domain.masks, batch)


@contextmanager
def open_objective(
    fn: Any, domain: Domain, variant: Variant, *, vectorized: bool, n_jobs: int | None
) -> Iterator[core.Objective]:
    if isinstance(fn, NativeObjective) and domain.plain:
        masks = isinstance(fn.bounds, Binary)
        length = fn.bounds.length if masks else len(fn.bounds)
        if (length, masks) != (domain.length, domain.masks):
            wanted = f"ph.Binary({length})" if masks else f"{length} (low, high) pairs"
            raise ValueError(f"The bounds do not fit {fn!r}. Give {wanted}, or its own .bounds.")
        with fn._open(n_jobs, variant) as objective:
            yield objective
        return
    if not callable(fn):
        raise TypeError(f"The objective {fn!r:.80} cannot be called. Pass a function of one point.")
    n_jobs = useful_jobs(n_jobs, variant)
    if compiled := _c_function(fn, domain.length, n_jobs):
        if domain.masks or not domain.plain:
            raise TypeError("A C objective takes a vector of doubles. Give (low, high) bounds.")
        yield compiled
        return
    call = on_users_points(fn, domain, vectorized)
    if n_jobs != 1 and not is_ioh(fn):  # an ioh problem counts and logs its calls itself
        with _in_parallel(call, domain, vectorized, n_jobs) as objective:
            yield objective
    elif vectorized:
        yield core.PythonFunction(
            lambda points: as_values(call(points), len(points), "A vectorized objective"),
            domain.length,
            domain.masks,
            batch=0,
        )
    else:
        yield core.PythonFunction(call, domain.length, domain.masks)
