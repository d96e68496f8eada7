"""CSV, TSV and xlsx files: tables that people lay out and type."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pandas as pd

from pyhyperopt._readers import layout
from pyhyperopt._readers.cells import Column, decimal_mark, labels
from pyhyperopt._readers.dataset import Dataset, Roles, assemble
from pyhyperopt._readers.request import Request, find, parsing, tidy

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
SNIFFED_CHARACTERS = 50_000
NO_MARK = "\x01"  # as a decimal mark, it leaves all but whole numbers as text
PANDAS_INDEX = re.compile(r"Unnamed: 0(\.\d+)?")


@dataclass
class Sheet:
    """Indexed by row number and place. `written` gives places as the file has them."""

    header: list[str]
    body: pd.DataFrame
    written: Callable[[list[int]], pd.DataFrame]
    decimal: str | None
    point_is_usual: bool = True


def _usual_mark(head: layout.Head, header_row: int, request: Request) -> str | None:
    rows = (row[: layout.SAMPLED_COLUMNS] for number, row in head.items() if number > header_row)
    return request.decimal or decimal_mark(cell for row in rows for cell in row)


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


def _dataset(sheet: Sheet, request: Request) -> Dataset:
    body, used = sheet.body, sheet.body.notna().any()
    header = {
        place: name
        for place, name in enumerate(sheet.header)
        if name or (used[place] and any(map(tidy, body[place].dropna())))
    }
    names = layout.column_names(header, request)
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
        gaps = {"", *request.missing}
        read = {name: labels(cells, gaps) for name, cells in written(roles.labels).items()}
    for name, dtype in table.dtypes.items():
        if name not in read and dtype.kind not in "fiuM":
            cells, mark = table[name], sheet.decimal
            if not mark and sheet.point_is_usual and not any("," in str(cell) for cell in cells):
                mark = "."
            read[name] = Column(cells, request).read(mark)
    table = pd.concat([table.drop(columns=list(read)), pd.DataFrame(read)], axis=1)[roles.used]
    if layout.ends_in_sums(table):
        request.left_out([table.index[-1]], "the sums of the rows above")
        table, body = table.iloc[:-1], body.iloc[:-1]
    return assemble(table, roles, request, written)


def _dialect(content: bytes, request: Request) -> dict[str, Any]:
    import clevercsv

    sample = request.text(content).read(SNIFFED_CHARACTERS)
    if "\0" in sample:
        raise UnicodeError
    if request.sep is not None:
        sep, quote = SEPARATORS.get(request.sep, request.sep), '"'
        if len(sep.encode()) != 1 or sep in '"\r\n':
            raise ValueError(f"sep={sep!r} cannot part cells. Use one such as ';' or 'tab'.")
    else:
        lines = [line for line in sample.split("\n") if line.strip()][: layout.HEAD_ROWS]
        found = clevercsv.Sniffer().sniff("\n".join(lines), list(",;\t| ")) if lines else None
        sep = (found and found.delimiter) or ","
        quote = "'" if found and found.quotechar == "'" and '"' not in sample else '"'
    return {"delimiter": sep, "quotechar": quote, "skipinitialspace": True}


def _ragged(row: int, found: int, expected: int) -> ValueError:
    remedy = "pad_rows=True if its last cells are gaps" if found < expected else "sep=';'"
    return ValueError(
        f"Row {row} has {found} cells, but the table has {expected} columns. Correct it (a cell "
        f"that holds the separator needs quotes), or pass skip_rows={row}, or {remedy}."
    )


def _check_quotes(body: pd.DataFrame, separator: str, width: int) -> None:
    """A stray quote makes one cell of all the rows up to the next quote."""
    for _, cells in body.select_dtypes(exclude="number").items():
        for cell in cells.unique():
            if isinstance(cell, str) and "\n" in cell:
                first, *rest = (line.count(separator) for line in cell.split("\n"))
                if first + rest[-1] == width - 1 and set(rest[:-1]) == {width - 1}:
                    raise ValueError(
                        f"A quote in row {(cells == cell).idxmax()} is left open and swallows the "
                        f"next {len(rest)} rows. Close or remove it."
                    )


def read_csv(content: bytes, request: Request) -> Dataset:
    dialect = _dialect(content, request)

    def records() -> Any:
        return csv.reader(request.text(content), **dialect)

    with parsing("CSV (is a quote left open?)"):
        head = layout.head_of(records(), request)
    if head and max(map(len, head.values())) == 1:
        raise ValueError(
            "The file has only one column. Name the mark between its cells, as in sep=';'."
        )
    header_row = layout.find_header(head, request)
    below = [row for number, row in head.items() if number > header_row]
    if not below:
        raise ValueError(f"The file has no rows of data below its header, row {header_row}.")
    header = head[header_row] if header_row else [""] * len(below[0])
    if all(len(row) == len(header) + 1 and row[-1] for row in below):
        if len({row[0] for row in below}) < len(below):
            raise _ragged(header_row + 1, len(header) + 1, len(header))
        header = ["", *header]  # R gives its row names no heading
    mark = _usual_mark(head, header_row, request)
    point_is_usual = dialect["delimiter"] != ";"
    quick_mark = mark or ("." if point_is_usual else NO_MARK)

    def parse(width: int, **how: Any) -> pd.DataFrame:
        text = request.text(content)
        for _ in islice(csv.reader(text, **dialect), header_row):
            pass
        cells = pd.read_csv(
            text, names=range(width), skip_blank_lines=False, keep_default_na=False,
            na_values=[""], low_memory=False, **dialect, **how,
        )  # fmt: skip
        cells = cells.copy()  # joins a block for each column into a few, which wide tables need
        return cells.set_axis(range(header_row + 1, header_row + 1 + len(cells)))

    def lengths() -> pd.Series:
        counts = [len(record) for record in records()]
        return pd.Series(counts, range(1, len(counts) + 1))

    # pandas would take the surplus cells of a long first row for an index
    width = max(len(header), *map(len, islice(records(), header_row, header_row + 2)))
    decimal = NO_MARK if quick_mark == dialect["delimiter"] else quick_mark
    with parsing("CSV (is a quote left open?)"):
        try:
            body = parse(width, decimal=decimal)
        except pd.errors.ParserError:  # a long row, to be named below unless it is not data
            body = parse(width := int(lengths().max()), decimal=decimal)
    _check_quotes(body, dialect["delimiter"], len(header))
    body = layout.data_rows(body, header, request)
    if len(long := body.iloc[:, len(header) :].dropna(how="all")):
        raise _ragged(long.index[0], lengths()[long.index[0]], len(header))
    needed = max((place + 1 for place, name in enumerate(header) if name), default=len(header))
    if not request.pad_rows and body[needed - 1].isna().any():
        counts = lengths()[body.index]
        if len(short := counts[counts < needed]):
            raise _ragged(short.index[0], short.iloc[0], needed)

    def written(places: list[int]) -> pd.DataFrame:
        return parse(width, dtype=dict.fromkeys(places, object))

    dataset = _dataset(Sheet(header, body, written, mark, point_is_usual), request)
    return replace(dataset, _separator=dialect["delimiter"])


def _sheets(content: bytes, request: Request) -> dict[str, list[tuple[Any, ...]]]:
    """The rows of the sheet that was asked for, or else of each visible one."""
    try:
        import openpyxl
    except ImportError:
        raise ImportError(
            "Reading xlsx needs openpyxl. Run: pip install 'pyhyperopt[excel]'"
        ) from None

    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        with parsing("xlsx"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = {tidy(sheet.title): sheet for sheet in book.worksheets}
        if request.sheet is None:
            names = [name for name, sheet in sheets.items() if sheet.sheet_state == "visible"]
        else:
            names = [find("sheet", request.sheet, list(sheets), "sheet")]
        with parsing("xlsx"):
            for name in names:
                sheets[name].reset_dimensions()  # some programs write wrong ones
            return {name: list(sheets[name].values) for name in names}


def _choose_sheet(heads: dict[str, layout.Head], request: Request) -> str:
    filled = [name for name, head in heads.items() if head] or list(heads)[:1]
    if len(filled) == 1:
        return filled[0]

    def has_target(head: layout.Head) -> bool:
        return any(
            tidy(request.target) in row and layout.names_columns(row, rows[at + 1 :], None)
            for rows in [list(head.values())]
            for at, row in enumerate(rows)
        )

    holding = [name for name in filled if request.target and has_target(heads[name])]
    if len(holding) != 1:
        names = holding or filled
        raise ValueError(
            f"The file has the sheets {', '.join(map(repr, names))}. Choose one, as in "
            f"sheet={next(iter(names), '')!r}."
        )
    request.notes.append(f"Read the sheet {holding[0]!r}, the only one with the target.")
    return holding[0]


def read_xlsx(content: bytes, request: Request) -> Dataset:
    sheets = _sheets(content, request)
    heads = {name: layout.head_of(rows, request) for name, rows in sheets.items()}
    name = _choose_sheet(heads, request)
    rows, head = sheets[name], heads[name]
    header_row = layout.find_header(head, request)
    width = max(map(len, rows))
    rows = [(*row, *[None] * (width - len(row))) for row in rows]
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object).iloc[header_row:]
    header = head.get(header_row, [])
    header = header + [""] * (cells.shape[1] - len(header))
    body = layout.data_rows(cells, header, request).infer_objects()
    typed = (cell for row in rows[header_row:][: layout.HEAD_ROWS] for cell in row)
    mark = request.decimal or decimal_mark(typed)
    return _dataset(Sheet(header, body, lambda places: cells, mark), request)
