"""A column of cells as people type them, as numbers, dates or labels."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers import dates
from pyhyperopt._io.readers.amounts import PLAIN_UNITS, Amount, amount
from pyhyperopt._io.readers.contents import Contents
from pyhyperopt._io.readers.request import Request, tidy
from pyhyperopt._util.marks import CURRENCY, GAP, GAP_AMONG_NUMBERS, PADDED_CODE, is_gap

MANY, MOST_UNITS = 10, 3  # distinct numbers; then 70kg and 154lb are not 2b and 3rd
SAMPLED_CELLS = 1000
CODE = re.compile(r"[A-Z](?:[^a-z].*)?\d")  # as in V45 and PC 17599


def labels(cells: pd.Series, request: Request, as_given: bool = False) -> pd.Series:
    """`as_given` leaves only empty cells and the caller's own marks as gaps."""
    codes, distinct = pd.factorize(cells)
    texts = [tidy(cell) for cell in distinct.tolist()]
    gaps = {"", *request.missing, *(() if as_given else filter(GAP.fullmatch, texts))}
    levels = pd.Categorical([None if text in gaps else text for text in texts])
    spellings: dict[str, str] = {}  # not merged: "Yes" is "yes", but the genotype "Aa" is not "AA"
    for level in levels.categories.tolist():
        if (twin := spellings.setdefault(level.casefold().rstrip("."), level)) != level:
            note = f"In {cells.name!r}, {twin!r} and {level!r} count as different labels."
            request.notes.append(note)
            break
    return pd.Series(levels.take(codes, allow_fill=True), cells.index)


def _are_numbers(amounts: dict[int, Amount], words: dict[int, str], counts: np.ndarray) -> bool:
    """Whether the words are slips among numbers. Those of tickets, grades and styles are not."""
    units = {each.unit for each in amounts.values()}
    if not words and len(units) == 1:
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


def is_text(dtype: Any) -> bool:
    return dtype.kind in "OU" and not isinstance(dtype, pd.CategoricalDtype)


def _plain_numbers(distinct: np.ndarray, request: Request) -> np.ndarray | None:
    """The quick way, for cells that are all gaps or numbers with a decimal point."""
    numbers = pd.to_numeric(distinct, errors="coerce")
    if numbers.dtype.kind in "iu":
        return numbers
    if numbers.dtype.kind != "f" or (gaps := np.isnan(numbers)).all():
        return None
    marks = (tidy(cell) for cell in distinct[gaps])
    if not all(mark in request.missing or is_gap(mark, numbers[~gaps]) for mark in marks):
        return None
    return np.where(gaps, np.nan, distinct).astype(float)  # Python keeps more digits


def read(cells: pd.Series, contents: Contents, request: Request) -> Any:
    """Works on the distinct cells. The index of `cells` is the file's row numbers."""
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError, NotImplementedError:
        raise ValueError(f"{cells.name!r} holds lists. Pass ignore={cells.name!r}.") from None
    distinct = np.asarray(distinct, object)
    shown = distinct[:: len(distinct) // SAMPLED_CELLS + 1]
    coded = all(str(cell).isdigit() for cell in shown) and any(
        PADDED_CODE.fullmatch(str(cell)) for cell in shown
    )
    if coded or not any(amount(cell) or dates.DATE.fullmatch(tidy(cell)) for cell in shown):
        return labels(cells, request)
    pointed = contents.decimal == "." or (contents.decimal is None and contents.point_is_usual)
    if pointed and (plain := _plain_numbers(distinct, request)) is not None:
        return (plain if codes.min() >= 0 else np.append(plain, np.nan))[codes]
    texts = [tidy(cell) for cell in distinct]

    def refusal(code: int, kind: str, problem: str, remedy: str = "") -> ValueError:
        text, name, row = texts[code][:60], cells.name, cells.index[np.argmax(codes == code)]
        line, skip = ("column", "ignore=NAME") if request.transpose else ("row", f"skip_rows={row}")
        remedy = remedy or (
            f"Correct it, or pass missing={text!r} if it marks a gap, {skip} if the {line} is not "
            f"data, categorical={name!r} if these are labels, or ignore={name!r}"
        )
        return ValueError(
            f"{name!r} holds {kind}, but {text!r} in {line} {row} {problem}. {remedy}."
        )

    filled = {code: text for code, text in enumerate(texts) if text not in request.missing}
    amounts = {code: found for code in filled if (found := amount(distinct[code]))}
    numbers = [min(each.readings.values()) for each in amounts.values()]
    words = {code: text for code, text in filled.items() if code not in amounts}
    words = {code: text for code, text in words.items() if not is_gap(text, numbers)}
    if not (amounts and _are_numbers(amounts, words, np.bincount(codes[codes >= 0]))):
        words = {
            code: text for code, text in words.items() if not GAP_AMONG_NUMBERS.fullmatch(text)
        }
        moments = dates.parse(words, cells.name, request)
        if 2 * moments.count() <= len(words) + len(amounts):
            return labels(cells, request)
        if odd := [*amounts, *moments.index[moments.isna()]]:
            raise refusal(min(odd), "dates", "is not one")
        return moments.reindex(codes).set_axis(cells.index)

    if words:
        raise refusal(min(words), "numbers", "is not one")
    (unit, _), *others = (units := Counter(each.unit for each in amounts.values())).most_common()
    if others and not (len(units) == 2 and "" in units and max(units) in CURRENCY):
        odd = [code for code, each in amounts.items() if each.unit != unit]
        raise refusal(odd[0], "numbers", "differs from the others in its unit")
    if unit:
        request.notes.append(f"Read {cells.name!r} as numbers, given in {unit!r}.")
    unfit = {
        mark: [code for code, each in amounts.items() if mark not in each.readings]
        for mark in request.decimal or ".,"
    }
    if not (fitting := [mark for mark in unfit if not unfit[mark]]):
        raise refusal(min(unfit.values(), key=len)[0], "numbers", "has another decimal mark")
    mark = contents.decimal if contents.decimal in fitting else fitting[0]
    for code, each in amounts.items() if len(fitting) == 2 and not contents.decimal else ():
        point, comma = each.readings.values()
        if point != comma and ("," in texts[code] or not contents.point_is_usual):
            remedy = "Pass decimal='.' for the first or decimal=',' for the second"
            raise refusal(code, "numbers", f"can mean {point:g} or {comma:g}", remedy)
    values = np.full(len(texts) + 1, np.nan)  # an empty cell has the code -1
    values[list(amounts)] = [each.readings[mark] for each in amounts.values()]
    return values[codes]
