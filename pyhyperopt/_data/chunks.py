"""Reading a matrix a few columns at a time, as small dense blocks of (columns, places)."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.cells import Cells
from pyhyperopt._data.table import Rows

VALUES_IN_BLOCK, FEWEST_COLUMNS = 2**17, 4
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


def in_chunks(columns: NDArray[Any], n_rows: int) -> Iterator[NDArray[Any]]:
    """Several at least, since a row's neighbouring cells are read from memory together."""
    step = max(FEWEST_COLUMNS, VALUES_IN_BLOCK // n_rows)
    return (columns[first : first + step] for first in range(0, len(columns), step))


def _whole_columns(matrix: Any, columns: NDArray[np.intp], n_fit: int) -> Iterator[Part]:
    for some in in_chunks(columns, matrix.shape[0]):
        block = np.zeros((len(some), matrix.shape[0] + 1))
        block[:, :-1] = matrix[:, some].toarray().T
        yield Part(some, block, np.broadcast_to(np.arange(block.shape[1]), block.shape), n_fit, 0)


def _thin_columns(matrix: Any, columns: NDArray[np.intp], most: int, n_fit: int) -> Iterator[Part]:
    """Columns of at most `most` stored values, with only some of their zeros."""
    shown = PLACES_PER_VALUE * most
    for some in in_chunks(columns, shown):
        part = matrix[:, some]
        owner = np.repeat(np.arange(len(some)), np.diff(part.indptr))
        place = np.arange(len(owner)) - part.indptr[owner] + shown * (part.indices >= n_fit)
        block = np.zeros((len(some), shown + most + 1))
        rows = np.zeros(block.shape, np.int32)
        block[owner, place], rows[owner, place] = part.data, part.indices
        yield Part(some, block, rows, shown, n_fit - shown)


def parts_of(cells: Cells, rows: Rows, n_fit: int) -> Iterator[Part]:
    """For a sparse table, the work follows the stored values."""
    if not cells.sparse:
        for some in in_chunks(np.arange(len(cells.is_label)), len(rows)):
            places = np.broadcast_to(np.arange(len(rows)), (len(some), len(rows)))
            yield Part(some, cells.block(some, rows), places, n_fit, 0)
        return
    matrix = cells.matrix[rows]
    matrix.sum_duplicates()
    room = 2 ** np.ceil(np.log2(np.maximum(np.diff(matrix.indptr), 1))).astype(np.int64)
    thin = PLACES_PER_VALUE * room <= n_fit
    yield from _whole_columns(matrix, np.flatnonzero(~thin), n_fit)
    for most in np.unique(room[thin]).tolist():
        yield from _thin_columns(matrix, np.flatnonzero(room == most), most, n_fit)
