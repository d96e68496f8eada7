"""Cells as people type them, read as numbers, dates or labels."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from pyhyperopt._io.readers.request import Contents, Request, tidy
from pyhyperopt._util import marks
from pyhyperopt._util.marks import CURRENCY, GAP_AMONG_NUMBERS, NUMBER_WITH_UNIT, is_gap

CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
WHOLE = r"\d*|[1-9]\d{0,2}(?:[,'\u2019 ]\d{2,3})*[,'\u2019 ]\d{3}"
DIGITS = re.compile(rf"[-+]?(?:{WHOLE})(?:\.\d*)?(?:[eE][-+]?\d+)?")
THOUSANDS, SWAPPED = str.maketrans("", "", ",'\u2019 "), str.maketrans(".,", ",.")
ASCII = {0x2212: "-"} | {code + 0xFEE0: chr(code) for code in range(33, 127)}  # full-width forms
PLAIN_UNITS = {"", "%", *CURRENCY}
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(  # 1.2.10 is a version
    r"(?:[12]\d{3}[-./]\d\d?[-./]\d\d?|(?P<a>\d\d?)(?P<mark>[-./])(?P<b>\d\d?)[-./]"
    r"(?:[12]\d{3}|(?P<short>(?:(?<=\d\d.\d\d.)|(?<=/))\d\d))"
    rf"|\d\d?\.?[- ]{MONTH}[- ](?:\d{{4}}|(?P<brief>\d\d))|{MONTH} \d\d?,? \d{{4}})"
    r"(?:(?:T|,? )\d\d?:\d\d[\d:.+Z-]*(?: ?[AP]M)?)?"
)
MANY, MOST_UNITS = 10, 3  # distinct numbers; then 70kg and 154lb are not 2b and 3rd
CODE = re.compile(r"[A-Z](?:[^a-z].*)?\d")  # as in V45 and PC 17599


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
    if text.endswith((")", "-")):  # an accountant's minus, but 2- is a grade
        text = re.sub(r"^(?:\((.*)\)|(.*[.,]\d+)-)$", r"-\1\2", text)
    if not (parts := NUMBER_WITH_UNIT.fullmatch(text)):
        return None
    digits, unit = parts["digits"], parts["before"] + (parts["unit"] or "")
    factor = (-1 if parts["sign"] == "-" else 1) / (100 if unit == "%" else 1)
    pointed = {".": digits, ",": digits.translate(SWAPPED)}
    plain = {mark: s.translate(THOUSANDS) for mark, s in pointed.items() if DIGITS.fullmatch(s)}
    readings = {mark: factor * float(each) for mark, each in plain.items()}
    return Amount(readings, unit) if readings else None


def is_number(cell: Any) -> bool:
    return (found := amount(cell)) is not None and found.unit in PLAIN_UNITS


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The mark that the cells show, unless they show both or neither. 1.234 shows neither."""
    amounts = filter(None, map(amount, cells))
    shown = {mark for each in amounts if len(each.readings) == 1 for mark in each.readings}
    return shown.pop() if len(shown) == 1 else None


def with_centuries(moments: pd.Series, request: Request) -> pd.Series:
    """Years of two digits are past ones, unless that tears apart a run of years around this one."""
    now, given = date.today().year, moments.dropna().dt.year
    past, near = (last - (last - given) % 100 for last in (now, now + 50))
    close = 2 * (near.max() - near.min()) < past.max() - past.min() or all(abs(near - now) <= 10)
    span = f"{(years := near if close else past).min()} to {years.max()}"
    request.notes.append(f"Read the two-digit years of {moments.name!r} as {span}.")
    return moments.dropna().combine(years, lambda day, year: day.replace(year=year))


