"""Columns that name the rows. In a file sorted by class they would predict it perfectly."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample

FEWEST_LEVELS = 8
FEWEST_TO_COUNT = 16  # rows; by then chance makes no counter
IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.-].*|index|unnamed: 0|n[or]\.?|#"
    r"|(patient|subject|sample|case|record|customer|user|row)[ _.]?(id|no|number)?)|.*[a-z]I[dD]"
)


def mostly_distinct(n_levels: int, n_rows: int) -> bool:
    return n_levels >= FEWEST_LEVELS and 2 * n_levels > n_rows


def _is_serial(column: NDArray[np.float64], named: bool, span: int) -> bool:
    """`column` is in the order of some places that lie `span` apart at most."""
    column = column[np.isfinite(column)]
    if len(column) < FEWEST_LEVELS or (column % 1).any():
        return False
    n, n_levels, steps = len(column), len(np.unique(column)), np.diff(column)
    in_order = bool((steps >= 0).all() or (steps <= 0).all())
    if named:
        return mostly_distinct(n_levels, 0 if in_order else n)
    return in_order and n_levels == n >= FEWEST_TO_COUNT and bool(np.ptp(column) <= 2 * span)


def serial_numbers(sample: Sample, values: NDArray[Any]) -> list[int]:
    """The columns of whole numbers that count the rows, either way and with some left out, or are
    an id by their name and number them nearly as well. `values` has the sample's first rows."""
    table, rows = sample.table, sample.rows[: len(values)]
    places = [rows]
    if table.is_pandas and table.data.index.dtype.kind in "iu":
        places.append(np.asarray(table.data.index[rows]))  # which outlasts a shuffle
    orders, span = list(map(np.argsort, places)), int(max(map(np.ptp, places)))
    head = np.sort(values[:FEWEST_LEVELS].astype(np.float64), axis=0)
    with np.errstate(invalid="ignore"):  # infinite values are refused later
        whole = ~(head % 1 > 0).any(axis=0)
        may_count = (np.diff(head, axis=0) != 0).all(axis=0) & ~(head[-1] - head[0] > 2 * span)
    found = []
    for feature in np.flatnonzero(whole).tolist():
        name = table.names[feature]
        named = isinstance(name, str) and bool(IDENTIFIER_NAME.fullmatch(name))
        columns = (values[order, feature].astype(np.float64) for order in orders)
        if (named or may_count[feature]) and any(_is_serial(c, named, span) for c in columns):
            found.append(feature)
    return [each for each in found if each not in sample.vouched_for]
