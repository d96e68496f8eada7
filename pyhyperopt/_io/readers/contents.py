"""What every reader returns: named columns, before any has a part to play."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from pyhyperopt._io.readers.request import Request, tidy


@dataclass
class Contents:
    table: pd.DataFrame  # indexed by row number; columns of text are yet to be read
    target: str | None = None  # the usual one
    weights: str | None = None
    aside: dict[str, str] = field(default_factory=dict)  # columns that are no features, and why
    written: Callable[[list[str]], pd.DataFrame] | None = None  # if `table` has lost the spelling
    sparse: Any = None  # further columns, which come first
    sparse_names: list[str] = field(default_factory=list)
    decimal: str | None = None  # the mark that the file shows
    point_is_usual: bool = True
    separator: str = ","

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
    given = [name or f"column{place + 1}" for place, name in header.items()]
    counts = Counter(given)
    repeated = {name.casefold() for name, count in counts.items() if count > 1}
    for wanted in (request.target, request.group, request.sample_weight):
        if tidy(wanted).casefold() in repeated:
            raise ValueError(f"Several columns are named {wanted!r}. Rename all but one.")
    names: dict[str, None] = {}
    copies = dict.fromkeys(given, 1)
    for name in given:
        unique = name
        while unique in names or (unique != name and unique in counts):
            copies[name] += 1
            unique = f"{name} ({copies[name]})"
        names[unique] = None
    if made := [name for name in names if name not in counts]:
        request.notes.append(f"Numbered {len(made)} repeated name(s), as in {made[0]!r}.")
    return list(names)


def transposed(contents: Contents, request: Request) -> Contents:
    """The first column gives the names, unless it holds data, and the header becomes "sample"."""
    first, ignored = contents.table.iloc[:, 0], list(map(tidy, request.ignore))
    numbered = first.dtype.kind in "iu" and first.is_unique and request.header_row != 0
    named = numbered or first.dtype.kind not in "fiu" or first.name in contents.aside
    samples = pd.Series(contents.names, range(1, len(contents.names) + 1), object)
    request.ignore = [name for name in ignored if name not in contents.names]
    samples = samples[~samples.isin([*ignored, first.name] if named else ignored)]
    header = map(tidy, first.tolist()) if named else [""] * len(first)
    *names, samples.name = column_names(dict(enumerate([*header, "sample"])), request)

    def turned(source: Callable[[list[str]], pd.DataFrame]) -> pd.DataFrame:
        cells = source(samples.tolist()).to_numpy().T
        return pd.concat([samples, pd.DataFrame(cells, samples.index, names, cells.dtype)], axis=1)

    return replace(
        contents,
        table=turned(contents.columns),
        aside={str(samples.name): ""},
        written=lambda wanted: turned(contents.as_written)[wanted],
    )
