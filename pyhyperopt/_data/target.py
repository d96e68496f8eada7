"""Users' y and groups, as codes or numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.table import Rows, Table, as_array
from pyhyperopt._util import checks

TASKS = ("auto", "classification", "regression")
FEW_CLASSES = 20


def _vector(name: str, given: Any, n_rows: int) -> NDArray[Any]:
    values = as_array(given)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"{name} has shape {values.shape}, but X has {n_rows} rows. Give one value a row."
        )
    values = values.reshape(n_rows)
    if values.dtype == object:
        import pandas as pd

        missing = pd.isna(values)
        if not missing.any() and not any(isinstance(each, str) for each in values):
            values = pd.Series(values).infer_objects().to_numpy()
    else:
        missing = np.zeros(n_rows, bool)
    if values.dtype.kind in "fcmM":
        missing = ~np.isfinite(values)
    if missing.any():
        raise ValueError(
            f"{name} is missing or infinite in {missing.sum()} rows, first in row "
            f"{missing.argmax()}. Drop those rows."
        )
    return values


def _codes(name: str, values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    try:
        distinct, codes = np.unique(values, return_inverse=True)
    except TypeError as error:
        raise TypeError(f"{name} mixes text and numbers. Make it all one or the other.") from error
    return distinct, codes.astype(np.int32)


def group_codes(groups: Any, n_rows: int) -> tuple[NDArray[np.int32] | None, NDArray[Any]]:
    """Codes, and the labels that they stand for."""
    if groups is None:
        return None, np.empty(0)
    labels, codes = _codes("groups", _vector("groups", groups, n_rows))
    return codes, labels


def check_aligned(name: str, values: Any, table: Table) -> None:
    """Rows are paired by position, which a reordered index says is a mistake."""
    if not table.is_pandas or not hasattr(values, "iloc"):
        return
    ours, theirs = table.data.index, values.index
    if len(ours) == len(theirs) and not ours.equals(theirs) and set(ours) == set(theirs):
        raise ValueError(
            f"{name} has the index of X in another order. Pass {name}.loc[X.index] to pair rows by "
            f"label, or {name}.to_numpy() to pair them by position."
        )


def _looks_measured(distinct: NDArray[Any], counts: NDArray[np.intp]) -> bool:
    """Whether numbers are amounts, such as ages or prices, and not names of classes."""
    if distinct.dtype.kind not in "fiu" or len(distinct) <= 2:
        return False
    if (distinct != np.round(distinct)).any() or counts.mean() < 1.5:
        return True
    if len(distinct) <= FEW_CLASSES:
        return False
    # Many classes are numbered from the start, or spaced out and equal by design. The counts of
    # amounts rise and fall smoothly.
    gapless = distinct[-1] - distinct[0] == len(distinct) - 1
    numbered = gapless and distinct[0] in (0, 1)
    designed = not gapless and counts.var() < counts.mean() / 4
    smooth = counts.var() > 2 * counts.mean() and np.diff(counts).var() < counts.var()
    return bool(smooth or not (counts.min() >= 2 and (numbered or designed)))


@dataclass(frozen=True)
class Target:
    """`values` as given; `codes` index `classes`, and both are None in regression."""

    values: NDArray[Any]
    classes: NDArray[Any] | None
    codes: NDArray[np.int32] | None

    @property
    def task(self) -> str:
        return "regression" if self.codes is None else "classification"

    @property
    def majority(self) -> float | None:
        """The share of the rows in the largest class."""
        codes = self.codes
        return None if codes is None else float(np.bincount(codes).max() / len(codes))

    def take(self, rows: Rows) -> Target:
        return Target(
            self.values[rows], self.classes, None if self.codes is None else self.codes[rows]
        )

    def check_varies(self) -> None:
        values = self.values if self.codes is None else self.codes
        if (values == values[0]).all():
            what = "one value" if self.codes is None else "one class"
            raise ValueError(
                f"y has only {what} ({self.values[0]}) in the {len(values)} sample(s) used, so "
                "there is nothing to predict. Give at least two."
            )


def read_target(y: Any, n_rows: int, task: str, implied: str | None) -> Target:
    """`implied` is the task that the estimator or the scoring can only do, if there is one."""
    checks.one_of("task", task, TASKS)
    if implied and task not in ("auto", implied):
        raise ValueError(
            f"task={task!r}, but the estimator or scoring is for {implied}. Change one."
        )
    values = _vector("y", y, n_rows)
    distinct, codes = _codes("y", values)
    counts = np.bincount(codes)
    labelled = type(getattr(y, "dtype", None)).__name__ in (
        "CategoricalDtype",
        "Categorical",
        "Enum",
    )
    measured = not labelled and _looks_measured(distinct, counts)
    settled = implied or task
    if settled == "regression" or (settled == "auto" and measured):
        if values.dtype.kind not in "fiub":
            raise ValueError(f"Regression needs numbers, but y holds {values[0]!r}.")
        return Target(values.astype(np.float64), None, None)
    if measured:
        fractional = (distinct != np.round(distinct)).any()
        scattered = counts.mean() < 4 and len(distinct) > FEW_CLASSES
        if (fractional and scattered) or (task == "auto" and (fractional or scattered)):
            raise ValueError(
                f"y looks continuous ({len(distinct)} distinct numbers in {n_rows} rows), but "
                "classification was asked for. Use a regression estimator and scoring; if these "
                "are labels, give them as text."
            )
    elif len(distinct) == n_rows > 2:
        raise ValueError(
            f"Every row of y has a label of its own, such as {values[0]!r}. Is it an identifier?"
        )
    return Target(values, distinct, codes)
