"""A study's records, as the samples that its tests, tables and figures read."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._native import core
from pyhyperopt._report import tables
from pyhyperopt._util import checks
from pyhyperopt.study._cell import Record, key_of
from pyhyperopt.study._entrants import BASELINE
from pyhyperopt.study.analysis.grid import digits_for
from pyhyperopt.study.problems.scores import SCORES

HIGHER_IS_BETTER = [f"{rows}_{name}" for rows in ("test", "search") for name in ("score", *SCORES)]
METRICS = ("fitness", *HIGHER_IS_BETTER, "n_features", "nfev", "time")
_NAMES = ("problem", "algorithm", "run", "seed")
_SHAPE_FITNESS = ("preset", "estimator", "n_neighbors", "scoring", "cv", "penalty", "maximize")
_DETAILS = ("split_seed", "test_scoring", "selected", "x", "error")


def _frame(records: list[Record]) -> pd.DataFrame:
    present = {*_NAMES, "fitness", "nfev", "time", "error"}.union(*records)
    columns = [name for name in (*_NAMES, *METRICS, *_DETAILS) if name in present]
    frame = pd.DataFrame(records, columns=columns)
    for name in present.intersection(METRICS):
        if frame[name].dtype.kind != "i":
            frame[name] = frame[name].astype(float)  # infinity is saved as text
    for name in present & {"selected", "x"}:
        frame[name] = frame[name].map(lambda each: tuple(each) if isinstance(each, list) else each)
    return frame


class Runs:
    def __init__(self, manifest: dict[str, Any], records: Iterable[Record]) -> None:
        self._manifest = manifest
        self.seed: int = manifest["seed"]
        self.problems: list[str] = list(manifest["problems"])
        self.algorithms: list[str] = list(manifest["entrants"])
        row, column = (
            {name: at for at, name in enumerate(each)} for each in (self.problems, self.algorithms)
        )
        ordered = sorted(
            records, key=lambda each: (row[each["problem"]], column[each["algorithm"]], each["run"])
        )
        self._histories = {key_of(each): each["history"] for each in ordered if not each["error"]}
        self.runs = _frame(ordered)
        self.metrics = [name for name in METRICS if name in self.runs]

    @property
    def failures(self) -> pd.DataFrame:
        """The runs that failed, each with its ``error``."""
        return self.runs.loc[self.runs["error"].notna(), [*_NAMES, "error"]]

    @property
    def _finished(self) -> pd.DataFrame:
        finished = self.runs[self.runs["error"].isna()]
        if finished.empty:
            raise ValueError(f"The study has no finished run. {self._failure_note()}".strip())
        return finished

    def _failure_note(self) -> str:
        if self.failures.empty:
            return ""
        first = self.failures.iloc[0]
        return (
            f"{len(self.failures)} of {len(self.runs)} runs failed and are left out. "
            f"The first, {first['algorithm']!r} on {first['problem']!r}: {first['error']}"
        )

    def _title(self) -> str:
        return (
            f"{len(self.algorithms)} algorithm(s) on {len(self.problems)} problem(s): "
            f"{len(self.runs)} runs, seed {self.seed}."
        )

    def _notes(self) -> list[str]:
        """What a reader of the results must know, a sentence each."""
        notes = [self._failure_note()]
        searches = self.runs[self.runs["algorithm"] != BASELINE.label]
        spent = searches.groupby(["problem", "algorithm"])["nfev"].mean().dropna()
        if spent.groupby("problem").nunique().max() > 1:
            notes.append(
                f"Entrants spent unequal numbers of evaluations, from {spent.min():,.0f} to "
                f"{spent.max():,.0f}. Give max_evals to make them equal."
            )
        for name, each in self._manifest["problems"].items():
            if left_out := each.get("in effect", {}).get("identifiers"):
                notes.append(f"Left out of {name} as identifiers: {left_out}")
        return list(filter(None, notes))

    def __repr__(self) -> str:
        lines = [self._title(), *self._notes()]
        by_problem = self._metric_by_problem(None) if self._histories else {}
        for metric in dict.fromkeys(by_problem.values()):
            means, rows = self._aggregated(self._samples(metric), "mean"), {}
            for problem in means.index[means.index.map(by_problem) == metric]:
                digits = digits_for(means.loc[problem])
                scoring = f" ({self._scorings(problem)[0]})" if metric == "test_score" else ""
                rows[problem + scoring] = [tables.number(x, digits) for x in means.loc[problem]]
            lines += [f"Mean {metric}:", pd.DataFrame(rows, list(means)).T.to_string()]
        return "\n".join(lines)

    def history(self, problem: str, algorithm: str, run: int) -> np.recarray[Any, Any]:
        """The best fitness so far in one run, with fields ``nfev`` and ``fun``."""
        key = self._problem(problem), checks.one_of("algorithm", algorithm, self.algorithms), run
        if key not in self._histories:
            raise ValueError(
                f"{algorithm!r} has no finished run {run!r} on {problem!r}. See .runs."
            )
        steps = [(nfev, float(fun)) for nfev, fun in self._histories[key]]
        return np.array(steps, core.HISTORY).view(np.recarray)

    def _problem(self, problem: str | None) -> str:
        if problem is None and len(self.problems) == 1:
            return self.problems[0]
        return str(checks.one_of("problem", problem, self.problems))

    def _scorings(self, problem: str) -> list[str]:
        if "test_scoring" not in self.runs:
            return []
        return list(
            self.runs.loc[self.runs["problem"] == problem, "test_scoring"].dropna().unique()
        )

    def _usual_metric(self, problem: str, runs: pd.DataFrame) -> str:
        """The first that means the same for all entrants."""
        n_scorings = len(self._scorings(problem))
        if n_scorings == 1:
            return "test_score"
        entrants = self._manifest["entrants"]
        shapes = {
            repr([entrants[name]["settings"].get(key) for key in _SHAPE_FITNESS])
            for name in runs["algorithm"].unique()
        }
        others = ("test_accuracy", "search_accuracy") if n_scorings or len(shapes) > 1 else ()
        return next(
            (each for each in others if each in runs and runs[each].notna().all()), "fitness"
        )

    def _metric_by_problem(self, metric: str | None) -> dict[str, str]:
        checks.one_of("metric", metric, [*self.metrics, None])
        return {
            problem: metric or self._usual_metric(problem, runs)
            for problem, runs in self._finished.groupby("problem", sort=False)
        }

    def _samples(self, metric: str | None) -> dict[str, pd.DataFrame]:
        """For each problem that has the metric, its values as runs by algorithms."""
        found, names = {}, self._metric_by_problem(metric)
        for problem, rows in self._finished.groupby("problem", sort=False):
            if len(known := rows.dropna(subset=names[problem])):
                wide = known.pivot(index="run", columns="algorithm", values=names[problem])
                found[problem] = wide.filter(self.algorithms).astype(float)
        if not found:
            raise ValueError(f"No run has a value for {metric!r}. Choose another metric.")
        return found

    def _losses(self, metric: str | None) -> dict[str, pd.DataFrame]:
        names = self._metric_by_problem(metric)
        return {
            problem: -values if names[problem] in HIGHER_IS_BETTER else values
            for problem, values in self._samples(metric).items()
        }

    def _is_data(self, problem: str) -> bool:
        return "rows" in self._manifest["problems"][problem]["settings"]

    def _aggregated(self, samples: dict[str, pd.DataFrame], how: str) -> pd.DataFrame:
        with np.errstate(invalid="ignore"):  # infinite values have no deviation
            frame = pd.DataFrame({name: values.agg(how) for name, values in samples.items()}).T
        frame = frame[[each for each in self.algorithms if each in frame]]
        return frame.rename_axis(index="problem", columns="algorithm")
