"""Pictures of a selection and of an assessment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyhyperopt._report import figures
from pyhyperopt._util import checks

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def convergence(selection: Any, ax: Axes | None) -> Axes:
    ax = figures.axes(ax)
    ax.step(selection.history["nfev"], selection.history["fun"], where="post", label=selection.algo)
    ax.set(xlabel="Evaluations", ylabel="Best value so far (lower is better)", xscale="log")
    return ax


def front(selection: Any, ax: Axes | None) -> Axes:
    ax = figures.axes(ax)
    sizes = [len(indices) for indices, _ in selection._panels]
    scores = [score for _, score in selection._panels]
    ax.plot(sizes, scores, ".-", label="Best found at this size")
    ax.plot(len(selection.indices), selection.search_score, "*", markersize=14, label="Selected")
    if sizes[-1] > 30 * sizes[0]:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
    else:
        ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Columns", ylabel=f"Search score ({figures.plain(selection.scoring)})")
    ax.legend(frameon=False)
    return ax


def frequency(assessment: Any, ax: Axes | None, top: int) -> Axes:
    names, shares = zip(*assessment.most_frequent()[: checks.whole("top", top)], strict=True)
    ax = figures.axes(ax, height=1.2 + 0.24 * len(names))
    ax.barh(range(len(names)), shares)
    ax.set_yticks(range(len(names)), [figures.plain(name) for name in names])
    ax.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5))
    ax.set_xlabel(f"Share of the {len(assessment.selections)} folds that selected the column")
    return ax
