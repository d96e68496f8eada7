"""From a sample to filled and scaled numbers, one column for each feature.

Sparse input stays sparse, and categories stay codes. Only the fitted rows decide the filling, the
levels and the scaling.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.cells import cells_of
from pyhyperopt._data.chunks import Part, parts_of
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.scaling import SCALERS
from pyhyperopt._data.table import Rows, remembered
from pyhyperopt._util import floats

SPARSE_SHARE, FEWEST_TO_COMPRESS = 0.06, 64
LARGEST = 1e300  # differences of anything larger could overflow
MOST_LEVELS = 4096  # rarer ones share the last code
MOST_DISCRETE = 20  # distinct numbers, among which a gap can be a level


class SparseColumns(NamedTuple):
    """Compressed columns; the values left out are 0."""

    values: NDArray[np.float32]
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    n_rows: int

    def take(self, columns: Rows) -> SparseColumns:
        counts = self.starts[columns + 1] - self.starts[columns]
        starts = np.append(0, np.cumsum(counts))
        stored = np.arange(starts[-1]) + np.repeat(self.starts[columns] - starts[:-1], counts)
        return SparseColumns(self.values[stored], starts, self.rows[stored], self.n_rows)


@dataclass(frozen=True)
class Encoded:
    """What the kernels read.

    `columns` is float32 of shape (features, rows), or sparse. A column with `levels` holds that
    many codes, the commonest first. Others hold the scaled values, shifted, times `unit`. `gaps`
    has the rows that were filled in each column, and `fault` says why some cells could not be read.
    """

    columns: NDArray[np.float32] | SparseColumns
    levels: NDArray[np.int32]
    unit: float
    gaps: dict[int, Rows]
    categorical: list[int]
    fault: str | None
    derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"derived": {}}

    def take(self, features: Rows) -> Encoded:
        columns = (
            self.columns.take(features)
            if isinstance(self.columns, SparseColumns)
            else self.columns[features]
        )
        gaps = {
            at: self.gaps[each] for at, each in enumerate(features.tolist()) if each in self.gaps
        }
        return replace(self, columns=columns, levels=self.levels[features], gaps=gaps)

    def dense(self, features: Rows) -> NDArray[np.float32]:
        if not isinstance(self.columns, SparseColumns):
            return self.columns[features]
        values, starts, rows, n_rows = self.columns.take(features)
        block = np.zeros((len(features), n_rows), np.float32)
        block[np.repeat(np.arange(len(features)), np.diff(starts)), rows] = values
        return block

    def with_gaps(self) -> NDArray[np.float32] | SparseColumns:
        """The columns with NaN where they were filled."""
        if not self.gaps or isinstance(self.columns, SparseColumns):
            return self.for_kernels
        columns = self.columns.copy()
        for feature, rows in self.gaps.items():
            columns[feature, rows] = np.nan
        return columns

    @cached_property
    def for_kernels(self) -> NDArray[np.float32] | SparseColumns:
        """The columns, compressed if they are mostly 0, whatever kind of table they came in."""
        if isinstance(self.columns, SparseColumns) or len(self.columns) < FEWEST_TO_COMPRESS:
            return self.columns
        if self.levels.any() or np.count_nonzero(self.columns) > SPARSE_SHARE * self.columns.size:
            return self.columns
        n_columns, n_rows = self.columns.shape
        stored = np.flatnonzero(self.columns != 0)
        starts = np.searchsorted(stored, n_rows * np.arange(n_columns + 1)).astype(np.int64)
        return SparseColumns(
            self.columns.take(stored), starts, (stored % n_rows).astype(np.int32), n_rows
        )


def _by_frequency(labels: NDArray[np.float64], n_fit: int) -> tuple[NDArray[np.intp], int]:
    """Codes, and the levels that the fitted rows show. Any other level gets the next code."""
    _, firsts, codes = np.unique(labels, return_index=True, return_inverse=True)
    counts = np.bincount(codes[:n_fit], minlength=len(firsts))
    n_seen = min(int(np.count_nonzero(counts)), MOST_LEVELS - 1)
    return np.minimum(np.argsort(np.lexsort((firsts, -counts))), n_seen)[codes], n_seen


class _Encoder:
    def __init__(self, sample: Sample, scale: str | None) -> None:
        self.sample, self.scale, self.cells = sample, scale, cells_of(sample.table)
        self.n_fit = sample.n_fit or len(sample)
        self.is_label = self.cells.is_label.copy()
        self.levels = np.zeros(len(self.is_label), np.int32)
        self.gaps: dict[int, Rows] = {}
        self.fault = next(iter(self.cells.faults.values()), None)

    def _is_level(self, column: NDArray[np.float64]) -> bool:
        """Whether the gaps of a discrete column carry signal, which filling would hide."""
        gaps = np.isnan(column)
        n_distinct = len(np.unique(column[~gaps]))
        if self.cells.sparse or not 1 < n_distinct <= MOST_DISCRETE or not gaps.any():
            return n_distinct == 1 and bool(gaps.any())
        like_the_fill = gaps | (column == np.sort(column[~gaps])[(~gaps).sum() // 2])
        gaps = gaps[like_the_fill]
        for part in self.sample.target.parts:
            values = (part.values if part.codes is None else part.codes)[: self.n_fit][
                like_the_fill
            ]
            for each in [values] if part.codes is None else values == np.unique(values)[:, None]:
                difference = each[gaps].mean() - each[~gaps].mean()
                if difference**2 > 9 * each.var() * (1 / gaps.sum() + 1 / (~gaps).sum()):
                    return True
        return False

    def _fill_gaps(self, part: Part) -> None:
        columns, block, rows, n_fit, _ = part
        if max(block.max(), -block.min()) <= LARGEST:  # false with NaN too
            return
        if (too_large := np.abs(block) > LARGEST).any():
            column, place = np.argwhere(too_large)[0]
            table = self.sample.table
            self.fault = self.fault or (
                f"X has an infinite or too large value ({block[column, place]}) in column "
                f"{table.names[columns[column]]!r}, row "
                f"{table.row_label(self.sample.rows[rows[column, place]])}. Replace it with a "
                "finite number, or with NaN for a gap."
            )
            block[too_large] = np.nan
        for at in np.flatnonzero(np.isnan(block).any(axis=1)):
            column, feature = block[at], int(columns[at])
            gaps = np.isnan(column)
            if self._is_level(column[:n_fit]):
                self.is_label[feature], column[gaps] = True, np.inf
                continue
            known = column[:n_fit][~gaps[:n_fit]]
            self.gaps[feature], column[gaps] = rows[at][gaps], np.median(known) if len(known) else 0

    def parts(self, centred: bool) -> Iterator[Part]:
        """Scaled blocks. If `centred`, each column is shifted to keep its precision in float32,
        which also makes its usual value 0."""
        for part in parts_of(self.cells, self.sample.rows, self.n_fit):
            columns, raw, _, n_fit, hidden = part
            raw[np.isin(columns, self.sample.muted)] = 0
            self._fill_gaps(part)
            labelled = np.flatnonzero(self.is_label[columns])
            for at in labelled:
                codes, n_seen = _by_frequency(raw[at], n_fit)
                raw[at] = codes if n_seen > 2 else codes > 0
                self.levels[columns[at]] = n_seen + 1 if n_seen > 2 else 0
            as_codes = raw[labelled]
            block, origin, spread = SCALERS[self.scale](raw, n_fit, hidden)
            block -= floats.centres(block[:, :n_fit]) if centred else origin
            block /= np.where(spread > 0, spread, 1)
            block[labelled] = as_codes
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
        return csc_matrix((values, (rows, columns)), shape=(len(self.sample), len(self.levels)))


@remembered
def encode(sample: Sample, scale: str | None) -> Encoded:
    """For native judges."""
    floats.check_rows(len(sample))
    encoder, unit = _Encoder(sample, scale), 1.0
    if scale is None:  # scaled values are in range already; these need a pass to find theirs
        largest = max(floats.magnitude(part.block) for part in encoder.parts(True))
        unit = 1.0 if encoder.levels.any() else floats.unit_for(largest)
        encoder = _Encoder(sample, scale)
    blocks = ((part, floats.narrow(part.block, unit)) for part in encoder.parts(True))
    columns: NDArray[np.float32] | SparseColumns
    if encoder.cells.sparse:
        matrix = encoder.compress(blocks)
        starts, rows = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)
        columns = SparseColumns(matrix.data, starts, rows, len(sample))
    else:
        columns = np.empty((len(encoder.levels), len(sample)), np.float32)
        for part, block in blocks:
            columns[part.columns] = block
    categorical = np.flatnonzero(encoder.is_label).tolist()
    return Encoded(columns, encoder.levels, unit, encoder.gaps, categorical, encoder.fault)


def scaled_matrix(sample: Sample, scale: str | None) -> tuple[Any, NDArray[np.int32]]:
    """The sample as float64 for an estimator, and each column's levels.

    Sparse columns are not shifted, so that zero stays zero.
    """
    encoder = _Encoder(sample, scale)
    parts = encoder.parts(False)
    if encoder.cells.sparse:
        matrix = encoder.compress((part, part.block - part.block[:, -1:]) for part in parts)
    else:
        matrix = np.concatenate([part.block for part in parts]).T
    if encoder.fault:
        raise ValueError(encoder.fault)
    return matrix, encoder.levels
