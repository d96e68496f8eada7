"""Making, narrowing and fitting the scikit-learn estimator that judges a subset."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier

from pyhyperopt._data.sample import Fold
from pyhyperopt._data.table import Rows, take_rows
from pyhyperopt.fs.judges.base import Model


def estimator_for(model: Model, task: str) -> Any:
    if model.estimator == "knn":
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        kind = KNeighborsRegressor if task == "regression" else KNeighborsClassifier
        return kind(model.n_neighbors)
    if model.estimator == "opf":
        from pyhyperopt._opf import OPFClassifier

        return OPFClassifier()
    estimator = clone(model.estimator)
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    seeds = dict.fromkeys(unseeded, (model.seed or 0) % 2**32)
    return estimator.set_params(**seeds) if seeds else estimator


def _column_transformer(estimator: Any) -> Any:
    while hasattr(estimator, "steps"):
        estimator = estimator.steps[0][1]
    return (
        estimator
        if hasattr(estimator, "transformers") and hasattr(estimator, "remainder")
        else None
    )


def _places(wanted: Any, names: list[Any], kept: Rows) -> Any:
    """A ColumnTransformer's columns as places among those `kept`; one column stays a scalar."""
    ends = [wanted.start, wanted.stop] if isinstance(wanted, slice) else np.ravel(wanted).tolist()
    if any(isinstance(each, str) for each in ends):
        import pandas as pd

        positions = pd.Series(range(len(names)), index=names).loc[wanted]
    else:
        positions = np.arange(len(names))[wanted]
    places = [int(at) for each in np.ravel(positions) for at in np.flatnonzero(kept == each)]
    return places[0] if places and np.ndim(positions) == 0 else places


def for_columns(estimator: Any, names: list[Any], kept: Rows) -> Any:
    """A leading ColumnTransformer names columns of the whole table, so it must follow the subset.

    None if it would pass on no column at all.
    """
    if _column_transformer(estimator) is None:
        return estimator
    estimator = clone(estimator)
    first = _column_transformer(estimator)
    first.transformers = [
        (name, step, wanted if callable(wanted) else _places(wanted, names, kept))
        for name, step, wanted in first.transformers
    ]
    used = any(step != "drop" and wanted != [] for _, step, wanted in first.transformers)
    return estimator if used or first.remainder != "drop" else None


def fit(estimator: Any, X: Any, y: NDArray[Any], train: Rows) -> Any:
    fitted, seen = clone(estimator), y[train]
    if (seen == seen[0]).all() and is_classifier(estimator):  # most refuse a single class
        from sklearn.dummy import DummyClassifier

        fitted = DummyClassifier()
    fitted.fit(take_rows(X, train), seen)
    return fitted


def _answer_fold(
    estimator: Any, X: Any, y: NDArray[Any], fold: Fold, method: str, classes: NDArray[Any]
) -> NDArray[Any]:
    fitted = fit(estimator, X, y, fold[0])
    if method == "decision_function" and len(fitted.classes_) == 1:
        return np.zeros(len(fold[1]))
    answers = np.asarray(getattr(fitted, method)(take_rows(X, fold[1])))
    if method != "predict_proba":
        return answers
    shares = np.zeros((len(answers), len(classes)))  # a class that was not seen has none
    shares[:, np.searchsorted(classes, fitted.classes_)] = answers
    return shares


def answer(
    estimator: Any, X: Any, y: NDArray[Any], folds: list[Fold], classes: NDArray[Any], method: str
) -> NDArray[Any]:
    """What `method` says of each test row, fold after fold."""
    return np.concatenate([_answer_fold(estimator, X, y, fold, method, classes) for fold in folds])
