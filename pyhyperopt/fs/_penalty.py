"""The price of columns: how a score and a subset's size become the value that is minimised."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyhyperopt.fs._model import Model
from pyhyperopt.fs._target import Target

PRICE = 0.533
GROWTH = 0.25
BACKING = 0.7
LOSS_OFFSET = 0.1
MOST_BACKED = 10

# Scorers whose loss has the unit of the target, to this power.
POWER_OF_UNIT = {
    "neg_mean_squared_error": 2,
    "neg_root_mean_squared_error": 1,
    "neg_mean_absolute_error": 1,
    "neg_median_absolute_error": 1,
    "neg_max_error": 1,
}


@dataclass(frozen=True)
class Penalty:
    """value = g(weight (perfect - score)) + size_cost[size].

    g(loss) is ln(loss + log_offset) if `log_offset` is above 0, and otherwise the loss itself.
    """

    size_cost: NDArray[np.float64]
    perfect: float
    weight: float
    log_offset: float = 0.0


def _perfect_score(model: Model) -> float:
    return 0.0 if model.scoring_name.startswith("neg_") else 1.0


def linear_penalty(share: float, model: Model, n_features: int) -> Penalty:
    """(1 - share) loss + share (columns kept / columns), as in the HBO paper."""
    return Penalty(share * np.arange(n_features + 1) / n_features, _perfect_score(model), 1 - share)


def _balance(target: Target) -> float:
    """1, or less if one class has over half of the rows."""
    if target.codes is None:
        return 1.0
    return min(1.0, 2 * (1 - float(np.bincount(target.codes).max()) / len(target.codes)))


def effective_rows(target: Target, blocks: NDArray[np.int32]) -> float:
    """How many independent rows of even classes the data is worth."""
    n_groups = len(np.unique(blocks))
    return max(2.0, n_groups * _balance(target))


def default_penalty(
    model: Model, target: Target, n_rows: float, n_features: int, n_backed: int = 0
) -> Penalty:
    choice = np.log(max(n_features, 2))
    sizes = np.arange(n_features + 1)
    size_cost = PRICE * choice * sizes**GROWTH / np.sqrt(n_rows)
    size_cost += BACKING * choice / n_rows * np.maximum(min(n_backed, MOST_BACKED) - sizes, 0)
    weight = 1.0
    if model.scoring in ("neighbors", "accuracy"):
        weight = 1 / _balance(target)
    if model.scoring == "neg_mean_squared_error":
        weight = 1 / float(np.var(target.values))
    return Penalty(size_cost, _perfect_score(model), weight, LOSS_OFFSET + 1 / n_rows)
