"""Numbers as people type them: with either decimal mark, thousands, a currency or a unit."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import time, timedelta
from typing import Any

from pyhyperopt._io.readers.request import tidy

GAP_AMONG_NUMBERS = re.compile(
    r"[-\u2013\u2014.?]*|n[./]?a\.?|nan|none|null|missing|<na>|\\n|#[a-z/0]+[!?]|#n/a", re.I
)
SIGNS = "$\u20ac\u00a3\u00a5\u20b9"
CODES = "USD EUR GBP CHF JPY CNY INR CAD AUD BRL SEK NOK DKK PLN US$ R$ C$ A$"
CURRENCY = (*SIGNS, *CODES.split())
DRESSED = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>{'|'.join(map(re.escape, CURRENCY))}|) ?"
    r"(?P<digits>[-+]?[.,]?\d(?:[\d.,'\u2019 ]*[\d.])?(?:[eE][-+]?\d+)?)"
    rf" ?(?P<unit>[%{SIGNS}]|(?:\u00b0|[^\W\d_])[^\d\s]{{0,11}}(?:(?<=[/^m])\d\S{{0,6}})?)?"
)
CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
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


@dataclass(frozen=True, slots=True)
class Amount:
    """A number's value under each decimal mark that fits it, and its unit."""

    readings: dict[str, float]
    unit: str = ""

    @property
    def is_plain(self) -> bool:
        return self.unit in ("", "%", *CURRENCY)

    @property
    def is_fraction(self) -> bool:
        return all(value % 1 for value in self.readings.values())


def amount(cell: Any) -> Amount | None:
    if isinstance(cell, time):
        cell = timedelta(0, cell.second, cell.microsecond, 0, cell.minute, cell.hour)
    if isinstance(cell, timedelta):
        return Amount(dict.fromkeys(".,", cell.total_seconds()), "s")
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return Amount(dict.fromkeys(".,", float(cell)))
    text = tidy(cell).replace("\u2212", "-")
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return amount(float(text))
    if clock := CLOCK.fullmatch(text):
        hours, minutes, seconds = map(float, clock.groups("0"))
        return amount(timedelta(hours=hours, minutes=minutes, seconds=seconds))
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
    return found is not None and found.is_plain


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The mark that the cells show, unless they show both or neither. 1.234 shows neither."""
    amounts = filter(None, map(amount, cells))
    shown = {mark for each in amounts if len(each.readings) == 1 for mark in each.readings}
    return shown.pop() if len(shown) == 1 else None
