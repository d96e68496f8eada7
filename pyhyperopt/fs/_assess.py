"""How well a selection holds on new data, and how stable it is."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._util.progress import Progress
from pyhyperopt._util.text import listing, wrapped
from pyhyperopt.fs._plan import make_plan
from pyhyperopt.fs._search import prepare, search
from pyhyperopt.fs._selection import Selection
from pyhyperopt.fs._settings import Settings
from pyhyperopt.fs.judges.base import Judge

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import Series

ROW_WISE_METRICS = ("accuracy", "neg_mean_squared_error", "neg_mean_absolute_error")


def nogueira_stability(supports: NDArray[np.bool_]) -> float:
    """Nogueira, Sechidis and Brown's index: 1 for identical subsets, about 0 for random ones."""
    if len(supports) < 2:
        return float("nan")
    share = supports.mean()
    if share == 1:
        return 1.0
    return float(1 - supports.var(axis=0, ddof=1).mean() / (share * (1 - share)))


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """Held-out scores of `select`. Print it for a summary.

    Attributes
    ----------
    scores, baselines : ndarray
        For each outer fold, the score of the columns selected without it, and of all columns.
        If a fold misses a class, or rows or groups are left out one by one, any score that is not
        a mean over rows is taken once, on the pooled predictions, and these have one entry.
    score, baseline : float
        Their means.
    majority : float or None
        The share of the rows in the largest class: the accuracy of knowing nothing.
    scoring : str
    selections : list of Selection
    seed : int
    """

    scores: NDArray[np.float64]
    baselines: NDArray[np.float64]
    majority: float | None
    scoring: str
    selections: list[Selection]
    seed: int

    @property
    def score(self) -> float:
        return float(self.scores.mean())

    @property
    def baseline(self) -> float:
        return float(self.baselines.mean())

    @property
    def _supports(self) -> NDArray[np.bool_]:
        return np.array([selection.support for selection in self.selections])

    @property
    def frequency(self) -> Series[float] | NDArray[np.float64]:
        """For each column, the share of folds that selected it; a Series if X had names."""
        shares: NDArray[np.float64] = self._supports.mean(axis=0)
        if not self.selections[0]._named:
            return shares
        from pandas import Series

        return Series(shares, index=self.selections[0].columns, name="frequency")

    @property
    def stability(self) -> float:
        """Nogueira's index: 1 if every fold selects the same columns, about 0 by chance."""
        return nogueira_stability(self._supports)

    @property
    def spread(self) -> str:
        """How the folds' scores differ, in words."""
        n_folds = len(self.selections)
        if len(self.scores) == 1:
            return "one split" if n_folds == 1 else f"{n_folds} folds, pooled"
        return f"{n_folds} folds, from {min(self.scores):.4f} to {max(self.scores):.4f}"

    @property
    def agreement(self) -> str:
        """`stability`, with its scale in words."""
        return f"{self.stability:.2f} (1: always the same columns, 0: chance)"

    @property
    def by_guessing(self) -> str:
        """Accuracy alone flatters uneven classes."""
        if self.majority is None or self.scoring != "accuracy":
            return ""
        return f"Always naming the largest class scores {self.majority:.4f}."

    def most_frequent(self) -> list[tuple[Any, float]]:
        """The name and frequency of each column that any fold selected, most frequent first."""
        shares, columns = self._supports.mean(axis=0), self.selections[0].columns
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        return [(columns[index], float(shares[index])) for index in order]

    def __repr__(self) -> str:
        supports = self._supports
        frequent = [f"{name} ({share:.0%})" for name, share in self.most_frequent()]
        return wrapped(
            [
                f"Held-out {self.scoring} {self.score:.4g} with {supports.sum(axis=1).mean():.1f} "
                f"columns, against {self.baseline:.4g} with all {supports.shape[1]:,}. "
                + self.by_guessing,
                f"{self.spread}. Stability {self.agreement}.",
                f"Most often selected: {listing(frequent, 10)}",
            ]
        )

    def plot_frequency(self, ax: Axes | None = None, top: int = 25) -> Axes:
        """The `top` columns by how often they were selected. Needs matplotlib."""
        from pyhyperopt.fs import _plots

        return _plots.frequency(self, ax, top)


def assess(X: Any, y: Any, outer_cv: Any = 5, **arguments: Any) -> Assessment:
    """Run `select` inside outer folds, and score each choice on the fold that it never saw.

    Everything is fitted inside the training part: filling, scaling, rankings and the search. The
    score is `scoring` if given, and otherwise accuracy or R2.

    Parameters
    ----------
    X, y
        As in `select`.
    outer_cv : int, float, splitter or list of (train, test)
        With ``groups``, no group is on both sides. If ``cv`` is a `TimeSeriesSplit`, a number
        holds out later rows too.
    **arguments
        ``groups``, ``seed`` and any other argument of `select`, except ``checkpoint``.

    Returns
    -------
    Assessment
    """
    if arguments.get("checkpoint") is not None:
        raise TypeError("assess() runs several searches, so it takes no checkpoint. Drop it.")
    settings = Settings.read("assess()", arguments)
    plan = make_plan(X, y, replace(settings, progress=False), True, outer_cv)
    outer, folds = plan.outer_folds(outer_cv, "outer_cv", settings.seed)
    model = plan.reporter()
    scoring = model.scoring
    # Where a fold misses a class, its own score would flatter or have no value.
    pooled = (
        (isinstance(scoring, str) or hasattr(scoring, "_score_func"))
        and scoring not in ROW_WISE_METRICS
        and len(folds) > 1
        and (outer.pooled or outer.lacks_variety())
    )

    progress = Progress(settings.progress, "assess")
    everything = np.ones(plan.limits.length, bool)
    selections: list[Selection] = []
    holdouts: list[Judge] = []
    scores: list[tuple[float, ...]] = []
    try:
        for number, (train, test) in enumerate(folds):
            progress.update(number / len(folds), f"fold {number + 1} of {len(folds)}")
            holdout = model.judge(plan.held_out(model, train, test))
            selections.append(search(prepare(plan, train), plan.settings, settings.seed))
            if pooled:
                holdouts.append(holdout)
            else:
                scores.append((holdout.score(selections[-1].support), holdout.score(everything)))
        progress.update(1, "")
    finally:
        progress.close()
    if pooled:
        from pyhyperopt.fs.judges.scorers import score_predictions

        choices = [each.support for each in selections], [everything] * len(folds)
        scores.append(tuple(score_predictions(holdouts, masks) for masks in choices))
    selected, baselines = np.transpose(scores)
    majority = plan.sample.target.majority
    return Assessment(
        selected, baselines, majority, holdout.model.scoring_name, selections, settings.seed
    )
