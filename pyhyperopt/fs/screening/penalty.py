"""The price of columns: how a score and a subset's size become the value that is minimised."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.target import Target
from pyhyperopt._native import core
from pyhyperopt._native.metrics import NATIVE_METRICS
from pyhyperopt.fs.judges.base import Model

PRICE = 0.533
BACKING = 0.7
MOST_BACKED = 12
ROWS_TO_JUDGE = 160
LOSS_OFFSET = 0.1  # keeps the last errors of an easy table from buying many columns
# scikit-learn's scorers that are neither losses nor at most 1.
UNBOUNDED = ("mutual_info_score", "positive_likelihood_ratio")


@dataclass(frozen=True)
class Penalty:
    """value = g(weight (perfect - score)) + size_cost[size].

    g(loss) is ln(loss + log_offset) if `log_offset` is above 0, and otherwise the loss itself.
    """

    size_cost: NDArray[np.float64]
    perfect: float
    weight: float
    log_offset: float = 0.0

    def value(self, score: float, mask: NDArray[np.bool_]) -> float:
        size_cost = self.size_cost[np.count_nonzero(mask)]
        return core.penalised(score, size_cost, self.perfect, self.weight, self.log_offset)


@dataclass(frozen=True)
class PassedCounts:
    """How many columns passed a test `alone`, and how many are `needed` beside the others."""

    alone: int = 0
    needed: int = 0


def _perfect_score(model: Model) -> float:
    return 0.0 if model.scoring_name.startswith("neg_") else 1.0


def linear_penalty(share: float, model: Model, n_features: int) -> Penalty:
    """(1 - share) loss + share (columns kept / columns), as in the HBO paper."""
    return Penalty(share * np.arange(n_features + 1) / n_features, _perfect_score(model), 1 - share)


def _balance(target: Target) -> float:
    """1, or less if one class has over half of the rows."""
    majority = target.majority
    return 1.0 if majority is None else min(1.0, 2 * (1 - majority))


def effective_rows(target: Target, blocks: NDArray[np.int32]) -> float:
    """How many independent rows of even classes the data is worth."""
    n_groups = len(np.unique(blocks))
    return max(2.0, n_groups * _balance(target))


def size_costs(n_rows: float, n_features: int, passed: PassedCounts) -> NDArray[np.float64]:
    """By how much chance could lower the logarithm of a loss, at each size.

    Where few columns passed a test, or rows are too few to tell good subsets apart, dropping one of
    the backed columns has a price too: a standard error of the loss, if the others cannot stand in.
    """
    choice, sizes = math.log(max(n_features, 2)), np.arange(n_features + 1)
    few = passed.alone <= min(MOST_BACKED, n_features / 4)  # the test, not the search, chose them
    missing = np.maximum(min(passed.alone, MOST_BACKED) - sizes, 0)
    costs = choice * BACKING * missing / n_rows * (few or n_rows < ROWS_TO_JUDGE)
    if few:
        costs += np.maximum(passed.needed - sizes, 0) / math.sqrt(n_rows)
        sizes = np.maximum(sizes, passed.alone)
    return costs + choice * PRICE * sizes**0.25 / math.sqrt(n_rows)


def has_known_range(model: Model) -> bool:
    name = model.scoring
    return isinstance(name, str) and (
        name in NATIVE_METRICS or not (name.startswith("neg_") or name in UNBOUNDED)
    )


def default_penalty(
    model: Model, target: Target, n_rows: float, size_cost: NDArray[np.float64]
) -> Penalty:
    """For a score of known range: a column must cut the loss by a share of what is left."""
    weight = 1.0
    if model.scoring in ("neighbors", "accuracy"):  # a rare class keeps these losses small
        weight = 1 / _balance(target)
    elif model.scoring == "neg_mean_squared_error":
        weight = 1 / float(np.var(target.values))
    return Penalty(size_cost, _perfect_score(model), weight, LOSS_OFFSET + 1 / n_rows)


def measured_penalty(scores: NDArray[np.float64], size_cost: NDArray[np.float64]) -> Penalty:
    """For a score in any unit, from those of a promising subset and the weakest column."""
    known = scores[np.isfinite(scores)]
    if not len(known):
        return Penalty(size_cost, 0.0, 1.0)
    best = float(known.max())
    return Penalty(size_cost, best, 1 / (float(np.ptp(known)) or abs(best) or 1.0))
