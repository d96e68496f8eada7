"""What the caller of `read_table` asked for, and what the readers have to say about it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from pandas import NA

from pyhyperopt._util import checks
from pyhyperopt._util.text import listing


@dataclass
class Request:
    """The arguments of `read_table`. `beside` is true for a second file, of labels or costs."""

    path: Any
    target: str | None = None
    group: str | None = None
    sample_weight: str | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    missing: Collection[str] = ()
    format: str | None = None
    encoding: str = "utf-8"
    sep: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    header_row: int | None = None
    skip_rows: Sequence[int] = ()
    pad_rows: bool = False
    sheet: str | None = None
    matrix: str | None = None
    transpose: bool = False
    labels: Any = None
    beside: bool = False
    notes: list[str] = field(default_factory=list)

    def utf8(self, content: bytes) -> bytes:
        """With one kind of line end, and no byte-order mark."""
        try:
            if self.encoding != "utf-8" or not content.isascii():
                content = content.decode(self.encoding).removeprefix("\ufeff").encode()
        except LookupError, UnicodeError:
            raise ValueError(
                f"{self.path.name!r} is not {self.encoding} text. Name its encoding, such as "
                "encoding='cp1252' (Excel on Windows) or encoding='utf-16', or save it as UTF-8."
            ) from None
        if b"\0" in content:
            raise ValueError(
                "The file has NUL bytes, so it is damaged or not text. Pass encoding='utf-16' if "
                "it is that, or name its format, as in format='xlsx'."
            )
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return content

    def left_out(self, rows: Sequence[int], why: str) -> None:
        if len(rows) == 1:
            self.notes.append(f"Left out row {rows[0]}: {why}.")
        elif len(rows):
            self.notes.append(f"Left out {len(rows):,} rows ({listing(list(rows), 5)}): {why}.")


def tidy(name: Any) -> str:
    """A cell as one line of text, without stray spaces, and with one spelling of each accent."""
    return (
        ""
        if name is None or name is NA or name != name
        else " ".join(normalize("NFC", str(name)).split())
    )


def find(argument: str, wanted: Any, names: Collection[str], what: str = "column") -> str:
    if (name := tidy(wanted)) in names:
        return name
    if len(alike := [each for each in names if each.casefold() == name.casefold()]) == 1:
        return alike[0]
    hint = checks.suggestion(name, names) or f" It has {listing(list(map(repr, names)), 12)}."
    raise ValueError(f"{argument}={wanted!r} is not a {what} of the file.{hint}")


@contextmanager
def parsing(kind: str, extra: str = "") -> Iterator[None]:
    """Libraries meet a damaged file with all sorts of exceptions, and Rust's with a panic."""
    try:
        yield
    except MemoryError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:
        if extra and isinstance(error, ImportError):
            hint = f"Run: pip install 'pyhyperopt[{extra}]'"
            raise ImportError(f"Reading {kind} needs {error.name}. {hint}") from error
        raise ValueError(
            f"The file cannot be read as {kind}: {tidy(error).rstrip('.'):.200}. If it is in "
            "another format, name that, as in format='csv'."
        ) from error
