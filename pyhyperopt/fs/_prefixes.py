"""From an order of the columns to subsets that the limits allow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._search.binary import ALWAYS, Binary
from pyhyperopt.fs._exact import Indices


def first_mentions(items: Indices) -> Indices:
    return items[np.sort(np.unique(items, return_index=True)[1])]


def _finishable(weights: list[int], room: int) -> list[int]:
    """Entry r has bit t set if some of the units from rank r on have t members together."""
    table, within = [1], (2 << room) - 1
    for weight in reversed(weights):
        table.append((table[-1] | table[-1] << weight) & within)
    return table[::-1]


def _pack(weights: list[int], table: list[int], wanted: int, least: int, most: int) -> list[int]:
    """The earliest units that reach `wanted` members without ruling out a size within limits."""
    ranks: list[int] = []
    size = 0
    for rank, weight in enumerate(weights):
        if size >= wanted:
            break
        fewest, room = max(least - size - weight, 0), most - size - weight
        if room >= 0 and table[rank + 1] >> fewest & ((2 << room - fewest) - 1):
            ranks.append(rank)
            size += weight
    return ranks


def prefixes(limits: Binary, order: Indices, sizes: Iterable[int]) -> Iterator[NDArray[np.bool_]]:
    """For each size, the kept columns and about that many more from the front of `order`.

    A size that no choice from `order` can bring within the limits is skipped.
    """
    kept = limits.unit_of == ALWAYS
    least, most = limits.min_features - int(kept.sum()), limits.max_features - int(kept.sum())
    units = first_mentions(limits.unit_of[order[~kept[order]]].astype(np.intp))
    weights = np.bincount(limits.unit_of[~kept])[units].tolist()
    heaviest = max(weights, default=1)
    table = _finishable(weights, max(least, 0) + heaviest) if heaviest > 1 else None
    for size in sorted({min(max(size, least), most) for size in sizes}):
        ranks = slice(size) if table is None else _pack(weights, table, size, least, most)
        chosen = np.zeros(limits.length + 1, bool)
        chosen[units[ranks]] = chosen[ALWAYS] = True
        mask = chosen[limits.unit_of]
        if mask.sum() >= limits.min_features:
            yield mask
