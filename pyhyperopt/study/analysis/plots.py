"""A study's figures."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pyhyperopt._report.figures import axes, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from pyhyperopt.study.analysis.runs import Runs
    from pyhyperopt.study.analysis.statistics import Friedman

CURVE_POINTS = 200
MOST_BANDS = 6  # more would hide the curves
INCHES_PER_ROW = 0.25


def _colour(study: Runs, algorithm: str) -> str:
    return f"C{study.algorithms.index(algorithm) % 10}"


def _variant(study: Runs, algorithm: str, styles: list[str]) -> Any:
    """Tells apart algorithms that share one of the ten colours."""
    return styles[study.algorithms.index(algorithm) // 10 % len(styles)]


def _axes_for(ax: Axes | None, n_rows: int, least: float = 3.6) -> Axes:
    return axes(ax, height=max(least, 1.1 + INCHES_PER_ROW * n_rows))


def _scale(values: ArrayLike) -> str:
    finite = np.asarray(values)[np.isfinite(values)]
    return "log" if finite.size and 0 < 100 * finite.min() < finite.max() else "linear"


def _legend(ax: Axes) -> None:
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")


def _samples(study: Runs, problem: str | None, metric: str) -> tuple[str, DataFrame]:
    name, samples = study._problem(problem), study._samples(metric)
    if name not in samples:
        raise ValueError(f"No finished run on {name!r} has {metric!r}. Choose another.")
    return name, samples[name]


def convergence(study: Runs, problem: str | None, ax: Axes | None) -> Axes:
    problem, spent = _samples(study, problem, "nfev")
    ax = _axes_for(ax, spent.shape[1])
    medians = []
    for algorithm, counts in spent.items():
        last = counts.max() if counts.max() > 1 else spent.max().max()  # the baseline is a level
        grid = np.unique(np.linspace(1, last, CURVE_POINTS).astype(int))
        curves = []
        for run in counts.dropna().index:
            history = study.history(problem, algorithm, run)
            so_far = np.append(np.inf, np.where(np.isnan(history.fun), np.inf, history.fun))
            curves.append(so_far[np.searchsorted(history.nfev, grid, side="right")])
        with np.errstate(invalid="ignore"):
            low, median, high = np.percentile(curves, [25, 50, 75], axis=0)
        colour, dashes = _colour(study, algorithm), _variant(study, algorithm, ["-", "--", ":"])
        ax.plot(grid, median, dashes, color=colour, label=plain(algorithm))
        if spent.shape[1] <= MOST_BANDS:
            ax.fill_between(grid, low, high, color=colour, alpha=0.15, linewidth=0)
        medians.append(median)
    ax.set(title=plain(problem), xlabel="evaluations", ylabel="best fitness (median)")
    levels = np.concatenate(medians)
    scale = _scale(levels[levels != 0])
    if scale == "log" and not levels.all():  # the optimum itself was reached
        ax.set_yscale("symlog", linthresh=levels[levels > 0].min())
        ax.set_ylim(bottom=0)
    else:
        ax.set_yscale(scale)
    _legend(ax)
    return ax


def _label_rows(ax: Axes, names: Any) -> None:
    ax.set_yticks(range(len(names)), list(map(plain, names)))
    ax.set_ylim(len(names) - 0.4, -0.6)


def box(study: Runs, problem: str | None, metric: str | None, ax: Axes | None) -> Axes:
    metric = study._metric_by_problem(metric).get(study._problem(problem), "fitness")
    problem, values = _samples(study, problem, metric)
    ax = _axes_for(ax, values.shape[1])
    from matplotlib import __version_info__ as release
    from matplotlib.colors import to_rgba

    sideways: Any = {"orientation": "horizontal"} if release >= (3, 10) else {"vert": False}
    for row, (algorithm, column) in enumerate(values.items()):
        ax.boxplot(
            column[np.isfinite(column)].to_numpy(),
            positions=[row],
            widths=0.6,
            patch_artist=True,
            boxprops={"facecolor": to_rgba(_colour(study, algorithm), 0.5)},
            medianprops={"color": "black", "linewidth": 1.5},
            flierprops={"markersize": 3},
            **sideways,
        )
    _label_rows(ax, values.columns)
    ax.set(title=plain(problem), xlabel=metric, xscale=_scale(values))
    return ax


def tradeoff(study: Runs, problem: str | None, metric: str | None, ax: Axes | None) -> Axes:
    if "n_features" not in study.metrics:
        raise ValueError("The study has no data set, so no columns to plot. Use plot_box().")
    problem, sizes = _samples(study, problem, "n_features")
    usual = ("test_accuracy", "test_score", "search_accuracy", "search_score")
    known = (each for each in usual if each in study.metrics and problem in study._samples(each))
    metric = metric or next(known)
    scores = _samples(study, problem, metric)[1]
    ax = _axes_for(ax, scores.shape[1])
    for algorithm, score in scores.items():
        size = sizes[algorithm]
        ax.errorbar(
            size.mean(),
            score.mean(),
            xerr=np.nan_to_num(size.sem()),
            yerr=np.nan_to_num(score.sem()),
            fmt=_variant(study, algorithm, ["o", "s", "^"]),
            color=_colour(study, algorithm),
            elinewidth=0.7,
            label=plain(algorithm),
        )
    ax.set(title=plain(problem), xlabel="columns kept (mean and standard error)", ylabel=metric)
    ax.set_xscale(_scale(sizes.mean()))
    _legend(ax)
    return ax


def time(study: Runs, problem: str | None, ax: Axes | None) -> Axes:
    if problem is None:
        seconds = study._aggregated(study._samples("time"), "mean").mean()
    else:
        seconds = _samples(study, problem, "time")[1].mean()
    ax = _axes_for(ax, len(seconds), least=2)
    colours = [_colour(study, each) for each in seconds.index]
    ax.bar_label(
        ax.barh(range(len(seconds)), seconds, color=colours),
        fmt="%.3g",
        padding=3,
        fontsize="small",
    )
    _label_rows(ax, seconds.index)
    ax.margins(x=0.15)
    ax.set(
        title=plain("all problems" if problem is None else problem), xlabel="mean seconds per run"
    )
    return ax


def cliques(ranks: list[float], difference: float) -> list[tuple[int, int]]:
    """The first and last place of each longest stretch of sorted ranks within `difference`."""
    found: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = int(np.searchsorted(np.subtract(ranks, rank), difference, side="right")) - 1
        if last > first and (not found or last > found[-1][1]):
            found.append((first, last))
    return found


def critical_difference(result: Friedman, alpha: float, ax: Axes | None) -> Axes:
    ranks, k = result.ranks.tolist(), len(result.ranks)
    # Nemenyi's test only follows a significant Friedman test.
    bars = cliques(ranks, result.critical_difference if result.pvalue < alpha else math.inf)
    n_left, top = (k + 1) // 2, 1 + 0.5 * len(bars)
    ax = _axes_for(ax, math.ceil(top) + n_left, least=1.5)
    margin = 0.04 * k
    for place, (algorithm, rank) in enumerate(result.ranks.items()):
        left = place < n_left
        edge, depth = (1 - margin, place) if left else (k + margin, k - 1 - place)
        ax.plot([rank, rank, edge], [0, top + depth, top + depth], color="0.4", linewidth=0.8)
        ax.annotate(
            f"{plain(algorithm)} ({rank:.2f})",
            (edge, top + depth),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            annotation_clip=False,
        )
    for row, (first, last) in enumerate(bars):
        ends = [ranks[first] - margin / 4, ranks[last] + margin / 4]
        ax.plot(ends, [0.6 + 0.5 * row] * 2, color="black", linewidth=3)
    ax.set(xlim=(1 - margin, k + margin), ylim=(top + n_left - 0.5, 0), yticks=[])
    ax.set_xticks(range(1, k + 1, 1 + k // 13))
    ax.xaxis.tick_top()
    ax.spines[:].set_visible(False)
    ax.spines["top"].set_visible(True)
    ax.set_title(
        f"Mean rank (Friedman p = {result.pvalue:.2g}, "
        f"critical difference {result.critical_difference:.2f})",
        fontsize="medium",
    )
    return ax
