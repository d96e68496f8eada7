"""The judges that go by distance: k-NN and the Optimum-Path Forest."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.row_order import one_pass_blocks
from pyhyperopt._data.sample import Fold, Sample
from pyhyperopt._data.target import Target
from pyhyperopt._native import core
from pyhyperopt._util import floats
from pyhyperopt.fs.judges.base import Mask, Model, Traits
from pyhyperopt.fs.judges.native import NativeJudge

KNN, OPF = range(2)  # ho_model
RANKINGS = ("trees", "mrmr", "lasso")


class ForestJudge(NativeJudge):
    traits = Traits(
        "the Optimum-Path Forest",
        "accuracy",
        2000,
        2000,
        RANKINGS,
        task="classification",
        most_training_rows=10_000,
    )

    @staticmethod
    def twin(regression: bool, n_neighbors: int) -> Any:
        from pyhyperopt._opf import OPFClassifier

        return OPFClassifier()

    def _nearest(self, target: Target, n_threads: int, model: int, k: int, groups: Any) -> Any:
        levels = self.encoded.levels
        return core.Scorer(
            **self._task(target, n_threads),
            table=self.encoded.for_kernels,
            levels=levels if levels.any() else None,
            spans=None,
            groups=groups,
            model=model,
            k=k,
            matrix_bytes=floats.OPF_MATRIX_BYTES,
        )

    def _scorer(self, target: Target, n_threads: int) -> Any:
        return self._nearest(target, n_threads, OPF, 1, None)


class NeighborsJudge(ForestJudge):
    traits = Traits(
        "k-nearest neighbours",
        "neighbors",
        2000,
        2000,
        RANKINGS,
        cv="loo",
        most_training_rows=50_000,
        uses_neighbors=True,
        resizes=True,
    )
    lists_folds = False

    @staticmethod
    def twin(regression: bool, n_neighbors: int) -> Any:
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        return (KNeighborsRegressor if regression else KNeighborsClassifier)(n_neighbors)

    def __init__(self, sample: Sample, model: Model) -> None:
        super().__init__(sample, model)
        if model.n_neighbors > (available := self.sample.fewest_training_rows):
            raise ValueError(
                f"n_neighbors={model.n_neighbors} exceeds the {available} rows in the smallest "
                f"training part. Use n_neighbors <= {available}, or more rows."
            )

    def _folds(self) -> list[Fold]:
        if one_pass_blocks(self.sample) is None:
            return super()._folds()
        everyone = np.arange(len(self.sample), dtype=np.int32)
        return [(everyone, test) for _, test in self.sample.folds or [(everyone, everyone)]]

    def _scorer(self, target: Target, n_threads: int) -> Any:
        k = self.model.n_neighbors * (2 if self.model.scoring == "neighbors" else 1)
        k = min(k, self.sample.fewest_training_rows)
        return self._nearest(target, n_threads, KNN, k, one_pass_blocks(self.sample))

    def _answer(self, scorer: Any, mask: Mask) -> NDArray[np.float64]:
        k = min(self.model.n_neighbors, self.sample.fewest_training_rows)
        return scorer.predict(mask, k)  # type: ignore[no-any-return, unused-ignore]


class QuickNeighborsJudge(NeighborsJudge):
    """On no more training rows than k-NN alone would search. They come in a random order."""

    def _folds(self) -> list[Fold]:
        return [(train[: self.traits.max_rows], test) for train, test in super()._folds()]

    def refolded(self, folds: list[Fold]) -> Self:
        return super().refolded(
            [(train, test[: self.traits.max_rows // 2]) for train, test in folds]
        )
