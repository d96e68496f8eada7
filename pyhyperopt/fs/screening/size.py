"""How many columns to keep.

Each doubling of the panel must add `GAIN_PER_DOUBLING` to the held-out score; where noise leaves
several sizes in doubt, their middle is taken.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pyhyperopt.fs.screening.whole_numbers import descending

GAIN_PER_DOUBLING = 0.004  # of R2, or of a score with the same range
DOUBT = 1.5  # standard errors, within which a size is about as likely as the best
CLEAR = 4  # standard errors, beyond which a gain is no chance


@dataclass(frozen=True)
class Curve:
    """The held-out `scores`, as (folds, sizes), of the first columns of each fold's own ranking."""

    sizes: NDArray[np.intp]
    scores: NDArray[np.float64]
    n_rounds: int  # in each of which every row is held out once

    @cached_property
    def worth(self) -> NDArray[np.float64]:
        return np.asarray(self.scores.mean(axis=0) - GAIN_PER_DOUBLING * np.log2(self.sizes))

    @cached_property
    def noise(self) -> float:
        """The standard error of a size's score against those beside it, from the best size on.

        Below that, scores differ between folds by which of the needed columns they still lack.
        """
        first = min(int(self.worth.argmax()), len(self.sizes) - 2)
        near = self.scores[:, max(first, 0) : first + 5]
        return self.error_of(near - near.mean(axis=1, keepdims=True))

    def error_of(self, differences: NDArray[np.float64]) -> float:
        """The standard error of their mean over the folds."""
        n_free = max(len(differences) / self.n_rounds - 1, 1)
        return float(np.sqrt(differences.var(axis=0).mean() / n_free)) + 1e-4

    @cached_property
    def _belief(self) -> NDArray[np.float64]:
        return np.asarray(np.exp((self.worth - self.worth.max()) / (DOUBT * self.noise)))

    def _believed(self, values: NDArray[np.float64]) -> float:
        return float((self._belief * values).sum() / self._belief.sum())

    @property
    def is_open(self) -> bool:
        """Whether the longest panels are still in doubt."""
        return bool(self._belief[-2:].max() > 0.1)

    @property
    def promise(self) -> float:
        return self._believed(self.worth)

    @property
    def size(self) -> int:
        return round(2 ** self._believed(np.log2(self.sizes)))


def telling(curves: list[Curve]) -> list[Curve]:
    """Those of the models that explain at least half as much as the best one."""
    best = max(curve.promise for curve in curves)
    return [curve for curve in curves if curve.promise >= min(best / 2, best)]


def contenders(curves: list[list[Curve]]) -> list[int]:
    """The rankings that may be the best, best first. Each has a curve for each family.

    A search scores on the rows that made the rankings, so it would favour one that overfits.
    """
    promises = [sum(curve.promise for curve in each) for each in curves]
    ranks = descending(np.array(promises)).tolist()
    least = promises[ranks[0]] - DOUBT * sum(curve.noise for curve in curves[ranks[0]])
    return [each for each in ranks if promises[each] >= least]


def beaten(curves: list[Curve], scores: NDArray[np.float64], size: int) -> bool:
    """Whether a panel with these `scores`, one for each curve, is clearly short of the best."""
    best = max(curves, key=lambda curve: curve.promise)
    worth = scores.max() - GAIN_PER_DOUBLING * np.log2(size)
    return bool(best.worth.max() > worth + CLEAR * best.noise)


def gains_beyond(curves: list[Curve], size: int) -> bool:
    """Whether, on average, much larger panels clearly beat those of about this size.

    Each fold ranks on fewer rows, and so needs a few more columns to hold the same ones.
    """
    mean = replace(curves[0], scores=np.mean([curve.scores for curve in curves], axis=0))
    best, small = mean.worth.argmax(), mean.worth[: np.searchsorted(mean.sizes, size) + 2].argmax()
    error = max(mean.noise, mean.error_of(mean.scores[:, best] - mean.scores[:, small]))
    return bool(mean.worth[best] > mean.worth[small] + CLEAR * error)
