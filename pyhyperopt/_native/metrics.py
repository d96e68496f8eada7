"""The metrics that the C library computes."""

import numpy as np
from numpy.typing import ArrayLike

from pyhyperopt._native import core

# In the order of ho_metric, under scikit-learn's names where it has one.
NATIVE_METRICS = (
    "accuracy",
    "neighbors",
    "balanced_accuracy",
    "f1_macro",
    "matthews_corrcoef",
    "opf_accuracy",
    "roc_auc",
    "r2",
    "neg_mean_squared_error",
    "neg_log_loss",
    "average_precision",
    "neg_brier_score",
    "neg_mean_absolute_error",
    "d2_brier_score",
    "d2_log_loss_score",
)
REGRESSION_METRICS = ("r2", "neg_mean_squared_error", "neg_mean_absolute_error")
LABEL_METRICS = ("accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef", "opf_accuracy")


def label_score(metric: str, y_true: ArrayLike, y_pred: ArrayLike) -> float:
    truth, predicted = np.asarray(y_true), np.asarray(y_pred)
    if truth.shape[1:] not in ((), (1,)) or truth.size != predicted.size or not truth.size:
        raise ValueError(
            f"y_true has shape {truth.shape} and y_pred {predicted.shape}. Give one label for "
            "each row in both."
        )
    classes, codes = np.unique(np.append(truth, predicted), return_inverse=True)
    true_codes, predicted_codes = codes.astype(np.int32).reshape(2, -1)
    return core.label_score(NATIVE_METRICS.index(metric), true_codes, predicted_codes, len(classes))


def opf_accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """LibOPF's accuracy: one less the mean of each class's false-positive and false-negative rates.

    For two classes it is balanced accuracy. A constant prediction scores 0.5.

    Parameters
    ----------
    y_true, y_pred : labels, one for each row

    Returns
    -------
    float

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> ph.opf_accuracy([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    claimed = np.asarray(y_pred)
    if (
        claimed.dtype.kind == "f"
        and not np.isin(claimed[claimed != np.round(claimed)], y_true).all()
    ):
        raise ValueError("y_pred holds fractions. Give predicted labels, not scores or chances.")
    return label_score("opf_accuracy", y_true, y_pred)
