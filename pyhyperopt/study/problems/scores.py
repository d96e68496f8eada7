"""The classification scores that a study reports for each run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native.metrics import opf_accuracy

SCORES = ("accuracy", "opf_accuracy", "precision", "sensitivity", "specificity", "f1")


def label_scores(
    classes: NDArray[Any], truth: NDArray[Any], predicted: NDArray[Any], weights: Any = None
) -> dict[str, float]:
    """Of two classes the later is positive; more are averaged over those that occur. 0/0 is 0."""
    truth, predicted = np.searchsorted(classes, truth), np.searchsorted(classes, predicted)
    each = np.ones(len(truth)) if weights is None else weights
    actual, called = (np.bincount(codes, each, len(classes)) for codes in (truth, predicted))
    hits = np.bincount(truth, each * (truth == predicted), len(classes))
    occurring = np.flatnonzero(actual + called)
    counted, negatives = [1] if len(classes) == 2 else occurring, actual.sum() - actual

    def share(part: NDArray[Any], whole: NDArray[Any], among: Any = counted) -> float:
        return float((part / np.where(whole > 0, whole, 1))[among].mean())

    present = np.flatnonzero(actual)
    errors = share(actual - hits, actual, present) + share(called - hits, negatives, present)
    return {
        "accuracy": float(hits.sum() / actual.sum()),
        "opf_accuracy": opf_accuracy(truth, predicted) if weights is None else 1 - errors / 2,
        "precision": share(hits, called),
        "sensitivity": share(hits, actual),
        "specificity": share(negatives - (called - hits), negatives),
        "f1": share(2 * hits, actual + called),
    }
