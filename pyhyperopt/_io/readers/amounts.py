"""Numbers as people type them: with either decimal mark, thousands, a currency or a unit."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, NamedTuple

from pyhyperopt._io.readers.request import tidy
from pyhyperopt._util.marks import CURRENCY, NUMBER_WITH_UNIT

CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
DIGITS = {
    mark: re.compile(
        rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{other}'\u2019 ]\d{{2,3}})*[{other}'\u2019 ]\d{{3}})"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
THOUSANDS = {".": str.maketrans("", "", ",'\u2019 "), ",": str.maketrans(",", ".", ".'\u2019 ")}
ASCII = {0x2212: "-"} | {code + 0xFEE0: chr(code) for code in range(33, 127)}  # full-width forms
PLAIN_UNITS = {"", "%", *CURRENCY}


class Amount(NamedTuple):
    readings: dict[str, float]  # the value under each decimal mark that fits
    unit: str = ""


def amount(cell: Any) -> Amount | None:
    if isinstance(cell, timedelta):
        return Amount(dict.fromkeys(".,", cell.total_seconds()), "s")
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return Amount(dict.fromkeys(".,", float(cell)))
    text = tidy(cell).translate(ASCII)
    if text.lower() in ("inf", "+inf", "-inf", "infinity", "-infinity"):
        return amount(float(text))
    if clock := CLOCK.fullmatch(text):
        hours, minutes, seconds = map(float, clock.groups("0"))
        return amount(timedelta(hours=hours, minutes=minutes, seconds=seconds))
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = "-" + text[1:-1]
    elif text.endswith("-") and re.search(r"[.,]\d+-", text):  # but 2- is a grade
        text = "-" + text[:-1]
    if not (parts := NUMBER_WITH_UNIT.fullmatch(text)):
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
    return (found := amount(cell)) is not None and found.unit in PLAIN_UNITS


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The mark that the cells show, unless they show both or neither. 1.234 shows neither."""
    amounts = filter(None, map(amount, cells))
    shown = {mark for each in amounts if len(each.readings) == 1 for mark in each.readings}
    return shown.pop() if len(shown) == 1 else None
