"""What all figures share. They are made without pyplot, so its global state is left alone."""

from __future__ import annotations

import io
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LONGEST_LABEL = 40


@cache
def _figure_class() -> type[Figure]:
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise ImportError(
            "Figures need matplotlib. Install it with: pip install 'pyhyperopt[plot]'"
        ) from error

    class NotebookFigure(Figure):
        def _repr_png_(self) -> bytes:  # without pyplot, a notebook has no other way to show it
            picture = io.BytesIO()
            self.savefig(picture, format="png")
            return picture.getvalue()

    return NotebookFigure


def new_figure(width: float = 6.4, height: float = 4.0) -> Figure:
    """An empty figure; the sizes are in inches."""
    return _figure_class()(figsize=(width, height), layout="constrained")


def axes(ax: Axes | None, width: float = 6.4, height: float = 4.0) -> Axes:
    """The caller's axes, or those of a new figure."""
    if ax is None:
        ax = new_figure(width, height).add_subplot()
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def plain(name: Any) -> str:
    """Users' text as a label: one short line that is not read as mathtext or hidden by a legend."""
    text = "".join(each if each.isprintable() else " " for each in str(name))
    if len(text) > LONGEST_LABEL:  # names often differ only at their ends
        text = f"{text[: LONGEST_LABEL - 13]}…{text[-12:]}"
    return " " * text.startswith("_") + text.replace("$", r"\$")
