"""`read_table`: a file as features, a target and groups."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyhyperopt._io.readers.beside import with_labels
from pyhyperopt._io.readers.dataset import Dataset as Dataset
from pyhyperopt._io.readers.dataset import assemble
from pyhyperopt._io.readers.formats import load
from pyhyperopt._io.readers.request import Request
from pyhyperopt._util import checks


def _listed(given: Any) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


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
    """Read a table from a file, which may be packed (gz, bz2, xz, zip). No pickle is ever loaded.

    What the file leaves in doubt raises a ValueError that names the argument to pass.

    Parameters
    ----------
    path : str or path
    target : str, optional
        The column, or MAT or NPZ variable, to predict. Rows without a value in it are left out.
        CSV, Excel and Parquet files have no usual one, so by default their ``y`` is None.
    group, sample_weight : str, optional
        The columns that say which rows belong together, and how much each counts.
    ignore : names, optional
        Columns to leave out.
    categorical : names, optional
        Columns that hold labels, however they look. Only an empty cell in them is a gap.
    missing : words, optional
        More marks for a gap, beside "?", "NA", "n/a" and the like.
    format : str, optional
        "csv", "xlsx", "xls", "parquet", "arff", "keel", "mat", "npz", "libsvm" or "libopf".
        By default from the file's name.
    encoding : str
        Of CSV, ARFF and KEEL files.
    sep, decimal : str, optional
        The mark between cells, and "." or ",". By default from the file's first rows.
    date_order : "dmy" or "mdy", optional
        For dates such as 01/02/2024, where no other in the column shows it.
    header_row : int, optional
        The row of column names, counted from 1 as in a spreadsheet; 0 if there is none.
    skip_rows : ints, optional
        Rows to leave out, counted in the same way.
    pad_rows : bool
        Take a CSV row with too few cells to end in gaps.
    sheet, matrix : str, optional
        The sheet of a workbook, and the MAT or NPZ variable that holds the features.
    transpose : bool
        The file has a row for each feature, such as a gene, and a column for each sample.
    labels : str or path, optional
        A second file that holds the target, and perhaps the group and the weights. Its rows are
        paired with the samples by their names, or by order if there are none.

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
        path=Path(path).expanduser(),
        target=target,
        group=group,
        sample_weight=sample_weight,
        ignore=_listed(ignore),
        categorical=_listed(categorical),
        missing={str(mark).strip() for mark in _listed(missing)},
        format=format,
        encoding=encoding,
        sep=sep,
        decimal=checks.one_of("decimal", decimal, (".", ",", None)),
        date_order=checks.one_of("date_order", date_order, ("dmy", "mdy", None)),
        header_row=None if header_row is None else checks.whole("header_row", header_row, 0),
        skip_rows=[checks.whole("skip_rows", row) for row in _listed(skip_rows)],
        pad_rows=checks.flag("pad_rows", pad_rows),
        sheet=sheet,
        matrix=matrix,
        transpose=checks.flag("transpose", transpose),
        labels=labels,
    )
    contents = load(request)
    return assemble(contents if labels is None else with_labels(contents, request), request)
