"""Excel workbooks."""

from __future__ import annotations

import io
import warnings
from typing import Any

import pandas as pd

from pyhyperopt._io.readers import layout
from pyhyperopt._io.readers.amounts import decimal_mark
from pyhyperopt._io.readers.dataset import Dataset
from pyhyperopt._io.readers.request import Request, find, parsing, tidy
from pyhyperopt._io.readers.sheets import Sheet, read_sheet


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
    return read_sheet(Sheet(header, body, lambda places: cells, mark), request)
