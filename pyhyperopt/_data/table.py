"""Users' X, whatever holds it: an array, a sparse matrix, or any frame that narwhals knows."""

from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._util import checks

Rows = NDArray[np.integer[Any]]


MAX_FEATURES = 10_000_000


def remembered[Made](make: Callable[..., Made]) -> Callable[..., Made]:
    """What is made of a table or a sample is made once, and goes when that does."""

    @wraps(make)
    def recall(source: Any, *arguments: Any) -> Made:
        key = make.__name__, *arguments
        made: Made = source.derived[key] if key in source.derived else make(source, *arguments)
        if made is not source:  # a circle would keep its arrays alive
            source.derived[key] = made
        return made

    return recall


def as_frame(X: Any) -> Any:
    """X under narwhals' one interface, or None if it is no frame."""
    if not hasattr(X, "columns"):
        return None
    import narwhals

    frame = narwhals.from_native(X, eager_only=True, pass_through=True)
    return frame if isinstance(frame, narwhals.DataFrame) else None


def is_categorical(column: Any) -> bool:
    """For pandas, polars and Arrow."""
    kind = str(getattr(column, "dtype", getattr(column, "type", "")))
    return kind.lower().startswith(("categor", "enum", "dictionary"))


def as_array(X: Any) -> NDArray[Any]:
    if hasattr(X, "collect"):
        raise TypeError("X is a lazy frame. Call its collect() first.")
    if isinstance(X, np.ma.MaskedArray):
        return np.ma.filled(X.astype(np.float64), np.nan)
    try:
        array = np.asarray(X)
    except ValueError as error:
        raise ValueError("The rows of X differ in length. Give a rectangular table.") from error
    listed_text = array.dtype.kind in "US" and not isinstance(X, np.ndarray)
    return np.array(X, dtype=object) if listed_text else array  # keeps numbers beside the text


class Table:
    """It refers to the caller's data and never changes it."""

    def __init__(self, X: Any) -> None:
        self.is_pandas, self.is_sparse = hasattr(X, "iloc"), hasattr(X, "tocsc")
        if self.is_pandas and X.ndim == 2 and X.columns.has_duplicates:
            repeated = X.columns[X.columns.duplicated()][0]
            raise ValueError(f"X has several columns named {repeated!r}. Rename them.")
        self.derived: dict[Any, Any] = {}
        self.named = as_frame(X) is not None
        self.data: Any = X if self.named or self.is_sparse else as_array(X)
        shape = tuple(self.data.shape)
        if len(shape) != 2 or 0 in shape:
            raise ValueError(
                f"X has shape {shape}. Give a 2-D table with a row for each sample and a column "
                "for each feature."
            )
        self.n_rows, self.n_features = shape
        if self.n_features > MAX_FEATURES:
            raise ValueError(
                f"X has {self.n_features:,} columns, over the limit of {MAX_FEATURES:,}. "
                "Filter them first."
            )
        if self.is_sparse and X.format not in ("csr", "csc"):
            self.data = X.tocsr()

    @cached_property
    def names(self) -> list[Any]:
        return (
            as_frame(self.data).columns if self.named else [f"x{i}" for i in range(self.n_features)]
        )

    @cached_property
    def _position_of(self) -> dict[Any, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def _numbered(self) -> bool:
        return self.named and all(isinstance(name, Integral) for name in self.names)

    def position(self, argument: str, column: Any) -> int:
        """A column by name, or by index if it is a whole number and the names are not."""
        if isinstance(column, Integral) and not self._numbered:
            if not -self.n_features <= int(column) < self.n_features:
                raise ValueError(
                    f"{argument} has the index {column}, but X has {self.n_features} columns."
                )
            return int(column) % self.n_features
        if column not in self._position_of:
            hint = checks.suggestion(column, map(str, self.names))
            raise ValueError(f"{argument} names {column!r}, which is not a column of X.{hint}")
        return self._position_of[column]

    def positions(self, argument: str, columns: Any) -> list[int]:
        """Of one column, a list of columns, or a mask."""
        several = isinstance(columns, Iterable) and not isinstance(columns, str)
        listed = list(columns) if several else [columns]
        flags = bool(listed) and all(isinstance(each, bool | np.bool_) for each in listed)
        if not flags and not (len(listed) == self.n_features > 2 and set(listed) <= {0, 1}):
            return [self.position(argument, each) for each in listed]
        if len(listed) != self.n_features:
            raise ValueError(
                f"{argument} has {len(listed)} flags, but X has {self.n_features} columns."
            )
        labels = columns.index if hasattr(columns, "iloc") else ()
        if self.named and set(labels) == set(self.names):
            return [self._position_of[label] for label in labels[np.array(listed, bool)]]
        return np.flatnonzero(listed).tolist()

    def row_label(self, row: int) -> Any:
        return self.data.index[row] if self.is_pandas else row

    def rows(self, rows: Rows) -> Any:
        """A copy of some rows, in the caller's kind of table."""
        return take_rows(self.data, rows)


def take_rows(data: Any, rows: Rows) -> Any:
    if hasattr(data, "iloc"):
        return data.iloc[rows]
    return data[rows] if (frame := as_frame(data)) is None else frame[rows].to_native()


def take_columns(data: Any, columns: Rows) -> Any:
    if hasattr(data, "iloc"):
        return data.iloc[:, columns]
    return data[:, columns] if (frame := as_frame(data)) is None else frame[:, columns].to_native()
