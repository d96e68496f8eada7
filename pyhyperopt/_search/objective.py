"""From whatever users pass as `fn` to something that the C library can evaluate."""

import ctypes
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native import core
from pyhyperopt._search.binary import Binary
from pyhyperopt._search.constraints import Rows, with_args
from pyhyperopt._search.domain import BOUNDS_EXAMPLE, Domain
from pyhyperopt._search.registry import Variant
from pyhyperopt._search.workers import Workers, configured_jobs, open_workers
from pyhyperopt._search.workers import useful_jobs as useful_jobs
from pyhyperopt._util.machine import thread_count

POINTS_PER_WORKER = 16  # between two chances to write the checkpoint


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


def _with_lists(fn: Any, x: NDArray[Any]) -> Any:
    return fn((x.astype(int) if x.dtype == bool else x).tolist())


def _pointer_of(fn: Any) -> Any:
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
def _open_compiled(fn: Any, length: int, n_threads: int) -> Iterator[core.Objective]:
    pointer = _pointer_of(fn)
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


def constraints_at(functions: list[Any], domain: Domain, points: Any) -> list[list[Any]]:
    """Each function gets a point of its own, since it may change it."""
    return [[fn(domain._show(point.copy())) for fn in functions] for point in points]


@dataclass
class Task:
    """What a worker does with some points. It returns what the functions gave, unchecked."""

    fn: Callable[[Any], Any]
    domain: Domain
    constraints: list[Callable[[Any], Any]]
    vectorized: bool

    def __call__(self, points: NDArray[Any]) -> tuple[Any, list[list[Any]]]:
        shown = self.domain._show_all(points.copy())
        answer = self.fn(shown if self.vectorized else shown[0])
        return answer, constraints_at(self.constraints, self.domain, points)


@dataclass
class Evaluator:
    """An objective that is open. `native` is set where the C library needs no Python."""

    task: Task
    rows: Rows
    workers: Workers
    native: core.Objective | None = None

    @property
    def parallel(self) -> bool:
        return type(self.workers) is not Workers

    @property
    def batch(self) -> int:
        """How many points are best evaluated at once; 0 for any number."""
        if self.task.vectorized:
            return 0
        return POINTS_PER_WORKER * self.workers.count if self.parallel else 1

    def rows_of(self, points: NDArray[Any], answers: Any) -> NDArray[np.float64]:
        answer, constraints = answers
        if not self.task.vectorized:
            return self.rows.joined(self.rows.own_row(answer)[None], constraints)
        return self.rows.joined(self.rows.vectorized(answer, len(points)), constraints)

    def gather(self, points: NDArray[Any], rows: list[Any], deadline: float = math.inf) -> None:
        """Adds blocks of `rows` in order, until an error or the deadline."""
        n_parts = min(self.workers.count, len(points)) if self.task.vectorized else len(points)
        parts = [points] if n_parts == 1 else np.array_split(points, n_parts)
        self.workers.map(parts, lambda *done: rows.append(self.rows_of(*done)), deadline)

    def __call__(self, points: NDArray[Any]) -> NDArray[np.float64]:
        rows: list[NDArray[np.float64]] = []
        self.gather(points, rows)
        return np.concatenate(rows)

    def for_library(self) -> core.Objective:
        task, domain, rows = self.task, self.task.domain, self.rows
        if self.native is not None:
            return self.native
        shape = domain.length, domain.masks
        if self.parallel or (task.vectorized and rows.constraints):
            n_values = rows.n_own + sum(size or 0 for size in rows.sizes)
            return core.PythonFunction(self, *shape, self.batch, n_values)

        def shown(fn: Any, show: Any = domain._show) -> Any:
            return fn if domain.plain else lambda points: fn(show(points))

        if task.vectorized:
            call = shown(task.fn, domain._show_all)
            return core.PythonFunction(call, *shape, 0, rows.n_own, rows.vectorized)
        more = [(shown(each.fn), each.size, each.values) for each in rows.constraints]
        checked = rows.own_row if rows.n_own > 1 else None
        return core.PythonFunction(shown(task.fn), *shape, None, rows.n_own, checked, more)


class Calling(NamedTuple):
    """How an objective is called, which does not change what is searched."""

    args: tuple[Any, ...]
    vectorized: bool
    asynchronous: bool
    n_jobs: int | None


def _check_fit(fn: NativeObjective, domain: Domain) -> None:
    masks = isinstance(fn.bounds, Binary)
    length = fn.bounds.length if masks else len(fn.bounds)
    if (length, masks) != (domain.length, domain.masks):
        wanted = f"ph.Binary({length})" if masks else f"{length} (low, high) pairs"
        raise ValueError(f"The bounds do not fit {fn!r}. Give {wanted}, or its own .bounds.")


@contextmanager
def open_objective(
    fn: Any, domain: Domain, variant: Variant, rows: Rows, how: Calling
) -> Iterator[Evaluator]:
    if not callable(fn):
        raise TypeError(f"The objective {fn!r:.80} cannot be called. Pass a function of one point.")
    built_in = isinstance(fn, NativeObjective) and domain.plain
    compiled = _pointer_of(fn) is not None
    if (built_in or compiled) and (how.args or rows.n_own > 1):
        raise TypeError(f"{fn!r:.80} takes no args and gives one value. Wrap it in a function.")
    if compiled and (domain.masks or not domain.plain):
        raise TypeError("A C objective takes a vector of doubles. Give (low, high) bounds.")
    with ExitStack() as stack:
        native, n_jobs = None, 1
        if built_in:
            _check_fit(fn, domain)
            native = stack.enter_context(fn._open(how.n_jobs, variant))
        elif is_ioh(fn):  # it counts and logs its calls itself, so it stays in this process
            fn = partial(_with_lists, fn)
        else:
            n_jobs = useful_jobs(how.n_jobs, variant) if how.n_jobs else configured_jobs(variant)
        if compiled:
            n_threads, n_jobs = (1, n_jobs) if how.asynchronous else (thread_count(n_jobs), 1)
            native = stack.enter_context(_open_compiled(fn, domain.length, n_threads))
        if native is not None:
            fn = native.evaluate
        elif how.args:
            fn = partial(with_args, fn, how.args)
        task = Task(fn, domain, rows.functions, how.vectorized and native is None)
        workers = stack.enter_context(open_workers(task, n_jobs, threads=compiled))
        yield Evaluator(task, rows, workers, None if rows.constraints else native)
