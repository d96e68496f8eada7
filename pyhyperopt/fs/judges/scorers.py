"""scikit-learn's scorers, on a fitted estimator or on answers pooled from several."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from pyhyperopt._native.metrics import LABEL_METRICS, label_score
from pyhyperopt.fs.judges.base import Judge, Mask
from pyhyperopt.fs.judges.fitting import estimator_for

ANSWERS = ("predict", "predict_proba", "decision_function")
OF_ONE_CLASS = ("f1", "precision", "recall", "jaccard")  # by default the class 1


def _score_labels(metric: str, estimator: Any, X: Any, y: NDArray[Any]) -> float:
    return label_score(metric, y, estimator.predict(X))


def scorer_for(scoring: Any, classes: NDArray[Any]) -> Any:
    if scoring in LABEL_METRICS:
        return partial(_score_labels, scoring)
    if scoring in OF_ONE_CLASS and len(classes) == 2 and 1 not in classes.tolist():
        return metrics.make_scorer(getattr(metrics, f"{scoring}_score"), pos_label=classes[-1])
    return metrics.get_scorer(
        "roc_auc_ovr" if scoring == "roc_auc" and len(classes) > 2 else scoring
    )


class Pooled:
    """Stands for `estimator` before a scorer. `answer(method)` has each row's own fold reply."""

    def __init__(
        self, estimator: Any, classes: NDArray[Any], answer: Callable[[str], NDArray[Any]]
    ) -> None:
        self._estimator, self.classes_, self._answer = estimator, classes, answer

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._estimator, name)
        if name not in ANSWERS:
            return found

        def method(X: Any) -> NDArray[Any]:
            return self._answer(name)

        method.__name__ = name  # scikit-learn goes by it
        return method


def pooled_score(judges: list[Judge], masks: list[Mask]) -> float:
    """One score for the test rows of several judges, each with a subset of its own."""
    model, target = judges[0].model, judges[0].sample.target
    truth = np.concatenate([each.sample.target.values[each.tested()[0]] for each in judges])
    classes = np.unique(truth) if target.classes is None else target.classes

    def answer(method: str) -> NDArray[Any]:
        pairs = zip(judges, masks, strict=True)
        return np.concatenate([judge.predict(mask, method) for judge, mask in pairs])

    like = replace(model, estimator="knn") if model.kind.TRAITS else model  # both answer by votes
    stand_in = Pooled(estimator_for(like, target.task), classes, answer)
    return float(scorer_for(model.scoring, classes)(stand_in, np.zeros((len(truth), 1)), truth))
