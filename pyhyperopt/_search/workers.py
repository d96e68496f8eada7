"""Evaluations side by side, wherever joblib's configuration says."""

import math
import os
import pickle
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import partial
from queue import SimpleQueue
from typing import Any

from pyhyperopt._search.registry import Variant, registry

RECOUNT_SECONDS = 1  # a cluster may grow or shrink
SHORT_JOB_SECONDS = 1  # beside these, Dask's 20 ms between two jobs matter
HANDOVER_SECONDS = 0.5
Call = Callable[[Any], Any]
Take = Callable[[Any, Any], None]  # gets a part and its answer
_unpacked = threading.local()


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
    backend, n_jobs = sys.modules["joblib"].parallel.get_active_backend()
    return int(n_jobs or backend.default_n_jobs)


def _call_packed(key: bytes, packed: bytes, part: Any) -> Any:
    if getattr(_unpacked, "key", None) != key:
        _unpacked.call, _unpacked.key = pickle.loads(packed), key
    return _unpacked.call(part)


def _packed(call: Call) -> Call:
    """Each worker keeps one copy. A new one for each point would repeat its random numbers."""
    import cloudpickle

    try:
        return partial(_call_packed, os.urandom(16), cloudpickle.dumps(call))
    except Exception as error:
        error.add_note(
            "The objective, args and constraints must be pickled to reach other processes. "
            "Use n_jobs=1, or joblib.parallel_config(backend='threading')."
        )
        raise


class Workers:
    """Calls `call` on many parts at once, or on one after another as workers come free.

    This one is the caller's own thread.
    """

    def __init__(self, call: Call, count: int = 1) -> None:
        self.call, self.count, self.n_busy = call, count, 0
        self._finished: SimpleQueue[tuple[Any, Callable[[], Any]]] = SimpleQueue()

    def room(self) -> int:
        """How many more parts to submit."""
        return self.count - self.n_busy

    def map(self, parts: Sequence[Any], take: Take, deadline: float) -> None:
        """Answers are taken in order, so an error loses none of those before it.

        Past the deadline, no worker gets a second part.
        """
        sent: deque[Any] = deque()
        fetches, n_sent = {}, 0
        n_queued = self.count * (deadline == math.inf)
        while True:
            while n_sent < len(parts) and (
                n_sent < self.count or (self.room() + n_queued > 0 and time.monotonic() < deadline)
            ):
                sent.append(parts[n_sent])
                self.submit(sent[-1])
                n_sent += 1
            if not sent:
                return
            part, fetch = self._finished.get()
            self.n_busy, fetches[id(part)] = self.n_busy - 1, fetch
            while sent and id(sent[0]) in fetches:
                part = sent.popleft()
                take(part, fetches.pop(id(part))())

    def _start(self, part: Any) -> None:
        self._finished.put((part, partial(self.call, part)))

    def submit(self, part: Any) -> None:
        self._start(part)
        self.n_busy += 1

    def next_finished(self) -> tuple[Any, Any]:
        """A part and its answer."""
        part, fetch = self._finished.get()
        self.n_busy -= 1
        return part, fetch()

    def close(self) -> None:
        """Abandons what is under way."""


class JoblibWorkers(Workers):
    def __init__(self, call: Call, parallel: Any) -> None:
        self._parallel, self._backend = parallel, parallel._backend
        shared = getattr(self._backend, "supports_sharedmem", False)
        super().__init__(call if shared else _packed(call), parallel._effective_n_jobs())

    def map(self, parts: Sequence[Any], take: Take, deadline: float) -> None:
        if self._backend.supports_retrieve_callback:
            super().map(parts, take, deadline)
            return
        answers = self._parallel((self.call, (part,), {}) for part in parts)
        for part, answer in zip(parts, answers, strict=True):
            take(part, answer)

    def _start(self, part: Any) -> None:
        """Parallel itself reads a batch of tasks ahead, which would make their points stale."""
        from joblib.parallel import BatchedCalls

        task = BatchedCalls([(self.call, (part,), {})], self._backend.get_nested_backend())
        fetch = self._backend.retrieve_result_callback
        self._last = self._backend.submit(
            task, lambda done: self._finished.put((part, lambda: fetch(done)[0]))
        )

    def close(self) -> None:
        if self.n_busy:
            # loky's thread prints a KeyError if it is stopped before it has taken up every task.
            last, until = self._last, time.monotonic() + HANDOVER_SECONDS
            while isinstance(last, Future) and time.monotonic() < until:
                if last.running() or last.done():
                    break
                time.sleep(0.001)
            self._backend.abort_everything(ensure_ready=False)


class DaskWorkers(Workers):
    """Through the client: Parallel waits for ever for a task that Dask refuses or gives up."""

    def __init__(self, call: Call, backend: Any) -> None:
        super().__init__(_packed(call), backend.effective_n_jobs(-1))
        self._client, self._options = backend.client, backend.submit_kwargs
        self._opened_at = self._counted_at = time.monotonic()
        self._n_fetched = 0
        self._futures: set[Any] = set()
        self._waiting = ExitStack()  # a search that is itself a task gives up its thread
        self._waiting.enter_context(backend.retrieval_context())

    def room(self) -> int:
        """While jobs are short, each worker holds its next one too."""
        worked = self.count * (time.monotonic() - self._opened_at)
        return super().room() + self.count * (worked < SHORT_JOB_SECONDS * self._n_fetched)

    def _start(self, part: Any) -> None:
        if time.monotonic() > self._counted_at + RECOUNT_SECONDS:
            self.count = max(1, sum(self._client.nthreads().values()))
            self._counted_at = time.monotonic()
        future = self._client.submit(self.call, part, pure=False, **self._options)
        self._futures.add(future)
        future.add_done_callback(
            lambda done: self._finished.put((part, partial(self._fetch, done)))
        )

    def _fetch(self, future: Any) -> Any:
        self._futures.remove(future)
        self._n_fetched += 1
        return future.result()

    def close(self) -> None:
        if self._futures:
            self._client.cancel(list(self._futures))
        self._waiting.close()


@contextmanager
def open_workers(call: Call, n_jobs: int, *, threads: bool) -> Iterator[Workers]:
    if n_jobs == 1:
        yield Workers(call)
        return
    from joblib import Parallel

    # A memory map would be read-only.
    with Parallel(n_jobs, max_nbytes=None, require="sharedmem" if threads else None) as parallel:
        workers = Workers(call)
        if type(parallel._backend).__name__ == "DaskDistributedBackend":
            workers = DaskWorkers(call, parallel._backend)
        elif parallel._effective_n_jobs() > 1:
            workers = JoblibWorkers(call, parallel)
        try:
            yield workers
        finally:
            workers.close()
