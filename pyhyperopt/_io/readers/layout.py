"""Where the table lies in a sheet: its header, and the rows that are not data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers import totals
from pyhyperopt._io.readers.amounts import is_number
from pyhyperopt._io.readers.contents import Contents, column_names, transposed
from pyhyperopt._io.readers.request import Request, tidy
from pyhyperopt._util.marks import GAP_AMONG_NUMBERS

Head = dict[int, list[str]]  # the first rows that are not blank, by row number

HEAD_ROWS, SAMPLED_COLUMNS = 60, 100


def head_of(rows: Iterable[Sequence[Any]], request: Request) -> Head:
    head: Head = {}
    for number, row in enumerate(rows, 1):
        wanted = number >= (request.header_row or 0) and number not in request.skip_rows
        if wanted and any(cells := list(map(tidy, row))):
            head[number] = cells
            if len(head) >= HEAD_ROWS or (len(head) > 10 and len(cells) > 10 * SAMPLED_COLUMNS):
                break
    return head


def names_columns(head: Head, number: int, target: str | None = None) -> bool | None:
    """True if a word stands over numbers, False if the row is like those below, else None."""
    row = head[number]
    counted = [cell for cell in row if cell.isdigit()]
    if len(counted) >= max(3, len(row) - 2) and counted == list(map(str, range(len(counted)))):
        return True  # as pandas writes an array
    places = {*range(len(row))[:SAMPLED_COLUMNS], len(row) - 1}
    places |= {row.index(target)} if target in row else set()
    below = [each for at, each in head.items() if at > number and each != row]
    like_data = 0
    for place in places:
        cell, column = row[place], [each[place] for each in below if any(each[place : place + 1])]
        if is_number(cell) or cell in column or (cell and GAP_AMONG_NUMBERS.fullmatch(cell)):
            like_data += 1
        elif cell and (cell == target or 2 * sum(map(is_number, column)) > len(column)):
            return True
    return False if 2 * like_data > len(places) else None


def find_header(head: Head, request: Request) -> int:
    """The number of the header's row, or 0. Titles are narrower than the names that follow."""
    if len(head) < 2 - request.beside:
        raise ValueError("The file has no rows of data below its header.")
    if request.header_row is not None:
        if request.header_row and request.header_row not in head:
            raise ValueError(f"header_row={request.header_row} is a blank or skipped row.")
        return request.header_row
    filled = {number: np.flatnonzero(list(map(bool, row))) for number, row in head.items()}
    fullest = np.quantile(list(map(len, filled.values())), 0.75, method="higher")
    first, *later = (number for number in head if 2 * len(filled[number]) > fullest)

    def fit(number: int) -> tuple[bool, int, int]:
        names = set(head[number]) - {""}
        return tidy(request.target) in names, filled[number][-1], len(names)

    for number in later:
        worded = not any(map(is_number, head[number])) and names_columns(head, number)
        if not worded or fit(number) <= fit(first):
            break
        first = number
    if not request.beside and names_columns(head, first, request.target) is False:
        raise ValueError(
            f"Row {first} looks like data, not like column names: {head[first][:4]}. Pass "
            f"header_row=0 if there is no header (the columns are then column1 to "
            f"column{len(head[first])}), or header_row={first} if these are the names."
        )
    request.left_out([number for number in head if number < first], "above the header")
    return first


def data_rows(body: pd.DataFrame, header: list[str], request: Request) -> pd.DataFrame:
    """`body` is all that lies below the header, indexed by row number and by place."""
    request.left_out(skipped := body.index.intersection(request.skip_rows), "as asked")
    numbers = body.select_dtypes("number")
    blank = again = body.index[numbers.iloc[:, :3].isna().all(axis=1)]
    blank = again = blank[numbers.loc[blank].isna().all(axis=1)].difference(skipped)
    for place in body.columns.difference(numbers.columns):
        if len(blank) or len(again):
            cells = body[place].loc[blank.union(again)].astype(object).map(tidy)
            blank = blank[cells[blank] == ""]
            again = again[cells[again] == (header[place] if place < len(header) else "")]
    request.left_out(again := again.difference(blank), "the header again")
    if len(gone := skipped.union(blank).union(again)):
        body = body.drop(index=gone)
    folded = [name.casefold() for name in header]
    wanted = tidy(request.target).casefold()
    target = folded.index(wanted) if wanted and wanted in folded else None
    request.left_out(notes := totals.notes_below(body, target), "totals or notes below the table")
    body = body.iloc[: len(body) - len(notes)]
    if body.empty and request.beside:  # its one row was taken for a header
        return body
    if body.empty:
        raise ValueError("The file has no rows of data.")
    request.left_out(sums := totals.summaries(body, target, request), "totals or the like")
    return body.drop(index=sums) if sums else body


def contents_of(
    header: list[str], body: pd.DataFrame, written: Any, mark: str | None, request: Request
) -> Contents:
    """`written` gives a list of places as the file has them, and `mark` is its decimal mark."""
    used = {
        place: name
        for place, name in enumerate(header)
        if name or any(map(tidy, body[place].dropna()))
    }
    place_of = dict(zip(column_names(used, request), used, strict=True))
    table = body[list(used)].set_axis(list(place_of), axis=1)
    aside: dict[str, str] = {}
    for name, place in place_of.items() if any(header) else ():  # as pandas and R write an index
        cells, unnamed = table[name], re.fullmatch(r"Unnamed: 0(\.\d+)?", header[place])
        measured = cells.dtype.kind == "f" and (cells.dropna() % 1 != 0).any()
        if measured or not (unnamed or not (header[place] or aside)):
            break
        if cells.is_unique or (cells.iloc[0] in (0, "0") and cells.nunique() > len(cells) / 4):
            aside[name] = "it only labels the rows"

    def as_written(wanted: list[str]) -> pd.DataFrame:
        places = [place_of[name] for name in wanted]
        return written(places).loc[body.index, places].set_axis(wanted, axis=1)

    if ticks := [name for name, dtype in table.dtypes.items() if dtype.kind == "b"]:
        table = table.astype(dict.fromkeys(ticks, object))
    contents = Contents(table, aside=aside, written=as_written, decimal=mark)
    return transposed(contents, request) if request.transpose else contents
