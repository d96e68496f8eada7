"""Grids of cells: CSV, read by pandas, and Excel, read by calamine."""

import csv
import io
import re
import warnings
from collections import Counter
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pyhyperopt._io.readers import layout
from pyhyperopt._io.readers.cells import amount, decimal_mark
from pyhyperopt._io.readers.request import Contents, Request, column_names, find, parsing, tidy

SEPARATORS, SNIFFED_BYTES = {"tab": "\t", "\\t": "\t", "space": " "}, 100_000
USUAL_GAPS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A"]  # for speed
NO_MARK = "\x01"  # as a decimal mark, it leaves all but whole numbers as text
GROUPED = re.compile(r"(?ms)(?=.*^-?[1-9]\d{0,2}\.\d{3}$).*^-?\d{2,3}$")  # 1.200 beside 950


def _spaced(content: bytes) -> bytes:
    return b"\n".join(line.strip() for line in content.replace(b"\t", b" ").split(b"\n"))


def _records(stream: io.BytesIO, sep: str, quote: str) -> Any:
    lines = map(bytes.decode, stream)
    return csv.reader(lines, delimiter=sep, quotechar=quote, skipinitialspace=True)


def _dialect(content: bytes, given: str | None) -> tuple[str, str]:
    """The mark that gives most rows one length, and the quote. Text has spaces too."""
    sample = b"".join((stream := io.BytesIO(content)).readlines(SNIFFED_BYTES))
    sample += b"".join(islice(stream, 3))
    single = b'"' not in sample and re.search(rb"(?m)(^|[,;\t|] ?)'[^'\n]*'([,;\t|]|$)", sample)
    quote = "'" if single else '"'

    def fit(sep: str) -> float:
        rows = _records(io.BytesIO(_spaced(sample) if sep == " " else sample), sep, quote)
        lengths = Counter(len(row) for row in rows if any(row))
        share = max((lengths[n] for n in lengths if n > 1), default=0) / max(1, lengths.total())
        return share / 2 if sep == " " and share < 1 else share

    marks = ";|, \t" if re.search(rb"\d  +[-.\d]", sample) else "\t;|, "  # aligned, or not
    sep = max(marks, key=fit) if given is None else SEPARATORS.get(given, given)
    if len(sep.encode()) != 1 or sep in '"\r\n':
        raise ValueError(f"sep={sep!r} cannot part cells. Use one such as ';' or 'tab'.")
    return sep, quote


def _ragged(row: int, found: int, expected: int, remedy: str = "sep=';'") -> ValueError:
    remedy = "pad_rows=True if its last cells are gaps" if found < expected else remedy
    remedy += f", or header_row={row} if it holds the names" if row <= 10 else ""
    return ValueError(
        f"Row {row} has {found} cells, but the table has {expected} columns. Correct it (a cell "
        f"that holds the separator needs quotes), or pass skip_rows={row}, or {remedy}."
    )


def _check_quotes(body: pd.DataFrame, sep: str, width: int) -> None:
    """A stray quote makes one cell of all the rows up to the next quote."""
    for _, cells in body.select_dtypes(exclude="number").items():
        for row, cell in cells[cells.astype(str).str.contains("\n", regex=False)].items():
            first, *middle, last = (line.count(sep) for line in cell.split("\n"))
            if {first + last, *middle} == {width - 1}:
                raise ValueError(f"A quote in row {row} is left open. Close or remove it.")


def _completed(header: list[str], below: layout.Head, quoted: bool, request: Request) -> list[str]:
    """A header with one name too few: R gives none to its row names, and some none to the class."""
    if (last := f"column{len(header) + 1}") in (request.target, request.group, *request.ignore):
        return [*header, ""]
    cells = [row[0] for row in below.values()]
    named = quoted or not any(map(amount, cells)) or cells == [*map(str, range(1, len(cells) + 1))]
    if request.transpose or (named and len(set(cells)) == len(cells)):
        return ["", *header]
    raise _ragged(min(below), len(header) + 1, len(header), f"target={last!r} if it is the last")


