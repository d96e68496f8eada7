"""What judges a subset: the estimator, the scoring and the scaling, checked against each other."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from pyhyperopt._native.metrics import NATIVE_METRICS
from pyhyperopt._util import checks, floats
from pyhyperopt.fs._scaling import SCALERS
from pyhyperopt.fs._splits import Data
from pyhyperopt.fs._table import Table
from pyhyperopt.fs._target import check_aligned, group_codes, read_target

NATIVE_ESTIMATORS = ("knn", "opf")
REGRESSION_METRICS = ("r2", "neg_mean_squared_error")
ALIASES = {
    "mcc": "matthews_corrcoef",
    "roc_auc_ovr": "roc_auc",
    "mse": "neg_mean_squared_error",
}
_VARIETY_WORDS = ("roc_auc", "log_loss", "brier", "average_precision", "top_k", "r2")
_REGRESSION_WORDS = ("_error", "_deviance", "explained_variance", "r2")


@dataclass(frozen=True)
class Model:
    estimator: Any
    n_neighbors: int
    scoring: Any
    scale: str | None

    @property
    def built_in(self) -> bool:
        return isinstance(self.estimator, str)

    @property
    def native(self) -> bool:
        return self.built_in and self.scoring in NATIVE_METRICS

    @property
    def is_knn(self) -> bool:
        return self.built_in and self.estimator == "knn"

    @property
    def needs_variety(self) -> bool:
        """Whether the score has no value on a test part that misses a class, or has one row."""
        return any(word in self.scoring_name for word in _VARIETY_WORDS)

    @property
    def default_cv(self) -> Any:
        return "loo" if self.native and self.is_knn else 5

    @property
    def estimator_name(self) -> str:
        return str(self.estimator) if self.built_in else type(self.estimator).__name__

    @property
    def scoring_name(self) -> str:
        if isinstance(self.scoring, str):
            return self.scoring
        return str(getattr(getattr(self.scoring, "_score_func", self.scoring), "__name__", "score"))

    def for_reporting(self) -> Model:
        """The smooth loss only guides a search; held-out rows are scored by accuracy."""
        return replace(self, scoring="accuracy") if self.scoring == "neighbors" else self


def _task_of_estimator(estimator: Any) -> str | None:
    if isinstance(estimator, str):
        checks.one_of("estimator", estimator, NATIVE_ESTIMATORS)
        return "classification" if estimator == "opf" else None
    if isinstance(estimator, type) or not (
        hasattr(estimator, "fit") and hasattr(estimator, "get_params")
    ):
        raise TypeError(
            f"estimator={estimator!r:.80} is not 'knn', 'opf' or an instance of a "
            "scikit-learn estimator."
        )
    from sklearn.base import is_classifier, is_regressor

    if not hasattr(estimator, "__sklearn_tags__"):
        return None
    return (
        "classification"
        if is_classifier(estimator)
        else "regression"
        if is_regressor(estimator)
        else None
    )


def _task_of_scoring(scoring: Any) -> str | None:
    if scoring is None:
        return None
    if callable(scoring):
        from sklearn.metrics import check_scoring

        check_scoring(scoring=scoring)  # refuses a bare metric, and names make_scorer
        metric = getattr(getattr(scoring, "_score_func", None), "__name__", "")
        return "regression" if any(word in metric for word in _REGRESSION_WORDS) else None
    if not isinstance(scoring, str):
        raise TypeError(f"scoring={scoring!r} is neither a name nor a scorer(estimator, X, y).")
    if scoring not in NATIVE_METRICS:
        from sklearn.metrics import get_scorer_names

        known = [*NATIVE_METRICS, *get_scorer_names()]
        if scoring not in known:
            raise ValueError(
                f"scoring={scoring!r} is unknown.{checks.suggestion(scoring, known)} Use one of "
                f"{', '.join(NATIVE_METRICS)}, or any scikit-learn scorer."
            )
    return "regression" if any(word in scoring for word in _REGRESSION_WORDS) else "classification"


def read_problem(
    X: Any,
    y: Any,
    *,
    groups: Any,
    estimator: Any,
    n_neighbors: int,
    scoring: Any,
    scale: str | None,
    task: str,
    every_row: bool,
) -> tuple[Data, Model]:
    """`every_row` says that no sample will be taken."""
    checks.one_of("scale", scale, SCALERS)
    n_neighbors = checks.whole("n_neighbors", n_neighbors)
    scoring = ALIASES.get(scoring, scoring) if isinstance(scoring, str) else scoring
    tasks = {_task_of_estimator(estimator), _task_of_scoring(scoring)} - {None}
    if len(tasks) > 1:
        raise ValueError(
            f"scoring={scoring!r} is for {_task_of_scoring(scoring)}, but "
            f"estimator={estimator!r:.60} is not. Change one."
        )
    table = Table(X)
    if every_row and isinstance(estimator, str):
        floats.check_rows(table.n_rows)
    check_aligned("y", y, table)
    check_aligned("groups", groups, table)
    target = read_target(y, table.n_rows, task, tasks.pop() if tasks else None)
    target.check_varies()
    model = Model(estimator, n_neighbors, scoring, scale)
    if scoring is None:
        usual = "r2" if target.codes is None else "neighbors" if model.is_knn else "accuracy"
        model = replace(model, scoring=usual)
    elif scoring == "neighbors" and not model.is_knn:
        raise ValueError("scoring='neighbors' needs estimator='knn'. Use 'accuracy' with others.")
    return Data(table, target, *group_codes(groups, table.n_rows)), model
