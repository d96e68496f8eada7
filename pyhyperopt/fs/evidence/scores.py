"""Scores of predictions that are already made, on any of their rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt._data.target import Target
from pyhyperopt._native import core
from pyhyperopt._native.metrics import LABEL_METRICS, NATIVE_METRICS, REGRESSION_METRICS
from pyhyperopt.fs.judges.base import reads_predictions

ByMethod = dict[str, NDArray[Any]]
RMSE = "neg_root_mean_squared_error"
UNEVEN = 1.5  # the largest class over the smallest, from which accuracy flatters


def usual_metrics(target: Target, methods: Any) -> list[str]:
    if target.task != "classification":
        return ["r2", RMSE, "neg_mean_absolute_error"] * (target.task == "regression")
    chances = "predict_proba" in methods
    ranks = ["roc_auc", "average_precision"] * (chances or "decision_function" in methods)
    return ["accuracy", "balanced_accuracy", *ranks, *["neg_log_loss"] * chances]


def from_predictions(scoring: Any, target: Target) -> bool:
    """Otherwise only a judge can give the score: it needs a model, or several outputs' chances."""
    chances = scoring in NATIVE_METRICS and scoring not in (*LABEL_METRICS, *REGRESSION_METRICS)
    return reads_predictions(scoring) and not (chances and target.outputs is not None)


def is_uneven(sample: Sample) -> bool:
    parts = sample.target.parts if sample.target.task == "classification" else ()
    counts = (np.bincount(part.codes, sample.weights) for part in parts)  # type: ignore[arg-type]
    return any(each.max() >= UNEVEN * each[each > 0].min() for each in counts)


def guesses(sample: Sample) -> ByMethod:
    """What a model says that knows nothing but the classes' shares, or the mean."""
    target, n_rows = sample.target, len(sample)
    if target.task == "other":
        return {}
    if target.task == "regression":
        mean = np.average(target.values, axis=0, weights=sample.weights)
        return {"predict": np.full(target.values.shape, mean)}
    counts = [np.bincount(p.codes, sample.weights, len(p.classes)) for p in target.parts]  # type: ignore[arg-type]
    labels = [part.classes[each.argmax()] for part, each in zip(target.parts, counts, strict=True)]
    return {
        "predict": np.full(target.values.shape, labels, target.values.dtype),
        "predict_proba": np.broadcast_to(counts[0] / counts[0].sum(), (n_rows, len(counts[0]))),
    }


def _claims(name: str, target: Target, said: ByMethod) -> list[NDArray[Any]]:
    """For each output, what the C library scores."""
    if name not in (*LABEL_METRICS, *REGRESSION_METRICS):
        return [said["predict_proba" if "predict_proba" in said else "decision_function"]]
    predicted = said["predict"].reshape(len(target.values), -1).T
    return [
        each if part.codes is None else np.equal.outer(each, part.classes)
        for each, part in zip(predicted, target.parts, strict=True)
    ]


def scorer(scoring: Any, sample: Sample, said: ByMethod) -> Callable[[Rows], float]:
    """From some places of the sample to their score."""
    target, weights = sample.target, sample.weights
    name = "neg_mean_squared_error" if scoring == RMSE else scoring
    if not said:
        return lambda places: np.nan
    if name in NATIVE_METRICS and target.task != "other":
        metric, claims = NATIVE_METRICS.index(name), _claims(name, target, said)

        def natively(places: Rows) -> float:
            scores = [
                core.score(
                    metric,
                    (part.values if part.codes is None else part.codes)[places],
                    np.ascontiguousarray(claim[places], np.float64),
                    None if weights is None else weights[places],
                )
                for part, claim in zip(target.parts, claims, strict=True)
            ]
            return float(
                sum(-((-s) ** 0.5) if scoring == RMSE else s for s in scores) / len(scores)
            )

        return natively
    from pyhyperopt.fs.judges.scorers import Answered, apply, scorer_for

    def in_python(places: Rows) -> float:
        model = Answered(target, tuple(said), lambda method: said[method][places])
        truth, some = target.values[places], None if weights is None else weights[places]
        return apply(scorer_for(scoring, target), model, truth, truth, some)

    return in_python
