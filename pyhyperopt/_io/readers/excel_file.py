"""Excel workbooks, read by calamine."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pyhyperopt._io.readers import layout
from pyhyperopt._io.readers.amounts import decimal_mark
from pyhyperopt._io.readers.contents import Contents
from pyhyperopt._io.readers.request import Request, find, parsing, tidy


def _value(cell: Any) -> Any:
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    return None if cell == "" else cell


def _cells(book: CalamineWorkbook, name: str) -> np.ndarray:
    """Each cell of a merged range has its value, but for a title that spans its row."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False)
    cells = np.frompyfunc(_value, 1, 1)(np.array(rows or [[]], object))
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        block = cells[top : bottom + 1, left : right + 1]
        if block.size and (left == right or pd.notna(cells[top]).sum() > 1):
            block[:] = block[0, 0]
    return cells


def _choose(heads: dict[str, layout.Head], request: Request) -> str:
    filled = [name for name, head in heads.items() if head] or list(heads)[:1]
    holding = [
        name
        for name, head in heads.items()
        if request.target
        and any(tidy(request.target) in head[at] and layout.names_columns(head, at) for at in head)
    ]
    if len(names := holding or filled) != 1:
        raise ValueError(
            f"The file has the sheets {', '.join(map(repr, names))}. Choose one, as in "
            f"sheet={next(iter(names), '')!r}."
        )
    if len(filled) > 1:
        request.notes.append(f"Read the sheet {names[0]!r}, the only one with the target.")
    return names[0]


def read_excel(content: bytes, request: Request) -> Contents:
    with parsing("Excel"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tabs = {tidy(e.name): e for e in book.sheets_metadata if e.typ == SheetTypeEnum.WorkSheet}
    names = [name for name, tab in tabs.items() if tab.visible == SheetVisibleEnum.Visible]
    names = names if request.sheet is None else [find("sheet", request.sheet, tabs, "sheet")]
    with parsing("Excel"):
        sheets = {name: _cells(book, tabs[name].name) for name in names}
    heads = {name: layout.head_of(rows, request) for name, rows in sheets.items()}
    rows, head = sheets[name := _choose(heads, request)], heads[name]
    header_row = layout.find_header(head, request)
    header = head.get(header_row, [""] * rows.shape[1])
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object).iloc[header_row:]
    body = layout.data_rows(cells.infer_objects(), header, request).infer_objects()
    mark = request.decimal or decimal_mark(rows[header_row:][: layout.HEAD_ROWS].ravel())
    return layout.contents_of(header, body, lambda _: cells, mark, request)
