"""Rows that cannot be data. A word alone proves nothing: "total" may be a class, and Max a name."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers.amounts import amount, decimal_mark, is_number
from pyhyperopt._io.readers.request import tidy

SURE = {
    "sum": r".*\b(?:(?:sub)?total[es]?|sum|summe|gesamt)\b.*",
    "mean": "mean|avg|average",
    "std": r"std|std?\.? ?dev|standard deviation",
    "var": "variance",
    "median": "median",
}
WORDS = SURE | {"std": SURE["std"] + "|sd", "sem": "sem?", "count": "count|n"}
WORDS |= {"min": "min(?:imum)?", "max": "max(?:imum)?"}
WORD = re.compile(f"(?i)(?:{'|'.join(f'(?P<{name}>{word})' for name, word in WORDS.items())})[.:]?")
SURE_WORD = re.compile(f"(?i)(?:{'|'.join(SURE.values())})[.:]?")
LAST_ROWS, FIRST_COLUMNS, WORDED_COLUMNS = 20, 100, 5


def notes_below(body: pd.DataFrame, target: int | None) -> list[int]:
    """Last rows that are a lone remark, or that have a word such as Mean and no target."""
    rows, sure = list[int](), 0
    for row in body.index[::-1][:LAST_ROWS]:
        cells = {at: text for at, cell in body.loc[row].dropna().items() if (text := tidy(cell))}
        lone = len(cells) == 1 and (body.shape[1] > 2 or " " in max(cells.values()))
        words = [
            text
            for at, text in cells.items()
            if (lone or (target not in (None, *cells) and WORD.fullmatch(text)))
            and not is_number(text)
            and (body[at] == body.at[row, at]).sum() == 1
        ]
        if not words:
            break
        rows.insert(0, row)
        sure = len(rows) if lone or any(map(SURE_WORD.fullmatch, words)) else sure
    return rows[len(rows) - sure :]


def _numbers(cells: pd.Series) -> Any:
    if cells.dtype.kind in "fiu":
        return cells.astype(float)
    codes, distinct = pd.factorize(cells.to_numpy(object))
    mark = decimal_mark(distinct[:FIRST_COLUMNS]) or "."
    values = [each.readings.get(mark) if each else None for each in map(amount, distinct)]
    return pd.Series(np.array([*values, None], float)[codes], cells.index)


def _sums(stated: pd.Series, above: pd.DataFrame) -> tuple[Any, Any]:
    """Which numbers are sums of those above, and which are far larger than all of those."""
    above = above[stated.index]
    return np.isclose(stated, above.sum(), 1e-3, 0), (stated.abs() > 2 * above.abs().max()).values


def summaries(body: pd.DataFrame, target: int | None) -> list[int]:
    """Rows whose numbers are the sums, means or the like of those above, as their word says."""
    cells, worded = body.iloc[:, :FIRST_COLUMNS], dict[int, Any]()
    texts = cells.select_dtypes(exclude="number")
    for _, column in texts.iloc[:, :WORDED_COLUMNS].items():
        words = {
            cell: m
            for cell in column.dropna().unique().tolist()
            if (m := WORD.fullmatch(tidy(cell)))
        }
        worded |= {row: words[cell] for row, cell in column[column.isin(words)].items()}
    numbers = cells.apply(_numbers) if worded else cells.drop(columns=texts.columns)
    last, ending = body.index[-1], body.index[-LAST_ROWS:]
    found: list[int] = []
    labels: set[str] = set()  # words that some row does not bear out
    for row, word in sorted(worded.items()):
        statistic = word.lastgroup
        if word[0] in labels or (row not in ending and len(labels) > LAST_ROWS):
            continue
        stated, above = numbers.loc[row], numbers.loc[: row - 1].drop(index=found)
        stated = stated[stated.abs() > 0]
        if statistic == "sum":
            parts = (above, above.loc[max(found, default=0) :])
            tests = [_sums(stated, part) for part in parts]
            true = any(2 * sums.sum() > len(sums) or (sums & large).any() for sums, large in tests)
        else:
            near = (stated - above.agg(statistic)).abs() <= 0.05 * above.std()
            labelled = (
                body.loc[row].count()
                > numbers.loc[row].count() + 1 + body.shape[1] - cells.shape[1]
            )
            true = row in ending and not labelled and 2 * near.sum() > len(stated)
        found += [row] * bool(true)
        labels |= set() if true else {word[0]}

    def is_proved(row: int) -> bool:  # the tallest may well be called Max
        could_be_one = worded[row].lastgroup in ("min", "max", "median", "count")
        alone = row - 1 not in found and row + 1 not in found
        aimed = target is None or pd.notna(body.at[row, target])
        return worded[row][0] not in labels and not (could_be_one and alone and aimed)

    found = list(filter(is_proved, found))
    if last not in found and len(body) > 3:
        stated = numbers.loc[last].dropna().astype(float)
        sums, large = _sums(stated, numbers.iloc[:-1].drop(index=found))
        found += [last] * bool(2 * (sums & large).sum() > max(2, len(stated)))
    return found
