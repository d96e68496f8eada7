"""Pictures of a selection and of an assessment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyhyperopt._data.left_out import spaced
from pyhyperopt._report import figures
from pyhyperopt._util import checks
from pyhyperopt.fs.evidence.wording import label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS, MOST_CURVES = 2000, 10
ROLES = {"Forced": "C1", "In the final panel": "C0", "Not in it": "0.7"}


def _score_axis(name: str) -> tuple[int, str]:
    """Losses are drawn as they are published."""
    loss = name.startswith("neg_")
    return -1 if loss else 1, figures.plain(label(name)) + " (lower is better)" * loss


def _size_axis(ax: Axes, sizes: Any) -> Axes:
    if max(sizes) > 50 * min(sizes):
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
    else:
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.set_xlabel("Columns")
    ax.legend(frameon=False)
    return ax


def convergence(selection: Any, ax: Axes | None) -> Axes:
    ax, values, text = figures.axes(ax), selection.history["fun"], "Loss (lower is better)"
    if selection._scale is not None:  # a pickle of the first release does not say
        (perfect, weight), (sign, name) = selection._scale, _score_axis(selection.scoring)
        values = sign * (perfect - values / weight)
        text = f"Best {name} on the search's rows,\nafter the price of its columns"
    ax.step(selection.history["nfev"], values, ".-", where="post", label=selection.algo)
    ax.set(xlabel="Subsets tried", ylabel=text, xscale="log")
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.ticklabel_format(axis="y", useOffset=False)
    return ax


def front(selection: Any, ax: Axes | None) -> Axes:
    ax, (sign, name) = figures.axes(ax), _score_axis(selection.scoring)
    sizes = [len(indices) for indices, _ in selection._panels]
    scores = [sign * score for _, score in selection._panels]
    ax.plot(sizes, scores, ".-", label="Best found at this size")
    chosen = len(selection.indices), sign * selection.search_score
    ax.plot(*chosen, "*", markersize=14, label="Selected")
    ax.set_ylabel(f"{name} on the search's rows (optimistic)")
    return _size_axis(ax, sizes)


def sizes(assessment: Any, ax: Axes | None) -> Axes:
    ax, (sign, name) = figures.axes(ax), _score_axis(assessment.headline)
    (rows, baseline), panel = assessment._sizes, assessment.selection
    size, score, low, high = np.transpose(rows)
    ax.plot(size, sign * score, ".-", label="Panel of this size")
    ax.fill_between(size, sign * low, sign * high, alpha=0.2, linewidth=0, label="95% interval")
    everything = f"All {len(panel.support):,} columns"
    ax.axhline(sign * baseline, color="0.3", linestyle="--", label=everything)
    ax.axvline(len(panel.indices), color="C1", linestyle=":", label="Size of the final panel")
    ax.set_ylabel(f"Held-out {name}")
    return _size_axis(ax, size)


def _roc(ax: Axes, frame: Any, classes: list[Any], columns: list[str]) -> None:
    from sklearn.metrics import roc_curve

    pairs = list(zip(classes, columns, strict=True))[len(classes) == 2 :]
    for name, column in pairs:
        members = frame["observed"] == name
        if members.any():
            false, true, _ = roc_curve(members, frame[column], sample_weight=frame.get("weight"))
            some, named = spaced(len(true), MOST_POINTS), len(pairs) <= MOST_CURVES
            rest = f"“{figures.plain(classes[0])}”" if len(classes) == 2 else "the rest"
            text = f"“{figures.plain(name)}” against {rest}" if named else None
            ax.plot(false[some], true[some], label=text, color=None if named else "C0")
    ax.plot([0, 1], [0, 1], "--", color="0.6", label="Guessing")
    ax.set_xlabel("False positive rate (1 − specificity)")  # noqa: RUF001
    ax.set_ylabel("True positive rate (sensitivity)")


def predictions(assessment: Any, ax: Axes | None) -> Axes:
    if not assessment._plottable:
        raise ValueError(
            "plot_roc() needs amounts, or one output of classes and a model with predict_proba or "
            "decision_function. Pass such a model to assess, or read predictions."
        )
    ax, frame = figures.axes(ax, 5, 5), assessment.predictions
    if columns := [name for name in frame if name.startswith(("probability", "decision"))]:
        _roc(ax, frame, list(assessment.selection._set_up["classes"]), columns)
    else:
        some = frame.iloc[spaced(len(frame), MOST_POINTS)]
        observed, predicted = (some.filter(like=n).to_numpy() for n in ("observed", "predicted"))
        ax.plot(observed, predicted, ".", alpha=0.4, markeredgewidth=0)
        ends = [observed.min(), observed.max()]
        ax.plot(ends, ends, "--", color="0.4", label="Perfect")
        ax.locator_params(nbins=5)
        ax.set(xlabel="Observed", ylabel="Predicted, when held out")
    ax.legend(frameon=False, loc="lower right")
    return ax


def frequency(assessment: Any, ax: Axes | None, top: int) -> Axes:
    panel, shares = assessment.selection, assessment._supports.mean(axis=0)
    roles = np.where(panel.support, 1, 2)
    roles[panel._set_up["kept"]] = 0
    n_shown = min(checks.whole("top", top), np.count_nonzero(panel.support | (shares > 0)))
    shown = np.lexsort((-shares, ~panel.support))[:n_shown]
    shown = shown[np.lexsort((roles[shown], -shares[shown]))]
    ax = figures.axes(ax, height=1.5 + 0.24 * len(shown))
    for role, (name, colour) in enumerate(ROLES.items()):
        if len(places := np.flatnonzero(roles[shown] == role)):
            # The edge shows the colour of a column that no fold chose.
            ax.barh(places, shares[shown[places]], 0.7, color=colour, ec=colour, lw=2, label=name)
    ax.set_yticks(range(len(shown)), [figures.plain(panel.columns[each]) for each in shown])
    ax.set(xlim=(-0.01, 1.01), ylim=(len(shown) - 0.4, -0.6))
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.set_xlabel(f"Share of the {len(assessment.selections)} folds that selected the column")
    ax.legend(frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax
