"""Text with a mark between its cells, read by pandas."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections import Counter
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

import pandas as pd

from pyhyperopt._io.readers import layout
from pyhyperopt._io.readers.amounts import amount, decimal_mark
from pyhyperopt._io.readers.contents import Contents, column_names
from pyhyperopt._io.readers.request import Request, find, parsing

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
USUAL_GAPS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A"]  # for speed
SNIFFED_BYTES, MOST_TITLE_ROWS = 100_000, 10
NO_MARK = "\x01"  # as a decimal mark, it leaves all but whole numbers as text


def _spaced(content: bytes) -> bytes:
    return b"\n".join(line.strip() for line in content.replace(b"\t", b" ").split(b"\n"))


def _records(stream: io.BytesIO, sep: str, quote: str) -> Any:
    lines = map(bytes.decode, stream)
    return csv.reader(lines, delimiter=sep, quotechar=quote, skipinitialspace=True)


def _separator(sample: bytes, quote: str) -> str:
    """The mark that gives most rows one length. Spaces, which text has too, must fit them all."""

    def fit(sep: str) -> float:
        rows = _records(io.BytesIO(_spaced(sample) if sep == " " else sample), sep, quote)
        lengths = Counter(len(row) for row in rows if any(row))
        share = max((lengths[n] for n in lengths if n > 1), default=0) / max(1, lengths.total())
        return share / 2 if sep == " " and share < 1 else share

    aligned = re.search(rb"\d  +[-.\d]", sample)  # and perhaps with one tab before the class
    return max(";|, \t" if aligned else "\t;|, ", key=fit)


def _ragged(row: int, found: int, expected: int, remedy: str = "sep=';'") -> ValueError:
    remedy = "pad_rows=True if its last cells are gaps" if found < expected else remedy
    if row <= MOST_TITLE_ROWS:
        remedy += f", or header_row={row} if it holds the names"
    return ValueError(
        f"Row {row} has {found} cells, but the table has {expected} columns. Correct it (a cell "
        f"that holds the separator needs quotes), or pass skip_rows={row}, or {remedy}."
    )


def _check_quotes(body: pd.DataFrame, sep: str, width: int) -> None:
    """A stray quote makes one cell of all the rows up to the next quote."""
    for _, cells in body.select_dtypes(exclude="number").items():
        for cell in cells.unique().tolist():
            if isinstance(cell, str) and "\n" in cell:
                first, *rest = (line.count(sep) for line in cell.split("\n"))
                if first + rest[-1] == width - 1 and set(rest[:-1]) <= {width - 1}:
                    raise ValueError(
                        f"A quote in row {(cells == cell).idxmax()} is left open and swallows the "
                        f"next {len(rest)} row(s). Close or remove it."
                    )


def _completed(header: list[str], below: layout.Head, quoted: bool, request: Request) -> list[str]:
    """A header with one name too few: R gives none to its row names, and some none to the class."""
    if (last := f"column{len(header) + 1}") in (request.target, request.group, *request.ignore):
        return [*header, ""]
    cells = [row[0] for row in below.values()]
    counted = cells == [str(number) for number in range(1, len(cells) + 1)]
    named = len(set(cells)) == len(cells) and (quoted or counted or not any(map(amount, cells)))
    if named or request.transpose:
        return ["", *header]
    raise _ragged(min(below), len(header) + 1, len(header), f"target={last!r} if it is the last")


def _may_be_grouped(cells: tuple[str, ...]) -> bool:
    """Whether numbers such as 1.200 stand beside ones such as 950."""
    patterns = (r"-?[1-9]\d{0,2}\.\d{3}", r"-?\d{2,3}")
    return all(any(re.fullmatch(pattern, cell) for cell in cells) for pattern in patterns)


def read_csv(content: bytes, request: Request) -> Contents:
    content = request.utf8(content)
    csv.field_size_limit(max(csv.field_size_limit(), min(len(content), 2**31 - 1)))
    sample = b"".join((stream := io.BytesIO(content)).readlines(SNIFFED_BYTES))
    sample += b"".join(islice(stream, 3))
    single = b'"' not in sample and re.search(rb"(?m)(?:^|[,;\t|] ?)'[^'\n]*'(?:[,;\t|]|$)", sample)
    quote = "'" if single else '"'
    sep = (
        _separator(sample, quote)
        if request.sep is None
        else SEPARATORS.get(request.sep, request.sep)
    )
    if len(sep.encode()) != 1 or sep in '"\r\n':
        raise ValueError(f"sep={sep!r} cannot part cells. Use one such as ';' or 'tab'.")
    content = _spaced(content) if sep == " " else content

    head = layout.head_of(_records(io.BytesIO(content), sep, quote), request)
    if max(map(len, head.values()), default=0) == 1 and not request.beside:
        raise ValueError("The file has one column. Name the mark between cells, as in sep=';'.")
    header_row = layout.find_header(head, request)
    below = {number: row for number, row in head.items() if number > header_row}
    header = head[header_row] if header_row else [""] * len(below[min(below)])
    for _ in islice(_records(stream := io.BytesIO(content), sep, quote), header_row):
        pass
    start = stream.tell()
    if below and all(len(row) == len(header) + 1 and row[-1] for row in below.values()):
        header = _completed(header, below, content.startswith(b'"', start), request)
    if request.target is not None and not (request.transpose or request.labels):
        # A slip need not wait for the rows.
        find("target", request.target, column_names(dict(enumerate(header)), Request(None)))
    shown = [row[: layout.SAMPLED_COLUMNS] for row in below.values()]
    mark = request.decimal or decimal_mark(cell for row in shown for cell in row)
    grouped = sep == ";" or any(map(_may_be_grouped, zip_longest(*shown, fillvalue="")))
    point_is_usual = sep == "," or not grouped
    decimal = mark or ("." if point_is_usual else NO_MARK)
    # pandas 2 keeps 17 digits, and counts leading zeros among them
    tiny = b"0" * 10 in content and re.search(rb"0[.,]0{10,}[1-9]", content)

    def parse(width: int, gaps: list[str], **how: Any) -> pd.DataFrame:
        (stream := io.BytesIO(content)).seek(start)
        cells = pd.read_csv(
            stream, sep=sep, quotechar=quote, skipinitialspace=True, names=range(width),
            skip_blank_lines=False, keep_default_na=False, na_values=gaps,
            decimal=NO_MARK if tiny or decimal == sep else decimal, **how,
        )  # fmt: skip
        if width > layout.SAMPLED_COLUMNS:
            cells = cells.copy()  # joins a block for each column into a few
        return cells.set_axis(range(header_row + 1, header_row + 1 + len(cells)))

    def lengths() -> pd.Series:
        counts = list(map(len, _records(io.BytesIO(content), sep, quote)))
        return pd.Series(counts, range(1, len(counts) + 1))

    # pandas would take the surplus cells of a long first row for an index
    width = max(len(header), len(next(_records(stream, sep, quote), [])))
    with parsing("CSV (is a quote left open?)"):
        try:
            with warnings.catch_warnings(action="error", category=pd.errors.DtypeWarning):
                body = parse(width, USUAL_GAPS, low_memory=width <= layout.SAMPLED_COLUMNS)
        except pd.errors.DtypeWarning, pd.errors.ParserError:
            # Text far down a column, or a long row, to be named below unless it is not data.
            body = parse(width := max(width, lengths().max()), USUAL_GAPS, low_memory=False)
    if quoted := quote.encode() in content:
        _check_quotes(body, sep, len(header))
    n_separators = (width - 1) * len(body)
    body = layout.data_rows(body, header, request)
    if len(long := body.iloc[:, len(header) :].dropna(how="all")):
        raise _ragged(long.index[0], lengths()[long.index[0]], len(header))
    needed = max((place + 1 for place, name in enumerate(header) if name), default=len(header))
    in_doubt = not request.pad_rows and body[needed - 1].isna().any()
    if in_doubt and (quoted or sep == " " or content.count(sep.encode(), start) != n_separators):
        counts = lengths()[body.index]
        if len(short := counts[counts < needed]):
            raise _ragged(short.index[0], short.iloc[0], needed)

    def written(places: list[int]) -> pd.DataFrame:
        return parse(width, [""], dtype=object, usecols=places or None)

    contents = layout.contents_of(header, body, written, mark, request)
    separator = ";" if mark == "," or sep == ";" else ","
    return replace(contents, point_is_usual=point_is_usual, separator=separator)
