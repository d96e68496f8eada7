"""Dates as people type them."""

from __future__ import annotations

import re

import pandas as pd

MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR_LAST = r"(\d\d?)[-./](\d\d?)[-./](?:[12]\d{3}|(?<=\d\d.\d\d.)\d\d|(?<=/)\d\d)"
DATE = re.compile(
    rf"(?:[12]\d{{3}}[-./]\d\d?[-./]\d\d?|{YEAR_LAST}|\d\d?\.?[- ]{MONTH}[- ]\d\d(?:\d\d)?"
    rf"|{MONTH} \d\d?,? \d{{4}})(?:(?:T|,? )\d\d?:\d\d[\d:.+Z-]*(?: ?[AP]M)?)?"
)


def parse(texts: pd.Series, column: str, order: str | None) -> pd.Series:
    """Texts that fit DATE; NaT where there is no such day. One order holds for them all."""
    fields = texts.str.extract(f"^{YEAR_LAST}").dropna().astype(int)
    if order is None and (fields[0] != fields[1]).any():
        day_first, month_first = (fields > 12).any()
        dotted = texts[fields.index].str.match(r"\d+\.").all()
        if not (day_first or month_first or dotted):
            raise ValueError(
                f"{texts[(fields[0] != fields[1]).idxmax()]!r} in column {column!r} can have the "
                "day or the month first. Pass date_order='dmy' or date_order='mdy'."
            )
        order = "mdy" if month_first and not day_first else "dmy"
    if order == "dmy":  # `dayfirst` would also turn round dates that start with the year
        turned = texts[fields.index].str.replace(r"^(\d+)(\D)(\d+)", r"\3\2\1", regex=True)
        texts = turned.combine_first(texts)
    no_month = fields.index[fields[int(order == "dmy")] > 12]  # pandas would swap them unasked
    moments = pd.to_datetime(texts.drop(no_month), format="mixed", errors="coerce", utc=True)
    return moments.dt.tz_localize(None)
