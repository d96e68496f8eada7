"""The classification scores that a study reports for each run."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native.metrics import opf_accuracy

SCORES = ("accuracy", "opf_accuracy", "precision", "sensitivity", "specificity", "f1")


def label_scores(
    classes: NDArray[Any], truth: NDArray[Any], predicted: NDArray[Any]
) -> dict[str, float]:
    """Of two classes the later is positive; more are averaged over those that occur. 0/0 is 0."""
    truth, predicted = np.searchsorted(classes, truth), np.searchsorted(classes, predicted)
    hits, actual, called = (
        np.bincount(codes, minlength=len(classes))
        for codes in (truth[truth == predicted], truth, predicted)
    )
    counted = [1] if len(classes) == 2 else np.flatnonzero(actual + called)
    negatives = len(truth) - actual

    def share(part: NDArray[Any], whole: NDArray[Any]) -> float:
        return float((part / np.maximum(whole, 1))[counted].mean())

    return {
        "accuracy": float(hits.sum() / len(truth)),
        "opf_accuracy": opf_accuracy(truth, predicted),
        "precision": share(hits, called),
        "sensitivity": share(hits, actual),
        "specificity": share(negatives - (called - hits), negatives),
        "f1": share(2 * hits, actual + called),
    }
