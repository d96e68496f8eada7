"""Where the table lies in a sheet: its header, and the rows that are not data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers.amounts import GAP_AMONG_NUMBERS, is_number
from pyhyperopt._io.readers.request import Request, tidy

Head = dict[int, list[str]]  # the first rows that are not blank, by row number

HEAD_ROWS = 60
SAMPLED_COLUMNS = 100
MOST_FOOTER_ROWS, MOST_SUBTOTALS = 20, 500
TOTAL = r"((grand|sub)[ -]?)?(totals?|totale?|sum|summe|gesamt)"
SUMMARY = re.compile(
    rf"({TOTAL}|mean|avg|median|std|std?\.? ?dev|standard deviation|variance)[.:]?", re.I
)
# These are also names, grades and places, so the numbers or a row above must bear them out.
DOUBTFUL = {word: word for word in ("min", "max", "count", "sem")}
DOUBTFUL |= {"average": "mean", "n": "count", "sd": "std", "se": "sem"}
MOST_STATISTICS = 8


def head_of(rows: Iterable[Sequence[Any]], request: Request) -> Head:
    head: Head = {}
    for number, row in enumerate(rows, 1):
        cells = list(map(tidy, row))
        if any(cells) and number >= (request.header_row or 0) and number not in request.skip_rows:
            head[number] = cells
            if len(head) == HEAD_ROWS:
                break
    return head


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _first_row_of_table(head: Head) -> int:
    """Titles are much narrower than the table, or are followed by a fuller row of names."""
    fullest = np.quantile([_filled(row) for row in head.values()], 0.75, method="higher")
    first, *later = (number for number, row in head.items() if 2 * _filled(row) > fullest)
    for number in later:
        row, above = head[number], head[first]
        further = any(row[max(at for at, cell in enumerate(above) if cell) + 1 :])
        below = [head[each] for each in later if each > number]
        if not (further and not any(map(is_number, row)) and names_columns(row, below, None)):
            break
        first = number
    return first


def names_columns(row: list[str], below: list[list[str]], target: str | None) -> bool | None:
    """True if a word stands over numbers, False if the row is like those below, else None."""
    counted = [cell for cell in row if cell.isdigit()]
    if len(counted) >= max(3, len(row) - 2) and counted == list(map(str, range(len(counted)))):
        return True  # as pandas writes an array
    places = {*range(len(row))[:SAMPLED_COLUMNS], len(row) - 1}
    places |= {row.index(target)} if target in row else set()
    below = [each for each in below if each != row]  # a header can be repeated
    like_data = 0
    for place in places:
        cell, column = row[place], [each[place] for each in below if any(each[place : place + 1])]
        if is_number(cell) or cell in column or (cell and GAP_AMONG_NUMBERS.fullmatch(cell)):
            like_data += 1
        elif cell and (cell == target or 2 * sum(map(is_number, column)) > len(column)):
            return True
    return False if 2 * like_data > len(places) else None


def find_header(head: Head, request: Request) -> int:
    """The number of the header's row, or 0."""
    if len(head) < 2:
        raise ValueError(
            "The file has no rows of data"
            + (f" below header_row={request.header_row}." if request.header_row else ".")
        )
    if request.header_row is not None:
        if request.header_row and request.header_row not in head:
            raise ValueError(f"header_row={request.header_row} is a blank or skipped row.")
        return request.header_row
    first = _first_row_of_table(head)
    below = [row for number, row in head.items() if number > first]
    if names_columns(head[first], below, request.target) is False:
        raise ValueError(
            f"Row {first} looks like data, not like column names: {head[first][:4]}. Pass "
            f"header_row=0 if there is no header (the columns are then column1 to "
            f"column{len(head[first])}), or header_row={first} if these are the names."
        )
    request.left_out([number for number in head if number < first], "above the header")
    return first


