"""Running cells where joblib says. Workers only compute; their records come back to be saved."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from itertools import islice
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from pyhyperopt.study._cell import Cell, Key, Record, key_of, run_cell

CELLS_PER_THREAD = 2  # that a cluster holds at once


def _run_configured(config: dict[str, Any], cell: Cell, n_jobs: int | None) -> Record:
    from sklearn import config_context

    with config_context(**config):
        return run_cell(cell, n_jobs)


def _runner() -> Callable[[Cell, int | None], Record]:
    """`run_cell` under the caller's scikit-learn configuration, which workers do not inherit."""
    sklearn = sys.modules.get("sklearn")
    return run_cell if sklearn is None else partial(_run_configured, sklearn.get_config())


def _on_joblib(cells: Iterator[Cell], n_jobs: int | None) -> Iterator[Record]:
    alone = n_jobs is None and effective_n_jobs(None) == 1
    threads = None if alone else 1  # or the workers already fill the cores
    # A batch would hold finished cells back, and a memory map would be read-only.
    parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    task = delayed(_runner())
    yield from parallel(task(cell, threads) for cell in cells)


def _on_dask(cells: Iterator[Cell], backend: Any) -> Iterator[Record]:
    """Through the backend's client: `Parallel` waits for ever for a task that Dask gives up."""
    from distributed import as_completed

    client = backend.client
    running = as_completed(loop=client.loop)
    try:
        while True:
            room = CELLS_PER_THREAD * max(1, sum(client.nthreads().values())) - running.count()
            for cell in islice(cells, max(0, room)):
                task = partial(_runner(), cell, 1)  # Dask would take an argument apart
                running.add(client.submit(task, pure=False, **backend.submit_kwargs))
            if running.is_empty():
                return
            yield next(running).result()
    finally:
        client.cancel(list(running.futures))


def _on_workers(cells: list[Cell], n_jobs: int | None, sent: dict[Key, Cell]) -> Iterator[Record]:
    """Cells are in `sent` from when a worker may have them until their records are back."""
    sending = (sent.setdefault(cell.key, cell) for cell in cells)
    backend, _ = get_active_backend()
    on_cluster = type(backend).__name__ == "DaskDistributedBackend"
    for record in _on_dask(sending, backend) if on_cluster else _on_joblib(sending, n_jobs):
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
    yield from (run_cell(cell, 1) for cell in cells if not cell.problem.travels)
