"""What `read_table` returns, and the part that each column plays in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers import cells
from pyhyperopt._io.readers.contents import Contents
from pyhyperopt._io.readers.request import Request, find
from pyhyperopt._util.text import wrapped


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A file's contents, ready for ``fs.select(data.X, data.y, groups=data.groups)``.

    Attributes
    ----------
    X : DataFrame, or a sparse matrix if the file holds one
        Numbers, dates and categories, indexed by the file's row numbers. Gaps are NaN.
    y, groups, weights : Series or None
        Pass `weights` on as ``sample_weight``.
    columns, all_columns : list of str
        The names of the columns of `X`, and of all the file's columns.
    notes : list of str
        Every row and column that was left out, and why.
    as_written : callable
        From a list of names to a DataFrame of those columns as the file spells them, rows without
        a target included.
    separator : "," or ";"
        The one that suits a CSV file of those cells.

    Examples
    --------
    >>> import pathlib, tempfile, pyhyperopt as ph
    >>> path = pathlib.Path(tempfile.mkdtemp(), "sales.csv")
    >>> _ = path.write_text("price,sold\\n$1.50,yes\\n$2.00,\\n$0.75,no\\n")
    >>> (data := ph.read_table(path, "sold"))
    2 rows and 1 columns, to predict 'sold'.
    Read 'price' as numbers, given in '$'.
    Left out row 3: no value for 'sold'.
    >>> data.as_written(["price"])["price"].tolist()
    ['$1.50', '$2.00', '$0.75']
    """

    X: Any
    y: Any
    groups: Any
    columns: list[str]
    all_columns: list[str]
    notes: list[str]
    as_written: Callable[[list[str]], pd.DataFrame]
    separator: str = ","
    weights: Any = None

    def __repr__(self) -> str:
        target = "" if self.y is None else f", to predict {self.y.name!r}"
        shape = f"{self.X.shape[0]:,} rows and {len(self.columns):,} columns{target}."
        return wrapped([shape, *self.notes])


def _read(
    contents: Contents, used: list[str], group: str | None, declared: set[str], request: Request
) -> pd.DataFrame:
    table, read = contents.columns(used), {}
    if labelled := [name for name in used if name in declared or name == group]:
        for name, column in contents.as_written(labelled).items():
            read[name] = cells.labels(column, request, as_given=name in declared)
    for name, column in table.loc[:, [cells.is_text(dtype) for dtype in table.dtypes]].items():
        if name not in read:
            read[name] = cells.read(column, contents, request)
    if read:
        table = pd.concat(
            [table.drop(columns=list(read)), pd.DataFrame(read, table.index)], axis=1
        )[used]
    if request.missing:
        marks = pd.Series([mark.replace(",", ".") for mark in request.missing])
        numbers = pd.to_numeric(marks, errors="coerce").dropna()
        table = table.mask(table.isin([*request.missing, *numbers]))
    return table


def assemble(contents: Contents, request: Request) -> Dataset:
    def role(argument: str, usual: str | None = None) -> str | None:
        wanted = getattr(request, argument)
        return usual if wanted is None else find(argument, wanted, contents.names)

    target, group = role("target", contents.target), role("group")
    weight = role("sample_weight", contents.weights)
    if len(set(roles := [name for name in (target, group, weight) if name])) < len(roles):
        raise ValueError("The target, the group and the weight must be different columns.")
    taken = {*roles, *(find("ignore", name, contents.names) for name in request.ignore)}
    aside = {name: why for name, why in contents.aside.items() if name not in taken}
    request.notes += [f"Left out {name!r}: {why}." for name, why in aside.items() if why]
    features = [name for name in contents.names if name not in taken and name not in aside]
    if not features:
        raise ValueError("The file has no column left to choose from.")
    declared = {find("categorical", name, contents.names) for name in request.categorical}
    sparse = set(features) <= set(contents.sparse_names) - declared and not request.missing
    table = _read(contents, roles if sparse else features + roles, group, declared, request)

    known = np.ones(len(table), bool) if target is None else table[target].notna().to_numpy()
    if not known.any():
        raise ValueError(f"The target {target!r} has no value in any row.")
    request.left_out(table.index[~known], f"no value for {target!r}")
    table = table if known.all() else table[known]
    y, groups, weights = (table.get(name) for name in (target, group, weight))
    if groups is not None and (gaps := groups.isna()).any():
        raise ValueError(
            f"The group {group!r} is empty in {gaps.sum():,} row(s), first in row "
            f"{gaps.idxmax()}. Fill it in: a row of an unknown group could leak across a split."
        )
    if weights is not None:
        weights = pd.to_numeric(weights.astype(object), errors="coerce").astype(float)
        if (bad := ~weights.between(0, np.inf, "left")).any():
            raise ValueError(f"The weight {weight!r} in row {bad.idxmax()} must be 0 or more.")
    X = contents.sparse_block(features)[np.flatnonzero(known)] if sparse else table[features]
    names, written, separator = contents.names, contents.as_written, contents.separator
    return Dataset(X, y, groups, features, names, request.notes, written, separator, weights)
