"""Tables as text. Names come from users, so every format escapes them."""

import csv
import html
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

_LATEX = {
    **{each: f"\\{each}" for each in "&%$#_{}"},
    **{each: f"{{{each}}}" for each in "[]*"},  # after \\ or a rule, these would be arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
}


@dataclass(frozen=True)
class Entry:
    text: str
    bold: bool = False

    @property
    def line(self) -> str:
        return "".join(each if each.isprintable() else " " for each in self.text)


Grid = list[list[Entry]]  # the first row and the first column are headings


def number(value: Any, digits: int = 4) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return "n/a"
    whole = 10**digits <= abs(value) + 0.5 < 1e9
    return f"{value:.0f}" if whole else f"{value:.{digits}g}"


def grid_of(frame: pd.DataFrame) -> Grid:
    """A frame without its index."""
    rows = [frame.columns, *frame.astype(object).itertuples(index=False)]
    return [[Entry(number(value)) for value in row] for row in rows]


def _texts(grid: Grid, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    return [[(bold if each.bold else "%s") % escape(each.line) for each in row] for row in grid]


def as_markdown(grid: Grid) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", html.escape(text, quote=False))

    header, *rows = _texts(grid, escape, "**%s**")
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def as_latex(grid: Grid) -> str:
    texts = _texts(grid, lambda text: text.translate(str.maketrans(_LATEX)), r"\textbf{%s}")
    header, *rows = (" & ".join(row) + r" \\" for row in texts)
    begin = rf"\begin{{tabular}}{{l{'r' * (len(grid[0]) - 1)}}}"
    return "\n".join([begin, r"\hline", header, r"\hline", *rows, r"\hline", "\\end{tabular}\n"])


def inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    is_formula = isinstance(value, str) and re.match(r"[\t\r]|\s*[=+\-@]", value)
    return f"'{value}" if is_formula else value


def as_csv(frame: pd.DataFrame) -> str:
    """Text is quoted, so that a spreadsheet which splits at semicolons finds no formula either."""
    return str(
        frame.map(inert).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    )
