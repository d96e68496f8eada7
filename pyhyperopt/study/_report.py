"""A study as one HTML page."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyhyperopt._report.html import (
    html_figures,
    html_folded,
    html_note,
    html_page,
    html_picture,
    html_text,
)
from pyhyperopt._report.tables import as_html, grid_of
from pyhyperopt.study._grid import results_grid

if TYPE_CHECKING:
    from pyhyperopt.study._study import Study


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


def _table(study: Study, metric: str | None) -> str:
    transpose = len(study.algorithms) > max(6, len(study.problems))
    return as_html(results_grid(study.table(metric), transpose))


def _results(study: Study, metric: str | None) -> Iterator[str]:
    shown = dict.fromkeys(study._metric_by_problem(metric).values())
    yield html_text("h2", "; ".join(f"{each}: {_meaning(study, each)}" for each in shown))
    yield html_text(
        "p",
        "Mean ± deviation. Bold marks the best mean and all it does not beat by Wilcoxon's test "
        "(signed-rank on data sets, rank-sum on functions; Holm's correction, level 0.05).",
    )
    if note := study._power_note(metric):
        yield html_note(note)
    yield _table(study, metric)
    for other in study.metrics:
        if [other] != list(shown) and study.runs[other].notna().any():
            yield html_folded(f"{other}: {_meaning(study, other)}", _table(study, other))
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


def _figures(study: Study, metric: str | None) -> Iterator[str]:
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


def _listing(heading: str, described: dict[str, Any], part: str = "settings") -> str:
    rows = [
        (
            name,
            ", ".join(
                f"{key} = {value}" for key, value in each.get(part, {}).items() if value is not None
            ),
        )
        for name, each in described.items()
    ]
    return as_html(grid_of(pd.DataFrame(rows, columns=[heading, part])), "words")


def _set_up(study: Study) -> Iterator[str]:
    manifest = study._manifest
    yield html_text("h2", "Set-up, versions and seeds")
    yield _listing("study", {"all entrants": manifest["shared"]})
    yield _listing("algorithm", manifest["entrants"])
    yield _listing("problem", manifest["problems"])
    yield _listing("problem", manifest["problems"], "in effect")
    yield as_html(grid_of(pd.DataFrame(manifest["versions"])), "words")
    seeds = study.runs.groupby(["problem", "algorithm"], sort=False)["seed"]
    listed = seeds.agg(lambda each: " ".join(map(str, each))).reset_index(name="seeds, run by run")
    yield html_folded("The seed of each run", as_html(grid_of(listed), "words"))


def page(study: Study, metric: str | None) -> str:
    parts = [html_text("p", study._title()), *map(html_note, study._notes())]
    if len(study.failures):
        parts.append(html_folded("Failed runs", as_html(grid_of(study.failures), "words")))
    parts += [*_results(study, metric), html_text("h2", "Figures")]
    parts += [*html_figures(_figures(study, metric)), *_set_up(study)]
    return html_page("Comparison study", parts)
