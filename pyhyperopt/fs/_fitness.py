"""The score of a subset of columns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyhyperopt._native import core
from pyhyperopt._search.binary import Binary
from pyhyperopt._search.objective import NativeObjective, useful_jobs
from pyhyperopt._util import checks
from pyhyperopt.fs._encoding import encode
from pyhyperopt.fs._layout import laid_out
from pyhyperopt.fs._model import Model, read_problem
from pyhyperopt.fs._native_judge import NativeJudge
from pyhyperopt.fs._splits import Data, Splits, make_splits

if TYPE_CHECKING:
    from pyhyperopt._search.registry import Variant
    from pyhyperopt.fs._python_judge import PythonJudge

    Judge = NativeJudge | PythonJudge

CACHE_BYTES = 64 * 2**20


def make_judge(
    data: Data,
    splits: Splits,
    model: Model,
    *,
    seed: int | None,
    n_jobs: int | None,
    held_out: bool = False,
) -> Judge:
    """With `held_out`, the one fold's test rows take no part in filling and scaling."""
    if model.needs_variety and not splits.pooled and splits.lack_variety(data.target):
        splits = replace(splits, must_pool=True)
    if model.native or held_out:
        splits = laid_out(splits, seed if model.native else None)
    n_fit = len(np.unique(next(iter(splits))[0])) if held_out else None
    if model.native:
        encoded = encode(data.table, splits.rows, model.scale, n_fit)
        return NativeJudge(encoded, data.target.take(splits.rows), splits, model, n_jobs)
    from pyhyperopt.fs._python_judge import PythonJudge

    return PythonJudge(data, splits, model, n_jobs, seed, n_fit)


class Fitness(NativeObjective):
    """Scores subsets of the columns of `X`; higher is better.

    `optimize` and `Optimizer.run` maximise it, with a cache of subsets and, for "knn" and "opf",
    without leaving C.

    Parameters
    ----------
    X, y, estimator, n_neighbors, scoring, cv, groups, scale, task, n_jobs
        As in `select`. Filling and scaling are fitted once, on all the rows of the splits.
    seed : int, optional
        Shuffles the rows and draws the folds. Without it, ``cv=5`` gives scikit-learn's unshuffled
        folds, and distance ties go to the earlier training row.

    Attributes
    ----------
    bounds : Binary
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
        scale: str | None = "auto",
        task: str = "auto",
        n_jobs: int | None = None,
        seed: Any = None,
    ) -> None:
        seed = None if seed is None else checks.seed_of(seed)
        data, model = read_problem(
            X,
            y,
            groups=groups,
            estimator=estimator,
            n_neighbors=n_neighbors,
            scoring=scoring,
            scale=scale,
            task=task,
            every_row=True,
        )
        rows = np.arange(data.table.n_rows)
        splits = make_splits(model.default_cv if cv is None else cv, data, rows, seed)
        judge = make_judge(data, splits, model, seed=seed, n_jobs=checks.jobs(n_jobs))
        self._adopt(judge, data.table.n_features)

    def _adopt(self, judge: Judge, n_features: int) -> None:
        self._judge, self.n_features = judge, n_features

    @classmethod
    def _of(cls, judge: Judge, n_features: int) -> Fitness:
        fitness = cls.__new__(cls)
        fitness._adopt(judge, n_features)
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
        """The score of a boolean mask, or an array with that of each row. Never cached."""
        judge = self._judge
        if isinstance(judge, NativeJudge) and isinstance(mask, np.ndarray) and mask.ndim == 1:
            try:  # the checks cost as much as a small evaluation, so they wait for a refusal
                return judge.score(mask)
            except (TypeError, ValueError):
                pass
        return judge.score(self._masks(mask))

    __call__ = score

    @contextmanager
    def _open(self, n_jobs: int | None, variant: Variant) -> Iterator[core.Objective]:
        judge = self._judge
        if not judge.model.native and (judge.splits.pooled or len(judge.splits.folds or ()) == 1):
            useful_jobs(n_jobs, variant)  # with several folds, those run side by side
        with judge.objective(n_jobs, variant.algorithm.one_at_a_time) as objective:
            yield core.Cached(objective, CACHE_BYTES)

    def _identity(self) -> Any:
        return self._judge.identity()
