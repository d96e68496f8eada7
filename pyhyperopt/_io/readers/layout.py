"""Where the table lies in a sheet: its header, and the rows that are not data."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers.cells import amount, decimal_mark, is_number
from pyhyperopt._io.readers.request import Contents, Request, column_names, tidy
from pyhyperopt._util.marks import GAP_AMONG_NUMBERS

Head = dict[int, list[str]]  # the first rows that are not blank, by row number
HEAD_ROWS, LAST_ROWS, SAMPLED_COLUMNS = 60, 20, 100
STATISTIC = re.compile(  # each group is named after its method in pandas
    r"(?i)(?:(?P<sum>.*\b(?:(?:sub)?total[es]?|sum|summe|gesamt)\b.*)|(?P<mean>mean|avg|average)"
    r"|(?P<std>std?|sd|std?\.? ?dev|standard deviation)|(?P<var>variance)|(?P<median>median)"
    r"|(?P<sem>sem?)|(?P<count>count|n)|(?P<min>min|minimum)|(?P<max>max|maximum))[.:]?"
)


def head_of(rows: Iterable[Sequence[Any]], request: Request) -> Head:
    head: Head = {}
    for number, row in enumerate(rows, 1):
        if len(head) >= (HEAD_ROWS if len(row) <= 10 * SAMPLED_COLUMNS else 10):
            break
        wanted = number >= (request.header_row or 0) and number not in request.skip_rows
        head |= {number: cells} if wanted and any(cells := list(map(tidy, row))) else {}
    return head


def names_columns(head: Head, number: int, target: str | None = None) -> bool | None:
    """True if a word stands over numbers, False if the row is like those below, else None."""
    row = head[number]
    counted = [cell for cell in row if cell.isdigit()]
    if len(counted) >= max(3, len(row) - 2) and counted == list(map(str, range(len(counted)))):
        return True  # as pandas writes an array
    places = {*range(len(row))[:SAMPLED_COLUMNS], row.index(target if target in row else row[-1])}
    below, like_data = [each for at, each in head.items() if at > number and each != row], 0
    for place in sorted(places):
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
    if request.header_row not in (None, 0, *head):
        raise ValueError(f"header_row={request.header_row} is a blank or skipped row.")
    if request.header_row is not None:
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
        cause = f"Row {first} looks like data, not like column names: {head[first][:4]}."
        remedy = f"header_row=0 to name them column1 to column{len(head[first])}"
        raise ValueError(f"{cause} Pass {remedy}, or header_row={first} if these are the names.")
    request.left_out([number for number in head if number < first], "above the header")
    return first


def _is_remark(body: pd.DataFrame, row: int) -> bool:
    """A lone cell that is no number, and no label of another row."""
    (place, cell), *others = ((at, each) for at, each in body.loc[row].items() if tidy(each))
    wordy = not is_number(cell) and (body.shape[1] > 2 or " " in tidy(cell))
    return not others and wordy and (body[place] == cell).sum() == 1


def _numbers(cells: pd.Series) -> pd.Series:
    mark = decimal_mark(cells.head(HEAD_ROWS)) or "."
    number = cache(lambda cell: found.readings.get(mark) if (found := amount(cell)) else None)
    return (cells if cells.dtype.kind in "fiu" else cells.astype(object).map(number)).astype(float)


@np.errstate(all="ignore")
def _bears_out(numbers: pd.DataFrame, row: int, statistic: str, others: pd.Index) -> int:
    """How many of the row's numbers are that statistic of those above, or of their section."""
    stated, above = numbers.loc[row], numbers.loc[: row - 1].drop(others, errors="ignore")
    filled = stated.abs().between(0, np.inf, "neither")
    for part in (above, above.loc[max(others[others < row], default=0) :]):
        slack = 1e-3 * stated.abs() if statistic == "sum" else 0.05 * part.std()
        near = (stated - part.agg(statistic)).abs().le(slack) & filled
        if 2 * near.sum() > filled.sum() or (near & stated.abs().gt(2 * part.abs().max())).any():
            return int(near.sum())
    return 0


