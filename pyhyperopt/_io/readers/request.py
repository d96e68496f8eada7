"""What every reader is given, and what it returns."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd

from pyhyperopt._util import checks
from pyhyperopt._util.text import listing


def _listed(given: Any) -> list[Any]:
    return list(given) if pd.api.types.is_list_like(given) else [] if given is None else [given]


@dataclass
class Request:
    """The arguments of `read_table`. `beside` is true for a second file, of labels or costs."""

    path: Any
    target: str | None = None
    group: str | None = None
    sample_weight: str | None = None
    ignore: Any = ()
    categorical: Any = ()
    missing: Any = ()
    format: str | None = None
    encoding: str = "utf-8"
    sep: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    header_row: int | None = None
    skip_rows: Any = ()
    pad_rows: bool = False
    sheet: str | None = None
    matrix: str | None = None
    transpose: bool = False
    labels: Any = None
    beside: bool = False
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.path = Path(self.path).expanduser()
        self.ignore, self.categorical = _listed(self.ignore), _listed(self.categorical)
        self.missing = {str(mark).strip() for mark in _listed(self.missing)}
        self.skip_rows = [checks.whole("skip_rows", row) for row in _listed(self.skip_rows)]
        checks.one_of("decimal", self.decimal, (".", ",", None))
        checks.one_of("date_order", self.date_order, ("dmy", "mdy", None))
        checks.whole("header_row", 0 if self.header_row is None else self.header_row, 0)
        for name in ("pad_rows", "transpose"):
            checks.flag(name, getattr(self, name))

    def utf8(self, content: bytes) -> bytes:
        """With one kind of line end, and no byte-order mark."""
        with suppress(LookupError, UnicodeError):
            if self.encoding != "utf-8" or not content.isascii():
                content = content.decode(self.encoding).removeprefix("\ufeff").encode()
            if b"\0" not in content:
                return re.sub(rb"\r\n?", b"\n", content) if b"\r" in content else content
        raise ValueError(
            f"{self.path.name!r} is not {self.encoding} text, or has NUL bytes. Name its encoding, "
            "such as encoding='cp1252' (Excel on Windows) or encoding='utf-16', or its format=."
        )

    def left_out(self, rows: Any, why: str) -> None:
        which = f"row {rows[0]}" if len(rows) == 1 else f"{len(rows):,} rows ({listing(rows, 5)})"
        self.notes += [f"Left out {which}: {why}."] if len(rows) else []


def tidy(name: Any) -> str:
    """A cell as one line of text, without stray spaces, and with one spelling of each accent."""
    is_gap = name is None or name is pd.NA or name != name
    return "" if is_gap else " ".join(normalize("NFC", str(name)).split())


def find(argument: str, wanted: Any, names: Collection[str], what: str = "column") -> str:
    if (name := tidy(wanted)) in names:
        return name
    if len(alike := [each for each in names if each.casefold() == name.casefold()]) == 1:
        return alike[0]
    hint = checks.suggestion(name, names) or f" It has {listing(list(map(repr, names)), 12)}."
    raise ValueError(f"{argument}={wanted!r} is not a {what} of the file.{hint}")


@contextmanager
def parsing(kind: str, install: str = "") -> Iterator[None]:
    """Libraries meet a damaged file with all sorts of exceptions, and Rust's with a panic."""
    try:
        yield
    except MemoryError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:
        if install and isinstance(error, ImportError):
            raise ImportError(f"Reading {kind} needs another library. {install}") from error
        cause = f"The file cannot be read as {kind}: {tidy(error).rstrip('.'):.200}."
        raise ValueError(f"{cause} If it is something else, say so, as in format='csv'.") from error


@dataclass
class Contents:
    table: pd.DataFrame  # indexed by row number; columns of text are yet to be read
    target: str | None = None  # the usual one
    aside: dict[str, str] = field(default_factory=dict)  # columns that are no features, and why
    written: Callable[[list[str]], pd.DataFrame] | None = None  # if `table` has lost the spelling
    sparse: Any = None  # further columns, which come first
    sparse_names: list[str] = field(default_factory=list)
    decimal: str | None = None  # the mark that the file shows
    point_is_usual: bool = True

    @property
    def names(self) -> list[str]:
        return [*self.sparse_names, *self.table.columns.tolist()]

    def sparse_block(self, wanted: list[str]) -> Any:
        return self.sparse[:, pd.Index(self.sparse_names).get_indexer(wanted)]

    def columns(self, wanted: list[str]) -> pd.DataFrame:
        if not (inside := list(set(wanted).intersection(self.sparse_names))):
            return self.table[wanted]
        block = pd.DataFrame(self.sparse_block(inside).toarray(), self.table.index, inside)
        return pd.concat([block, self.table], axis=1)[wanted]

    def as_written(self, wanted: list[str]) -> pd.DataFrame:
        return (self.written or self.columns)(wanted)


def column_names(header: dict[int, str], request: Request) -> list[str]:
    """From the header's cells by place. No two are the same and none is empty."""
    names = pd.Series([name or f"column{at + 1}" for at, name in header.items()], dtype=object)
    if (again := names[names.duplicated()]).empty:
        return list(names)
    for wanted in (request.target, request.group, request.sample_weight):
        if tidy(wanted).casefold() in set(again.str.casefold()):
            raise ValueError(f"Several columns are named {wanted!r}. Rename all but one.")
    names.update(again + again.groupby(again).cumcount().map(lambda copy: f" ({copy + 2})"))
    request.notes.append(f"Numbered {len(again)} repeated name(s), such as {again.iloc[0]!r}.")
    return column_names(dict(enumerate(names)), request)
