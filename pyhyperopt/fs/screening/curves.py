"""Held-out scores of the first columns of each fold's ranking, size by size."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Fold
from pyhyperopt._search.binary import Binary
from pyhyperopt._util.orders import first_mentions
from pyhyperopt.fs.judges.base import Judge, Mask
from pyhyperopt.fs.screening.rankings import Ranking
from pyhyperopt.fs.screening.size import Curve, telling
from pyhyperopt.fs.screening.whole_numbers import Indices

STEP = 1.3  # from one size to the next
# In columns or groups. Between them sizes are tried while in doubt, and then while they gain.
SHORTEST, LONGEST_FLAT = 12, 64


def _explained(judge: Judge, masks: Mask) -> NDArray[np.float64]:
    """The judge's scores, stretched to about the range of R2."""
    scores, majority = np.asarray(judge.score(masks)), judge.sample.target.majority
    if judge.model.scoring == "roc_auc":
        return 2 * scores - 1
    if judge.model.scoring in ("neighbors", "accuracy") and majority is not None:
        return 1 - (1 - scores) / min(1, 2 * (1 - majority))  # a rare class keeps errors few
    return scores


class Tracer:
    """`native(name)` gives that judge of the sample whose places `folds` count."""

    def __init__(
        self,
        native: Callable[[str], Any],
        folds: list[Fold],
        n_rounds: int,
        limits: Binary,
        usable: Mask,
        by_strength: Ranking,
    ) -> None:
        self._native, self._folds = native, folds
        self._n_rounds, self._limits, self._by_strength = n_rounds, limits, by_strength
        self._usable = np.flatnonzero(usable)
        self._width = len(self._usable) / len(np.unique(limits.unit_of[usable]))

    def whole_order(self, ranking: Ranking, fold: int = -1) -> Indices:
        """With all the usable columns; by default, the order that all the rows gave."""
        parts = ranking[fold], self._by_strength[fold], self._usable
        return first_mentions(np.concatenate(parts))

    def whole(self, ranking: Ranking) -> Ranking:
        return [self.whole_order(ranking, fold) for fold in range(len(ranking))]

    def _panels(self, ranking: Ranking, sizes: list[int]) -> list[Mask]:
        panels = [self._limits._prefixes(order, sizes) for order in ranking]
        if len({len(each) for each in panels}) == 1 and len(panels[0]):
            return panels
        return [self._limits._prefixes(order, sizes) for order in self.whole(ranking)]

    def _scores(self, families: tuple[str, ...], masks: Mask) -> list[list[NDArray[np.float64]]]:
        """By family, fold and size. Only one fold's sums are in memory at a time."""
        features = np.flatnonzero(masks.any(axis=(0, 1)))
        masks = np.ascontiguousarray(masks[..., features])
        judges = (self._native(name).narrowed(features) for name in families)
        return [
            [
                _explained(judge.refolded([fold]), each)
                for fold, each in zip(self._folds, masks, strict=True)
            ]
            for judge in judges
        ]

    def scores_of(self, families: tuple[str, ...], panel: Mask) -> NDArray[np.float64]:
        """One panel's mean score in each family."""
        masks = np.tile(panel, (len(self._folds), 1, 1))
        return np.asarray(np.nan_to_num(self._scores(families, masks)).mean(axis=(1, 2)))

    def curves(self, families: tuple[str, ...], ranking: Ranking) -> list[Curve]:
        steps = np.unique(
            np.rint(self._width * np.append(0, np.rint(STEP ** np.arange(64))))
        ).astype(int)
        sizes, batches, reach = np.empty(0, np.intp), [], SHORTEST * self._width
        while wanted := steps[steps <= reach].tolist():
            *by_fold, of_all = self._panels(ranking, wanted)
            # Limits can make several steps the same panel.
            panels, firsts = np.unique(of_all.sum(axis=1), return_index=True)
            new, steps = panels > sizes.max(initial=0), steps[len(wanted) :]
            if not new.any():
                break
            batches.append(self._scores(families, np.array(by_fold)[:, firsts[new]]))
            sizes = np.append(sizes, panels[new])
            curves = [
                Curve(sizes, each, self._n_rounds) for each in np.nan_to_num(np.dstack(batches))
            ]
            best = telling(curves)
            reach = 1.5 * max(sizes[curve.worth.argmax()] for curve in best)
            if any(curve.is_open for curve in best):
                reach = max(reach, min(1.8 * sizes[-1], LONGEST_FLAT * self._width))
        return curves
