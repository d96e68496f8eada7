"""Which subsets are allowed, over all the columns and over the pool that a search draws from."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.table import Rows, Table
from pyhyperopt._native import core
from pyhyperopt._search.binary import ALWAYS, Binary
from pyhyperopt._util import checks


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def read_feature_groups(table: Table, feature_groups: Any) -> list[list[int]]:
    """From lists of columns, a dict of such lists, or labels by column; None labels no group."""
    if feature_groups is None:
        return []
    keyed = isinstance(feature_groups, Mapping) or hasattr(feature_groups, "iloc")
    pairs = list(feature_groups.items() if keyed else enumerate(feature_groups))
    if all(_is_list(group) for _, group in pairs):
        return [table.positions("feature_groups", group) for _, group in pairs]
    if any(_is_list(label) for _, label in pairs) or (not keyed and len(pairs) != table.n_features):
        raise ValueError(
            f"feature_groups={feature_groups!r:.60} is not understood. Give lists of columns, as "
            "in [['a', 'b'], ['c', 'd']], or one label for each column."
        )
    by_label: dict[Any, list[int]] = {}
    for column, label in pairs:
        if label is not None and label == label:
            by_label.setdefault(label, []).append(
                table.position("feature_groups", column) if keyed else column
            )
    return list(by_label.values())


def read_costs(table: Table, costs: Any) -> NDArray[np.float64] | None:
    """From a number for each column, or a dict or Series; a column that it lacks is free."""
    if costs is None:
        return None
    keyed = isinstance(costs, Mapping) or hasattr(costs, "iloc")
    pairs = list(costs.items() if keyed else enumerate(costs) if _is_list(costs) else ())
    if not keyed and len(pairs) != table.n_features:
        raise ValueError(
            f"costs={costs!r:.60} is not understood. Give a dict by column, or a number for each "
            f"of the {table.n_features} columns."
        )
    amounts = np.zeros(table.n_features)
    for column, cost in pairs:
        at = table.position("costs", column) if keyed else column
        amounts[at] = checks.real(f"costs[{table.names[at]!r}]", cost, 0, 1e299)
    return amounts


def read_starts(table: Table, x0: Any, limits: Binary) -> NDArray[np.bool_]:
    """One subset or several, each a mask or a list of names or indices. `keep` joins them."""
    if x0 is None:
        return np.zeros((0, table.n_features), bool)
    subsets = list(x0) if _is_list(x0) else []
    subsets = subsets if subsets and all(map(_is_list, subsets)) else [x0]
    masks = np.tile(limits.unit_of == ALWAYS, (len(subsets), 1))
    for mask, subset in zip(masks, subsets, strict=True):
        mask[table.positions("x0", subset)] = True
    return limits._starts(masks)


@dataclass(frozen=True)
class Price:
    """How a score and a size become the value that is minimised:
    weight (perfect - score) + size_cost[size]."""

    size_cost: NDArray[np.float64]
    perfect: float
    weight: float
    log_offset: float = 0.0  # checkpoints compare it

    def value(self, score: float, mask: NDArray[np.bool_]) -> float:
        size_cost = self.size_cost[np.count_nonzero(mask)]
        return core.penalised(score, size_cost, self.perfect, self.weight, self.log_offset)


class Pool(Binary):
    """The allowed subsets of some whole units. Users see its masks over all the columns."""

    def __init__(
        self, limits: Binary, features: Rows, sizes: tuple[int, int], penalty: Price
    ) -> None:
        units = limits.unit_of[features]
        shared = np.flatnonzero(np.bincount(units[units >= 0]) > 1)
        super().__init__(
            len(features),
            limits.transfer,
            limit=limits.limit,
            min_features=sizes[0],
            max_features=sizes[1],
            keep=np.flatnonzero(units == ALWAYS),
            feature_groups=[np.flatnonzero(units == unit) for unit in shared],
            costs=None if limits.costs is None else limits.costs[features],
            max_cost=limits.max_cost,
        )
        self.features, self._n_all, self.penalty = features, limits.length, penalty

    def _config(self) -> dict[str, Any]:
        config = super()._config()
        config["subsets"] |= asdict(self.penalty)
        config["subsets"]["size_cost"] = self.penalty.size_cost[: self.length + 1]
        return config

    def _identity(self) -> dict[str, Any]:
        return {"columns": self.features.astype(np.int64)}

    def _show(self, point: NDArray[Any]) -> NDArray[np.bool_]:
        mask = np.zeros(self._n_all, bool)
        mask[self.features] = point
        return mask

    def _restore(self, shown: Any) -> NDArray[Any]:
        return self._starts(shown[self.features])

    def _store(self, point: NDArray[Any]) -> dict[str, Any]:
        return {"members": self.features[point].tolist(), "of": self._n_all}
