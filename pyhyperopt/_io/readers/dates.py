"""Dates as people type them."""

from __future__ import annotations

import re
from datetime import date

import pandas as pd

from pyhyperopt._io.readers.request import Request

MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = (
    r"(?P<iso>[12]\d{3}[-./]\d\d?[-./]\d\d?)"
    r"|(?P<a>\d\d?)(?P<mark>[-./])(?P<b>\d\d?)[-./](?:[12]\d{3}|(?P<short>(?:(?<=\d\d.\d\d.)|(?<=/))\d\d))"
    rf"|\d\d?\.?[- ]{MONTH}[- ](?:\d{{4}}|(?P<brief>\d\d))|{MONTH} \d\d?,? \d{{4}}"
)
DATE = re.compile(rf"(?:{DAY})(?:(?:T|,? )\d\d?:\d\d[\d:.+Z-]*(?: ?[AP]M)?)?")


def centuries(years: set[int], column: str, request: Request) -> dict[int, int]:
    """Years of two digits are past ones, unless that tears apart a run of years around this one."""
    now = date.today().year
    past, near = ({year: last - (last - year) % 100 for year in years} for last in (now, now + 50))
    (low, high), (first, last) = ((min(e.values()), max(e.values())) for e in (past, near))
    if 2 * (last - first) < high - low or now - 10 <= first <= last <= now + 10:
        past, low, high = near, first, last
    request.notes.append(f"Read the two-digit years of {column!r} as {low} to {high}.")
    return past


def parse(texts: dict[int, str], column: str, request: Request) -> pd.Series:
    """NaT for what is no date, and for all if few are. One order of day and month holds for all."""
    found = {code: parts for code, text in texts.items() if (parts := DATE.fullmatch(text))}
    if 2 * len(found) <= len(texts):
        found = {}
    order, numbered = request.date_order, [parts for parts in found.values() if parts["a"]]
    if order is None and (unclear := [p for p in numbered if int(p["a"]) != int(p["b"])]):
        day_first, month_first = (any(int(p[field]) > 12 for p in numbered) for field in "ab")
        if not (day_first or month_first or all(p["mark"] == "." for p in numbered)):
            raise ValueError(
                f"{unclear[0][0]!r} in column {column!r} can have the day or the month first. "
                "Pass date_order='dmy' or date_order='mdy'."
            )
        order = "mdy" if month_first and not day_first else "dmy"
    years = {int(year) for p in found.values() if (year := p["short"] or p["brief"])}
    full = centuries(years, column, request) if years else {}

    def plain(parts: re.Match[str]) -> str | None:
        text = parts[0]
        if parts[field := "short" if parts["short"] else "brief"]:
            text = (
                f"{text[: parts.start(field)]}{full[int(parts[field])]}{text[parts.end(field) :]}"
            )
        if not parts["a"]:
            return text
        month, day = (parts["b"], parts["a"]) if order == "dmy" else (parts["a"], parts["b"])
        rest = text[parts.end("b") + 1 :]  # pandas would swap a month over 12 unasked
        return f"{rest[:4]}-{month:0>2}-{day:0>2}{rest[4:]}" if int(month) <= 12 else None

    spelt = pd.Series({code: plain(parts) for code, parts in found.items()}, dtype=object)
    moments = pd.to_datetime(spelt, format="mixed", errors="coerce", utc=True)
    return moments.dt.tz_localize(None).reindex(list(texts))
