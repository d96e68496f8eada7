"""A second file, which says something of each row or column of the first."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pyhyperopt._io.readers.amounts import is_number
from pyhyperopt._io.readers.cells import is_text
from pyhyperopt._io.readers.contents import Contents, column_names
from pyhyperopt._io.readers.formats import load
from pyhyperopt._io.readers.request import Request, tidy


def load_beside(path: Any, encoding: str, lacks_header: Callable[[Contents], bool]) -> Contents:
    request = Request(Path(path).expanduser(), encoding=encoding, beside=True)
    try:
        found = load(request)
        return load(replace(request, header_row=0)) if lacks_header(found) else found
    except ValueError as error:  # the arguments that it goes on to name are the first file's
        cause = str(error).split(". ")[0].rstrip(".")
        raise ValueError(f"In {request.path.name!r}: {cause}.") from error


def _texts(contents: Contents, names: list[str]) -> pd.DataFrame:
    return contents.as_written(names).astype(object).map(tidy)


def with_labels(main: Contents, request: Request) -> Contents:
    """Rows are paired by a column of both files, by the names in the first, or else by order."""
    own = main.names[0]
    samples, file = _texts(main, [own])[own], Path(request.labels).name

    def lacks_header(side: Contents) -> bool:
        if len(side.names) > 1:
            return bool(samples.isin(side.names).any()) and own not in side.names
        return is_number(name := side.names[0]) or name in _texts(side, [name]).to_numpy()

    side = load_beside(request.labels, request.encoding, lacks_header)
    texts = _texts(side, side.names)
    roles = (request.target, request.sample_weight)
    keys = [name for name in texts if name not in roles and 2 * texts[name].nunique() > len(texts)]
    keys = keys if len(side.names) > 1 else []
    # An unnamed index only counts each file's rows, so any other column goes first.
    if shared := sorted((name for name in keys if name in main.names), key=side.aside.__contains__):
        own, keys, samples = shared[0], shared[:1], _texts(main, shared[:1])[shared[0]]
    worded = own in main.aside or is_text(main.columns([own])[own].dtype)
    headed = (worded or main.written) and request.header_row != 0
    if keys and (shared or headed or samples.isin(texts[keys[0]]).all()):
        key = max(keys, key=lambda name: samples.isin(texts[name]).sum())
        texts = texts[texts[key].isin(samples) & (texts[key] != "")].drop_duplicates()
        if texts.empty or not (shared or worded or len(texts) == len(samples)):
            raise ValueError(
                f"{file!r} does not name the samples, such as {samples.iloc[0]!r}. Give the column "
                "of their names the same heading in both files."
            )
        if (twice := texts[key].duplicated()).any():
            raise ValueError(f"{file!r} names {texts[key][twice].iloc[0]!r} twice. Keep one row.")
        texts = texts.set_index(key).reindex(samples)
        main.aside.setdefault(own, "it pairs the rows with their labels")
    elif len(texts) == len(samples):
        request.notes.append(f"Paired the rows with those of {file!r} by their order.")
    else:
        raise ValueError(f"{file!r} has {len(texts):,} labels for {len(samples):,} rows.")
    texts = texts.drop(columns=list(side.aside), errors="ignore").set_axis(main.table.index)
    names = column_names(dict(enumerate([*main.names, *texts])), request)[len(main.names) :]
    texts = texts.set_axis(names, axis=1).where(texts.to_numpy() != "")

    def written(wanted: list[str]) -> pd.DataFrame:
        cells = main.as_written([name for name in wanted if name not in names])
        return pd.concat([cells, texts], axis=1)[wanted]

    table = pd.concat([main.table, texts], axis=1)
    aside = main.aside | dict.fromkeys(names, f"it is in {file!r}")
    target = names[0] if len(names) == 1 else None
    return replace(main, table=table, target=target, aside=aside, written=written)
