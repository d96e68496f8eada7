"""Parts of a report: one HTML file, with no script and nothing to fetch."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterable
from html import escape
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 75em; margin: 2em auto;
       padding: 0 1em; overflow-wrap: break-word }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc }
.numbers, .words { overflow-x: auto; margin: 0.8em 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.2em 0.8em; border-bottom: 1px solid #e4e4e4; text-align: left }
th { border-color: #888 }
.numbers th + th, .numbers td + td { text-align: right }
.numbers td + td { white-space: nowrap }
img { width: 36em; max-width: 100%; vertical-align: top; margin-bottom: 1em }
summary { cursor: pointer }
.note { background: #fff4d6; padding: 0.5em 0.8em }
</style>"""


def html_text(tag: str, text: Any, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{escape(str(text))}</{tag}>"


def html_note(text: str) -> str:
    return html_text("p", text, ' class="note"')


def html_folded(title: str, content: str) -> str:
    return f"<details>{html_text('summary', title)}{content}</details>"


def html_picture(ax: Axes, description: str) -> str:
    from matplotlib import rc_context

    drawing = io.BytesIO()
    # Labels stay text, so the browser's fonts draw the scripts that matplotlib's lack.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        ax.figure.savefig(drawing, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    source = base64.b64encode(drawing.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{source}">'


def html_figures(parts: Iterable[str]) -> list[str]:
    """`parts` is a generator, so that it draws nothing without matplotlib."""
    if find_spec("matplotlib") is None:
        return [html_note("Figures need matplotlib: pip install 'pyhyperopt[plot]'")]
    return list(parts)


def html_page(title: str, parts: Iterable[str]) -> str:
    top = [HEAD, html_text("title", title), "</head><body>", html_text("h1", title)]
    return "\n".join([*top, *parts, "</body></html>\n"])
