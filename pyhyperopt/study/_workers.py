"""Running cells where joblib says. Workers only compute; their records come back to be saved."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from itertools import islice
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from pyhyperopt.study._cell import Cell, Key, Record, in_batches, key_of, run_batch

BATCHES_PER_THREAD = 2  # that a cluster holds at once
Batch = list[Cell]


def _run_configured(config: dict[str, Any] | None, batch: Batch) -> list[Record]:
    """On one thread, since the workers already fill the cores."""
    if config is None:
        return list(run_batch(batch, 1))
    from sklearn import config_context

    with config_context(**config):
        return list(run_batch(batch, 1))


def _runner() -> Callable[[Batch], list[Record]]:
    """Workers do not inherit the caller's scikit-learn configuration."""
    sklearn = sys.modules.get("sklearn")
    return partial(_run_configured, None if sklearn is None else sklearn.get_config())


def _on_joblib(batches: Iterator[Batch], n_jobs: int | None) -> Iterator[list[Record]]:
    # Batches of batches would hold finished cells back, and a memory map would be read-only.
    parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    yield from parallel(map(delayed(_runner()), batches))


def _on_dask(batches: Iterator[Batch], backend: Any) -> Iterator[list[Record]]:
    """Through the backend's client: `Parallel` waits for ever for a task that Dask gives up."""
    from distributed import as_completed

    client = backend.client
    running = as_completed(loop=client.loop)
    try:
        while True:
            room = BATCHES_PER_THREAD * max(1, sum(client.nthreads().values())) - running.count()
            for batch in islice(batches, max(0, room)):
                task = partial(_runner(), batch)  # Dask would take an argument apart
                running.add(client.submit(task, pure=False, **backend.submit_kwargs))
            if running.is_empty():
                return
            with backend.retrieval_context():  # a study inside a task gives up its thread
                records = next(running).result()
            yield records
    finally:
        client.cancel(list(running.futures))


def _on_workers(cells: list[Cell], n_jobs: int | None, sent: dict[Key, Cell]) -> Iterator[Record]:
    """Cells are in `sent` from when a worker may have them until their records are back."""
    batches, n_workers = in_batches(cells), effective_n_jobs(n_jobs)
    backend, _ = get_active_backend()
    on_cluster = type(backend).__name__ == "DaskDistributedBackend"
    if n_workers == 1 and not on_cluster:
        yield from (record for batch in batches for record in run_batch(batch, n_jobs))
        return
    n_parts = max(1, n_workers // len(batches))  # an idle worker may as well repeat a start
    parts = (batch[at::n_parts] for batch in batches for at in range(min(n_parts, len(batch))))
    sending = ([sent.setdefault(cell.key, cell) for cell in part] for part in parts)
    for records in _on_dask(sending, backend) if on_cluster else _on_joblib(sending, n_jobs):
        for record in records:
            del sent[key_of(record)]
            yield record


def _is_death(error: Exception) -> bool:
    return isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"  # Dask's


def run_cells(cells: list[Cell], n_jobs: int | None) -> Iterator[Record]:
    """The record of each cell as it ends. One that kills its worker even when alone has failed."""
    waiting = {cell.key: cell for cell in cells if cell.problem.travels}
    while waiting:
        suspects: dict[Key, Cell] = {}
        try:
            for record in _on_workers(list(waiting.values()), n_jobs, suspects):
                del waiting[key_of(record)]
                yield record
        except Exception as error:
            if not (_is_death(error) and suspects):
                raise
        for key, cell in list(suspects.items()):
            del waiting[key]
            try:
                yield from _on_workers([cell], n_jobs, {})
            except Exception as error:
                if not _is_death(error):
                    raise
                yield cell.failure(error)
    for batch in in_batches([cell for cell in cells if not cell.problem.travels]):
        yield from run_batch(batch, 1)
