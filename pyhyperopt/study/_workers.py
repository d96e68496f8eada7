"""Running cells through joblib. Workers only compute; their records come back to be saved."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs

from pyhyperopt.study._cell import Cell, Key, Record, key_of, run_cell


def _is_death(error: Exception) -> bool:
    return isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"  # Dask's


def _on_workers(cells: list[Cell], n_jobs: int | None, sent: dict[Key, Cell]) -> Iterator[Record]:
    """Cells are in `sent` from when a worker may have them until their records are back."""
    alone = n_jobs is None and effective_n_jobs(None) == 1
    threads = None if alone else 1  # or the workers already fill the cores

    def tasks() -> Iterator[Any]:
        for cell in cells:
            sent[cell.key] = cell
            yield delayed(run_cell)(cell, threads)

    # A batch would hold finished cells back, and a memory map would be read-only.
    parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    for record in parallel(tasks()):
        del sent[key_of(record)]
        yield record


def run_cells(cells: list[Cell], n_jobs: int | None) -> Iterator[Record]:
    """The record of each cell as it ends. One that kills its worker even when alone has failed."""
    waiting = {cell.key: cell for cell in cells}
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
