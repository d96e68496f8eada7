"""The score of a subset of columns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyhyperopt._data.left_out import left_out, muting
from pyhyperopt._native import core
from pyhyperopt._search.binary import Binary
from pyhyperopt._search.objective import NativeObjective
from pyhyperopt._search.workers import useful_jobs
from pyhyperopt._util import checks
from pyhyperopt.fs._plan import make_plan
from pyhyperopt.fs._settings import Settings
from pyhyperopt.fs.judges.base import Judge

if TYPE_CHECKING:
    from pyhyperopt._search.registry import Variant


CACHE_BYTES = 64 * 2**20


class Fitness(NativeObjective):
    """Scores subsets of the columns of `X`; higher is better.

    `optimize` and `Optimizer.run` maximise it, with a cache of subsets and, for native judges,
    without leaving C.

    Parameters
    ----------
    X, y, estimator, n_neighbors, scoring, cv, groups, sample_weight, scale, task, n_jobs
        As in `select`. Filling and scaling are fitted once, on all the rows of the splits.
        A `cv` that is given is taken as it is, even if copies of a row lie on both sides.
    seed : int, optional
        Shuffles the rows and draws the folds. Without it, ``cv=5`` gives scikit-learn's unshuffled
        folds, and distance ties go to the earlier training row.

    Attributes
    ----------
    bounds : Binary

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> from sklearn.datasets import load_iris
    >>> fitness = ph.fs.Fitness(*load_iris(return_X_y=True), "linear", scoring="accuracy", cv=5)
    >>> round(fitness.score([False, False, False, True]), 2)
    0.96
    """

    higher_is_better = True

    def __init__(
        self,
        X: Any,
        y: Any,
        estimator: Any = "knn",
        *,
        n_neighbors: int = 5,
        scoring: Any = None,
        cv: Any = None,
        groups: Any = None,
        sample_weight: Any = None,
        scale: str | None = "auto",
        task: str = "auto",
        n_jobs: int | None = None,
        seed: Any = None,
    ) -> None:
        seed = None if seed is None else checks.seed_of(seed)
        settings = Settings(
            estimator=estimator,
            n_neighbors=checks.whole("n_neighbors", n_neighbors),
            scoring=scoring,
            cv=cv,
            groups=groups,
            sample_weight=sample_weight,
            scale=scale,
            task=task,
            max_rows=None,
            n_jobs=checks.jobs(n_jobs),
            seed=seed,
        )
        plan = make_plan(X, y, settings, guarded=cv is None)
        sample = plan.split(plan.sample).with_weight()
        reasons = left_out(sample, reads_text=not plan.model.traits.encodes)
        self._judge = plan.model.judge(muting(sample, reasons))
        self.n_features = plan.limits.length

    @classmethod
    def _of(cls, judge: Judge, n_features: int) -> Fitness:
        fitness = cls.__new__(cls)
        fitness._judge, fitness.n_features = judge, n_features
        return fitness

    @property
    def bounds(self) -> Binary:
        return Binary(self.n_features)

    def __repr__(self) -> str:
        model = self._judge.model
        return f"Fitness({model.estimator!r}, {model.scoring_name}, {self.n_features} columns)"

    def _masks(self, given: ArrayLike) -> NDArray[np.bool_]:
        masks = np.asarray(given)
        if masks.ndim not in (1, 2) or masks.shape[-1] != self.n_features:
            raise ValueError(
                f"The mask has shape {masks.shape}, but X has {self.n_features} columns. "
                f"Give shape ({self.n_features},) or (n, {self.n_features})."
            )
        if masks.dtype != bool and not ((masks == 0) | (masks == 1)).all():
            raise ValueError("A mask holds True and False, or 1 and 0; not indices or positions.")
        masks = np.ascontiguousarray(masks, bool)
        if not masks.any(axis=-1).all():
            raise ValueError("A mask is empty. Select at least one column.")
        return masks

    def score(self, mask: ArrayLike) -> Any:
        """Score subsets, without a cache.

        Parameters
        ----------
        mask : booleans of shape (columns,) or (subsets, columns)

        Returns
        -------
        float or ndarray
        """
        # NumPy's checks cost as much as a small evaluation, so the usual mask is spared them.
        usual = isinstance(mask, np.ndarray) and mask.dtype == bool and mask.flags.c_contiguous
        if usual and mask.shape == (self.n_features,) and 1 in mask.tobytes():  # type: ignore[union-attr]
            return self._judge.score(mask)  # type: ignore[arg-type]
        return self._judge.score(self._masks(mask))

    __call__ = score

    @contextmanager
    def _open(self, n_jobs: int | None, variant: Variant) -> Iterator[core.Objective]:
        judge = self._judge
        if judge.wastes_workers():
            useful_jobs(n_jobs, variant)
        with judge.objective(n_jobs, variant.algorithm.one_at_a_time) as objective:
            yield core.Cached(objective, CACHE_BYTES)

    def _identity(self) -> Any:
        return self._judge.identity()
