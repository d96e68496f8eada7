"""A second file, which says something of each row or column of the first."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pyhyperopt._io.readers.amounts import is_number
from pyhyperopt._io.readers.contents import Contents, column_names
from pyhyperopt._io.readers.formats import load
from pyhyperopt._io.readers.request import Request, tidy


def load_beside(path: Any, encoding: str, lacks_header: Callable[[Contents], bool]) -> Contents:
    request = Request(Path(path).expanduser(), encoding=encoding, beside=True)
    try:
        found = load(request)
        return load(replace(request, header_row=0)) if lacks_header(found) else found
    except ValueError as error:  # the arguments that it goes on to name are the first file's
        raise ValueError(f"In {request.path.name!r}: {str(error).split('. ')[0]}.") from error


def _texts(contents: Contents, names: list[str]) -> pd.DataFrame:
    return contents.as_written(names).astype(object).fillna("").map(tidy)


def with_labels(main: Contents, request: Request) -> Contents:
    first = main.names[0]
    samples = _texts(main, [first])[first]
    named = first in main.aside or (first in main.unread and samples.is_unique)

    def lacks_header(side: Contents) -> bool:
        if len(side.names) > 1:
            return bool(samples.isin(side.names).any()) and first not in side.names
        return is_number(name := side.names[0]) or name in _texts(side, [name]).to_numpy()

    side = load_beside(request.labels, request.encoding, lacks_header)
    texts, file = _texts(side, side.names), Path(request.labels).name
    roles = {tidy(name) for name in (request.target, request.sample_weight)}
    keys = [name for name in side.names if len(side.names) > 1 and name not in roles]
    # Counting the rows of each file pairs nothing.
    keys = [
        key for key in keys if key not in side.aside or side.table[key].dtype.kind == "O"
    ] or keys
    shared = [key for key in keys if key in main.names and texts[key].is_unique]
    own = shared[0] if shared else first
    samples = _texts(main, [own])[own] if shared else samples
    key = max(shared[:1] or keys, key=lambda each: samples.isin(texts[each]).sum(), default=None)
    if (
        key
        and samples.isin(texts[key]).any()
        and (shared or named or samples.isin(texts[key]).all())
    ):
        texts = texts[texts[key].isin(samples) & (texts[key] != "")].drop_duplicates()
        if (twice := texts[key].duplicated()).any():
            raise ValueError(f"{file!r} names {texts[key][twice].iloc[0]!r} twice. Keep one row.")
        rows = pd.Series(texts.index, texts[key]).reindex(samples).fillna(-1).astype(int)
        main.aside.setdefault(own, "it pairs the rows with their labels")
    elif key and named and request.header_row != 0:
        raise ValueError(f"No column of {file!r} names the samples, such as {samples.iloc[0]!r}.")
    elif len(texts) == len(samples):
        rows, key = texts.index, None
        request.notes.append(f"Paired the rows with those of {file!r} by their order.")
    else:
        raise ValueError(f"{file!r} has {len(texts):,} labels for {len(samples):,} rows.")

    added = [name for name in side.names if name != key]
    names = column_names(dict(enumerate([*main.names, *added])), request)[-len(added) :]

    def paired(cells: pd.DataFrame) -> pd.DataFrame:
        return cells[added].reindex(rows).set_axis(main.table.index).set_axis(names, axis=1)

    def written(wanted: list[str]) -> pd.DataFrame:
        cells = main.as_written([name for name in wanted if name not in names])
        return pd.concat([cells, paired(side.as_written(added))], axis=1)[wanted]

    return replace(
        main,
        table=pd.concat([main.table, paired(side.table)], axis=1),
        target=names[0] if len(names) == 1 else None,
        aside=main.aside | dict.fromkeys(names, f"it is in {file!r}"),
        unread={*main.unread, *(a for a, b in zip(names, added, strict=True) if b in side.unread)},
        written=written,
    )
