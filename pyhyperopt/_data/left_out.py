"""Columns that cannot help: constants, and those that only name the rows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.cells import MISPLACED, cells_of, runs_one_way
from pyhyperopt._data.chunks import in_chunks
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows, take_columns
from pyhyperopt._data.target import Target

FEWEST_LEVELS = 8  # of an identifier
PROBE_ROWS = 256  # rule out most columns before all their rows are read
SUBJECT_NAME = re.compile(
    r"(?i)id|mrn|(patient|subj|subject|participant|person|individual|respondent|speaker|donor"
    r"|animal|sample|case|record|customer|client|user)"
    r"[ _.-]?(id|no\.?|nr|number)?"
)
ID_NAME = re.compile(
    r"(?i:.*[ _.-]id|id[ _.-].*|index|unnamed: 0|n[or]\.|nr|#|row[ _.]?(id|no|number)?)"
    r"|No|.*[a-z]I[dD]"
)


def likeness_to_id(name: Any) -> int:
    """2 for a name such as "patient", 1 for one such as "store_id", otherwise 0."""
    text = str(name)
    return 2 if SUBJECT_NAME.fullmatch(text) else int(bool(ID_NAME.fullmatch(text)))


def spaced(n: int, most: int = PROBE_ROWS) -> Rows:
    return np.linspace(0, n - 1, min(n, most)).astype(np.intp)


def is_whole(block: NDArray[np.float64]) -> Any:
    """Along the last axis, gaps aside."""
    return ~(np.abs(np.modf(block)[0]) > 0).any(axis=-1)


def _is_flat(block: NDArray[np.float64]) -> NDArray[np.bool_]:
    """A tick box, which is 1 or a gap, is not."""
    return np.asarray((block == block[:, :1]).all(axis=1) | np.isnan(block).all(axis=1))


def _constants(sample: Sample) -> NDArray[np.bool_]:
    cells = cells_of(sample.table)
    if cells.sparse:
        rows = cells.matrix[sample.rows].astype(np.float64)
        return np.asarray(rows.min(axis=0).toarray() == rows.max(axis=0).toarray()).ravel()
    flat = np.ones(sample.table.n_features, bool)
    for rows in (sample.rows[spaced(len(sample))], sample.rows):
        for features in in_chunks(np.flatnonzero(flat), len(rows)):
            flat[features] = _is_flat(cells.block(features, rows))
    return flat


def is_sorted(target: Target, order: Rows, slack: float = MISPLACED) -> bool:
    """Whether the target runs one way, or comes in blocks of one class: beyond those that the
    classes need, it has only `slack` of the changes that chance would give."""
    for part in target.parts:
        if part.codes is None:
            if runs_one_way(part.values[order]):
                return True
            continue
        counts = np.bincount(part.codes[order])
        by_chance = len(order) - np.square(counts).sum() / len(order)
        spare = np.count_nonzero(np.diff(part.codes[order])) - np.count_nonzero(counts) + 1
        if spare <= slack * by_chance and 2 * by_chance >= FEWEST_LEVELS:
            return True
    return False


def _telltale_orders(sample: Sample) -> Iterator[Rows]:
    """The orders of the file, now or before a shuffle, in which the target is sorted."""
    places = [] if sample.in_time_order else [sample.rows]
    if sample.table.is_pandas and sample.table.data.index.dtype.kind in "iu" and places:
        places.append(np.asarray(sample.table.data.index[sample.rows]))
    orders = (np.argsort(each, kind="stable") for each in places)
    return (order for order in orders if is_sorted(sample.target, order))


def _is_time(distinct: NDArray[np.float64]) -> bool:
    """Years, or dates in seconds."""
    return bool(1800 <= distinct[0] <= distinct[-1] <= 2100 or not (np.diff(distinct) % 3600).any())


def _in_row_order(sample: Sample, features: Rows) -> Iterator[int]:
    """A column in row order leaks if the target is in row order too, whatever its name."""
    cells, classes = cells_of(sample.table), sample.target.classes
    fewest = max(FEWEST_LEVELS, 0 if classes is None else 2 * len(classes))
    for order in _telltale_orders(sample):
        rows = sample.rows[order]
        for some in in_chunks(features, PROBE_ROWS):
            for feature in some[runs_one_way(cells.block(some, rows[spaced(len(rows))]))].tolist():
                column = cells.block([feature], rows)[0]
                known = np.isfinite(column)
                column = column[known]
                distinct, runs = np.unique(column, return_counts=True)
                tied_by_chance = runs.mean() > 2 and runs.var() > runs.mean() / 4  # as ages are
                if len(distinct) < fewest or tied_by_chance or not runs_one_way(column):
                    continue
                if sample.target.task == "regression":  # it may well rise with a measurement
                    if is_whole(column) and not _is_time(distinct):
                        yield feature
                # One that is sorted within each class starts afresh, and does not give it away.
                elif is_sorted(sample.target, order[known][np.argsort(column, stable=True)], 0.25):
                    yield feature


def _serial_numbers(sample: Sample, features: Rows) -> Iterator[int]:
    """Distinct whole numbers that are an id by their name, or count the rows of a file that was
    sorted by the target. For the rows' own numbers, batches of a class are enough."""
    cells, table = cells_of(sample.table), sample.table
    for some in in_chunks(features, PROBE_ROWS):
        probe = np.sort(cells.block(some, sample.rows[spaced(len(sample))]), axis=1)
        repeats = (probe[:, 1:] == probe[:, :-1]).mean(axis=1)
        for feature in some[is_whole(probe) & (repeats <= MISPLACED)].tolist():
            column = cells.block([feature], sample.rows)[0]
            distinct = np.unique(column[np.isfinite(column)])
            if len(distinct) < max(FEWEST_LEVELS, 0.9 * len(column)):
                continue
            counts_rows = np.ptp(distinct) < 1.1 * table.n_rows and not _is_time(distinct)
            slack = 0.5 if distinct[-1] <= table.n_rows and runs_one_way(column) else MISPLACED
            if likeness_to_id(table.names[feature]) or (
                counts_rows
                and not sample.in_time_order
                and is_sorted(sample.target, np.argsort(column), slack)
                and not _is_ranked(sample)
            ):
                yield feature


