"""Orders of the features, each made anew from the training rows of every fold."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from pyhyperopt._data.row_order import first_mentions
from pyhyperopt._data.sample import Fold, Sample
from pyhyperopt.fs.judges.base import Mask
from pyhyperopt.fs.screening.survey import Survey
from pyhyperopt.fs.screening.whole_numbers import Indices, descending

Ranking = list[Indices]  # an order for each fold, and last that of all the rows
DEPTH = 100  # features that a model ranks; the others follow by strength
SURVIVING = 0.7  # the share of features that each round of elimination keeps


class Ranker:
    """`native(name)` gives that judge of the sample. Each order ends with all that is `usable`."""

    def __init__(
        self,
        native: Callable[[str], Any],
        sample: Sample,
        survey: Survey,
        folds: list[Fold],
        usable: Mask,
        readable: Mask,
        kept: Mask,
    ) -> None:
        everyone = np.arange(len(sample), dtype=np.int32)
        self._native, self._folds = native, [*folds, (everyone, everyone[:0])]
        self._candidates, self._forced = readable & ~kept, readable & kept
        self._filtered = [survey.filtered(sample.rows[train]) for train, _ in self._folds]
        self._rest = np.append(survey.by_strength, np.flatnonzero(usable))

    def _completed(self, orders: Ranking) -> Ranking:
        pairs = zip(orders, self._filtered, strict=True)
        return [
            first_mentions(np.concatenate([order, strong, self._rest]))
            for order, (_, strong) in pairs
        ]

    def _path(self, method: str) -> Ranking:
        judge, n_steps = (
            self._native("linear").refolded(self._folds),
            min(DEPTH, int(self._candidates.sum())),
        )
        return self._completed(judge.paths(method, self._candidates, self._forced, max(n_steps, 1)))

    @cached_property
    def lasso(self) -> Ranking:
        return self._path("lasso")

    @cached_property
    def forward(self) -> Ranking:
        return self._path("forward")

    @cached_property
    def mrmr(self) -> Ranking:
        return self._completed([diverse for diverse, _ in self._filtered])

    def _eliminated(self, fold: Fold) -> Indices:
        judge, left = self._native("trees").refolded([fold]), np.flatnonzero(self._candidates)
        order = left[:0]
        while len(left) > 1:
            mask = self._forced.copy()
            mask[left] = True
            gains = judge.gains(mask)[0][left]
            used = left[descending(gains)][: np.count_nonzero(gains)]
            order, left = np.append(used, order), used[: min(int(SURVIVING * len(left)), DEPTH)]
        return order

    @cached_property
    def trees(self) -> Ranking:
        """Recursive elimination by the gain of their splits."""
        return self._completed(list(map(self._eliminated, self._folds)))
