"""Rows that must not predict each other although no `groups` say so: copies, and one subject's."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.cells import cells_of
from pyhyperopt._data.chunks import in_chunks
from pyhyperopt._data.left_out import (
    FEWEST_LEVELS,
    PROBE_ROWS,
    is_whole,
    left_out,
    likeness_to_id,
    spaced,
)
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows

BEYOND_CHANCE = 3  # times as many identical pairs as independent rows would give
FEWEST_NAMED = 5  # subjects, under a name such as "patient"; enough for the usual folds
SELDOM = 0.1  # the share of the target's variance that lies within subjects
MOST_COMPARED = 32  # columns, to see whether a subject's rows are alike


def _codes(values: NDArray[Any]) -> NDArray[np.intp]:
    return np.unique(values, return_inverse=True)[1]


def _mixed(values: NDArray[np.float64], features: Any) -> NDArray[np.uint64]:
    """A hash of each value with its column; 0 for 0, so that sparse rows need only their own."""
    bits = (np.where(np.isnan(values), np.nan, values) + 0.0).view(np.uint64)
    for odd in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        bits = (bits ^ bits >> np.uint64(32)) * (
            np.uint64(odd) + np.asarray(2 * features, np.uint64)
        )
    return bits


def _row_hashes(sample: Sample, features: Rows) -> NDArray[np.uint64]:
    cells, hashes = cells_of(sample.table), np.zeros(len(sample), np.uint64)
    if cells.sparse:
        stored = cells.matrix[:, features][sample.rows].tocoo()
        np.add.at(hashes, stored.row, _mixed(stored.data.astype(np.float64), features[stored.col]))
        return hashes
    for some in in_chunks(features, len(sample)):
        hashes += _mixed(cells.block(some, sample.rows), some[:, None]).sum(axis=0)
    return hashes


def _equal_pairs(hashes: NDArray[np.uint64]) -> float:
    counts = np.unique(hashes, return_counts=True)[1].astype(np.float64)
    return float(counts @ (counts - 1))


def _wholes(sample: Sample, features: Rows) -> Iterator[tuple[Rows, NDArray[np.float64]]]:
    """The features that seem to hold whole numbers, with some of their rows."""
    for some in in_chunks(features, PROBE_ROWS):
        probe = cells_of(sample.table).block(some, sample.rows[spaced(len(sample))])
        whole = is_whole(probe)
        yield some[whole], probe[whole]


def _counters(sample: Sample, features: Rows) -> Iterator[int]:
    """Columns with a whole number for each row, which would tell a copy from its original."""
    for some, probe in _wholes(sample, features):
        for feature in some[np.diff(np.sort(probe, axis=1), axis=1).all(axis=1)].tolist():
            if len(np.unique(cells_of(sample.table).block([feature], sample.rows))) == len(sample):
                yield feature


def _outcomes(sample: Sample) -> NDArray[np.intp]:
    parts = sample.target.parts
    return _codes(parts[0].values) if parts else np.arange(len(sample))


def _copies(sample: Sample, features: Rows) -> NDArray[np.intp] | None:
    """A code that identical rows share, if they are far more than chance would give.

    Independent rows agree in both halves of their columns about as often as their agreement in
    each half implies. That is so in a small discrete table, whose repeats are ordinary rows.
    """
    if len(features) < 2 or not _equal_pairs(
        _row_hashes(sample, features[spaced(len(features), 3)])
    ):
        return None
    places = np.arange(len(features))
    quarter = 2 * (2 * places >= len(features)) + places % 2
    a, b, c, d = (_row_hashes(sample, features[quarter == each]) for each in range(4))
    whole = a + b + c + d
    by_halves = max(
        _equal_pairs(a + b) * _equal_pairs(c + d), _equal_pairs(a + c) * _equal_pairs(b + d)
    )
    by_chance = by_halves / (len(sample) * (len(sample) - 1))
    codes = _codes(whole)
    counts = np.bincount(codes)
    beyond = _equal_pairs(whole) > max(BEYOND_CHANCE, float(np.median(counts))) * by_chance
    if not beyond or len(counts) < FEWEST_LEVELS:
        return None
    # Columns that follow from each other, such as a town and its county, make many rows identical
    # too. Those are told from copies by their targets.
    outcomes = _outcomes(sample).astype(np.float64)
    with_target = np.add(whole, _mixed(outcomes, np.array([sample.table.n_features])))
    many = counts.mean() > FEWEST_LEVELS
    return None if many and _equal_pairs(with_target) < 0.9 * _equal_pairs(whole) else codes


def _share_within(block: NDArray[Any], codes: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each row of `block`, the variance of its ranks within the codes, over that of all."""
    ranks = np.array([_codes(row) for row in block], np.float64)
    by_code = np.argsort(codes, kind="stable")
    steps = np.diff(ranks[:, by_code], axis=1)[:, np.diff(codes[by_code]) == 0]
    return np.square(steps).mean(axis=1) / np.maximum(2 * ranks.var(axis=1), 1e-12)


def _are_alike(sample: Sample, features: Rows, codes: NDArray[np.intp]) -> bool:
    """Whether rows with one code are far more alike than rows with neighbouring codes. Those
    that share a measurement are not."""
    order = np.random.default_rng(0).permutation(len(codes))  # neighbours in time are alike too
    compared, codes = features[spaced(len(features), MOST_COMPARED)], codes[order]
    block = cells_of(sample.table).block(compared, sample.rows[order])
    firsts = np.unique(codes, return_index=True)[1]
    between = _share_within(block[:, firsts], np.zeros_like(firsts))
    return bool(np.median(_share_within(block, codes) - 0.5 * np.minimum(between, 1)) < 0)


