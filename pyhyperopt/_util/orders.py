"""Merging orders of numbered things."""

import numpy as np
from numpy.typing import NDArray


def first_mentions(items: NDArray[np.intp]) -> NDArray[np.intp]:
    places, first = np.arange(len(items)), np.full(items.max(initial=0) + 1, len(items))
    np.minimum.at(first, items, places)
    return items[first[items] == places]


def interleaved(orders: list[NDArray[np.intp]]) -> NDArray[np.intp]:
    """The first of each, then the second of each, and so on."""
    ranks = np.concatenate([np.arange(len(order)) for order in orders])
    return first_mentions(np.concatenate(orders)[np.argsort(ranks, kind="stable")])
