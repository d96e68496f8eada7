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

from pyhyperopt._data.chunks import Part, parts_of
from pyhyperopt._data.frames import Numbers, as_numbers
from pyhyperopt._data.sample import Sample, remembered
from pyhyperopt._data.scaling import SCALERS
from pyhyperopt._util import floats

SPARSE_SHARE, FEWEST_TO_COMPRESS = 0.06, 64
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
        n_columns, n_rows = self.columns.shape
        stored = np.flatnonzero(self.columns != 0)
        starts = np.searchsorted(stored, n_rows * np.arange(n_columns + 1)).astype(np.int64)
        return SparseColumns(
            self.columns.take(stored), starts, (stored % n_rows).astype(np.int32), n_rows
        )


class _Encoder:
    def __init__(self, sample: Sample, scale: str | None) -> None:
        self.table, self.rows, self.scale = sample.table, sample.rows, scale
        self.n_fit = sample.n_fit or len(sample)
        self.numbers: Numbers = as_numbers(sample)
        self.sparse = not isinstance(self.numbers.matrix, np.ndarray)
        spans = self.numbers.spans
        self.feature_of = np.repeat(np.arange(len(spans)), spans[:, 1] - spans[:, 0])
        self.has_gaps = np.zeros(len(self.feature_of), bool)
        self.varies = np.zeros(len(self.feature_of), bool)

    def _fill_gaps(self, part: Part) -> None:
        columns, block, rows, n_fit, _ = part
        if max(block.max(), -block.min()) <= LARGEST:  # false with NaN too
            return
        too_large = np.abs(block) > LARGEST
        if too_large.any():
            column, place = np.argwhere(too_large)[0]
            raise ValueError(
                f"X has an infinite or too large value ({block[column, place]}) in column "
                f"{self.table.names[self.feature_of[columns[column]]]!r}, row "
                f"{self.table.row_label(self.rows[rows[column, place]])}. Replace it with a finite "
                "number, or with NaN for a gap."
            )
        gaps = np.isnan(block)
        self.has_gaps[columns] = gaps.any(axis=1)
        known = n_fit - gaps[:, :n_fit].sum(axis=1, keepdims=True)
        ordered = np.nan_to_num(np.sort(block[:, :n_fit], axis=1))  # gaps sort last
        middle = np.take_along_axis(ordered, np.hstack([(known - 1) // 2, known // 2]), axis=1)
        np.copyto(block, middle.mean(axis=1, keepdims=True), where=gaps)

    def parts(self, centred: bool) -> Iterator[Part]:
        """Scaled blocks. If `centred`, each column is shifted to keep its precision in float32,
        which also makes its usual value 0."""
        indicator = np.isin(self.feature_of, self.numbers.categorical)
        identifier = np.isin(self.feature_of, self.numbers.identifiers)
        for part in parts_of(self.numbers.matrix, self.n_fit):
            columns, raw, _, n_fit, hidden = part
            self._fill_gaps(part)
            self.varies[columns] = (raw[:, :n_fit] != raw[:, :1]).any(axis=1)
            as_given = raw[indicator[columns]]
            block, origin, spread = SCALERS[self.scale](raw, n_fit, hidden)
            block -= floats.centres(block[:, :n_fit]) if centred else origin
            block /= np.where(spread > 0, spread, 1)
            block[indicator[columns]] = as_given
            block[identifier[columns]] = 0
            yield part._replace(block=block)

    def compress(self, blocks: Iterable[tuple[Part, NDArray[Any]]]) -> Any:
        """A CSC matrix of what is not 0 in the blocks of a sparse table."""
        from scipy.sparse import csc_matrix

        cells = []
        for part, block in blocks:
            at = np.nonzero(block[:, :-1])
            cells.append(
                (block[at], part.rows[at].astype(np.int32), part.columns[at[0]].astype(np.int32))
            )
        values, rows, columns = map(np.concatenate, zip(*cells, strict=True))
        return csc_matrix((values, (rows, columns)), shape=self.numbers.matrix.shape)

    def left_out(self) -> dict[int, str]:
        useful = np.logical_or.reduceat(self.varies, self.numbers.spans[:, 0])
        reasons = dict.fromkeys(np.flatnonzero(~useful).tolist(), "constant")
        return reasons | dict.fromkeys(self.numbers.identifiers, "identifier")


def _from_csc(matrix: Any) -> SparseColumns:
    return SparseColumns(
        matrix.data,
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32),
        matrix.shape[0],
    )


@remembered
def encode(sample: Sample, scale: str | None) -> Encoded:
    """For native judges."""
    floats.check_rows(len(sample))
    encoder = _Encoder(sample, scale)
    unit = 1.0
    if scale is None:  # scaled values are in range already; these need a pass to find theirs
        unit = floats.unit_for(max(np.abs(part.block).max() for part in encoder.parts(True)))
    blocks = ((part, floats.narrow(part.block, unit)) for part in encoder.parts(True))
    result: NDArray[np.float32] | SparseColumns
    if encoder.sparse:
        result = _from_csc(encoder.compress(blocks))
    else:
        result = np.empty((len(encoder.feature_of), len(sample)), np.float32)
        for part, block in blocks:
            result[part.columns] = block
    filled = np.unique(encoder.feature_of[encoder.has_gaps]).tolist()
    numbers = encoder.numbers
    left_out = encoder.left_out()
    categorical, filled = (
        [f for f in each if f not in left_out] for each in (numbers.categorical, filled)
    )
    return Encoded(result, unit, numbers.spans, left_out, categorical, filled)


def scaled_matrix(sample: Sample, scale: str | None) -> tuple[Any, NDArray[np.int64]]:
    """The sample as float64 for an estimator, and the columns that each feature spans.

    Sparse columns are not shifted, so that zero stays zero.
    """
    encoder = _Encoder(sample, scale)
    parts = encoder.parts(False)
    if encoder.sparse:
        matrix = encoder.compress((part, part.block - part.block[:, -1:]) for part in parts)
    else:
        matrix = np.concatenate([part.block for part in parts]).T
    return matrix, encoder.numbers.spans
