"""CSV and TSV files."""

from __future__ import annotations

import csv
import re
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any, TextIO

import pandas as pd

from pyhyperopt._io.readers import layout
from pyhyperopt._io.readers.amounts import amount, decimal_mark
from pyhyperopt._io.readers.dataset import Dataset
from pyhyperopt._io.readers.request import Request, parsing
from pyhyperopt._io.readers.sheets import Sheet, read_sheet

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
SNIFFED_CHARACTERS = 50_000
MOST_TITLE_ROWS = 10
NO_MARK = "\x01"  # as a decimal mark, it leaves all but whole numbers as text


def _dialect(content: bytes, request: Request) -> dict[str, Any]:
    import clevercsv

    sample = request.text(content).read(SNIFFED_CHARACTERS)
    if "\0" in sample:
        raise ValueError(
            "The file has NUL bytes, so it is damaged or not text. If it is UTF-16, pass "
            "encoding='utf-16'."
        )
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
    if row <= MOST_TITLE_ROWS:
        remedy += f", or header_row={row} if it holds the names"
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


def _are_row_names(cells: list[str], text: TextIO, header_row: int) -> bool:
    """R quotes them or counts from 1. Other numbers there mean that the rows have slipped."""
    quoted = next(islice(text, header_row, None), "").startswith('"')
    counted = cells == [str(number) for number in range(1, len(cells) + 1)]
    return len(set(cells)) == len(cells) and (quoted or counted or not any(map(amount, cells)))


def _may_be_grouped(cells: tuple[str, ...]) -> bool:
    """Whether numbers such as 1.200 stand beside ones such as 950."""
    return any(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in cells) and any(
        re.fullmatch(r"-?\d{2,3}", cell) for cell in cells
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
        if not _are_row_names([row[0] for row in below], request.text(content), header_row):
            raise _ragged(header_row + 1, len(header) + 1, len(header))
        header = ["", *header]  # R gives its row names no heading
    sample = [row[: layout.SAMPLED_COLUMNS] for row in below]
    mark = request.decimal or decimal_mark(cell for row in sample for cell in row)
    point_is_usual = dialect["delimiter"] == "," or not (
        dialect["delimiter"] == ";" or any(map(_may_be_grouped, zip_longest(*sample, fillvalue="")))
    )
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

    dataset = read_sheet(Sheet(header, body, written, mark, point_is_usual), request)
    return replace(dataset, separator=";" if mark == "," or dialect["delimiter"] == ";" else ",")