def _subjects(sample: Sample, features: Rows, identifiers: Rows) -> dict[int, NDArray[np.intp]]:
    """The columns that name a subject with several rows, each with its codes; the coarsest first.

    There are three signs: the name, a target that never differs within a subject, and other
    columns that hardly do. It takes two, and a name such as "patient" counts twice. Beside the
    third, it is enough that the target seldom differs, or that the column is among `identifiers`.
    """
    cells, table, target = cells_of(sample.table), sample.table, sample.target
    outcome, probed, found = _outcomes(sample), spaced(len(sample)), {}
    for some, probe in _wholes(sample, np.union1d(features, identifiers)):
        order = np.argsort(probe, axis=1)
        ties = np.diff(np.take_along_axis(probe, order, axis=1), axis=1) == 0
        steps = np.square(np.diff(outcome[probed][order], axis=1)) * ties
        may_settle = steps.sum(axis=1) <= 4 * SELDOM * outcome.var() * ties.sum(axis=1)
        named = np.array([likeness_to_id(table.names[f]) if table.named else 0 for f in some], int)
        known = np.isin(some, identifiers)
        for at in np.flatnonzero(may_settle | known | (named > 0)):
            feature = int(some[at])
            column = cells.block([feature], sample.rows)[0]
            unknown = (column == 0) if cells.is_label[feature] else np.isnan(column)
            codes = _codes(np.where(unknown, -0.5 - np.arange(len(column)), column))
            n_subjects, n_repeats = len(np.unique(codes[~unknown])), len(codes) - codes.max() - 1
            if n_subjects < (FEWEST_NAMED if named[at] == 2 else FEWEST_LEVELS) or not n_repeats:
                continue
            # With few subjects or repeats, or a class for each, that much could be chance.
            telling = n_repeats > 2 * FEWEST_LEVELS
            telling &= target.codes is None or n_subjects > 2 * len(target.classes)
            differs = _share_within(outcome[None], codes)[0] if telling else 1
            settles = not differs and n_subjects > 2 * FEWEST_LEVELS
            others = features[features != feature]
            if (n_subjects >= FEWEST_LEVELS and named[at] + settles >= 2) or (
                (named[at] or known[at] or differs < SELDOM)
                and len(others) > 1
                and _are_alike(sample, others, codes)
            ):
                found[feature] = codes
    return dict(sorted(found.items(), key=lambda each: each[1].max()))


def _indexed_subjects(sample: Sample) -> Iterator[tuple[Any, NDArray[np.intp]]]:
    """The levels of a pandas index that are named like a subject, and repeat."""
    index = sample.table.data.index if sample.table.is_pandas else None
    for level, name in enumerate(() if index is None else index.names):
        if likeness_to_id(name) == 2:
            codes, values = index.get_level_values(level).factorize(use_na_sentinel=False)  # type: ignore[union-attr]
            if FEWEST_LEVELS <= len(values) < len(codes):
                yield name, codes[sample.rows]


def _merged(first: NDArray[Any] | None, second: NDArray[Any]) -> NDArray[np.int32]:
    """Rows that share either code share the result."""
    if first is None:
        return second.astype(np.int32)
    from scipy.sparse import coo_matrix, csgraph

    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = coo_matrix((np.ones(len(first)), (first, offset + second)), shape=(size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][first], np.int32)


def with_relatives(sample: Sample, subjects: bool) -> Sample:
    """The sample with such rows in one group. Ids that repeat count only if `subjects`."""
    cells, groups, notes = cells_of(sample.table), sample.groups, []
    reasons = left_out(sample)
    features = np.setdiff1d(np.arange(sample.table.n_features), list(reasons))
    candidates = np.setdiff1d(features[cells.mostly_stored[features]], sample.vouched_for)
    identifiers = np.array([each for each, why in reasons.items() if why == "identifier"], np.intp)
    ids = _subjects(sample, candidates, identifiers) if subjects else {}
    named = [(sample.table.names[feature], codes) for feature, codes in ids.items()]
    named += _indexed_subjects(sample) if subjects else []
    if named and groups is None:
        name, codes = named[0]
        groups = codes.astype(np.int32)
        notes.append(
            f"{name!r} repeats like an id, so its {codes.max() + 1:,} "
            "values are the groups, and none is on both sides of a split."
        )
    copies = _copies(sample, np.setdiff1d(features, [*ids, *_counters(sample, candidates)]))
    if copies is not None:
        merged = _merged(groups, copies)
        if groups is None or FEWEST_LEVELS <= merged.max() + 1 < groups.max() + 1:
            groups = merged
            notes.append(
                f"Copies of other rows ({len(sample) - copies.max() - 1:,}) stay with their "
                "originals, on one side of every split."
            )
    related = [(f"Rows of one {name!r}", codes) for name, codes in named[:1]]
    related += [] if copies is None else [("Copies of a row", copies)]
    notes += [
        f"{what} lie in several of the groups, so scores may be too high. Give groups that keep "
        "them together."
        for what, codes in related
        if groups is not None and np.unique([codes, groups], axis=1).shape[1] > codes.max() + 1
    ]
    return replace(sample, groups=groups, id_columns=tuple(ids), notes=tuple(notes))
