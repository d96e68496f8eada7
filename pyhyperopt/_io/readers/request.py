"""What the caller of `read_table` asked for, and what the readers have to say about it."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TextIO
from unicodedata import normalize

import pandas as pd

from pyhyperopt._util import checks
from pyhyperopt._util.text import listing


@dataclass
class Request:
    target: str | None
    group: str | None
    ignore: list[str]
    categorical: list[str]
    missing: set[str]
    encoding: str
    sep: str | None
    decimal: str | None
    date_order: str | None
    header_row: int | None
    skip_rows: list[int]
    pad_rows: bool
    sheet: str | None
    matrix: str | None
    notes: list[str] = field(default_factory=list)

    @cached_property
    def missing_numbers(self) -> list[float]:
        """Those marks for a gap that are numbers, such as -999."""
        marks = [mark.replace(",", ".") for mark in self.missing]
        return list(pd.to_numeric(pd.Series(marks), errors="coerce").dropna())

    def text(self, content: bytes) -> TextIO:
        try:
            return io.TextIOWrapper(io.BytesIO(content), self.encoding)
        except LookupError:
            raise ValueError(
                f"encoding={self.encoding!r} is unknown. Use one such as 'cp1252' or 'utf-16'."
            ) from None

    def left_out(self, rows: Sequence[int], why: str) -> None:
        if len(rows) == 1:
            self.notes.append(f"Left out row {rows[0]}: {why}.")
        elif len(rows):
            self.notes.append(f"Left out {len(rows):,} rows ({listing(list(rows), 5)}): {why}.")


def tidy(name: Any) -> str:
    """A cell as one line of text, without stray spaces, and with one spelling of each accent."""
    return "" if name is None else " ".join(normalize("NFC", str(name)).split())


def find(argument: str, wanted: Any, names: Sequence[str], what: str = "column") -> str:
    if (name := tidy(wanted)) in names:
        return name
    if len(alike := [each for each in names if each.casefold() == name.casefold()]) == 1:
        return alike[0]
    hint = checks.suggestion(name, names) or f" It has {listing(list(map(repr, names)), 12)}."
    raise ValueError(f"{argument}={wanted!r} is not a {what} of the file.{hint}")


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Libraries meet a damaged file with all sorts of exceptions."""
    try:
        yield
    except (UnicodeError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(f"The file cannot be read as {kind}: {tidy(error):.200}") from error
