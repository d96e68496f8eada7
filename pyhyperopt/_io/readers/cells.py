"""A column of cells as people type them, as numbers, dates or labels."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from pyhyperopt._io.readers import dates
from pyhyperopt._io.readers.amounts import CURRENCY, GAP_AMONG_NUMBERS, amount
from pyhyperopt._io.readers.request import Request, tidy

# Even among labels these are gaps; "none" and "-" are fine classes.
GAP = re.compile(r"\??|NA|NULL|null|NaN|nan|<NA>|\\N|(?i:n[./]a\.?|#n/a|#[a-z/0]+[!?])")
FEWEST_WITH_UNITS, MOST_UNITS = 10, 3  # distinct cells; then 70kg and 154lb are not 2b and 3rd


def labels(cells: pd.Series, request: Request, as_given: bool = False) -> pd.Series:
    """`as_given` leaves only empty cells and the caller's own marks as gaps."""
    text = cells.astype("category").map(tidy, na_action="ignore").astype(object)
    usual = [] if as_given else filter(GAP.fullmatch, text.dropna().unique())
    return text.mask(text.isin({"", *request.missing, *usual})).astype("category")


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
        n_units = len({each.unit for each in self.amounts.values()})
        fractions = [each for each in self.amounts.values() if each.is_fraction]
        many = len(self.amounts) >= FEWEST_WITH_UNITS
        measured = n_units == 1 or (n_units <= MOST_UNITS and (many or bool(fractions)))
        numbers = [
            code
            for code, each in self.amounts.items()
            if measured or each.is_plain or " " in self.texts[code]
        ]
        # However often "ND" is the reading, 0.2 beside it is no label.
        if any(each.is_plain for each in fractions) and len(self.filled) - len(numbers) <= 2:
            return True
        if not any(self.amounts[code].unit == "" for code in numbers) and len(numbers) < 3:
            return bool(numbers) and len(numbers) == len(self.filled)
        counts = np.bincount(self.codes[self.codes >= 0])
        most_cells = 2 * counts[numbers].sum() >= counts[self.filled].sum()
        return bool(most_cells or (len(numbers) > 2 and 2 * len(numbers) >= len(self.filled)))

    def _dates_or_labels(self) -> pd.Series:
        texts = pd.Series(self.texts, dtype=object)[self.filled]
        dated = texts[[bool(dates.DATE.fullmatch(text)) for text in texts]]
        if 2 * len(dated) <= len(texts):
            return labels(self.cells, self.request)
        moments = dates.parse(dated, self.cells.name, self.request.date_order).reindex(texts.index)
        if 2 * moments.count() <= len(texts):  # such as the numbers of versions
            return labels(self.cells, self.request)
        if moments.isna().any():
            raise self._refusal(moments.isna().idxmax(), "is not one", "dates")
        return moments.reindex(self.codes).set_axis(self.cells.index)

    def _row(self, code: int) -> int:
        return int(self.cells.index[np.argmax(self.codes == code)])

    def _refusal(self, code: int, problem: str, kind: str = "numbers") -> ValueError:
        text, name, row = self.texts[code], self.cells.name, self._row(code)
        return ValueError(
            f"Column {name!r} holds {kind}, but {text[:60]!r} in row {row} {problem}. Correct it, "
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
