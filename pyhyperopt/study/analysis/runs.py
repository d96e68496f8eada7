"""A study's records, as the samples that its tests, tables and figures read."""

from collections.abc import Iterable
from functools import cached_property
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
METRICS = ("fitness", "maxcv", *HIGHER_IS_BETTER, "n_features", "cost", "nfev", "time")
_NAMES = ("problem", "algorithm", "run", "seed")
_SHAPE_FITNESS = ("preset", "estimator", "n_neighbors", "scoring", "cv", "penalty", "maximize")
_DETAILS = ("feasible", "split_seed", "test_scoring", "selected", "x", "error")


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


def _infeasible_last(values: pd.DataFrame, violations: pd.DataFrame) -> pd.DataFrame:
    """Losses in which one infeasible run outweighs all differences between feasible ones."""
    finite = values.to_numpy()[np.isfinite(values)]
    worst = np.abs(finite).max(initial=0) or 1.0
    order = violations.stack(future_stack=True).rank(pct=True).unstack()
    penalties = worst * (1 + order / (4 * len(values))) * 8 * len(values)
    return values.clip(-2 * worst, 2 * worst).fillna(penalties)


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
        self._records = {key_of(each): each for each in ordered if not each["error"]}
        self._known_samples: dict[str | None, dict[str, pd.DataFrame]] = {}
        self.runs = _frame(ordered)
        self.metrics = [name for name in METRICS if name in self.runs]

    @property
    def failures(self) -> pd.DataFrame:
        """The runs that failed.

        Returns
        -------
        DataFrame
            ``problem``, ``algorithm``, ``run``, ``seed`` and ``error``.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> ph.study.compare(["PSO"], [ph.functions.sphere(2)], runs=2).failures.empty
        True
        """
        return self.runs.loc[self.runs["error"].notna(), [*_NAMES, "error"]]

    @cached_property
    def _infeasible(self) -> pd.DataFrame:
        return self.runs[self.runs.reindex(columns=["feasible"])["feasible"].isin([False])]

    @cached_property
    def _finished(self) -> pd.DataFrame:
        """An infeasible run has no fitness that could be averaged with the others."""
        finished = self.runs[self.runs["error"].isna()]
        if finished.empty:
            raise ValueError(f"The study has no finished run. {self._failure_note()}".strip())
        fitness = finished["fitness"].mask(finished.index.isin(self._infeasible.index))
        return finished.assign(fitness=fitness)

    @cached_property
    def _by_problem(self) -> dict[str, pd.DataFrame]:
        return dict(iter(self._finished.groupby("problem", sort=False)))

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
        if len(self._infeasible):
            notes.append(
                f"{len(self._infeasible)} runs ended infeasible. They lose every test against a "
                "feasible run, and are left out of the mean fitness."
            )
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
            if groups := each.get("in effect", {}).get("groups found"):
                notes.append(f"In {name}: {groups}")
        return list(filter(None, notes))

    def __repr__(self) -> str:
        lines = [self._title(), *self._notes()]
        by_problem = self._metric_by_problem(None) if self._records else {}
        for metric in dict.fromkeys(by_problem.values()):
            means, rows = self._aggregated(self._samples(metric), "mean"), {}
            for problem in means.index[means.index.map(by_problem) == metric]:
                digits = digits_for(means.loc[problem])
                scoring = f" ({self._scorings(problem)[0]})" if metric == "test_score" else ""
                rows[problem + scoring] = [tables.number(x, digits) for x in means.loc[problem]]
            lines += [f"Mean {metric}:", pd.DataFrame(rows, list(means)).T.to_string()]
        return "\n".join(lines)

    def history(self, problem: str, algorithm: str, run: int) -> np.recarray[Any, Any]:
        """The best fitness so far in one run.

        Parameters
        ----------
        problem, algorithm : str
        run : int
            From 0.

        Returns
        -------
        recarray
            With fields ``nfev`` and ``fun``: each improvement, and the end.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["PSO"], {"f": ph.functions.sphere(2)}, runs=1, max_evals=90)
        >>> int(study.history("f", "PSO", 0).nfev[-1])
        90
        """
        key = self._problem(problem), checks.one_of("algorithm", algorithm, self.algorithms), run
        if key not in self._records:
            raise ValueError(
                f"{algorithm!r} has no finished run {run!r} on {problem!r}. See .runs."
            )
        steps = [(nfev, float(fun)) for nfev, fun in self._records[key]["history"]]
        return np.array(steps, core.HISTORY).view(np.recarray)

    def _problem(self, problem: str | None) -> str:
        if problem is None and len(self.problems) == 1:
            return self.problems[0]
        return str(checks.one_of("problem", problem, self.problems))

    def _scorings(self, problem: str) -> list[str]:
        return list(self._by_problem[problem].get("test_scoring", pd.Series()).dropna().unique())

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

    @cached_property
    def _usual_metrics(self) -> dict[str, str]:
        return {name: self._usual_metric(name, runs) for name, runs in self._by_problem.items()}

    def _metric_by_problem(self, metric: str | None) -> dict[str, str]:
        checks.one_of("metric", metric, [*self.metrics, None])
        return dict.fromkeys(self._by_problem, metric) if metric else self._usual_metrics

    def _wide(self, runs: pd.DataFrame, metric: str) -> pd.DataFrame:
        wide = runs.pivot(index="run", columns="algorithm", values=metric)
        return wide.filter(self.algorithms).astype(float)

    def _samples(self, metric: str | None) -> dict[str, pd.DataFrame]:
        """For each problem that has the metric, its values as runs by algorithms."""
        if metric not in self._known_samples:
            found = {}
            for problem, name in self._metric_by_problem(metric).items():
                runs = self._by_problem[problem]
                if len(known := runs if name == "fitness" else runs[runs[name].notna()]):
                    found[problem] = self._wide(known, name)
            if not found:
                raise ValueError(f"No run has a value for {metric!r}. Choose another metric.")
            self._known_samples[metric] = found
        return self._known_samples[metric]

    def _losses(self, metric: str | None) -> dict[str, pd.DataFrame]:
        names, losses = self._metric_by_problem(metric), dict(self._samples(metric))
        for problem, runs in self._infeasible.groupby("problem"):
            if names[problem] == "fitness":
                losses[problem] = _infeasible_last(losses[problem], self._wide(runs, "maxcv"))
        return {
            problem: -values if names[problem] in HIGHER_IS_BETTER else values
            for problem, values in losses.items()
        }

    def _splits(self, problem: str) -> tuple[dict[int, Any], float]:
        """Which split each run had, and the share of the rows that it held out."""
        records = {key[2]: each for key, each in self._records.items() if key[0] == problem}
        if all("split" in each for each in records.values()):
            share = float(np.mean([each["test_share"] for each in records.values()]))
            return {run: each["split"] for run, each in records.items()}, share
        given = self._manifest["problems"][problem]["settings"].get("test_size")  # in format 1
        if isinstance(given, float):
            return {run: run for run in records}, given
        splitter = next(iter(given.values())) if isinstance(given, dict) else {}
        n_splits = len(given) if isinstance(given, list) else splitter.get("n_splits", np.inf)
        return {run: run % n_splits for run in records}, 0.5  # the most cautious share

    def _is_data(self, problem: str) -> bool:
        return "rows" in self._manifest["problems"][problem]["settings"]

    def _aggregated(self, samples: dict[str, pd.DataFrame], how: str) -> pd.DataFrame:
        with np.errstate(invalid="ignore"):  # infinite values have no deviation
            frame = pd.DataFrame({name: values.agg(how) for name, values in samples.items()}).T
        frame = frame[[each for each in self.algorithms if each in frame]]
        return frame.rename_axis(index="problem", columns="algorithm")
