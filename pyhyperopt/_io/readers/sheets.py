"""From the cells of a table that people have laid out and typed to a Dataset."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from pyhyperopt._io.readers import layout
from pyhyperopt._io.readers.cells import Column, labels
from pyhyperopt._io.readers.dataset import Dataset, Roles, assemble, column_names
from pyhyperopt._io.readers.request import Request, tidy

PANDAS_INDEX = re.compile(r"Unnamed: 0(\.\d+)?")


@dataclass
class Sheet:
    """Indexed by row number and place. `written` gives places as the file has them."""

    header: list[str]
    body: pd.DataFrame
    written: Callable[[list[int]], pd.DataFrame]
    decimal: str | None
    point_is_usual: bool = True


def _row_labels(body: pd.DataFrame, header: dict[int, str]) -> list[int]:
    """Leading columns without a name that tell the rows apart, as pandas and R write them."""
    places: list[int] = []
    for place, name in header.items():
        cells = body[place]
        measured = cells.dtype.kind == "f" and (cells.dropna() % 1 != 0).any()
        if (name and not PANDAS_INDEX.fullmatch(name)) or measured or (not name and places):
            break
        if cells.is_unique or (cells.iloc[0] in (0, "0") and cells.nunique() > len(cells) / 4):
            places.append(place)
    return places if any(header.values()) else []


def read_sheet(sheet: Sheet, request: Request) -> Dataset:
    body, used = sheet.body, sheet.body.notna().any()
    header = {
        place: name
        for place, name in enumerate(sheet.header)
        if name or (used[place] and any(map(tidy, body[place].dropna())))
    }
    names = column_names(header, request)
    place_of = dict(zip(names, header, strict=True))
    roles = Roles(names, request)
    for name in [names[list(header).index(place)] for place in _row_labels(body, header)]:
        if name in roles.features:
            roles.features.remove(name)
            request.notes.append(f"Left out {name!r}: it only labels the rows.")

    def written(wanted: list[str]) -> pd.DataFrame:
        places = [place_of[name] for name in wanted]
        return sheet.written(places).loc[body.index, places].set_axis(wanted, axis=1)

    table = body[list(header)].set_axis(names, axis=1)[roles.used]
    read = {}
    if roles.labels:
        for name, cells in written(roles.labels).items():
            read[name] = labels(cells, request, as_given=name in roles.categorical)
    for name, dtype in table.dtypes.items():
        if name not in read and dtype.kind not in "fiumM":
            cells, mark = table[name], sheet.decimal
            if not mark and sheet.point_is_usual and not any("," in str(cell) for cell in cells):
                mark = "."
            read[name] = Column(cells, request).read(mark)
    table = pd.concat([table.drop(columns=list(read)), pd.DataFrame(read)], axis=1)[roles.used]
    if len(sums := layout.rows_of_sums(table)):
        request.left_out(sums, "the sums of the rows above")
        table, body = table.drop(index=sums), body.drop(index=sums)
    return assemble(table, roles, request, written)
