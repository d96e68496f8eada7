"""The values that fill report.html."""

from typing import Any

import pandas as pd

from pyhyperopt._report.page import render
from pyhyperopt.study.analysis.grid import results_grid

Study = Any  # that class imports this module
MEANINGS = {
    "fitness": "the value minimised",
    "maxcv": "the largest violation of a constraint",
    "cost": "of the columns kept",
    "test": "on held-out rows",
    "search": "on the rows that guided the search, so optimistic",
    "n_features": "columns kept",
    "nfev": "evaluations",
    "time": "seconds per search",
}


def _heading(study: Study, metric: str) -> str:
    meaning = MEANINGS.get(metric) or MEANINGS[metric.partition("_")[0]]
    if metric == "test_score":
        meaning = f"{' or '.join(study.runs['test_scoring'].dropna().unique())} {meaning}"
    return f"{metric}: {meaning}"


def _listing(heading: str, described: dict[str, Any], part: str = "settings") -> pd.DataFrame:
    def line(settings: dict[str, Any]) -> str:
        return ", ".join(f"{key} = {value}" for key, value in settings.items() if value is not None)

    lines = [line(each.get(part, {})) for each in described.values()]
    return pd.DataFrame({heading: list(described), part: lines})


def page(study: Study, metric: str | None, test: str | None) -> str:
    manifest = study._manifest
    transpose = len(study.algorithms) > max(6, len(study.problems))
    shown = list(dict.fromkeys(study._metric_by_problem(metric).values()))
    others = [each for each in study.metrics if [each] != shown and study.runs[each].notna().any()]
    seeds = study.runs.groupby(["problem", "algorithm"], sort=False)["seed"]
    return render(
        "study/analysis/report.html",
        study=study,
        metric=metric,
        test=test,
        measured=study._samples(metric),
        heading="; ".join(_heading(study, each) for each in shown),
        results=results_grid(study.table(metric, test=test), transpose),
        other_results={
            _heading(study, each): results_grid(study.table(each, test=test), transpose)
            for each in others
        },
        set_up=[
            _listing("study", {"all entrants": manifest["shared"]}),
            _listing("algorithm", manifest["entrants"]),
            _listing("problem", manifest["problems"]),
            _listing("problem", manifest["problems"], "in effect"),
            pd.DataFrame(manifest["versions"]),
        ],
        seeds=seeds.agg(lambda each: " ".join(map(str, each))).reset_index(name="seeds, by run"),
    )
