"""Reading a matrix a few columns at a time, as small dense blocks of (columns, places)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

VALUES_IN_BLOCK = 2**17
PLACES_PER_VALUE = 5  # in a thin column: enough zeros to keep its quartiles


class Part(NamedTuple):
    """The first `n_fit` places are fitted rows, and `hidden` more of those are 0 but not there.

    `rows` gives the row of each place. A block of a sparse matrix ends with a place that stands
    for all its zeros.
    """

    columns: NDArray[np.intp]
    block: NDArray[np.float64]
    rows: NDArray[np.integer[Any]]
    n_fit: int
    hidden: int


def _whole_columns(matrix: Any, columns: NDArray[np.intp], n_fit: int) -> Iterator[Part]:
    n_rows, sparse = matrix.shape[0], not isinstance(matrix, np.ndarray)
    step = max(1, VALUES_IN_BLOCK // n_rows)
    for first in range(0, len(columns), step):
        some = columns[first : first + step]
        block = np.zeros((len(some), n_rows + sparse))
        block[:, :n_rows] = (
            matrix[:, some].toarray() if sparse else matrix[:, first : first + step]
        ).T
        yield Part(some, block, np.broadcast_to(np.arange(block.shape[1]), block.shape), n_fit, 0)


def _thin_columns(matrix: Any, columns: NDArray[np.intp], most: int, n_fit: int) -> Iterator[Part]:
    """Columns of at most `most` stored values, with only some of their zeros."""
    shown = PLACES_PER_VALUE * most
    step = max(1, VALUES_IN_BLOCK // shown)
    for first in range(0, len(columns), step):
        some = columns[first : first + step]
        part = matrix[:, some]
        owner = np.repeat(np.arange(len(some)), np.diff(part.indptr))
        place = np.arange(len(owner)) - part.indptr[owner] + shown * (part.indices >= n_fit)
        block = np.zeros((len(some), shown + most + 1))
        rows = np.zeros(block.shape, np.int32)
        block[owner, place], rows[owner, place] = part.data, part.indices
        yield Part(some, block, rows, shown, n_fit - shown)


def parts_of(matrix: Any, n_fit: int) -> Iterator[Part]:
    """Of an array or a CSC matrix. For the latter, the work follows the stored values."""
    if isinstance(matrix, np.ndarray):
        yield from _whole_columns(matrix, np.arange(matrix.shape[1]), n_fit)
        return
    matrix.sum_duplicates()
    room = 2 ** np.ceil(np.log2(np.maximum(np.diff(matrix.indptr), 1))).astype(np.int64)
    thin = PLACES_PER_VALUE * room <= n_fit
    yield from _whole_columns(matrix, np.flatnonzero(~thin), n_fit)
    for most in np.unique(room[thin]).tolist():
        yield from _thin_columns(matrix, np.flatnonzero(room == most), most, n_fit)