def _summaries(body: pd.DataFrame, target: int | None, request: Request) -> pd.Index:
    """A word alone proves nothing: "total" may be a class, and the tallest be called Max."""
    cells, found, words = body.iloc[:, :SAMPLED_COLUMNS], body.index[:0], dict[Any, pd.Index]()
    for _, column in cells.select_dtypes(exclude="number").iloc[:, :5].items():
        summed = column[column.astype(str).str.contains("total|sum|gesamt", case=False)]
        spelt = {STATISTIC.fullmatch(tidy(e)): e for e in {*summed[-200:], *column[-LAST_ROWS:]}}
        words |= {word: column.index[column == cell] for word, cell in spelt.items() if word}
    numbers = cells.apply(_numbers) if words else cells.select_dtypes(["integer", "floating"])
    for word, rows in sorted(words.items(), key=lambda item: item[1][0]):
        statistic = str(word.lastgroup)
        n_labels = cells.loc[rows[0]].count() - numbers.loc[rows[0]].count()
        aimless = target is not None and not any(map(tidy, body.loc[rows, target]))
        likely = statistic == "sum" or (n_labels == 1 and (statistic == "mean" or len(words) > 1))
        proofs = (likely and _bears_out(numbers, row, statistic, found.union(rows)) for row in rows)
        if (aimless and (len(word[0]) > 2 or len(words) > 1)) or all(proofs):  # SD is also a state
            found = found.union(rows)
    towers = numbers.iloc[-1].abs().gt(2 * numbers.iloc[-LAST_ROWS:-1].abs().max()).sum()
    if (last := body.index[-1]) in found or len(body) < 4 or not towers:
        return found
    if _bears_out(numbers, last, "sum", found) > 1:
        return found.union([last])
    total = next((word["sum"] for word, rows in words.items() if last in rows), None)
    doubt = 2 * towers > numbers.iloc[-1].count() and not request.categorical
    if total and doubt and total != tidy(body.loc[last].get(target)):
        remedy = f"Pass skip_rows={last}, or if it is data, that word's column as categorical=NAME."
        raise ValueError(f"Row {last} says {total!r}, but does not sum the rows above. {remedy}")
    return found


def data_rows(body: pd.DataFrame, header: list[str], request: Request) -> pd.DataFrame:
    """`body` is all that lies below the header, indexed by row number and by place."""

    def without(rows: Any, why: str) -> pd.DataFrame:
        request.left_out(rows if why else [], why)
        return body.drop(index=rows) if len(rows) else body

    body = without(body.index.intersection(request.skip_rows), "as asked")
    texts = body.select_dtypes(exclude="number")[body.select_dtypes("number").isna().all(axis=1)]
    texts = texts[texts.iloc[:, :1].map(tidy).isin(["", *header]).all(axis=1)].map(tidy)
    body = without(texts.index[blank := (texts == "").all(axis=1)], "")
    again = (texts == pd.Series(header).reindex(texts.columns, fill_value="")).all(axis=1)
    body = without(texts.index[again & ~blank], "the header again")
    remarks = takewhile(lambda row: _is_remark(body, row), body.index[::-1][:LAST_ROWS])
    body = without(sorted(remarks), "notes below the table")
    if body.empty and not request.beside:  # whose one row may have been taken for a header
        raise ValueError("The file has no rows of data.")
    target = {e.lower(): at for at, e in enumerate(header) if e}.get(tidy(request.target).lower())
    return body if body.empty else without(_summaries(body, target, request), "totals or the like")


def named(header: list[str], body: pd.DataFrame, written: Any, request: Request) -> Contents:
    """`written` gives a list of places as the file has them."""
    used = {at: name for at, name in enumerate(header) if name or any(map(tidy, body[at].dropna()))}
    place_of, aside = dict(zip(column_names(used, request), used, strict=True)), dict[str, str]()
    for name, place in place_of.items() if any(header) else ():  # as pandas and R write an index
        cells, unnamed = body[place], re.fullmatch(r"Unnamed: 0(\.\d+)?", header[place])
        measured = cells.dtype.kind == "f" and (cells.dropna() % 1 != 0).any()
        if measured or not (unnamed or not (header[place] or aside)):
            break
        if cells.is_unique or (cells.iloc[0] in (0, "0") and cells.nunique() > len(cells) / 4):
            aside[name] = "it only labels the rows"

    def as_written(wanted: list[str]) -> pd.DataFrame:
        places = [place_of[name] for name in wanted]
        return written(places or None).loc[body.index, places].set_axis(wanted, axis=1)

    if ticks := list(body.select_dtypes(bool)):  # they are labels
        body = body.astype(dict.fromkeys(ticks, object))
    return Contents(body[list(used)].set_axis(place_of, axis=1), aside=aside, written=as_written)
