"""From whatever users pass as `fn` to something that the C library can evaluate."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native import core
from pyhyperopt._search.binary import Binary
from pyhyperopt._search.compiled import open_compiled, pointer_of
from pyhyperopt._search.constraints import Rows, with_args
from pyhyperopt._search.domain import BOUNDS_EXAMPLE, Domain
from pyhyperopt._search.registry import Variant
from pyhyperopt._search.workers import Workers, configured_jobs, open_workers
from pyhyperopt._search.workers import useful_jobs as useful_jobs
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


def _with_lists(fn: Any, x: NDArray[Any]) -> Any:
    return fn((x.astype(int) if x.dtype == bool else x).tolist())


def constraints_at(functions: list[Any], domain: Domain, points: Any) -> list[list[Any]]:
    """Each function gets a point of its own, since it may change it."""
    return [[fn(domain.show(point.copy())) for fn in functions] for point in points]


@dataclass(frozen=True)
class Task:
    """What a worker does with some points. It returns what the functions gave, unchecked."""

    fn: Callable[[Any], Any]
    domain: Domain
    constraints: list[Callable[[Any], Any]]
    vectorized: bool

    def __call__(self, points: NDArray[Any]) -> tuple[Any, list[list[Any]]]:
        shown = self.domain.show_all(points.copy())
        answer = self.fn(shown if self.vectorized else shown[0])
        return answer, constraints_at(self.constraints, self.domain, points)


@dataclass(frozen=True)
class Evaluator:
    """An objective that is open. `native` is set where the C library needs no Python."""

    task: Task
    rows: Rows
    workers: Workers
    native: core.Objective | None = None

    @property
    def batch(self) -> int:
        """How many points are best evaluated at once; 0 for any number."""
        if self.task.vectorized:
            return 0
        return 1 if self.workers.count == 1 else POINTS_PER_WORKER * self.workers.count

    def rows_of(self, points: NDArray[Any], answers: Any) -> NDArray[np.float64]:
        answer, constraints = answers
        if not self.task.vectorized:
            return self.rows.joined(self.rows.own_row(answer)[None], constraints)
        if isinstance(answer, tuple) and self.rows.n_own > 1:  # f, g1, g2: a column each
            answer = np.column_stack(answer)
        own = self.rows.own_rows(answer, len(points), "A vectorized objective")
        return self.rows.joined(own, constraints)

    def __call__(self, points: NDArray[Any]) -> NDArray[np.float64]:
        n_parts = min(self.workers.count, len(points)) if self.task.vectorized else len(points)
        if n_parts == 1 and self.workers.count == 1:
            return self.rows_of(points, self.task(points))
        parts = np.array_split(points, n_parts)
        return np.concatenate(list(map(self.rows_of, parts, self.workers.map(parts), strict=False)))

    def for_library(self) -> core.Objective:
        fn, domain, rows = self.task.fn, self.task.domain, self.rows
        if self.native is not None:
            return self.native
        if self.batch != 1 or rows.constraints:
            n_values = rows.n_own + sum(size or 0 for size in rows.sizes)
            return core.PythonFunction(self, domain.length, domain.masks, self.batch, n_values)
        call = fn if domain.plain else lambda point: fn(domain.show(point))
        return core.PythonFunction(
            call, domain.length, domain.masks, None, rows.n_own, rows.own_row
        )


@dataclass(frozen=True)
class Calling:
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
    compiled = pointer_of(fn) is not None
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
            native = stack.enter_context(open_compiled(fn, domain.length, n_threads))
        if native is not None:
            fn = native.evaluate
        elif how.args:
            fn = partial(with_args, fn, how.args)
        task = Task(fn, domain, rows.functions, how.vectorized and native is None)
        workers = stack.enter_context(open_workers(task, n_jobs, threads=compiled))
        yield Evaluator(task, rows, workers, None if rows.constraints else native)
