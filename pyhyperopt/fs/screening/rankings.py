"""Orders of the features, each made anew from the training rows of every fold."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from pyhyperopt._data.sample import Fold
from pyhyperopt._util.orders import first_mentions
from pyhyperopt.fs.judges.base import Mask
from pyhyperopt.fs.screening.survey import Survey
from pyhyperopt.fs.screening.whole_numbers import Indices, descending

Ranking = list[Indices]  # an order for each fold, and last that of all the rows
DEPTH = 100  # features that a model ranks; the others follow by strength
WIDTH = 1000  # the strongest features, among which a linear path chooses
SURVIVING = 0.7  # the share of features that each round of elimination keeps


class Ranker:
    """`native(name)` gives that judge of the sample. An order may leave weak features out."""

    def __init__(
        self,
        native: Callable[[str], Any],
        survey: Survey,
        folds: list[Fold],
        readable: Mask,
        kept: Mask,
    ) -> None:
        self._native, self._survey, self._folds = native, survey, folds
        self._candidates, self._forced = readable & ~kept, readable & kept

    def _completed(self, orders: Ranking) -> Ranking:
        pairs = zip(orders, self._survey.by_strength, strict=True)
        return [first_mentions(np.append(order, strong[:WIDTH])) for order, strong in pairs]

    def _path(self, method: str) -> Ranking:
        judge, n_candidates = self._native("linear"), int(self._candidates.sum())
        steps = max(min(DEPTH, n_candidates), 1)
        if n_candidates <= WIDTH:  # the folds then share their sums
            return self._completed(
                judge.refolded(self._folds).paths(method, self._candidates, self._forced, steps)
            )
        orders = []
        for fold, strong in zip(self._folds, self._survey.by_strength, strict=True):
            features = np.union1d(strong[:WIDTH], np.flatnonzero(self._forced))
            narrow, forced = judge.narrowed(features).refolded([fold]), self._forced[features]
            orders.append(features[narrow.paths(method, ~forced, forced, steps)[0]])
        return self._completed(orders)

    @cached_property
    def lasso(self) -> Ranking:
        return self._path("lasso")

    @cached_property
    def forward(self) -> Ranking:
        return self._path("forward")

    @cached_property
    def mrmr(self) -> Ranking:
        return self._completed(self._survey.least_redundant())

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
