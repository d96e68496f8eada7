"""Rows that cannot be data. A word alone proves nothing: "total" may be a class, and Max a name."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from pyhyperopt._io.readers.amounts import amount, decimal_mark, is_number
from pyhyperopt._io.readers.request import Request, tidy

WORD = re.compile(  # each group is named after its method in pandas
    r"(?i)(?:(?P<sum>.*\b(?:(?:sub)?total[es]?|sum|summe|gesamt)\b.*)|(?P<mean>mean|avg|average)"
    r"|(?P<std>std?|sd|std?\.? ?dev|standard deviation)|(?P<var>variance)|(?P<median>median)"
    r"|(?P<sem>sem?)|(?P<count>count|n)|(?P<min>min|minimum)|(?P<max>max|maximum))[.:]?"
)
LAST_ROWS, FIRST_COLUMNS = 20, 100


def notes_below(body: pd.DataFrame, target: int | None) -> list[int]:
    """Last rows that are a lone remark, or that have a word such as Mean and no target."""
    rows, sure = list[int](), 0
    for row in body.index[::-1][:LAST_ROWS]:
        cells = {at: text for at, cell in body.loc[row].dropna().items() if (text := tidy(cell))}
        lone = len(cells) == 1 and (body.shape[1] > 2 or " " in max(cells.values()))
        aimless = target is not None and target not in cells
        places = [at for at, text in cells.items() if lone or (aimless and WORD.fullmatch(text))]
        words = [cells[at] for at in places if (body[at] == body.at[row, at]).sum() == 1]
        if all(map(is_number, words)):
            break
        rows.insert(0, row)
        sure = len(rows) if lone or len(words[0]) > 3 else sure  # SD is also a state
    return rows[len(rows) - sure :]


def _numbers(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "fiu":
        return cells.astype(float)
    mark = decimal_mark(cells.head(FIRST_COLUMNS)) or "."
    found = ((cell, amount(cell)) for cell in cells.dropna().unique())
    return cells.map({cell: each.readings.get(mark) for cell, each in found if each}).astype(float)


def _towers(stated: pd.Series, above: pd.DataFrame) -> pd.Series:
    return stated.abs().gt(2 * above.abs().max())


@np.errstate(all="ignore")
def _matches(stated: pd.Series, above: pd.DataFrame, statistic: str) -> int:
    """How many numbers bear the statistic out, if most do or one cannot by chance; else 0."""
    filled = stated.abs().between(0, np.inf, "neither")
    slack = 1e-3 * stated.abs() if statistic == "sum" else 0.05 * above.std()
    near = (stated - above.agg(statistic)).abs().le(slack) & filled
    sure = 2 * near.sum() > filled.sum() or (near & _towers(stated, above)).any()
    return int(near.sum()) if sure else 0


def summaries(body: pd.DataFrame, target: int | None, request: Request) -> list[int]:
    """Rows whose numbers are the sums, means or the like of those above, as their word says."""
    cells, worded = body.iloc[:, :FIRST_COLUMNS], dict[int, re.Match[str]]()
    texts = cells.loc[:, [dtype.kind not in "fiu" for dtype in cells.dtypes]]
    for _, column in texts.iloc[:, :5].items():
        summed = column[column.astype(str).str.contains("total|sum|gesamt", case=False, na=False)]
        for row, cell in [*summed.items(), *column.tail(LAST_ROWS).items()]:
            worded |= {row: word} if (word := WORD.fullmatch(tidy(cell))) else {}
    numbers = cells.apply(_numbers) if worded else cells.drop(columns=texts.columns)
    last, ending = body.index[-1], worded.keys() & set(body.index[-LAST_ROWS:])
    found, labels = list[int](), set[str]()  # labels are words that some row does not bear out
    for row, word in sorted(worded.items()):
        statistic, aimed = str(word.lastgroup), target is None or pd.notna(body.at[row, target])
        # The tallest may well be called Max, but a row of statistics has no other label.
        likely = statistic in ("mean", "std", "var") or len(ending) > 1 or not aimed
        likely &= row in ending and cells.loc[row].count() <= numbers.loc[row].count() + 1
        likely |= statistic == "sum" and (row in ending or len(labels) < LAST_ROWS)
        if likely and word[0] not in labels:
            above = numbers.loc[: row - 1].drop(index=found)
            parts = (above, above.loc[max(found, default=0) :])
            if any(_matches(numbers.loc[row], part, statistic) for part in parts):
                found.append(row)
                continue
        labels.add(word[0])
    found = [row for row in found if worded[row][0] not in labels]
    stated, near_end = numbers.iloc[-1].astype(float), numbers.iloc[-LAST_ROWS:-1]
    if last in found or len(body) < 4 or not (towers := _towers(stated, near_end).sum()):
        return found
    if _matches(stated, numbers.drop(index=[*found, last]), "sum") > 1:
        return [*found, last]
    total = worded[last]["sum"] if last in worded and 2 * towers > stated.count() else None
    if total and not request.categorical and total != tidy(body.loc[last].get(target)):
        raise ValueError(
            f"Row {last} says {total!r}, but does not sum the rows above. Pass skip_rows={last} "
            "if it is not data, or else name that word's column, as in categorical=NAME."
        )
    return found
