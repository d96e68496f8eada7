"""What the parts of a scikit-learn estimator show of how it reads a table."""

from typing import Any

import numpy as np
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from pyhyperopt._data.cells import cells_of
from pyhyperopt._data.table import Table
from pyhyperopt.fs.judges.base import Mask
from pyhyperopt.fs.judges.naming import places_of

LINEAR_PARTS = (
    Pipeline,
    ColumnTransformer,
    LinearDiscriminantAnalysis,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)


def _first_step(estimator: Any) -> Any:
    return _first_step(estimator.steps[0][1]) if isinstance(estimator, Pipeline) else estimator


def _branches(estimator: Any, table: Table) -> list[tuple[Any, Mask]]:
    """The steps that get the table, each with its columns; all of them, where that is unclear."""
    first, everything = _first_step(estimator), np.arange(table.n_features)
    whole = [(first, np.ones(table.n_features, bool))]
    if not isinstance(first, ColumnTransformer):
        return whole
    branches, rest = [], np.ones(table.n_features, bool)
    for _, step, wanted in first.transformers:
        selects = isinstance(wanted, make_column_selector) and table.is_pandas
        if callable(wanted) and not selects:  # its answer may depend on the subset
            return whole
        places = places_of(wanted(table.data) if selects else wanted, table.names, everything)
        branches.append((step, np.isin(everything, places)))
        rest[places] = False
    return [*branches, (first.remainder, rest)]


def ignored_by(estimator: Any, table: Table) -> list[int]:
    """The columns that a leading `ColumnTransformer` drops."""
    read = [columns for step, columns in _branches(estimator, table) if step != "drop"]
    return np.flatnonzero(~np.any(read, axis=0)).tolist()


def is_linear(estimator: Any, table: Table) -> bool:
    """Whether it can find no more in the table than the linear judge does."""
    branches, is_label = _branches(estimator, table), cells_of(table).is_label

    def adds_nothing(part: Any) -> bool:
        kind = type(part)
        if kind is preprocessing.OneHotEncoder:  # of numbers, it fits any curve
            fed = [
                columns for step, columns in branches if any(each is part for each in _parts(step))
            ]
            return bool(fed) and bool(is_label[np.any(fed, axis=0)].all())
        if kind is SimpleImputer:  # either would tell gaps from values
            return not part.add_indicator and part.strategy != "constant"
        return (
            kind in LINEAR_PARTS
            or kind.__module__.startswith("sklearn.linear_model")
            or kind.__name__ in ("LinearSVC", "LinearSVR")
        )

    return all(map(adds_nothing, _parts(estimator)))


def _parts(estimator: Any) -> list[Any]:
    inner = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    return [each for each in (estimator, *inner) if hasattr(each, "fit")]