def _blank_rows(body: pd.DataFrame) -> pd.Index:
    rows = body.index[body.select_dtypes("number").isna().all(axis=1)]
    for place in body.select_dtypes(exclude="number"):
        if len(rows):
            cells = body[place].loc[rows]
            rows = rows[cells.isna() | (cells.astype(object).map(tidy) == "")]
    return rows


def _is_summary(body: pd.DataFrame, row: int, place: int, text: str) -> bool:
    if (statistic := DOUBTFUL.get(text.lower().rstrip(".:"))) is None:
        return bool(SUMMARY.fullmatch(text))
    if any(SUMMARY.fullmatch(tidy(cell)) for cell in body[place].loc[:row].iloc[-MOST_STATISTICS:]):
        return True
    numbers = body.iloc[:, :SAMPLED_COLUMNS].apply(pd.to_numeric, errors="coerce").astype(float)
    stated = numbers.loc[row].dropna()
    above = numbers.loc[: row - 1, stated.index]
    found = (above.iloc[: len(above) - others].agg(statistic) for others in range(MOST_STATISTICS))
    return any(np.isclose(stated, each, rtol=0.01, atol=0.05).all() for each in found)


def _is_footer(body: pd.DataFrame, row: int, width: int) -> bool:
    """A lone remark, or a row that a word such as Total sets apart from all the others."""
    cells = {place: text for place, cell in body.loc[row].dropna().items() if (text := tidy(cell))}
    first = next(iter(cells.values()))
    lone = len(cells) == 1 and not is_number(first) and (width > 2 or " " in first)
    return any(
        (body[place] == body.at[row, place]).sum() == 1
        and (lone or _is_summary(body, row, place, text))
        for place, text in cells.items()
        if lone or SUMMARY.fullmatch(text) or text.lower().rstrip(".:") in DOUBTFUL
    )


def data_rows(body: pd.DataFrame, header: list[str], request: Request) -> pd.DataFrame:
    """`body` is all that lies below the header, indexed by row number."""
    skipped = body.index.intersection(request.skip_rows)
    request.left_out(skipped.tolist(), "as asked")
    body = body.drop(index=skipped.union(_blank_rows(body)))
    if any(header) and body.select_dtypes("number").isna().all(axis=None):
        again = body.index
        for place, name in enumerate(header):
            again = again[body[place].loc[again] == name] if name and len(again) else again
        request.left_out(again.tolist(), "the header again")
        body = body.drop(index=again)
    footer: list[int] = []
    for row in body.index[::-1][:MOST_FOOTER_ROWS]:
        if not _is_footer(body, row, len(header)):
            break
        footer.insert(0, row)
    request.left_out(footer, "totals or notes below the table")
    if len(footer) == len(body):
        raise ValueError("The file has no rows of data.")
    return body.iloc[: len(body) - len(footer)]


def rows_of_sums(table: pd.DataFrame) -> list[int]:
    """Subtotals, which sum the rows since the one before; and a last row that sums all the others,
    though no word says so."""
    numbers = table.select_dtypes("number", "timedelta").iloc[:, :SAMPLED_COLUMNS].astype(float)

    def sums(row: int, after: int, standing_out: float) -> bool:
        stated = numbers.loc[row].dropna()
        above = numbers.loc[after + 1 : row - 1, stated.index].drop(index=found, errors="ignore")
        large = stated.abs() > standing_out * above.abs().max()
        n_sums = (np.isclose(stated, above.sum(), rtol=1e-3) & large).sum()
        return len(above) > 1 and 2 * int(n_sums) > len(stated)

    marked: set[int] = set()
    for _, cells in table.select_dtypes("category").items():
        words = [word for word in cells.cat.categories if re.search(rf"(?i)\b{TOTAL}\b", str(word))]
        marked.update(cells.index[cells.isin(words)][:MOST_SUBTOTALS])
    found: list[int] = []
    for row in sorted(marked):
        if sums(row, found[-1] if found else 0, 0):
            found.append(row)
    last = table.index[-1]
    return found + [last] * (last not in found and sums(last, 0, 2))
