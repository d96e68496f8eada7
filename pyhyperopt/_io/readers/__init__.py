"""`read_table`: a file as features, a target and groups."""

from __future__ import annotations

import os
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyhyperopt._io.readers import arrays
from pyhyperopt._io.readers.arff_file import read_arff
from pyhyperopt._io.readers.csv_file import read_csv
from pyhyperopt._io.readers.dataset import Dataset as Dataset
from pyhyperopt._io.readers.request import Request
from pyhyperopt._io.readers.xlsx_file import read_xlsx
from pyhyperopt._util import checks

READERS = {
    "csv": read_csv,
    "xlsx": read_xlsx,
    "arff": read_arff,
    "mat": arrays.read_mat,
    "libsvm": arrays.read_libsvm,
    "npz": arrays.read_npz,
}
FORMATS = (
    {name: name for name in READERS}
    | dict.fromkeys(("tsv", "tab", "txt", "data", "dat"), "csv")
    | dict.fromkeys(("svm", "svmlight"), "libsvm")
    | {"xlsm": "xlsx"}
)
ONLY_FOR = {"sheet": ["xlsx"], "matrix": ["mat", "npz"], "skip_rows": ["csv", "xlsx"]}


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _format_of(path: Path, given: str | None) -> str:
    if given is not None:
        return FORMATS[checks.one_of("format", given, FORMATS)]
    if (ending := path.suffix[1:].lower()) not in FORMATS:
        raise ValueError(
            f"The name {path.name!r} is not that of a known format ({', '.join(READERS)}). "
            "Unpack it or save it as one of those, or name its format, as in format='csv'."
        )
    return FORMATS[ending]


def read_table(
    path: str | os.PathLike[str],
    target: str | None = None,
    *,
    group: str | None = None,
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
) -> Dataset:
    """Read a CSV, TSV, xlsx, ARFF, MAT, LibSVM or NPZ file. No pickle is ever loaded.

    What the file leaves in doubt raises a ValueError that names the argument to pass.

    Parameters
    ----------
    path : str or path
    target : str, optional
        The column, or MAT or NPZ variable, to predict. Rows without a value in it are left out.
        ARFF, MAT, LibSVM and NPZ files have a usual one; otherwise ``y`` is None.
    group : str, optional
        The column that says which rows belong together.
    ignore : names, optional
        Columns to leave out.
    categorical : names, optional
        Columns that hold labels, however they look. Only an empty cell in them is a gap.
    missing : words, optional
        More marks for a gap, beside "?", "NA", "n/a" and the like.
    format : "csv", "xlsx", "arff", "mat", "libsvm" or "npz", optional
        By default from the file's name.
    encoding : str
        Of CSV, TSV and ARFF files.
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
    sheet : str, optional
        Of an xlsx file.
    matrix : str, optional
        The MAT or NPZ variable that holds the features.

    Returns
    -------
    Dataset
    """
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"{str(path)!r} is a folder. Name a file in it.")
    content = path.read_bytes()
    if not content:
        raise ValueError(f"{path.name!r} is empty.")
    request = Request(
        target=target,
        group=group,
        ignore=_listed(ignore),
        categorical=_listed(categorical),
        missing={str(mark).strip() for mark in _listed(missing)},
        encoding=encoding,
        sep=sep,
        decimal=checks.one_of("decimal", decimal, (".", ",", None)),
        date_order=checks.one_of("date_order", date_order, ("dmy", "mdy", None)),
        header_row=None if header_row is None else checks.whole("header_row", header_row, 0),
        skip_rows=[checks.whole("skip_rows", row) for row in _listed(skip_rows)],
        pad_rows=checks.flag("pad_rows", pad_rows),
        sheet=sheet,
        matrix=matrix,
    )
    format = _format_of(path, format)
    for name, formats in ONLY_FOR.items():
        if getattr(request, name) not in (None, False, []) and format not in formats:
            raise ValueError(
                f"{name}= is for {' and '.join(formats)} files, not {format}. Drop it."
            )
    try:
        return READERS[format](content.removeprefix(BOM_UTF8), request)
    except UnicodeError as error:
        raise ValueError(
            f"{path.name!r} is not {encoding} text. Name its encoding, such "
            "as encoding='cp1252' (Excel on Windows) or encoding='utf-16', or save it as UTF-8."
        ) from error