def read_csv(content: bytes, request: Request) -> Contents:
    csv.field_size_limit(2**31 - 1)
    sep, quote = _dialect(content := request.utf8(content), request.sep)
    content = _spaced(content) if sep == " " else content
    head = layout.head_of(_records(io.BytesIO(content), sep, quote), request)
    if max(map(len, head.values()), default=0) == 1 and not request.beside:
        raise ValueError("The file has one column. Name the mark between cells, as in sep=';'.")
    header_row = layout.find_header(head, request)
    below = {number: row for number, row in head.items() if number > header_row}
    header = head[header_row] if header_row else [""] * len(below[min(below)])
    list(islice(records := _records(stream := io.BytesIO(content), sep, quote), header_row))
    start = stream.tell()
    if below and all(len(row) == len(header) + 1 and row[-1] for row in below.values()):
        header = _completed(header, below, content.startswith(b'"', start), request)
    if request.target is not None and not (request.transpose or request.labels):  # a slip is quick
        find("target", request.target, column_names(dict(enumerate(header)), Request("")))
    shown = list(islice(zip_longest(*below.values(), fillvalue=""), layout.SAMPLED_COLUMNS))
    mark = request.decimal or decimal_mark(cell for column in shown for cell in column)
    pointed = sep == "," or not (sep == ";" or any(GROUPED.match("\n".join(c)) for c in shown))
    decimal = mark or ("." if pointed else NO_MARK)

    def parse(gaps: list[str], **how: Any) -> pd.DataFrame:
        stream.seek(start)
        cells = pd.read_csv(
            stream, sep=sep, quotechar=quote, skipinitialspace=True, names=range(width),
            skip_blank_lines=False, keep_default_na=False, na_values=gaps,
            decimal=NO_MARK if decimal == sep else decimal, **how,
        )  # fmt: skip
        cells = cells.copy() if width > layout.SAMPLED_COLUMNS else cells  # into fewer blocks
        return cells.set_axis(range(header_row + 1, header_row + 1 + len(cells)))

    def lengths() -> pd.Series:
        return pd.Series([0, *map(len, _records(io.BytesIO(content), sep, quote))])

    width = max(len(header), len(next(records, [])))  # or pandas takes surplus cells for an index
    with parsing("CSV (is a quote left open?)"):
        try:
            with warnings.catch_warnings(action="error", category=pd.errors.DtypeWarning):
                body = parse(USUAL_GAPS, low_memory=width <= layout.SAMPLED_COLUMNS)
        except pd.errors.DtypeWarning, pd.errors.ParserError:  # text far down, or a long row
            width = max(width, lengths().max())
            body = parse(USUAL_GAPS, low_memory=False)
    if quoted := quote.encode() in content:
        _check_quotes(body, sep, len(header))
    n_separators, body = (width - 1) * len(body), layout.data_rows(body, header, request)
    if len(long := body.iloc[:, len(header) :].dropna(how="all")):
        raise _ragged(long.index[0], lengths()[long.index[0]], len(header))
    needed = max((place + 1 for place, name in enumerate(header) if name), default=len(header))
    in_doubt = not request.pad_rows and body[needed - 1].isna().any()
    if in_doubt and (quoted or sep == " " or content.count(sep.encode(), start) != n_separators):
        for row, length in lengths()[body.index].loc[lambda each: each < needed].items():
            raise _ragged(row, length, needed)
    found = layout.named(header, body, lambda at: parse([""], dtype=object, usecols=at), request)
    return replace(found, decimal=mark, point_is_usual=pointed)


def _cells(book: CalamineWorkbook, name: str) -> np.ndarray:
    """Each cell of a merged range has its value, but for a title that spans its row."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    cells = np.array(sheet.to_python(skip_empty_area=False) or [[]], object)
    is_whole = np.frompyfunc(lambda x: type(x) is float and x.is_integer() and abs(x) < 2**53, 1, 1)
    whole = is_whole(cells).astype(bool)
    cells[whole] = cells[whole].astype(np.int64)
    cells[cells == ""] = None
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        block = cells[top : bottom + 1, left : right + 1]
        if block.size and (left == right or pd.notna(cells[top]).sum() > 1):
            block[:] = block[0, 0]
    return cells


def read_excel(content: bytes, request: Request) -> Contents:
    with parsing("Excel"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tabs = {tidy(e.name): e for e in book.sheets_metadata if e.typ == SheetTypeEnum.WorkSheet}
    names = [name for name, tab in tabs.items() if tab.visible == SheetVisibleEnum.Visible]
    names = names if request.sheet is None else [find("sheet", request.sheet, tabs, "sheet")]
    with parsing("Excel"):
        sheets = {name: _cells(book, tabs[name].name) for name in names}
    heads = {name: layout.head_of(rows, request) for name, rows in sheets.items()}
    filled, wanted = [e for e in names if heads[e]] or names[:1], tidy(request.target) or None
    places = ((name, at) for name in filled for at, row in heads[name].items() if wanted in row)
    names = list({name for name, at in places if layout.names_columns(heads[name], at)}) or filled
    if len(names) != 1:
        raise ValueError(f"Choose one of {list(tabs)}, as in sheet={min(names, default='')!r}.")
    if len(filled) > 1:
        request.notes.append(f"Read the sheet {names[0]!r}, the only one with the target.")
    rows, head = sheets[names[0]], heads[names[0]]
    header = head.get(header_row := layout.find_header(head, request), [""] * rows.shape[1])
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object).iloc[header_row:]
    body = layout.data_rows(cells.infer_objects(), header, request).infer_objects()
    mark = request.decimal or decimal_mark(rows[header_row:][: layout.HEAD_ROWS].ravel())
    return replace(layout.named(header, body, lambda _: cells, request), decimal=mark)
