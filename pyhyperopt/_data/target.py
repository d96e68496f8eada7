"""Users' y, groups and weights, as codes or numbers."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.table import Rows, Table, as_array, is_categorical
from pyhyperopt._data.task import FEW_CLASSES, looks_measured
from pyhyperopt._util import checks

TASKS = ("auto", "classification", "regression")
TAIL = 0.02  # the share of rows at each end that may be far out


def _vector(name: str, given: Any, n_rows: int) -> NDArray[Any]:
    values = as_array(given)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"{name} has shape {values.shape}, but X has {n_rows} rows. Give one value a row."
        )
    values = values.reshape(n_rows).astype(values.dtype.newbyteorder("="), copy=False)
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


def read_groups(groups: Any, table: Table) -> tuple[NDArray[np.int32] | None, NDArray[Any] | None]:
    """Codes, and the labels as given."""
    if groups is None:
        return None, None
    _check_aligned("groups", groups, table)
    labels = _vector("groups", groups, table.n_rows)
    return _codes("groups", labels)[1], labels


def read_weights(given: Any, table: Table) -> NDArray[np.float64] | None:
    if given is None:
        return None
    _check_aligned("sample_weight", given, table)
    weights = _vector("sample_weight", given, table.n_rows)
    bad = (
        [not isinstance(each, Real) for each in weights]
        if weights.dtype.kind not in "fiub"
        else weights < 0
    )
    if np.any(bad):
        row = int(np.argmax(bad))
        raise ValueError(
            f"sample_weight is {weights.tolist()[row]!r} in row {table.row_label(row)}. "
            "Give numbers from 0 up."
        )
    if not weights.any():
        raise ValueError("sample_weight is zero in all rows. Give some of them a weight.")
    return weights.astype(np.float64)


def _check_aligned(name: str, values: Any, table: Table) -> None:
    """Rows are paired by position, which a reordered index says is a mistake."""
    if not table.is_pandas or not hasattr(values, "iloc"):
        return
    ours, theirs = table.data.index, values.index
    if len(ours) == len(theirs) and not ours.equals(theirs) and set(ours) == set(theirs):
        raise ValueError(
            f"{name} has the index of X in another order. Pass {name}.loc[X.index] to pair rows by "
            f"label, or {name}.to_numpy() to pair them by position."
        )


@dataclass(frozen=True)
class Target:
    """`values` as given. Only one output of labels has `codes`, which index `classes`.

    Several outputs, or the fields of records, each have a target of their own in `outputs`.
    """

    values: NDArray[Any]
    classes: Any = None
    codes: NDArray[np.int32] | None = None
    outputs: tuple[Target, ...] | None = None

    @property
    def parts(self) -> tuple[Target, ...]:
        """What native judges can predict, each a column of labels or amounts."""
        return (self,) if self.outputs is None else self.outputs

    @cached_property
    def task(self) -> str:
        if self.outputs is None:
            return "regression" if self.codes is None else "classification"
        return self.outputs[0].task if self.values.ndim == 2 and self.outputs else "other"

    @property
    def majority(self) -> float | None:
        """The share of the rows in the largest class."""
        codes = self.codes
        return None if codes is None else float(np.bincount(codes).max() / len(codes))

    def take(self, rows: Rows) -> Target:
        codes = None if self.codes is None else self.codes[rows]
        outputs = self.outputs and tuple(each.take(rows) for each in self.outputs)
        return Target(self.values[rows], self.classes, codes, outputs)

    def tamed(self) -> Target:
        """With far values pulled in, so that a few slips of the pen cannot steer a search."""
        if self.task != "regression" or len(self.values) < 10:
            return self
        ordered, end = np.sort(self.values, axis=0), max(1, round(TAIL * len(self.values)))
        low, high = ordered[end], ordered[-1 - end]
        reach = np.where(high > low, (high - low) / 2, np.inf)
        values = np.clip(self.values, low - reach, high + reach)
        if (values == self.values).all():
            return self
        outputs = self.outputs and tuple(Target(np.ascontiguousarray(each)) for each in values.T)
        return Target(values, outputs=outputs)

    def check_varies(self) -> None:
        for number, part in enumerate(self.parts if self.task != "other" else ()):
            if (part.values == part.values[0]).all():
                name = "y" if self.outputs is None else f"Column {number} of y"
                what = "one value" if part.codes is None else "one class"
                raise ValueError(
                    f"{name} has only {what} ({part.values[0]}) in the {len(part.values)} "
                    "sample(s) used, so there is nothing to predict. Give at least two."
                )


def _read_output(name: str, y: Any, table: Table, task: str, implied: str | None) -> Target:
    values, n_rows = _vector(name, y, table.n_rows), table.n_rows
    distinct, codes = _codes(name, values)
    if values.dtype.kind in "mM" and len(distinct) > FEW_CLASSES and not is_categorical(y):
        raise ValueError(f"{name} holds times. Give them as numbers, such as days.")
    counts = np.bincount(codes)
    settled = implied or task
    measured = (
        settled != "regression" and not is_categorical(y) and looks_measured(table, distinct, codes)
    )
    if settled == "regression" or (settled == "auto" and measured):
        if values.dtype.kind not in "fiub":
            raise ValueError(f"Regression needs numbers, but {name} holds {str(values[0])!r}.")
        return Target(values.astype(np.float64))
    if measured:
        fractional = (distinct != np.round(distinct)).any()
        scattered = counts.mean() < 4 and len(distinct) > FEW_CLASSES
        if (fractional and scattered) or (task == "auto" and (fractional or scattered)):
            raise ValueError(
                f"{name} looks continuous ({len(distinct)} distinct numbers in {n_rows} rows), "
                "but classification was asked for. Use a regression estimator and scoring; if "
                "these are labels, give them as text."
            )
    elif len(distinct) == n_rows > 2:
        raise ValueError(
            f"Every row of {name} has a label of its own, such as {str(values[0])!r}. "
            "Is it an identifier?"
        )
    return Target(values, distinct, codes)


def _read_outputs(
    y: Any, values: NDArray[Any], table: Table, task: str, implied: str | None
) -> Target:
    """They share one task: regression, if any of them is measured."""
    columns = dict(y.items()) if hasattr(y, "iloc") else dict(enumerate(values.T))
    named = {f"Column {key!r} of y": each for key, each in columns.items()}
    outputs = [_read_output(name, each, table, task, implied) for name, each in named.items()]
    if any(each.codes is None for each in outputs):
        outputs = [
            _read_output(name, each, table, "regression", None) for name, each in named.items()
        ]
    if all(each.values.dtype.kind in "fiub" for each in outputs):
        values = np.column_stack([each.values for each in outputs])
    return Target(values, outputs=tuple(outputs))


def read_target(y: Any, table: Table, task: str, implied: str | None) -> Target:
    """`implied` is the task that the estimator or the scoring can only do, if there is one."""
    checks.one_of("task", task, TASKS)
    if implied and task not in ("auto", implied):
        raise ValueError(
            f"task={task!r}, but the estimator or scoring is for {implied}. Change one."
        )
    _check_aligned("y", y, table)
    values = y.toarray() if hasattr(y, "toarray") else as_array(y)
    if values.shape[:1] != (table.n_rows,) or values.ndim > 2:
        raise ValueError(
            f"y has shape {values.shape}, but X has {table.n_rows} rows. Give one value a row."
        )
    if values.ndim == 2 and values.shape[1] > 1:
        return _read_outputs(y, values, table, task, implied)
    if values.dtype.names:  # records, such as an event and its time
        fields = [name for name in values.dtype.names if values[name].dtype.kind in "fiub"]
        parts = (
            _read_output(f"Field {name!r} of y", values[name], table, "auto", None)
            for name in fields
        )
        return Target(values, outputs=tuple(each for each in parts if np.ptp(each.values * 1)))
    if values.dtype == object and all(
        isinstance(each, tuple | list | dict | set) for each in values.flat
    ):
        return Target(values, outputs=())
    return _read_output(
        "y", y.iloc[:, 0] if hasattr(y, "iloc") and y.ndim == 2 else y, table, task, implied
    )
