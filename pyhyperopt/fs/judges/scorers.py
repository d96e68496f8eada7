"""scikit-learn's scorers, on a fitted estimator or on predictions that are already made."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics
from sklearn.base import BaseEstimator

from pyhyperopt._data.target import Target
from pyhyperopt._native import core
from pyhyperopt._native.metrics import LABEL_METRICS, NATIVE_METRICS, REGRESSION_METRICS
from pyhyperopt.fs.judges.base import Judge, Mask

OF_ONE_CLASS = ("f1", "precision", "recall", "jaccard")  # by default the class 1
BY_RANK = ("roc_auc", "average_precision")  # so a decision function will do


def by_class(
    answers: NDArray[Any], seen: NDArray[Any], classes: NDArray[Any], chances: bool
) -> NDArray[np.float64]:
    """A column for each of `classes`. One that a model has not `seen` comes last in every row."""
    answers = np.column_stack([-answers, answers]) if answers.ndim == 1 else answers
    table = np.full((len(answers), len(classes)), 0.0 if chances else -1e300)
    table[:, np.searchsorted(classes, seen)] = answers
    return table


def by_output(model: Any, method: str, X: Any, target: Target) -> list[NDArray[np.float64]]:
    """For each output, the model's chances or decisions `by_class`."""
    answers, chances = getattr(model, method)(X), method == "predict_proba"
    if target.outputs is None:
        answers, seen = [answers], [model.classes_]
    elif isinstance(answers, list):
        seen = model.classes_
    else:  # a column for each output, which speaks for its later class
        answers = [np.column_stack([1 - each, each]) if chances else each for each in answers.T]
        seen = [part.classes for part in target.parts]
    return [
        by_class(np.asarray(each), labels, part.classes, chances)
        for each, labels, part in zip(answers, seen, target.parts, strict=True)
    ]


def _score_natively(
    metric: str, target: Target, model: Any, X: Any, y: NDArray[Any], sample_weight: Any = None
) -> float:
    scores = []
    if metric in LABEL_METRICS:
        labels = np.reshape(model.predict(X), (len(y), -1)).T
        claims = [
            np.equal.outer(each, part.classes) * 1.0
            for each, part in zip(labels, target.parts, strict=True)
        ]
    else:
        ranked = metric in BY_RANK and not hasattr(model, "predict_proba")
        claims = by_output(model, "decision_function" if ranked else "predict_proba", X, target)
    for part, truth, claim in zip(target.parts, y.reshape(len(y), -1).T, claims, strict=True):
        codes = np.searchsorted(part.classes, truth).astype(np.int32)
        scores.append(core.score(NATIVE_METRICS.index(metric), codes, claim, sample_weight))
    return float(np.mean(scores))


def scorer_for(scoring: Any, target: Target) -> Any:
    classes = target.classes
    if scoring in LABEL_METRICS or (
        scoring in NATIVE_METRICS
        and scoring not in REGRESSION_METRICS
        and target.task == "classification"
    ):
        return partial(_score_natively, scoring, target)
    if (
        scoring in OF_ONE_CLASS
        and classes is not None
        and len(classes) == 2
        and 1 not in classes.tolist()
    ):
        return metrics.make_scorer(getattr(metrics, f"{scoring}_score"), pos_label=classes[-1])
    return metrics.get_scorer(scoring)


def apply(scorer: Any, model: Any, X: Any, y: NDArray[Any], weights: Any) -> float:
    if weights is None:
        return float(scorer(model, X, y))
    from sklearn import config_context

    with config_context(enable_metadata_routing=False):  # the weights are meant for it
        return float(scorer(model, X, y, sample_weight=weights))


class Answered(BaseEstimator):
    """Stands before a scorer for models that have answered already, each for its own rows."""

    def __init__(
        self, target: Target, methods: tuple[str, ...], answer: Callable[[str], Any]
    ) -> None:
        self.target, self.methods, self.answer = target, methods, answer
        several = target.outputs is not None and target.task == "classification"
        self.classes_ = [part.classes for part in target.parts] if several else target.classes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.target.classes is None else "classifier"
        return tags

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dict__.get("methods", ()):
            raise AttributeError(name)

        def method(X: Any) -> Any:
            answers = self.answer(name)
            single = name == "decision_function" and self.target.outputs is None
            return answers[:, 1] if single and answers.shape[1] == 2 else answers

        method.__name__ = name  # scikit-learn goes by it
        return method


def score_predictions(judges: list[Judge], masks: list[Mask]) -> float:
    """One judge's score, part by part; or one score for the pooled test rows of several."""
    first, answers = judges[0], {}
    scorer = scorer_for(first.model.scoring, first.sample.target)
    tested = [(judge.sample, rows) for judge in judges for rows in judge.tested()]
    truth = np.concatenate([sample.target.values[rows] for sample, rows in tested])
    weights = np.concatenate(
        [
            np.ones(len(rows)) if sample.weights is None else sample.weights[rows]
            for sample, rows in tested
        ]
    )
    weighted = any(judge.sample.weights is not None for judge in judges)

    def answer(part: slice, method: str) -> NDArray[Any]:
        if method not in answers:
            answers[method] = np.concatenate(
                [judge.predict(mask, method) for judge, mask in zip(judges, masks, strict=True)]
            )
        return answers[method][part]

    ends = (
        np.cumsum([0, *(len(rows) for _, rows in tested)]) if len(judges) == 1 else (0, len(truth))
    )
    scores = [
        apply(
            scorer,
            Answered(first.sample.target, first.methods, partial(answer, part)),
            truth[part],
            truth[part],
            weights[part] if weighted else None,
        )
        for part in map(slice, ends[:-1], ends[1:], strict=True)
    ]
    return core.mean_of_folds(np.array(scores))
