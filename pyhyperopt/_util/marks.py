"""How people write gaps and numbers. Each pattern is for `fullmatch` on stripped text."""

import re
from collections.abc import Collection

_GAPS = r"\??|NA|NULL|null|NaN|nan|<NA>|\\N|(?i:n[./]a\.?|#n/a|#[a-z/0]+[!?])"
GAP = re.compile(_GAPS)  # even among labels, where "none" and "-" are fine classes
GAP_AMONG_NUMBERS = re.compile(rf"(?i:{_GAPS}|[-\u2013\u2014.?]+|na\.|none|missing)")
FEWEST_AMOUNTS = 30  # distinct whole numbers; fewer may be counts, grades or codes

_SIGNS = "$\u20ac\u00a3\u00a5\u20b9"
_CODES = "USD EUR GBP CHF JPY CNY INR CAD AUD BRL SEK NOK DKK PLN US$ R$ C$ A$"
CURRENCY = (*_SIGNS, *_CODES.split())
_BEFORE = rf"(?P<sign>[-+]?)(?P<before>{'|'.join(map(re.escape, CURRENCY))}|) ?"
_DIGITS = r"(?P<digits>[-+]?[.,]?\d(?:[\d.,'\u2019 ]*[\d.])?(?:[eE][-+]?\d+)?)"
_UNIT = r"(?:\u00b0|[^\W\d_])[^\d\s]{0,11}(?:(?<=[/^m])\d\S{0,6})?"
NUMBER_WITH_UNIT = re.compile(rf"{_BEFORE}{_DIGITS} ?(?P<unit>[%{_SIGNS}]|{_UNIT})?")
# With thousands, either decimal mark, a currency or a per cent sign; but not 1.2.3 or 10.0.0.1.
DRESSED_NUMBER = re.compile(
    rf"{_BEFORE}(?:\d+|\d{{1,3}}(?:[.,]\d{{3}})+)(?:[.,]\d+)? ?[%{_SIGNS}]?"
)
PADDED_CODE = re.compile(r"0\d+")  # such as 007


def is_gap(text: str, numbers: Collection[float]) -> bool:
    """Whether `text` marks a gap in a column whose distinct numbers are `numbers`.

    "None" beside 1, 2 and 3 is an answer, and so a level.
    """
    if text.lower() == "none":
        return len(numbers) >= FEWEST_AMOUNTS or any(number % 1 for number in numbers)
    return bool((GAP_AMONG_NUMBERS if len(numbers) else GAP).fullmatch(text))