def _is_ranked(sample: Sample) -> bool:
    """Whether most columns hold ranks, which look like counters."""
    features = spaced(sample.table.n_features, 16)
    probe = cells_of(sample.table).block(features, sample.rows[spaced(len(sample))])
    within = np.abs(np.nan_to_num(probe)).max(axis=1) <= sample.table.n_rows
    distinct = (np.diff(np.sort(probe, axis=1), axis=1) != 0).mean(axis=1) > 0.5
    return bool(np.mean(is_whole(2 * probe) & within & distinct) > 0.5)


def left_out(sample: Sample, reads_text: bool = False) -> dict[int, str]:
    """Why a column is no feature, judged on all the sample's rows.

    A judge that `reads_text` can use a column in which every text differs.
    """
    cells, table = cells_of(sample.table), sample.table
    constant = _constants(sample)
    constant[list(cells.faults)] = False
    identifiers = list(sample.id_columns)
    if len(sample) >= FEWEST_LEVELS:
        numbers = np.flatnonzero(~constant & ~cells.is_label & cells.mostly_stored)
        identifiers += [*_in_row_order(sample, numbers), *_serial_numbers(sample, numbers)]
        for feature in np.flatnonzero(cells.is_label).tolist():
            counts = np.bincount(cells.matrix[feature][sample.rows])
            n_alone = np.count_nonzero(counts == 1)  # such a level says nothing of other rows
            if n_alone < FEWEST_LEVELS or 2 * n_alone <= len(sample):
                continue
            texts = np.asarray(take_columns(table.data, np.array([feature]))).ravel()[sample.rows]
            if (
                not reads_text
                or likeness_to_id(table.names[feature])
                or is_sorted(sample.target, np.argsort(list(map(str, texts))))
            ):
                identifiers.append(feature)
    reasons = dict.fromkeys(np.flatnonzero(constant).tolist(), "constant")
    reasons |= {each: "identifier" for each in identifiers if each not in sample.vouched_for}
    return dict(sorted(reasons.items()))


def muting(sample: Sample, reasons: dict[int, str]) -> Sample:
    return replace(
        sample, muted=tuple(each for each, why in reasons.items() if why == "identifier")
    )
