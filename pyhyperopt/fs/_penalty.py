"""The price of columns: how a score and a subset's size become the value that is minimised."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyhyperopt.fs._model import Model
from pyhyperopt.fs._target import Target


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


def default_penalty(model: Model, target: Target, n_features: int) -> Penalty:
    """A column must cut the loss by more than chance would, given the rows and the choice."""
    n_rows = len(target.values)
    size_cost = 0.533 * np.log(n_features) * np.arange(n_features + 1) ** 0.25 / np.sqrt(n_rows)
    weight = 1 / float(np.var(target.values)) if model.scoring == "neg_mean_squared_error" else 1.0
    return Penalty(size_cost, _perfect_score(model), weight, 0.1 + 1 / n_rows)
