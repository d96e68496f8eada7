"""Fitting a scikit-learn estimator on some folds, and what comes of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from pyhyperopt._data.sample import Fold
from pyhyperopt._data.table import take_rows
from pyhyperopt._data.target import Target
from pyhyperopt._util.text import listing
from pyhyperopt.fs.judges.scorers import Answered, apply, by_class, by_output

METHODS = ("predict", "predict_proba", "decision_function")


class Unfit(Exception):
    """The estimator refused a subset; `args[0]` is its own error."""


def seeded(estimator: Any, seed: int | None) -> Any:
    estimator = clone(estimator)
    for name, value in estimator.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            estimator.set_params(**{name: (seed or 0) % 2**32})
        elif name.endswith("decision_function_shape"):  # scorers need a column for each class
            estimator.set_params(**{name: "ovr"})
    return estimator


def _weight_argument(estimator: Any) -> str | None:
    """The name under which `fit` takes weights, if it does."""
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    if get_config()["enable_metadata_routing"]:
        return next(
            iter(get_routing_for_object(estimator).consumes("fit", ["sample_weight"])), None
        )
    if hasattr(estimator, "steps"):
        step, last = estimator.steps[-1]
        return (inner := _weight_argument(last)) and f"{step}__{inner}"
    return (
        _weight_argument(estimator.estimator)
        if hasattr(getattr(estimator, "estimator", None), "fit")
        else None
    )


@dataclass(eq=False)
class Fits:
    """One subset on folds that are scored together. Each model is fitted when first needed."""

    estimator: Any
    X: Any
    target: Target
    weights: NDArray[np.float64] | None
    folds: list[Fold]

    def _fit(self, train: NDArray[np.int32]) -> Any:
        model, y = clone(self.estimator), self.target.values[train]
        if self.target.codes is not None and (y == y[0]).all() and is_classifier(model):
            from sklearn.dummy import DummyClassifier

            model = DummyClassifier()  # most refuse a single class
        name = None if self.weights is None else _weight_argument(model)
        try:
            model.fit(take_rows(self.X, train), y, **({name: self.weights[train]} if name else {}))  # type: ignore[index]
        except MemoryError:
            raise
        except Exception as error:
            raise Unfit(error) from None
        return model

    def can_fit(self) -> bool:
        try:
            self._fit(self.folds[0][0])
        except Unfit:
            return False
        return True

    @cached_property
    def models(self) -> list[Any]:
        return [self._fit(train) for train, _ in self.folds]

    def _answer(self, model: Any, test: NDArray[np.int32], method: str) -> NDArray[Any]:
        if method == "predict":
            return np.asarray(model.predict(take_rows(self.X, test))).reshape(
                len(test), *self.target.values.shape[1:][: self.target.task != "other"]
            )
        alone = len(model.classes_) == 1
        answers = (
            np.ones((len(test), 1)) if alone else getattr(model, method)(take_rows(self.X, test))
        )
        return by_class(
            np.asarray(answers), model.classes_, self.target.classes, method == "predict_proba"
        )

    def answer(self, method: str) -> NDArray[Any]:
        pairs = zip(self.models, self.folds, strict=True)
        return np.concatenate([self._answer(model, test, method) for model, (_, test) in pairs])

    def _pooled_answer(self, method: str) -> Any:
        """As `answer`, but the chances of several outputs come as a list."""
        if method == "predict" or self.target.outputs is None:
            return self.answer(method)
        by_fold = [
            by_output(model, method, take_rows(self.X, test), self.target)
            for model, (_, test) in zip(self.models, self.folds, strict=True)
        ]
        return list(map(np.concatenate, zip(*by_fold, strict=True)))

    def score(self, scorer: Any) -> float | Unfit:
        tested = np.concatenate([test for _, test in self.folds])
        weights = None if self.weights is None else self.weights[tested]
        methods = tuple(name for name in METHODS if hasattr(self.estimator, name))
        try:
            model = (
                self.models[0]
                if len(self.folds) == 1
                else Answered(self.target, methods, self._pooled_answer)
            )
            return apply(
                scorer, model, take_rows(self.X, tested), self.target.values[tested], weights
            )
        except Unfit as refusal:
            return refusal
        except Exception as error:
            names = getattr(self.X, "column_names", getattr(self.X, "columns", None))
            columns = (
                f"{self.X.shape[1]} columns"
                if names is None
                else listing(list(map(repr, names)), 8)
            )
            error.add_note(
                f"This came from scoring {type(self.estimator).__name__} on held-out rows of "
                f"{columns}. Check that it suits the scoring, and takes unseen values."
            )
            raise
