"""The judge of gradient-boosted trees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.encoding import Encoded
from pyhyperopt._data.table import remembered
from pyhyperopt._data.target import Target
from pyhyperopt._native import core
from pyhyperopt.fs.judges.base import EXPLAINED, Mask, Traits
from pyhyperopt.fs.judges.native import NativeJudge


@remembered
def _binned(encoded: Encoded, n_fit: int) -> core.Bins:
    return core.Bins(encoded.with_gaps(), encoded.levels, n_fit)


class TreesJudge(NativeJudge):
    traits = Traits("gradient-boosted trees", EXPLAINED, 50_000, 200, ("trees", "forward"))

    @staticmethod
    def twin(regression: bool, n_neighbors: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        return (HistGradientBoostingRegressor if regression else HistGradientBoostingClassifier)()

    @property
    def _bins(self) -> core.Bins:
        return _binned(self.encoded, self.sample.n_fit or len(self.sample))

    def _scorer(self, target: Target, n_threads: int) -> Any:
        return core.Trees(bins=self._bins, **self._task(target, n_threads))

    def changes(self) -> tuple[list[int], list[int]]:
        return self.encoded.categorical, []

    def gains(self, mask: Mask) -> NDArray[np.float64]:
        """Each feature's share of the splits' gain on the training rows, as (folds, features)."""
        with self._borrowed() as (_, scorers):
            gains = np.array([each.gains(mask) for each in scorers])
        return np.asarray(
            (gains / np.maximum(gains.sum(axis=2, keepdims=True), 1e-300)).mean(axis=0)
        )


class QuickTreesJudge(TreesJudge):
    """Half as many trees in longer steps, which rank subsets as well."""

    def _scorer(self, target: Target, n_threads: int) -> Any:
        task = self._task(target, n_threads)
        return core.Trees(bins=self._bins, rounds=20, rate=0.5, leaves=16, draws=14, **task)
