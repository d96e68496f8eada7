"""Frames with text, categories or dates, as a matrix of numbers."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.identifiers import mostly_distinct, serial_numbers
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows, Table, as_frame

MOST_LEVELS = 64  # rarer ones share one code
GAP_MARKS = ("", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none")
DRESSED_NUMBER = r"[-+]?[$\u20ac\u00a3]? ?(\d+|\d{1,3}([.,]\d{3})+)([.,]\d+)? ?[%\u20ac]?"
FEWEST_AMOUNTS = 30  # distinct numbers, among which a few stray words are gaps


@dataclass
class Numbers:
    """Feature f is the columns spans[f, 0] to spans[f, 1] - 1 of `matrix`, which may be sparse."""

    matrix: Any
    spans: NDArray[np.int64]
    categorical: list[int] = field(default_factory=list)
    identifiers: list[int] = field(default_factory=list)


def _as_pandas(data: Any) -> Any:
    import narwhals as nw
    import pandas as pd

    if hasattr(data, "iloc") or (frame := as_frame(data)) is None:
        return pd.DataFrame(data)
    columns = {}  # to_pandas would need pyarrow
    for position, column in enumerate(frame.iter_columns()):
        if column.dtype.is_nested():
            raise ValueError(
                f"Column {column.name!r} of X holds {column.dtype}. Unnest or drop it."
            )
        labelled = column.dtype in (nw.Categorical, nw.Enum)
        columns[position] = pd.Categorical(column.to_numpy()) if labelled else column.to_numpy()
    return pd.DataFrame(columns)


def _amounts(name: Any, column: Any) -> NDArray[np.float64] | None:
    """The column as numbers, or None if it holds labels."""
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return np.where(codes < 0, np.nan, codes) if column.cat.ordered else None
    if pd.api.types.infer_dtype(column) in ("date", "datetime"):
        column = pd.to_datetime(column, utc=True)
    if column.dtype.kind in "mM":
        return (column - column.min()).dt.total_seconds().to_numpy(np.float64)
    numbers = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(
        np.float64, na_value=np.nan
    )
    parsed = ~np.isnan(numbers)
    words = column[~parsed & column.notna().to_numpy()].astype(str).str.strip().str.lower()
    n_words, n_distinct = int((~words.isin(GAP_MARKS)).sum()), len(np.unique(numbers[parsed]))
    if (dressed := words[words.str.fullmatch(DRESSED_NUMBER)]).nunique() >= FEWEST_AMOUNTS:
        raise ValueError(
            f"Column {name!r} of X holds numbers as text, such as {dressed.iloc[0]!r}. Convert "
            "them, or read the file with pyhyperopt.read_table, which does."
        )
    if n_words and (n_distinct < FEWEST_AMOUNTS or 9 * n_words > parsed.sum()):
        return None
    padded = any(isinstance(each, str) and re.fullmatch(r"0\d+", each) for each in column[parsed])
    return None if padded or not parsed.any() else numbers  # "007" is a code


def _indicators(column: Any, n_fit: int) -> NDArray[np.float64] | None:
    """One column for each level, so that any two levels are 1 apart; None for an identifier.

    A gap is a level of its own.
    """
    codes, _ = column.astype(object).map(repr, na_action="ignore").fillna("").factorize()
    counts = np.bincount(codes[:n_fit])
    if mostly_distinct(len(counts), n_fit):
        return None
    levels = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    if len(levels) <= 2:
        return (codes != levels[0]).astype(np.float64)[:, None]
    return (codes[:, None] == levels) * np.sqrt(0.5)


def _spans(widths: NDArray[np.int64]) -> NDArray[np.int64]:
    ends = np.cumsum(widths)
    return np.column_stack([ends - widths, ends])


def _convert(table: Table, rows: Rows, n_fit: int) -> Numbers:
    data, widths = table.rows(rows), np.ones(table.n_features, np.int64)
    if not table.named and data.dtype.kind in "fiub":
        return Numbers(data.tocsc() if table.is_sparse else data, _spans(widths))

    frame = None if table.is_sparse else _as_pandas(data)
    if frame is None or "c" in (kinds := [dtype.kind for dtype in frame.dtypes]):
        raise ValueError(
            "Complex data not supported. Give the real and imaginary parts as columns."
        )
    if table.is_pandas and all(getattr(dtype, "fill_value", None) == 0 for dtype in frame.dtypes):
        return Numbers(frame.sparse.to_coo().tocsc(), _spans(widths))
    numeric = np.isin(kinds, list("fiub"))
    plain = frame.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan)
    found = Numbers(plain, _spans(widths))
    if numeric.all():
        return found
    blocks = {}
    for feature in np.flatnonzero(~numeric).tolist():
        amounts = _amounts(table.names[feature], frame.iloc[:, feature])
        block = _indicators(frame.iloc[:, feature], n_fit) if amounts is None else amounts[:, None]
        if amounts is None:
            (found.identifiers if block is None else found.categorical).append(feature)
        blocks[feature] = np.zeros((len(frame), 1)) if block is None else block
        widths[feature] = blocks[feature].shape[1]
    found.spans = _spans(widths)
    found.matrix = np.empty((len(frame), widths.sum()), order="F")
    found.matrix[:, found.spans[numeric, 0]] = plain
    for feature, block in blocks.items():
        found.matrix[:, slice(*found.spans[feature])] = block
    return found


def as_numbers(sample: Sample) -> Numbers:
    """Only the fitted rows decide the levels."""
    table, rows, n_fit = sample.table, sample.rows, sample.n_fit or len(sample)
    found = _convert(table, rows, n_fit)
    if table.named and isinstance(found.matrix, np.ndarray):
        values = found.matrix[:n_fit]
        values = values[:, found.spans[:, 0]] if found.categorical else values
        found.identifiers += serial_numbers(sample, values)
    return found
