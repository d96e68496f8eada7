"""From the arguments that describe a judge to its kind."""

import inspect
from dataclasses import replace
from typing import Any

import numpy as np

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.scaling import SCALERS
from pyhyperopt._data.target import Target
from pyhyperopt._native.metrics import NATIVE_METRICS
from pyhyperopt._util import checks
from pyhyperopt.fs.judges import blend, linear, nearest, trees
from pyhyperopt.fs.judges.base import EXPLAINED, Judge, Model, Traits, reads_predictions
from pyhyperopt.fs.judges.native import NativeJudge

NATIVE_JUDGES: dict[str, type[NativeJudge]] = {
    "linear": linear.LinearJudge,
    "trees": trees.TreesJudge,
    "knn": nearest.NeighborsJudge,
    "opf": nearest.ForestJudge,
    blend.NAME: blend.BlendJudge,
}
QUICK_JUDGES: dict[str, type[NativeJudge]] = {
    "linear": linear.LeastSquaresJudge,
    "trees": trees.QuickTreesJudge,
    "knn": nearest.QuickNeighborsJudge,
}
OWN = Traits("", "roc_auc", 10_000, 2000, proposers=(blend.NAME, "linear", "trees"), encodes=False)
ALIASES = {"mcc": "matthews_corrcoef", "roc_auc_ovr": "roc_auc", "mse": "neg_mean_squared_error"}
_REGRESSION_WORDS = ("_error", "_deviance", "explained_variance", "r2", "pinball")


def _task_of_estimator(estimator: Any) -> str | None:
    if isinstance(estimator, str):
        return NATIVE_JUDGES[checks.one_of("estimator", estimator, NATIVE_JUDGES)].traits.task
    if isinstance(estimator, type) or not (
        hasattr(estimator, "fit") and hasattr(estimator, "get_params")
    ):
        raise TypeError(
            f"estimator={estimator!r:.80} is neither a judge's name nor an instance of a "
            "scikit-learn estimator."
        )
    kind = (
        estimator.__sklearn_tags__().estimator_type
        if hasattr(estimator, "__sklearn_tags__")
        else None
    )
    return {"classifier": "classification", "regressor": "regression"}.get(kind)  # type: ignore[arg-type]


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


def takes_weights(scoring: Any) -> bool:
    if scoring in NATIVE_METRICS:
        return True
    from sklearn.metrics import get_scorer

    scorer = get_scorer(scoring)
    parameters = inspect.signature(getattr(scorer, "_score_func", scorer)).parameters.values()
    return any(each.name == "sample_weight" or each.kind is each.VAR_KEYWORD for each in parameters)


def score(estimator: Any, X: Any, y: Any, **weights: Any) -> float:
    """The estimator's own, for a target that we know nothing about."""
    return float(estimator.score(X, y, **weights))


def plain_scoring(target: Target) -> Any:
    return {"classification": "accuracy", "regression": "r2"}.get(target.task, score)


def _usual_scoring(estimator: Any, traits: Traits, target: Target) -> Any:
    if traits.encodes:
        return traits.scoring if target.task == "classification" else "r2"
    ranks = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    return traits.scoring if ranks and target.task == "classification" else plain_scoring(target)


def make_model(
    estimator: Any,
    target: Target,
    scoring: Any = None,
    *,
    n_neighbors: int = 5,
    scale: str | None = "auto",
    seed: int | None = None,
    n_jobs: int | None = None,
    lenient: bool = False,
) -> Model:
    checks.one_of("scale", scale, SCALERS)
    native = NATIVE_JUDGES[estimator] if isinstance(estimator, str) else None
    traits = OWN if native is None else native.traits
    if native is not None and target.task == "other" and not lenient:
        raise ValueError("y holds records or lists, which need an estimator of your own. Pass one.")
    given, twin = scoring is not None, None
    scoring = _known_as(scoring) if given else _usual_scoring(estimator, traits, target)
    if scoring == "neighbors" and estimator != "knn":
        raise ValueError("scoring='neighbors' needs estimator='knn'. Use 'accuracy' with others.")
    if given:  # a score of unknown unit cannot be weighed against a size
        traits = replace(traits, resizes=False)
    if scoring not in NATIVE_METRICS:
        traits = replace(traits, cv=5)
    kind: type[Judge]
    if native is not None and reads_predictions(scoring):
        kind = native
    else:
        from pyhyperopt.fs.judges.estimator import EstimatorJudge

        kind = EstimatorJudge
        if native is not None:
            twin = native.twin(target.task == "regression", n_neighbors)
            traits = replace(traits, proposers=(estimator,))
    return Model(
        kind, traits, estimator, scoring, given, n_neighbors, scale, seed, n_jobs, lenient, twin
    )


def helper_model(name: str, sample: Sample, model: Model) -> Model:
    """A native judge that works for `model`, under its own usual score. It refuses no cell."""
    return make_model(
        name,
        sample.target,
        n_neighbors=min(model.n_neighbors, sample.fewest_training_rows),
        scale=model.scale if model.traits.encodes else "auto",
        seed=model.seed,
        n_jobs=model.n_jobs,
        lenient=True,
    )


def stand_in(sample: Sample, model: Model, name: str) -> NativeJudge:
    """A quick judge of the rows as they are ordered."""
    like, target = replace(helper_model(name, sample, model), seed=None), sample.target
    if name != model.estimator and target.task == "classification":  # one unit for all families
        like = replace(like, scoring=EXPLAINED)
    two_classes = all(np.size(each.classes) == 2 for each in target.parts)
    if two_classes and like.scoring == EXPLAINED:  # a rank does not suffer from overconfidence
        like = replace(like, scoring="roc_auc")
    return (QUICK_JUDGES.get(name) or NATIVE_JUDGES[name])(sample, like)
