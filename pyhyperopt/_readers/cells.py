"""A column of cells as people type them, as numbers, dates or labels."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._readers.request import Request, tidy

GAPS = {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "\\N"}
# Among labels these can be labels: "none" is a fine class.
GAP_AMONG_NUMBERS = re.compile(
    r"[-\u2013\u2014.?]*|n[./]?a\.?|nan|none|null|missing|<na>|\\n|#[a-z/0]+[!?]|#n/a", re.I
)
CURRENCY = "$\u20ac\u00a3\u00a5\u20b9"
DRESSED = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>[{CURRENCY}]?) ?"
    r"(?P<digits>[-+]?[.,]?\d(?:[\d.,'\u2019 ]*[\d.])?(?:[eE][-+]?\d+)?)"
    rf" ?(?P<unit>[%{CURRENCY}]|(?:\u00b0|[^\W\d_])[^\d\s]{{0,11}})?"
)
DIGITS = {
    mark: re.compile(
        rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{other}'\u2019 ]\d{{2,3}})*[{other}'\u2019 ]\d{{3}})"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
THOUSANDS = {
    ".": str.maketrans("", "", ",'\u2019 "),
    ",": str.maketrans(",", ".", ".'\u2019 "),
}
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?")


@dataclass(frozen=True, slots=True)
class Amount:
    """A number's value under each decimal mark that fits it, and its unit."""

    readings: dict[str, float]
    unit: str = ""


def amount(cell: Any) -> Amount | None:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return Amount(dict.fromkeys(".,", float(cell)))
    text = tidy(cell).replace("\u2212", "-")
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return amount(float(text))
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = "-" + text[1:-1]
    if not (parts := DRESSED.fullmatch(text)):
        return None
    digits, unit = parts["digits"], parts["before"] + (parts["unit"] or "")
    factor = (-1 if parts["sign"] == "-" else 1) / (100 if unit == "%" else 1)
    readings = {
        mark: factor * float(digits.translate(THOUSANDS[mark]))
        for mark, pattern in DIGITS.items()
        if pattern.fullmatch(digits)
    }
    return Amount(readings, unit) if readings else None


def is_number(cell: Any) -> bool:
    found = amount(cell)
    return found is not None and found.unit in f"%{CURRENCY}"


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The mark that the cells show, unless they show both or neither. 1.234 shows neither."""
    amounts = filter(None, map(amount, cells))
    shown = {mark for each in amounts if len(each.readings) == 1 for mark in each.readings}
    return shown.pop() if len(shown) == 1 else None


def labels(cells: pd.Series, gaps: set[str]) -> pd.Series:
    text = cells.astype("category").map(tidy, na_action="ignore").astype(object)
    return text.mask(text.isin(gaps)).astype("category")


class Column:
    """Works on the distinct cells. The index of `cells` is the file's row numbers."""

    def __init__(self, cells: pd.Series, request: Request) -> None:
        self.cells, self.request = cells, request
        self.codes, distinct = pd.factorize(cells.to_numpy(object))
        self.texts = [tidy(cell) for cell in distinct]
        self.filled = [
            code
            for code, text in enumerate(self.texts)
            if text not in request.missing and not GAP_AMONG_NUMBERS.fullmatch(text)
        ]
        self.amounts = {code: found for code in self.filled if (found := amount(distinct[code]))}

    def read(self, usual_mark: str | None) -> pd.Series:
        """`usual_mark` is the file's decimal mark, if it is known."""
        if not self._is_numeric():
            return self._dates_or_labels()
        self._check_units()
        mark = self._mark(usual_mark)
        values = np.full(len(self.texts) + 1, np.nan)  # an empty cell has the code -1
        values[list(self.amounts)] = [each.readings[mark] for each in self.amounts.values()]
        return pd.Series(values[self.codes], self.cells.index)

    def _is_numeric(self) -> bool:
        """Whether half the cells, or half the distinct ones, are numbers. 2b and 3rd are not."""
        one_unit = len({each.unit for each in self.amounts.values()}) == 1
        numbers = [
            code
            for code, each in self.amounts.items()
            if one_unit or each.unit in f"%{CURRENCY}" or " " in self.texts[code]
        ]
        if not any(self.amounts[code].unit == "" for code in numbers) and len(numbers) < 3:
            return bool(numbers) and len(numbers) == len(self.filled)
        counts = np.bincount(self.codes[self.codes >= 0])
        most_cells = 2 * counts[numbers].sum() >= counts[self.filled].sum()
        return bool(most_cells or (len(numbers) > 2 and 2 * len(numbers) >= len(self.filled)))

    def _dates_or_labels(self) -> pd.Series:
        column = labels(self.cells, GAPS | self.request.missing)
        if self.filled and all(ISO_DATE.fullmatch(self.texts[code]) for code in self.filled):
            dates = pd.to_datetime(
                column.astype(object), format="ISO8601", errors="coerce", utc=True
            )
            if dates.count() == np.isin(self.codes, self.filled).sum():
                return dates.dt.tz_localize(None)
        return column

    def _row(self, code: int) -> int:
        return int(self.cells.index[np.argmax(self.codes == code)])

    def _refusal(self, code: int, problem: str) -> ValueError:
        text, name, row = self.texts[code], self.cells.name, self._row(code)
        return ValueError(
            f"Column {name!r} holds numbers, but {text[:60]!r} in row {row} {problem}. Correct it, "
            f"or pass missing={text[:60]!r} if it marks a gap, skip_rows={row} if the row is not "
            f"data, categorical={name!r} if these are labels, or ignore={name!r}."
        )

    def _check_units(self) -> None:
        for code in self.filled:
            if code not in self.amounts:
                raise self._refusal(code, "is not one")
        units = pd.Series({code: each.unit for code, each in self.amounts.items()})
        usual = units.mode()[0]
        odd = units[units != usual]
        money = units.nunique() == 2 and units.min() == "" and units.max() in CURRENCY
        if len(odd) and not money:
            raise self._refusal(odd.index[0], "differs from the others in its unit")
        if usual:
            self.request.notes.append(f"Read {self.cells.name!r} as numbers, given in {usual!r}.")

    def _mark(self, usual: str | None) -> str:
        allowed = self.request.decimal or ".,"
        unfit = {
            mark: [code for code, each in self.amounts.items() if mark not in each.readings]
            for mark in allowed
        }
        fitting = [mark for mark in allowed if not unfit[mark]]
        if not fitting:
            raise self._refusal(min(unfit.values(), key=len)[0], "has another decimal mark")
        if len(fitting) == 1:
            return fitting[0]
        for code, each in self.amounts.items():
            if usual is None and each.readings["."] != each.readings[","]:
                raise ValueError(
                    f"{self.texts[code]!r} in row {self._row(code)} of column {self.cells.name!r} "
                    f"can mean {each.readings['.']:g} or {each.readings[',']:g}. Pass decimal='.' "
                    "for the first or decimal=',' for the second."
                )
        return usual or "."