def dates(texts: dict[int, str], column: str, request: Request) -> pd.Series:
    """NaT for what is no date, and for all if few are. One order of day and month holds for all."""
    found = {code: parts for code, text in texts.items() if (parts := DATE.fullmatch(text))}
    found = found if 2 * len(found) > len(texts) else {}
    order, numbered = request.date_order, [parts for parts in found.values() if parts["a"]]
    if order is None and (unclear := [p[0] for p in numbered if int(p["a"]) != int(p["b"])]):
        day_first, month_first = (any(int(p[field]) > 12 for p in numbered) for field in "ab")
        if not (day_first or month_first or all(p["mark"] == "." for p in numbered)):
            cause = f"{unclear[0]!r} in column {column!r} can have the day or the month first."
            raise ValueError(f"{cause} Pass date_order='dmy' or date_order='mdy'.")
        order = "mdy" if month_first and not day_first else "dmy"

    def month_leading(parts: re.Match[str]) -> str | None:
        month, day = parts.group(*("ba" if order == "dmy" else "ab"))
        text = f"{month}/{day}/{parts[0][parts.end('b') + 1 :]}" if month else parts[0]
        return None if int(month or 0) > 12 else text  # pandas would swap them unasked

    spelt = pd.Series(map(month_leading, found.values()), list(found), object, column)
    moments = pd.to_datetime(spelt, format="mixed", errors="coerce", utc=True).dt.tz_localize(None)
    if short := [code for code, parts in found.items() if parts["short"] or parts["brief"]]:
        moments.update(with_centuries(moments[short], request))
    return moments.reindex(list(texts))


def labels(cells: pd.Series, request: Request, as_given: bool = False) -> pd.Series:
    """`as_given` leaves only empty cells and the caller's own marks as gaps."""
    codes, distinct = pd.factorize(cells)
    texts, usual = [tidy(cell) for cell in distinct.tolist()], dict[str, str]()
    gaps = {"", *request.missing, *(() if as_given else filter(marks.GAP.fullmatch, texts))}
    levels = [None if text in gaps else text for text in texts]
    # "Yes" is "yes", but the genotypes "Aa" and "AaBb" are not "AA" and "AABB".
    cased = as_given or re.search("[a-z][A-Z]", " ".join(texts))
    for code in () if cased else np.argsort(-np.bincount(codes[codes >= 0]), kind="stable"):
        key = normalize("NFKC", text := levels[code] or "").casefold().rstrip(".")
        if len(set(key)) > 1 and (twin := usual.setdefault(key, text)) != text:
            levels[code] = twin
            request.notes.append(f"In {cells.name!r}, read {text!r} as {twin!r}.")
    return pd.Series(pd.Categorical(levels).take(codes, allow_fill=True), cells.index)


def _are_numbers(amounts: dict[int, Amount], words: dict[int, str], counts: np.ndarray) -> bool:
    """Whether the words are slips among numbers. Those of tickets, grades and styles are not."""
    if len(units := {each.unit for each in amounts.values()}) == 1 and not words:
        return True
    values = {code: min(each.readings.values()) for code, each in amounts.items()}
    fractions = {code for code, value in values.items() if value % 1}
    many = len(set(values.values())) >= MANY
    if len(units) > MOST_UNITS or not (many or (fractions and counts.max() == 1)):
        values = {code: values[code] for code in values if amounts[code].unit in PLAIN_UNITS}
    odd = [*words, *(code for code in amounts if code not in values)]
    if not values or 2 * sum(map(bool, map(CODE.match, words.values()))) > max(2, len(odd)):
        return False
    if fractions.intersection(values):  # however often "ND" is the reading, 0.2 is no label
        return len(odd) <= max(2, len(values))
    if len(values) >= MANY:
        return len(odd) <= max(2, len(values) / 10)
    levels = len(odd) > len(words) or any(re.search(r"(?i)\d|^none$", w) for w in words.values())
    return not levels and bool(10 * counts[odd].sum() <= counts.sum())


