"""The reduced table, with the user's values as they were."""

import csv
import io
import math
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from pyhyperopt._io.atomic import write_atomically
from pyhyperopt._io.readers import Dataset
from pyhyperopt._io.readers.cells import amount, is_number
from pyhyperopt._report.tables import inert
from pyhyperopt._util.marks import GAP_AMONG_NUMBERS

SHEET_ROWS, SHEET_COLUMNS, EXACT_DIGITS = 1_048_575, 16_384, 15
CODE = re.compile(rf"0\d+|\+[\d ]+|\d{{{EXACT_DIGITS + 1},}}")  # a number would lose part of it


def check(path: Path, data: Dataset) -> None:
    if path.suffix.lower() != ".xlsx":
        return
    if find_spec("openpyxl") is None:
        raise ImportError("Writing xlsx needs openpyxl. Run: pip install 'pyhyperopt[excel]'")
    if data.y.index[-1] > SHEET_ROWS:
        raise ValueError(f"A sheet holds {SHEET_ROWS:,} rows at most. Write a .csv file.")


def _harmless(cell: Any) -> Any:
    guarded = inert(cell)
    if guarded is cell or is_number(cell) or GAP_AMONG_NUMBERS.fullmatch(cell):
        return cell
    return guarded


def _as_text(table: pd.DataFrame, separator: str) -> bytes:
    text = (
        table.astype(object)
        .map(lambda cell: "" if pd.isna(cell) else _harmless(str(cell)))
        .rename(columns=_harmless)
        .to_csv(sep=separator, index=False, quoting=csv.QUOTE_ALL, lineterminator="\n")
    )
    return str(text).encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def _sheet_value(written: Any, number: Any) -> Any:
    """A number where the column holds numbers and a sheet would lose nothing of it."""
    if pd.isna(written):
        return None
    long = isinstance(written, int) and abs(written) >= 10**EXACT_DIGITS
    if long or getattr(written, "tzinfo", None):
        return str(written)
    found = amount(written) if isinstance(written, str) else None
    if found is None or found.unit or CODE.fullmatch(written.strip()):
        return written
    return number if math.isfinite(number) else written


def _carried_numbers(cells: pd.Series) -> pd.Series:
    """NaN unless every cell is a number beyond doubt: among 1F3 and 2G3, 5E3 is a name."""
    found = cells.dropna().map(amount)
    values = found.map(lambda each: set(each.readings.values()) if each else set())
    return values.map(min if (values.map(len) == 1).all() else lambda _: math.nan).astype(float)


def _as_xlsx(table: pd.DataFrame, data: Dataset, carried: list[str]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if table.shape[1] > SHEET_COLUMNS:
        raise ValueError(f"A sheet holds {SHEET_COLUMNS:,} columns at most. Write a .csv file.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("selected")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"  # or "=1+1" would be a formula
        return text

    read = pd.concat(
        [each for each in (data.X, data.y, data.weights) if hasattr(each, "iloc")], axis=1
    )
    numbers = read.select_dtypes("number").reindex(index=table.index, columns=table.columns)
    for name in carried:
        numbers[name] = _carried_numbers(table[name])
    sheet.append(list(map(cell, table.columns)))
    for row in zip(table.astype(object).to_numpy(), numbers.to_numpy(), strict=True):
        sheet.append([cell(value) for value in map(_sheet_value, *row, strict=False)])
    book.save(content := io.BytesIO())
    return content.getvalue()


def write(path: Path, data: Dataset, chosen: list[str], carried: list[str]) -> None:
    roles = (each.name for each in (data.y, data.groups, data.weights) if each is not None)
    wanted = {*chosen, *carried, *roles}
    table = data.as_written([name for name in data.all_columns if name in wanted])
    ending = path.suffix.lower()
    separator = "\t" if ending == ".tsv" else data.separator
    write_atomically(
        path, _as_xlsx(table, data, carried) if ending == ".xlsx" else _as_text(table, separator)
    )
