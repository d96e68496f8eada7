"""Reports: one HTML file, with no script and nothing to fetch. Templates escape all text."""

from __future__ import annotations

import base64
import io
import warnings
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import jinja2

from pyhyperopt._report.tables import grid_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _svg_address(ax: Axes) -> str:
    from matplotlib import rc_context

    figure: Any = ax.figure
    drawing, box = io.BytesIO(), None
    # Labels stay text, so the browser's fonts draw the scripts that matplotlib's lack.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if len(figure.axes) == 1:  # cropping takes half the time of laying it out
            figure.set_layout_engine(None)
            box = figure.get_tightbbox().padded(0.1)
        figure.savefig(drawing, format="svg", metadata={"Date": None}, bbox_inches=box)
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"


def render(template: str, **values: Any) -> str:
    """`template` is a path within the package, such as "study/analysis/report.html"."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("pyhyperopt", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"grid": grid_of, "svg_address": _svg_address}
    templates.globals["can_draw"] = find_spec("matplotlib") is not None
    return templates.get_template(template).render(values)