def read(cells: pd.Series, contents: Contents, request: Request) -> Any:
    """Works on the distinct cells. The index of `cells` is the file's row numbers."""
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError, NotImplementedError:
        raise ValueError(f"{cells.name!r} holds lists. Pass ignore={cells.name!r}.") from None
    distinct = np.asarray(distinct, object)
    shown = list(map(tidy, distinct[:: len(distinct) // 1000 + 1]))
    coded = "".join(shown).isdigit() and any(map(marks.PADDED_CODE.fullmatch, shown))
    if coded or not any(amount(cell) or DATE.fullmatch(cell) for cell in shown):
        return labels(cells, request)
    if contents.decimal == "." or (contents.decimal is None and contents.point_is_usual):
        plain = pd.to_numeric(distinct, errors="coerce")  # the quick way, for numbers and gaps
        if plain.dtype.kind in "fiu" and len(known := plain[~np.isnan(plain)]):
            rest = set(map(tidy, distinct[np.isnan(plain)])) - request.missing
            if all(is_gap(text, known) for text in rest):
                return (plain if codes.min() >= 0 else np.append(plain, np.nan))[codes]
    texts = [tidy(cell) for cell in distinct]

    def refusal(code: int, kind: str, fault: str, remedy: str = "") -> ValueError:
        text, name, row = texts[code][:60], cells.name, cells.index[np.argmax(codes == code)]
        line, skip = ("column", "ignore=NAME") if request.transpose else ("row", f"skip_rows={row}")
        remedy = remedy or (
            f"Correct it, or pass missing={text!r} if it marks a gap, {skip} if the {line} is not "
            f"data, categorical={name!r} if these are labels, or ignore={name!r}"
        )
        return ValueError(f"{name!r} holds {kind}, but {text!r} in {line} {row} {fault}. {remedy}.")

    filled = {code: text for code, text in enumerate(texts) if text not in request.missing}
    amounts = {code: found for code in filled if (found := amount(distinct[code]))}
    numbers = [min(each.readings.values()) for each in amounts.values()]
    words = {at: texts[at] for at in filled if not (at in amounts or is_gap(texts[at], numbers))}
    if not (amounts and _are_numbers(amounts, words, np.bincount(codes[codes >= 0]))):
        words = {at: text for at, text in words.items() if not GAP_AMONG_NUMBERS.fullmatch(text)}
        moments = dates(words, cells.name, request)
        if 2 * moments.count() <= len(words) + len(amounts):
            return labels(cells, request)
        if odd := [*amounts, *moments.index[moments.isna()]]:
            raise refusal(min(odd), "dates", "is not one")
        return moments.reindex(codes).set_axis(cells.index)
    if words:
        raise refusal(min(words), "numbers", "is not one")
    unit = (units := Counter(each.unit for each in amounts.values())).most_common()[0][0]
    odd = [code for code, each in amounts.items() if each.unit != unit]
    if odd and not (len(units) == 2 and "" in units and max(units) in CURRENCY):
        raise refusal(odd[0], "numbers", "differs from the others in its unit")
    if unit:
        request.notes.append(f"Read {cells.name!r} as numbers, given in {unit!r}.")
    allowed = request.decimal or ".,"
    unfit = {mark: [at for at in amounts if mark not in amounts[at].readings] for mark in allowed}
    if not (fitting := [mark for mark in unfit if not unfit[mark]]):
        raise refusal(min(unfit.values(), key=len)[0], "numbers", "has another decimal mark")
    mark = contents.decimal if contents.decimal in fitting else fitting[0]
    for code, each in amounts.items() if len(fitting) == 2 and not contents.decimal else ():
        point, comma = each.readings.values()
        if point != comma and ("," in texts[code] or not contents.point_is_usual):
            remedy = "Pass decimal='.' for the first or decimal=',' for the second"
            raise refusal(code, "numbers", f"can mean {point:g} or {comma:g}", remedy)
    return pd.Series({at: amounts[at].readings[mark] for at in amounts}).reindex(codes).to_numpy()
