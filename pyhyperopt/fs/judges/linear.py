"""The linear judge: ridge regression, and logistic regression for classes."""

from typing import Any

import numpy as np

from pyhyperopt._data.table import Rows
from pyhyperopt._data.target import Target
from pyhyperopt._native import core
from pyhyperopt._util.orders import interleaved
from pyhyperopt.fs.judges.base import EXPLAINED, Mask, Traits
from pyhyperopt.fs.judges.native import NativeJudge

ALPHA = 1.0  # scikit-learn's default, for Ridge and as 1 / C


class LinearJudge(NativeJudge):
    traits = Traits("ridge or logistic regression", EXPLAINED, 100_000, 200, ("lasso", "forward"))
    usual_scale = "standard"
    least_squares = False

    @staticmethod
    def twin(regression: bool, n_neighbors: int) -> Any:
        from sklearn.linear_model import LogisticRegression, Ridge

        return (Ridge if regression else LogisticRegression)()

    def _scorer(self, target: Target, n_threads: int) -> Any:
        encoded = self.encoded
        return core.Linear(
            table=encoded.for_kernels,
            levels=encoded.levels,
            alpha=ALPHA * encoded.unit**2,
            least_squares=self.least_squares,
            **self._task(target, n_threads),
        )

    def paths(self, method: str, candidates: Mask, forced: Mask, n_steps: int) -> list[Rows]:
        """For each fold, the order in which "forward" ridge or the "lasso" takes features up."""
        with self._borrowed() as (_, scorers):
            orders = np.stack(
                [getattr(each, method)(candidates, forced, n_steps)[0] for each in scorers], axis=1
            )
        return [
            interleaved([order[order >= 0].astype(np.intp) for order in fold]) for fold in orders
        ]


class LeastSquaresJudge(LinearJudge):
    """Classes by ridge regression on their indicators, which is far quicker than logistic."""

    least_squares = True
