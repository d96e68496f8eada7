"""The default judge: the mean of a linear model's, boosted trees' and k-NN's scores."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt.fs.judges.base import EXPLAINED, Mask, Model, Traits
from pyhyperopt.fs.judges.linear import LeastSquaresJudge
from pyhyperopt.fs.judges.native import NativeJudge
from pyhyperopt.fs.judges.nearest import NeighborsJudge, QuickNeighborsJudge
from pyhyperopt.fs.judges.trees import QuickTreesJudge

FAMILIES = ("linear", "trees", "knn")
NAME = "+".join(FAMILIES)


class BlendJudge(NativeJudge):
    """It predicts the mean of their predictions."""

    traits = Traits(
        "a linear model, boosted trees and k-nearest neighbours",
        EXPLAINED,
        20_000,
        200,
        ("trees", "mrmr", "forward"),
        FAMILIES,
        uses_neighbors=True,
    )
    twin = staticmethod(NeighborsJudge.twin)

    def __init__(self, sample: Sample, model: Model) -> None:
        super().__init__(sample, model)
        k = min(model.n_neighbors, self.sample.fewest_training_rows)
        same_rows = replace(model, seed=None, n_neighbors=k)
        kinds = LeastSquaresJudge, QuickTreesJudge, QuickNeighborsJudge
        self.members = [kind(self.sample, same_rows) for kind in kinds]

    def scorers(self, n_jobs: int | None = None) -> list[Any]:
        return [scorer for member in self.members for scorer in member.scorers(n_jobs)]

    def answers(self, mask: Mask) -> list[NDArray[np.float64]]:
        by_output = zip(*(member.answers(mask) for member in self.members), strict=True)
        return [np.mean(each, axis=0) for each in by_output]

    def narrowed(self, features: Rows) -> Self:
        judge = super().narrowed(features)
        judge.members = [member.narrowed(features) for member in self.members]
        return judge
