"""From the arguments that describe a judge to its kind."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pyhyperopt._data.scaling import SCALERS
from pyhyperopt._native.metrics import NATIVE_METRICS
from pyhyperopt._util import checks
from pyhyperopt.fs.judges.base import Judge, Model, Traits
from pyhyperopt.fs.judges.nearest import NearestJudge

NATIVE_JUDGES: dict[str, type[Judge]] = {"knn": NearestJudge, "opf": NearestJudge}
ALIASES = {
    "mcc": "matthews_corrcoef",
    "roc_auc_ovr": "roc_auc",
    "mse": "neg_mean_squared_error",
}
_REGRESSION_WORDS = ("_error", "_deviance", "explained_variance", "r2")


def _task_of_estimator(estimator: Any) -> str | None:
    if isinstance(estimator, str):
        return (
            NATIVE_JUDGES[checks.one_of("estimator", estimator, NATIVE_JUDGES)]
            .TRAITS[estimator]
            .task
        )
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


def _known_as(scoring: Any) -> Any:
    return ALIASES.get(scoring, scoring) if isinstance(scoring, str) else scoring


def implied_task(estimator: Any, scoring: Any) -> str | None:
    """The task that the estimator or the scoring can only do, if there is one."""
    by_estimator, by_scoring = _task_of_estimator(estimator), _task_of_scoring(_known_as(scoring))
    if by_estimator and by_scoring and by_estimator != by_scoring:
        raise ValueError(
            f"scoring={scoring!r} is for {by_scoring}, but estimator={estimator!r:.60} is not. "
            "Change one."
        )
    return by_estimator or by_scoring


def make_model(
    estimator: Any,
    task: str,
    *,
    scoring: Any,
    n_neighbors: int = 5,
    scale: str | None = "auto",
    seed: int | None = None,
    n_jobs: int | None = None,
) -> Model:
    checks.one_of("scale", scale, SCALERS)
    kind = NATIVE_JUDGES[estimator] if isinstance(estimator, str) else None
    traits = Traits(encodes=False) if kind is None else kind.TRAITS[estimator]
    scoring = _known_as(scoring)
    if scoring is None:
        scoring = "r2" if task == "regression" else traits.scoring
    if scoring == "neighbors" and not traits.uses_neighbors:
        raise ValueError("scoring='neighbors' needs estimator='knn'. Use 'accuracy' with others.")
    if kind is None or scoring not in NATIVE_METRICS:
        from pyhyperopt.fs.judges.estimator import EstimatorJudge

        kind, traits = EstimatorJudge, replace(traits, cv=5)
    return Model(kind, traits, estimator, n_neighbors, scoring, scale, seed, n_jobs)
