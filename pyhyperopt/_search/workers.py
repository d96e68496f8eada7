"""Evaluations side by side, through joblib."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

from pyhyperopt._search.registry import Variant, registry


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


def configured_jobs(variant: Variant) -> int:
    """What joblib.parallel_config asks for. Whoever used that has imported joblib."""
    if "joblib" not in sys.modules or variant.algorithm.one_at_a_time:
        return 1
    return int(sys.modules["joblib"].effective_n_jobs(None))


class Workers:
    """Calls `call` on many parts at once, or on one after another as workers come free."""

    def __init__(self, call: Callable[[Any], Any], parallel: Any = None, count: int = 1) -> None:
        self.call, self._parallel, self.count, self.n_busy = call, parallel, count, 0
        self._finished: SimpleQueue[tuple[Any, Any]] = SimpleQueue()

    def map(self, parts: Sequence[Any]) -> list[Any]:
        if self._parallel is None:
            return list(map(self.call, parts))
        return list(self._parallel((self.call, (part,), {}) for part in parts))

    def submit(self, part: Any) -> None:
        """Parallel itself reads a batch of tasks ahead, which would make their points stale."""
        self.n_busy += 1
        if self._parallel is None:
            self._finished.put((part, None))
            return
        from joblib.parallel import BatchedCalls

        backend = self._parallel._backend
        task = BatchedCalls([(self.call, (part,), {})], backend.get_nested_backend())
        backend.submit(task, lambda answer: self._finished.put((part, answer)))

    def next_finished(self) -> tuple[Any, Any]:
        """A part and its answer."""
        part, answer = self._finished.get()
        self.n_busy -= 1
        if self._parallel is None:
            return part, self.call(part)
        return part, self._parallel._backend.retrieve_result_callback(answer)[0]


@contextmanager
def open_workers(call: Callable[[Any], Any], n_jobs: int, *, threads: bool) -> Iterator[Workers]:
    if n_jobs == 1:
        yield Workers(call)
        return
    from joblib import Parallel

    # A memory map would be read-only.
    with Parallel(n_jobs, max_nbytes=None, require="sharedmem" if threads else None) as parallel:
        backend, count = parallel._backend, parallel._effective_n_jobs()
        workers = Workers(call, parallel, count) if count > 1 else Workers(call)
        try:
            yield workers
        finally:
            if workers.n_busy:
                backend.abort_everything(ensure_ready=False)
