"""`read_table`: a file as features, a target and groups."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers import cells, formats
from pyhyperopt._io.readers.request import Contents, Request, find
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
        From a list of names to those columns as the file spells them, rows without a target too.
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


def _read(contents: Contents, used: list[str], labelled: set[Any], request: Request) -> Any:
    table, read = contents.columns(used), {}
    if names := [name for name in used if name in labelled]:
        for name, column in contents.as_written(names).items():
            read[name] = cells.labels(column, request, as_given=name in request.categorical)
    for name, column in table.select_dtypes(["object", "string"]).items():
        read[name] = read[name] if name in read else cells.read(column, contents, request)
    table = pd.concat([table.drop(columns=list(read)), pd.DataFrame(read, table.index)], axis=1)
    numbers = pd.to_numeric([mark.replace(",", ".") for mark in request.missing], errors="coerce")
    return table.mask(table.isin([*request.missing, *numbers])) if request.missing else table


def _assemble(contents: Contents, request: Request) -> Dataset:
    wanted = {role: getattr(request, role) for role in ("target", "group", "sample_weight")}
    found = (None if e is None else find(role, e, contents.names) for role, e in wanted.items())
    target, group, weight = next(found) or contents.target, *found
    if len(set(roles := [name for name in (target, group, weight) if name])) < len(roles):
        raise ValueError("The target, the group and the weight must be different columns.")
    taken = {*roles, *(find("ignore", name, contents.names) for name in request.ignore)}
    aside = {name: why for name, why in contents.aside.items() if name not in taken}
    request.notes += [f"Left out {name!r}: {why}." for name, why in aside.items() if why]
    if not (features := [name for name in contents.names if not (name in taken or name in aside)]):
        raise ValueError("The file has no column left to choose from.")
    request.categorical = {find("categorical", e, contents.names) for e in request.categorical}
    labelled = {group, *request.categorical}
    sparse = {*features} <= {*contents.sparse_names} - labelled and not request.missing
    table = _read(contents, roles if sparse else features + roles, labelled, request)
    known = table[[target] if target else []].notna().all(axis=1).to_numpy()
    if not known.any():
        raise ValueError(f"The target {target!r} has no value in any row.")
    request.left_out(table.index[~known], f"no value for {target!r}")
    table = table if known.all() else table[known]
    y, groups, weights = (table.get(name) for name in (target, group, weight))
    if groups is not None and (gaps := groups.isna()).any():
        cause = f"The group {group!r} is empty in {gaps.sum():,} row(s), first in {gaps.idxmax()}."
        raise ValueError(f"{cause} Fill it in: an unknown group could leak across a split.")
    if weights is not None:
        weights = pd.to_numeric(weights.astype(object), errors="coerce").astype(float)
        if (bad := ~weights.between(0, np.inf, "left")).any():
            raise ValueError(f"The weight {weight!r} in row {bad.idxmax()} must be 0 or more.")
    X = contents.sparse_block(features)[np.flatnonzero(known)] if sparse else table[features]
    separator = "," if contents.point_is_usual and contents.decimal != "," else ";"
    names, written = contents.names, contents.as_written
    return Dataset(X, y, groups, features, names, request.notes, written, separator, weights)


def read_table(
    path: str | os.PathLike[str],
    target: str | None = None,
    *,
    group: str | None = None,
    sample_weight: str | None = None,
    ignore: str | Iterable[str] | None = None,
    categorical: str | Iterable[str] | None = None,
    missing: str | Iterable[str] | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sep: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    header_row: int | None = None,
    skip_rows: int | Iterable[int] | None = None,
    pad_rows: bool = False,
    sheet: str | None = None,
    matrix: str | None = None,
    transpose: bool = False,
    labels: str | os.PathLike[str] | None = None,
) -> Dataset:
    """Read a table from a file, which may be packed (gz, bz2, xz, zst, zip). No pickle is loaded.

    What the file leaves in doubt raises a ValueError that names the argument to pass.

    Parameters
    ----------
    path : str or path
    target, group, sample_weight : str, optional
        The columns, or MAT or NPZ variables, that hold what to predict, which rows belong
        together, and how much each counts. CSV, Excel and Parquet files have no usual target.
    ignore, categorical : names, optional
        Columns to leave out, and columns whose cells are labels just as they are spelt.
    missing : words, optional
        More marks for a gap, beside "?", "NA", "n/a" and the like.
    format : str, optional
        "csv", "xlsx", "xls", "parquet", "arff", "keel", "mat", "npz", "libsvm" or "libopf".
    encoding, sep, decimal, date_order : str, optional
        Of text: its encoding, the mark between cells, "." or ",", and "dmy" or "mdy".
    header_row, skip_rows : ints, optional
        The row of names (0 if there is none) and rows to leave out, counted from 1.
    pad_rows : bool
        Take a CSV row with too few cells to end in gaps.
    sheet, matrix : str, optional
        The sheet of a workbook, and the MAT or NPZ variable that holds the features.
    transpose : bool
        The file has a row for each feature, such as a gene, and a column for each sample.
    labels : str or path, optional
        A second file with the target, group or weights; paired by name, or by order if it has none.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> import pathlib, tempfile, pyhyperopt as ph
    >>> folder = pathlib.Path(tempfile.mkdtemp())
    >>> _ = (folder / "genes.csv").write_text("gene;S1;S2\\nTP53;1,5;0,25\\nMYC;2;3,5\\n")
    >>> _ = (folder / "samples.csv").write_text("sample,tissue\\nS2,tumour\\nS1,normal\\n")
    >>> data = ph.read_table(folder / "genes.csv", transpose=True, labels=folder / "samples.csv")
    >>> data.X["TP53"].tolist(), data.y.tolist()
    ([1.5, 0.25], ['normal', 'tumour'])
    """
    request = Request(
        path, target, group, sample_weight, ignore, categorical, missing, format, encoding, sep,
        decimal, date_order, header_row, skip_rows, pad_rows, sheet, matrix, transpose, labels,
    )  # fmt: skip
    contents = formats.load(request)
    return _assemble(formats.with_labels(contents, request) if labels else contents, request)
