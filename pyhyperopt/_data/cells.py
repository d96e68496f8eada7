"""A table's cells as numbers: amounts and dates as they are, and labels as codes."""

import datetime as dt
import re
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.table import Rows, Table, as_frame, is_categorical, remembered
from pyhyperopt._util import marks

ISO_DATE = re.compile(r"(\d{4})[-/](\d\d)(?:[-/](\d\d)([ T]\d\d:\d\d.*)?)?")
EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
MISPLACED = 0.02  # the share of rows that may break an order
COMPLEX = "Complex data not supported. Give the real and imaginary parts as columns."


@dataclass(frozen=True)
class Cells:
    """`matrix` is an array, a sparse matrix, or a list of columns. A gap among numbers is NaN.

    `faults` says why a column cannot be read; it is then all gaps.
    """

    matrix: Any
    is_label: NDArray[np.bool_]
    is_plain: NDArray[np.bool_]  # it was given as numbers
    faults: dict[int, str] = field(default_factory=dict)

    @property
    def sparse(self) -> bool:
        return hasattr(self.matrix, "tocsc")

    @property
    def mostly_stored(self) -> NDArray[np.bool_]:
        """The columns that could name rows: of a sparse table, those that are seldom 0."""
        if not self.sparse:
            return np.ones(len(self.is_label), bool)
        return np.asarray(2 * np.diff(self.matrix.indptr) > self.matrix.shape[0])

    def block(self, features: Any, rows: Rows) -> NDArray[np.float64]:
        """A dense copy, of shape (features, rows)."""
        if isinstance(self.matrix, list):
            columns = [self.matrix[feature][rows] for feature in features]
            return np.array(columns, np.float64).reshape(len(features), len(rows))
        if self.sparse:
            return np.asarray(self.matrix[:, features][rows].T.toarray(), np.float64)
        if len(features) > 1 and (np.diff(features) == 1).all():  # a slice is far quicker
            return np.array(
                self.matrix[rows, features[0] : features[-1] + 1].T, np.float64, order="C"
            )
        return np.asarray(self.matrix[rows, np.asarray(features, np.intp)[:, None]], np.float64)


def runs_one_way(values: NDArray[Any]) -> Any:
    """Along the last axis, but for a few rows."""
    later, earlier = values[..., 1:], values[..., :-1]
    up, down = (later > earlier).sum(axis=-1), (later < earlier).sum(axis=-1)
    return np.minimum(up, down) <= MISPLACED * (up + down)


def _amount(value: Any) -> float:
    """Moments count seconds. NaN for a label."""
    if isinstance(value, str):
        try:
            if not (date := ISO_DATE.fullmatch(value.strip())):
                return float(value.replace("_", "?"))
            value = dt.datetime.fromisoformat(
                f"{date[1]}-{date[2]}-{date[3] or '01'}{date[4] or ''}"
            )
        except ValueError:
            return np.nan
    if isinstance(value, dt.time):
        value = dt.datetime.combine(EPOCH, value)
    if isinstance(value, dt.datetime):
        return (value if value.tzinfo else value.replace(tzinfo=dt.UTC)).timestamp()
    if isinstance(value, dt.date):
        return (value - EPOCH.date()).total_seconds()
    if isinstance(value, dt.timedelta):
        return value.total_seconds()
    if isinstance(value, Real | Decimal | np.bool_):
        return float(value)
    return 3600.0 * getattr(value, "ordinal", np.nan)  # a period, which must not pass for a counter


def _amounts(name: Any, values: list[Any], counts: NDArray[np.intp]) -> NDArray[np.float64] | None:
    """A column's distinct values as numbers, or None if they are labels."""
    amounts = np.array(list(map(_amount, values)), np.float64)
    read = ~np.isnan(amounts)
    numbers = np.unique(amounts[read])
    words = [str(values[at]).strip() for at in np.flatnonzero(~read)]
    dressed = list(filter(marks.DRESSED_NUMBER.fullmatch, words))
    if len(dressed) >= marks.FEWEST_AMOUNTS:
        raise ValueError(
            f"Column {name!r} of X holds numbers as text, such as {dressed[0]!r}. Convert them, or "
            "read the file with pyhyperopt.read_table, which does."
        )
    if not read.any() or any(isinstance(v, str) and marks.PADDED_CODE.fullmatch(v) for v in values):
        return None
    n_stray = counts[~read] @ np.array([not marks.is_gap(word, numbers) for word in words])
    if n_stray and (len(numbers) < marks.FEWEST_AMOUNTS or 9 * n_stray > counts[read].sum()):
        return None
    return amounts


def _read_column(name: Any, column: Any) -> tuple[NDArray[Any], bool]:
    """Also whether it holds labels. Among those, a gap is a level."""
    import pandas as pd

    if column.dtype.kind == "c":
        raise ValueError(COMPLEX)
    if column.dtype.kind in "fiub":
        plain = isinstance(column.dtype, np.dtype)
        return column.to_numpy() if plain else column.to_numpy(np.float64, na_value=np.nan), False
    if column.dtype.kind in "mM":
        return (column - column.min()).dt.total_seconds().to_numpy(
            np.float64, na_value=np.nan
        ), False
    if is_categorical(column):
        if not isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object).astype("category")
        codes, ordered = column.cat.codes.to_numpy(), column.cat.ordered
        return np.where(codes < 0, np.nan, codes) if ordered else codes + np.int32(1), not ordered
    try:
        codes, values = column.factorize()
    except TypeError, NotImplementedError:
        raise ValueError(
            f"Column {name!r} of X holds lists or records. Unnest or drop it."
        ) from None
    amounts = _amounts(name, values.tolist(), np.bincount(codes + 1)[1:])
    if amounts is None:
        return (codes + 1).astype(np.int32), True
    return np.append(amounts, np.nan)[codes], False


def _columns(table: Table) -> list[Any]:
    """As pandas Series, without the pyarrow that a conversion of the whole would need."""
    import narwhals as nw
    import pandas as pd

    if table.is_pandas or not table.named:
        return [column for _, column in pd.DataFrame(table.data).items()]
    labelled = nw.Categorical, nw.Enum
    return [
        pd.Series(
            each.to_list() if each.dtype.is_nested() else each.to_numpy(),
            dtype="category" if each.dtype in labelled else None,
        )
        for each in as_frame(table.data).iter_columns()
    ]


@remembered
def cells_of(table: Table) -> Cells:
    """Numbers are not copied, where they all have one type."""
    data, is_label = table.data, np.zeros(table.n_features, bool)
    if table.is_pandas:
        kinds = set(data.dtypes)
        if all(getattr(kind, "fill_value", None) == 0 for kind in kinds):
            return Cells(data.sparse.to_coo().tocsc(), is_label, ~is_label)
        if len(kinds) == 1 and isinstance(kind := kinds.pop(), np.dtype) and kind.kind in "fiub":
            return Cells(data.to_numpy(), is_label, ~is_label)
    elif not table.named and data.dtype.kind in "fiub":
        return Cells(data.tocsc() if table.is_sparse else data, is_label, ~is_label)
    elif table.is_sparse:
        raise ValueError(COMPLEX)
    columns, faults = _columns(table), {}
    is_plain = np.array([column.dtype.kind in "fiub" for column in columns])
    for feature, name in enumerate(table.names):
        try:
            columns[feature], is_label[feature] = _read_column(name, columns[feature])
        except ValueError as error:
            columns[feature], faults[feature] = np.full(table.n_rows, np.nan), str(error)
    return Cells(columns, is_label, is_plain, faults)
