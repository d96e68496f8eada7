"""Judging subsets on rows that had no part in choosing them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt.fs._fitness import make_judge
from pyhyperopt.fs._plan import Plan
from pyhyperopt.fs._sampling import sample_rows
from pyhyperopt.fs._splits import Splits
from pyhyperopt.fs._table import Rows

# Where the search samples tall data, so does the final model, far more generously.
MOST_TRAINING_ROWS = {"knn": 50_000, "opf": 10_000}
MOST_TEST_ROWS = 10_000


class Holdout:
    """The plan's estimator, filling and scaling, all fitted on `train` and applied to `test`.

    Attributes
    ----------
    truth : ndarray
        The target of the test rows, in the order of `predict`.
    scoring : str
    """

    def __init__(self, plan: Plan, train: Rows, test: Rows) -> None:
        model, target = plan.model.for_reporting(), plan.data.target
        if np.isin(test, train).any():
            raise ValueError("A split has rows on both sides, so its test rows are not held out.")
        if model.built_in and plan.max_rows is not None:
            rng = np.random.default_rng([plan.seed, 3])
            train = sample_rows(
                target, train, max(plan.max_rows, MOST_TRAINING_ROWS[model.estimator]), rng
            )
            if len(test) > MOST_TEST_ROWS:  # not by class: a score needs the true proportions
                test = np.sort(rng.choice(test, MOST_TEST_ROWS, replace=False))
        rows = np.concatenate([train, test])
        places = np.arange(len(rows), dtype=np.int32)
        splits = Splits(rows, [(places[: len(train)], places[len(train) :])], None)
        self._judge = make_judge(
            plan.data, splits, model, seed=plan.seed, n_jobs=plan.n_jobs, held_out=True
        )
        self.truth: NDArray[Any] = self._judge.target.values[len(train) :]
        self.scoring = model.scoring_name

    def score(self, mask: NDArray[np.bool_]) -> float:
        return float(self._judge.score(mask))

    def predict(self, mask: NDArray[np.bool_], method: str = "predict") -> NDArray[Any]:
        return self._judge.predict(mask, method)


def pooled_score(plan: Plan, holdouts: list[Holdout], masks: list[NDArray[np.bool_]]) -> float:
    """One score for the test rows of all the hold-outs, each judged with its own subset."""
    from pyhyperopt.fs._estimators import estimator_for
    from pyhyperopt.fs._scorers import Pooled, scorer_for

    model, target = plan.model.for_reporting(), plan.data.target
    truth = np.concatenate([holdout.truth for holdout in holdouts])
    classes = np.unique(truth) if target.classes is None else target.classes

    def answer(method: str) -> NDArray[Any]:
        return np.concatenate(
            [each.predict(mask, method) for each, mask in zip(holdouts, masks, strict=True)]
        )

    like = replace(model, estimator="knn") if model.native else model  # both answer by votes
    stand_in = Pooled(estimator_for(like, target.task, plan.seed), classes, answer)
    return float(scorer_for(model.scoring, classes)(stand_in, np.zeros((len(truth), 1)), truth))
