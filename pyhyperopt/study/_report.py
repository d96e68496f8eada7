"""The HTML report: one file, with no script and nothing to fetch."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterator
from html import escape
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyhyperopt.study._tables import as_html, grid_of, results_grid

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from pyhyperopt.study._study import Study

HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Comparison study</title>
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
</style></head><body>"""


def html_text(tag: str, text: Any, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{escape(str(text))}</{tag}>"


def html_note(text: str) -> str:
    return html_text("p", text, ' class="note"')


def _folded(title: str, content: str) -> str:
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


def _meaning(study: Study, metric: str) -> str:
    if metric == "test_score":
        return f"{' or '.join(study.runs['test_scoring'].dropna().unique())} on held-out rows"
    if metric.startswith(("test_", "search_")):
        held_out = metric.startswith("test_")
        return (
            "on held-out rows" if held_out else "on the rows that guided the search, so optimistic"
        )
    return {
        "fitness": "the value minimised",
        "n_features": "columns kept",
        "nfev": "evaluations",
        "time": "seconds per search",
    }[metric]


def _table(study: Study, metric: str) -> str:
    transpose = len(study.algorithms) > max(6, len(study.problems))
    return as_html(results_grid(study.table(metric), transpose))


def _results(study: Study, metric: str) -> Iterator[str]:
    yield html_text("h2", f"{metric}: {_meaning(study, metric)}")
    yield html_text(
        "p",
        "Mean ± deviation. Bold marks the best mean and all it does not beat by Wilcoxon's test "
        "(signed-rank on data sets, rank-sum on functions; Holm's correction, level 0.05).",
    )
    fewest = min(values.count().min() for values in study._samples(metric).values())
    if 2 * 0.5**fewest * (len(study.algorithms) - 1) >= 0.05:  # the least corrected signed-rank p
        yield html_note(
            f"With as few as {fewest} run(s), the tests can hardly tell algorithms apart."
        )
    yield _table(study, metric)
    for other in study.metrics:
        if other != metric and study.runs[other].notna().any():
            yield _folded(f"{other}: {_meaning(study, other)}", _table(study, other))
    if len(study.algorithms) > 1:
        result = study.friedman(metric)
        blocks = "problems" if len(study._samples(metric)) > 1 else "runs"
        yield html_text("h2", "Ranks")
        yield html_text(
            "p",
            f"Friedman's test over {result.n_blocks} {blocks}: p = {result.pvalue:.3g}. Wins, ties "
            "and losses count the Wilcoxon tests against every other algorithm on every problem.",
        )
        ranks = result.ranks.to_frame("mean rank").join(study.win_tie_loss(metric))
        yield as_html(grid_of(ranks.reset_index()))


def _figures(study: Study, metric: str) -> Iterator[str]:
    yield html_text("h2", "Figures")
    if find_spec("matplotlib") is None:
        yield html_note("Figures need matplotlib: pip install 'pyhyperopt[plot]'")
        return
    if len(study.algorithms) > 1:
        yield html_picture(study.plot_critical_difference(metric), "Critical-difference diagram")
    yield html_picture(study.plot_time(), "Time per run")
    measured = study._samples(metric)
    data_sets = study._samples("n_features") if "n_features" in study.metrics else {}
    for problem in study._samples("nfev"):
        yield html_text("h3", problem)
        yield html_picture(study.plot_convergence(problem), "Convergence")
        if problem in measured:
            yield html_picture(study.plot_box(problem, metric), "Box plot")
        if problem in data_sets:
            yield html_picture(study.plot_tradeoff(problem), "Columns against accuracy")


def _listing(heading: str, described: dict[str, Any]) -> str:
    rows = [
        (
            name,
            ", ".join(
                f"{key} = {value}" for key, value in each["settings"].items() if value is not None
            ),
        )
        for name, each in described.items()
    ]
    return as_html(grid_of(pd.DataFrame(rows, columns=[heading, "settings"])), "words")


def _set_up(study: Study) -> Iterator[str]:
    manifest = study._manifest
    yield html_text("h2", "Set-up, versions and seeds")
    yield _listing("study", {"all entrants": manifest["shared"]})
    yield _listing("algorithm", manifest["entrants"])
    yield _listing("problem", manifest["problems"])
    yield as_html(grid_of(pd.DataFrame(manifest["versions"])), "words")
    seeds = study.runs.groupby(["problem", "algorithm"], sort=False)["seed"]
    listed = seeds.agg(lambda each: " ".join(map(str, each))).reset_index(name="seeds, run by run")
    yield _folded("The seed of each run", as_html(grid_of(listed), "words"))


def page(study: Study, metric: str) -> str:
    parts = [HEAD, html_text("h1", "Comparison study"), html_text("p", study._title())]
    if len(study.failures):
        parts.append(html_note(study._failure_note()))
        parts.append(_folded("Failed runs", as_html(grid_of(study.failures), "words")))
    parts += [*_results(study, metric), *_figures(study, metric), *_set_up(study)]
    return "\n".join([*parts, "</body></html>\n"])
