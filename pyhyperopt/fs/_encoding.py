"""From a table to filled and scaled numbers, a block of columns at a time.

Sparse input stays sparse. Only the first `n_fit` rows decide the filling and the scaling, so that
later rows can be held out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhyperopt import _floats
from pyhyperopt.fs._categories import Numbers, as_numbers
from pyhyperopt.fs._scaling import SCALERS, Block
from pyhyperopt.fs._table import Rows, Table

VALUES_IN_BLOCK = 2**17
SPARSE_SHARE, FEWEST_TO_COMPRESS = 0.06, 200
LARGEST = 1e300  # differences of anything larger could overflow


class SparseColumns(NamedTuple):
    """Compressed columns; the values left out are 0."""

    values: NDArray[np.float32]
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    n_rows: int


@dataclass(frozen=True)
class Encoded:
    """What the kernels read. Feature f is columns spans[f, 0] to spans[f, 1] - 1.

    `columns` is float32 of shape (columns, rows), or sparse. Its numbers are the scaled values,
    shifted, times `unit`.
    """

    columns: NDArray[np.float32] | SparseColumns
    unit: float
    spans: NDArray[np.int64]
    left_out: dict[int, str]
    categorical: list[int]
    filled: list[int]

    @cached_property
    def for_kernels(self) -> NDArray[np.float32] | SparseColumns:
        """The columns, compressed if they are mostly 0, whatever kind of table they came in."""
        if isinstance(self.columns, SparseColumns) or len(self.columns) < FEWEST_TO_COMPRESS:
            return self.columns
        if np.count_nonzero(self.columns) > SPARSE_SHARE * self.columns.size:
            return self.columns
        return _compress(np.array_split(self.columns, self.columns.size // VALUES_IN_BLOCK + 1))


class _Encoder:
    def __init__(self, table: Table, rows: Rows, n_fit: int | None, scale: str | None) -> None:
        self.table, self.rows, self.scale = table, rows, scale
        self.n_fit = len(rows) if n_fit is None else n_fit
        self.numbers: Numbers = as_numbers(table, rows, self.n_fit)
        self.sparse = table.kind == "sparse"
        spans = self.numbers.spans
        self.feature_of = np.repeat(np.arange(len(spans)), spans[:, 1] - spans[:, 0])
        self.has_gaps = np.zeros(len(self.feature_of), bool)
        self.varies = np.zeros(len(self.feature_of), bool)

    def _read(self, columns: slice) -> Block:
        """For sparse input there is one more row, of zeros, to learn what zero becomes."""
        part = self.numbers.matrix[:, columns]
        block = np.zeros((part.shape[1], len(self.rows) + self.sparse))
        block[:, : len(self.rows)] = part.T.toarray() if self.sparse else part.T
        return block

    def _fill_gaps(self, block: Block, columns: slice) -> None:
        if max(block.max(), -block.min()) <= LARGEST:  # false with NaN too
            return
        too_large = np.abs(block) > LARGEST
        if too_large.any():
            column, row = np.argwhere(too_large)[0]
            raise ValueError(
                f"X has an infinite or too large value ({block[column, row]}) in column "
                f"{self.table.names[self.feature_of[columns][column]]!r}, row {self.rows[row]}. "
                "Replace it with a finite number, or with NaN for a gap."
            )
        gaps = np.isnan(block)
        self.has_gaps[columns] = gaps.any(axis=1)
        known = self.n_fit - gaps[:, : self.n_fit].sum(axis=1, keepdims=True)
        ordered = np.nan_to_num(np.sort(block[:, : self.n_fit], axis=1))  # gaps sort last
        middle = np.take_along_axis(ordered, np.hstack([(known - 1) // 2, known // 2]), axis=1)
        np.copyto(block, middle.mean(axis=1, keepdims=True), where=gaps)

    def blocks(self, centred: bool) -> Iterator[tuple[slice, Block]]:
        """Scaled blocks. If `centred`, each column is shifted to keep its precision in float32."""
        indicator = np.isin(self.feature_of, self.numbers.categorical)
        identifier = np.isin(self.feature_of, self.numbers.identifiers)
        step = max(1, VALUES_IN_BLOCK // len(self.rows))
        for first in range(0, len(self.feature_of), step):
            columns = slice(first, first + step)
            raw = self._read(columns)
            self._fill_gaps(raw, columns)
            self.varies[columns] = (raw[:, : self.n_fit] != raw[:, :1]).any(axis=1)
            as_given = raw[indicator[columns]]
            block, origin, spread = SCALERS[self.scale](raw, self.n_fit)
            block -= _floats.centres(block[:, : self.n_fit]) if centred else origin
            block /= np.where(spread > 0, spread, 1)
            block[indicator[columns]] = as_given
            block[identifier[columns]] = 0
            yield columns, block

    def left_out(self) -> dict[int, str]:
        useful = np.logical_or.reduceat(self.varies, self.numbers.spans[:, 0])
        reasons = dict.fromkeys(np.flatnonzero(~useful).tolist(), "constant")
        return reasons | dict.fromkeys(self.numbers.identifiers, "identifier")


def _compress(blocks: Iterable[NDArray[np.float32]]) -> SparseColumns:
    """Centring has made a column's usual value 0."""
    values, counts, rows = [], [], []
    for block in blocks:
        columns, places = np.divmod(np.flatnonzero(block != 0), block.shape[1])
        values.append(block[columns, places])
        counts.append(np.bincount(columns, minlength=len(block)))
        rows.append(places.astype(np.int32))
    starts = np.append(0, np.cumsum(np.concatenate(counts), dtype=np.int64))
    return SparseColumns(np.concatenate(values), starts, np.concatenate(rows), block.shape[1])


def encode(table: Table, rows: Rows, scale: str | None, n_fit: int | None = None) -> Encoded:
    """The given rows, in that order, for native fitness."""
    _floats.check_rows(len(rows))
    encoder = _Encoder(table, rows, n_fit, scale)
    unit = 1.0
    if scale is None:  # scaled values are in range already; these need a pass to find theirs
        unit = _floats.unit_for(max(np.abs(block).max() for _, block in encoder.blocks(True)))
    blocks = ((columns, _floats.narrow(block, unit)) for columns, block in encoder.blocks(True))
    result: NDArray[np.float32] | SparseColumns
    if encoder.sparse:
        result = _compress(block[:, :-1] for _, block in blocks)
    else:
        result = np.empty((len(encoder.feature_of), len(rows)), np.float32)
        for columns, block in blocks:
            result[columns] = block
    filled = np.unique(encoder.feature_of[encoder.has_gaps]).tolist()
    numbers = encoder.numbers
    left_out = encoder.left_out()
    categorical, filled = (
        [f for f in each if f not in left_out] for each in (numbers.categorical, filled)
    )
    return Encoded(result, unit, numbers.spans, left_out, categorical, filled)


def scaled_matrix(
    table: Table, rows: Rows, scale: str | None, n_fit: int | None = None
) -> tuple[Any, NDArray[np.int64]]:
    """The given rows as float64 for an estimator, and the columns that each feature spans.

    Sparse columns are not shifted, so that zero stays zero.
    """
    encoder = _Encoder(table, rows, n_fit, scale)
    blocks = (block for _, block in encoder.blocks(False))
    if not encoder.sparse:
        return np.concatenate(list(blocks)).T, encoder.numbers.spans
    from scipy import sparse

    parts = [sparse.csr_matrix(block[:, :-1] - block[:, -1:]) for block in blocks]
    return sparse.vstack(parts).T.tocsc(), encoder.numbers.spans
