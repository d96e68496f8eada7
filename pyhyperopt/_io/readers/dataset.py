"""What `read_table` returns, and the part that each column plays in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers.request import Request, find, tidy
from pyhyperopt._util.text import wrapped


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A file's contents, ready for ``fs.select(data.X, data.y, groups=data.groups)``.

    Attributes
    ----------
    X : DataFrame, or a sparse matrix if the file holds one
        Numbers, dates and categories, indexed by the file's row numbers. Gaps are NaN.
    y, groups : Series or None
    columns : list of str
        The names of the columns of `X`.
    all_columns : list of str
        The names of all the file's columns.
    notes : list of str
        Every row and column that was left out, and why.
    as_written : callable
        From a list of names to a DataFrame of those columns as the file spells them, rows without
        a target included.
    separator : "," or ";"
        The one that suits a CSV file of those cells.
    """

    X: Any
    y: Any
    groups: Any
    columns: list[str]
    all_columns: list[str]
    notes: list[str]
    as_written: Callable[[list[str]], pd.DataFrame]
    separator: str = ","

    def __repr__(self) -> str:
        target = "" if self.y is None else f", to predict {self.y.name!r}"
        shape = f"{self.X.shape[0]:,} rows and {len(self.columns):,} columns{target}."
        return wrapped([shape, *self.notes])


def column_names(header: dict[int, str], request: Request) -> list[str]:
    """From the header's cells by place. No two are the same and none is empty."""
    given = [name or f"column{place + 1}" for place, name in header.items()]
    counts = Counter(given)
    for role, wanted in (("target", request.target), ("group", request.group)):
        if wanted is not None and any(
            count > 1 and name.casefold() == tidy(wanted).casefold()
            for name, count in counts.items()
        ):
            raise ValueError(
                f"Several columns are named {wanted!r}, so the {role} is unclear. Rename one."
            )
    names: dict[str, None] = {}
    for name in given:
        unique, copy = name, 1
        while unique in names or (copy > 1 and unique in counts):
            copy += 1
            unique = f"{name} ({copy})"
        names[unique] = None
    if repeated := [name for name in names if name not in counts]:
        request.notes.append(f"Numbered {len(repeated)} repeated name(s), as in {repeated[0]!r}.")
    return list(names)


class Roles:
    """The caller's names, checked against the file's."""

    def __init__(self, names: list[str], request: Request, usual_target: str | None = None) -> None:
        target = usual_target if request.target is None else request.target
        self.names = names
        self.target = None if target is None else find("target", target, names)
        self.group = None if request.group is None else find("group", request.group, names)
        if self.group is not None and self.group == self.target:
            raise ValueError(f"{self.group!r} cannot be both the target and the group.")
        aside = {self.target, self.group, *(find("ignore", name, names) for name in request.ignore)}
        self.features = [name for name in names if name not in aside]
        self.categorical = {find("categorical", name, names) for name in request.categorical}

    @property
    def used(self) -> list[str]:
        return [*self.features, *(name for name in (self.target, self.group) if name is not None)]

    @property
    def labels(self) -> list[str]:
        return [name for name in self.used if name in self.categorical or name == self.group]


def _note_spellings(name: str, labels: pd.Index, request: Request) -> None:
    """They are not merged: "Yes" is "yes", but the genotype "Aa" is not "AA"."""
    folded = labels.astype(str).str.casefold().str.rstrip(".")
    if len(twins := folded[folded.duplicated()]):
        first, second = labels[folded == twins[0]][:2]
        request.notes.append(f"In {name!r}, {first!r} and {second!r} count as different labels.")


def assemble(
    table: pd.DataFrame,
    roles: Roles,
    request: Request,
    as_written: Callable[[list[str]], pd.DataFrame],
    sparse: Any = None,
) -> Dataset:
    """`table` has the columns that are used, except that the features may be `sparse` instead."""
    if not roles.features:
        raise ValueError("The file has no column left to choose from.")
    if request.missing_numbers:
        table = table.mask(table.isin(request.missing_numbers))
    if unconverted := [name for name in roles.labels if name in table]:
        table = table.astype(dict.fromkeys(unconverted, "category"))
    known = np.ones(len(table), bool)
    if roles.target is not None:
        known = table[roles.target].notna().to_numpy()
        if not known.any():
            raise ValueError(f"The target {roles.target!r} has no value in any row.")
        request.left_out(table.index[~known].tolist(), f"no value for {roles.target!r}")
        table = table if known.all() else table[known]
    if roles.group is not None and (gaps := table[roles.group].isna()).any():
        raise ValueError(
            f"The group {roles.group!r} is empty in {gaps.sum():,} row(s), first in row "
            f"{gaps.idxmax()}. Fill it in: a row of an unknown group could leak across a split."
        )
    for name, dtype in table.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            _note_spellings(name, dtype.categories, request)
    X = table[roles.features] if sparse is None else sparse[np.flatnonzero(known)]
    y, groups = (None if name is None else table[name] for name in (roles.target, roles.group))
    return Dataset(X, y, groups, roles.features, roles.names, request.notes, as_written)
