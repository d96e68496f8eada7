"""What `compare` and `load` return."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyhyperopt import _checks, _tables
from pyhyperopt._native import core
from pyhyperopt.study import _plots, _statistics
from pyhyperopt.study._cell import Record, key_of
from pyhyperopt.study._entrants import BASELINE
from pyhyperopt.study._folder import Folder, StudyError
from pyhyperopt.study._grid import digits_for, results_grid
from pyhyperopt.study._scores import SCORES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Target = str | os.PathLike[str] | None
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


def _written(text: str, path: Target) -> str:
    if path is not None:
        Path(path).expanduser().write_text(text, "utf-8", "backslashreplace", newline="")
    return text


class Study:
    """The runs of a comparison, with their tests, tables and figures. Print it for a summary.

    `metric` is one of `metrics`: by default each problem's held-out score, or its "fitness" if it
    has none. `test` is "rank-sum" or "signed-rank": by default the latter on data sets,
    where runs share their splits. `alpha` is the level of significance. Failed runs are left out.

    Attributes
    ----------
    runs : DataFrame
        One row for each run. ``fitness`` is the value minimised, ``search_`` scores are on the
        rows that guided the search, and ``test_`` scores are on held-out rows.
    problems, algorithms, metrics : list of str
    seed : int
    """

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
                rows[problem + scoring] = [_tables.number(x, digits) for x in means.loc[problem]]
            lines += [f"Mean {metric}:", pd.DataFrame(rows, list(means)).T.to_string()]
        return "\n".join(lines)

    def history(self, problem: str, algorithm: str, run: int) -> np.recarray[Any, Any]:
        """The best fitness so far in one run, with fields ``nfev`` and ``fun``."""
        key = self._problem(problem), _checks.one_of("algorithm", algorithm, self.algorithms), run
        if key not in self._histories:
            raise ValueError(
                f"{algorithm!r} has no finished run {run!r} on {problem!r}. See .runs."
            )
        steps = [(nfev, float(fun)) for nfev, fun in self._histories[key]]
        return np.array(steps, core.HISTORY).view(np.recarray)

    def _problem(self, problem: str | None) -> str:
        if problem is None and len(self.problems) == 1:
            return self.problems[0]
        return str(_checks.one_of("problem", problem, self.problems))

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
        _checks.one_of("metric", metric, [*self.metrics, None])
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
                found[problem] = wide[[each for each in self.algorithms if each in wide]].astype(
                    float
                )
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

    def _power_note(self, metric: str | None, test: str | None = None, alpha: float = 0.05) -> str:
        for problem, values in self._samples(metric).items():
            n_runs, n_tests = int(values.count().max()), values.shape[1] - 1
            if n_tests * _statistics.least_p(self._test(test, problem), n_runs) >= alpha:
                return (
                    f"With {n_runs} run(s) on {problem!r} no difference can be significant, so all "
                    "entrants are bold. Do more runs."
                )
        return ""

    def _test(self, test: str | None, problem: str) -> str:
        if test is None:
            return "signed-rank" if self._is_data(problem) else "rank-sum"
        return str(_checks.one_of("test", test, _statistics.TESTS))

    def _aggregated(self, samples: dict[str, pd.DataFrame], how: str) -> pd.DataFrame:
        with np.errstate(invalid="ignore"):  # infinite values have no deviation
            frame = pd.DataFrame({name: values.agg(how) for name, values in samples.items()}).T
        frame = frame[[each for each in self.algorithms if each in frame]]
        return frame.rename_axis(index="problem", columns="algorithm")

    def summary(self) -> pd.DataFrame:
        """The mean and sample deviation of every metric, by problem and algorithm."""
        groups = self._finished.groupby(["problem", "algorithm"], sort=False)
        return groups[self.metrics].agg(["mean", "std"])

    def table(
        self, metric: str | None = None, *, test: str | None = None, alpha: float = 0.05
    ) -> pd.DataFrame:
        """Problems by algorithms, under the headings "mean", "std", "runs", "failed" and "best".

        The best are the algorithm with the best mean and all that it does not significantly beat,
        by Wilcoxon's test with Holm's correction.
        """
        alpha, samples = _checks.real("alpha", alpha, 0, 1), self._samples(metric)
        parts = {
            how: self._aggregated(samples, how).reindex(columns=self.algorithms)
            for how in ("mean", "std", "count")
        }
        parts["runs"] = parts.pop("count").fillna(0).astype(int)
        failed = pd.crosstab(self.failures["problem"], self.failures["algorithm"])
        parts["failed"] = failed.reindex_like(parts["runs"]).fillna(0).astype(int)
        parts["best"] = parts["runs"] < 0
        for problem, losses in self._losses(metric).items():
            best = _statistics.best(losses, self._test(test, problem), alpha)
            parts["best"].loc[problem, best] = True
        return pd.concat(parts, axis=1)

    def wilcoxon(
        self,
        metric: str | None = None,
        *,
        reference: str | None = None,
        test: str | None = None,
        alpha: float = 0.05,
    ) -> pd.DataFrame:
        """Two-sided tests of every pair, or of `reference` against the rest, on each problem.

        ``p_holm`` is ``p`` corrected for the tests on that problem. ``outcome`` is "win", "tie" or
        "loss" for ``algorithm`` against ``other``.
        """
        alpha = _checks.real("alpha", alpha, 0, 1)
        _checks.one_of("reference", reference, [*self.algorithms, None])
        rows = []
        for problem, losses in self._losses(metric).items():
            pairs = list(combinations(losses, 2))
            if reference is not None:
                others = losses.columns.drop(reference) if reference in losses else []
                pairs = [(reference, other) for other in others]
            tested = _statistics.pairwise(losses, pairs, self._test(test, problem), alpha)
            rows += [(problem, *row) for row in tested]
        return pd.DataFrame(rows, columns=["problem", *_statistics.COLUMNS])

    def win_tie_loss(
        self,
        metric: str | None = None,
        *,
        reference: str | None = None,
        test: str | None = None,
        alpha: float = 0.05,
    ) -> pd.DataFrame:
        """Each algorithm's outcomes in `wilcoxon`, counted: against all others, or `reference`."""
        tests = self.wilcoxon(metric, reference=reference, test=test, alpha=alpha)
        mirrored = {"win": "loss", "tie": "tie", "loss": "win"}
        counts = Counter(zip(tests["algorithm"], tests["outcome"], strict=True))
        counts.update(zip(tests["other"], map(mirrored.get, tests["outcome"]), strict=True))
        names = pd.Index([each for each in self.algorithms if each != reference], name="algorithm")
        return pd.DataFrame({how: [counts[each, how] for each in names] for how in mirrored}, names)

    def friedman(self, metric: str | None = None, *, alpha: float = 0.05) -> _statistics.Friedman:
        """Ranks the algorithms by their mean on each problem; with one problem, run by run."""
        losses = self._losses(metric)
        entered = list(self.runs.loc[self.runs["problem"].isin(losses), "algorithm"].unique())
        if BASELINE.label in entered and not all(map(self._is_data, losses)):
            entered.remove(BASELINE.label)  # it has no part in functions
        blocks = self._aggregated(losses, "mean") if len(losses) > 1 else losses.popitem()[1]
        return _statistics.friedman(
            blocks.reindex(columns=entered), _checks.real("alpha", alpha, 0, 1)
        )

    def to_csv(self, path: Target = None, *, metric: str | None = None, **testing: Any) -> str:
        """`table` with a row for each problem and algorithm; also written to any `path`."""
        table = self.table(metric, **testing).stack(future_stack=True).reset_index()
        table.insert(2, "metric", table["problem"].map(self._metric_by_problem(metric)))
        return _written(_tables.as_csv(table), path)

    def runs_to_csv(self, path: Target = None) -> str:
        """`runs`, with names that a spreadsheet will not take for formulas."""
        return _written(_tables.as_csv(self.runs), path)

    def _grid(self, metric: str | None, transpose: bool, testing: dict[str, Any]) -> _tables.Grid:
        grid = results_grid(self.table(metric, **testing), transpose)
        if note := self._power_note(metric, **testing):
            warnings.warn(note, stacklevel=3)
        return grid

    def to_markdown(
        self,
        path: Target = None,
        *,
        metric: str | None = None,
        transpose: bool = False,
        **testing: Any,
    ) -> str:
        """`table` as mean ± deviation with the best in bold; `transpose` swaps the sides."""
        return _written(_tables.as_markdown(self._grid(metric, transpose, testing)), path)

    def to_latex(
        self,
        path: Target = None,
        *,
        metric: str | None = None,
        transpose: bool = False,
        **testing: Any,
    ) -> str:
        """As `to_markdown`: a tabular. Names outside Latin script need XeLaTeX or LuaLaTeX."""
        return _written(_tables.as_latex(self._grid(metric, transpose, testing)), path)

    def plot_convergence(self, problem: str | None = None, ax: Axes | None = None) -> Axes:
        """The median best fitness against evaluations, with quartiles. Figures need matplotlib."""
        return _plots.convergence(self, problem, ax)

    def plot_box(
        self, problem: str | None = None, metric: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """The spread of a metric over the runs."""
        return _plots.box(self, problem, metric, ax)

    def plot_tradeoff(
        self, problem: str | None = None, metric: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """Columns kept against accuracy, or against another metric."""
        return _plots.tradeoff(self, problem, metric, ax)

    def plot_time(self, problem: str | None = None, ax: Axes | None = None) -> Axes:
        """Mean seconds per run, on one problem or over all."""
        return _plots.time(self, problem, ax)

    def plot_critical_difference(
        self, metric: str | None = None, ax: Axes | None = None, *, alpha: float = 0.05
    ) -> Axes:
        """Mean ranks from `friedman`; a bar joins algorithms that do not differ significantly."""
        return _plots.critical_difference(self.friedman(metric, alpha=alpha), alpha, ax)

    def report(self, path: str | os.PathLike[str], *, metric: str | None = None) -> Path:
        """Write one self-contained HTML page with tables, figures, versions and seeds."""
        from pyhyperopt.study._report import page

        _written(page(self, metric), path)
        return Path(path).expanduser()


def load(folder: str | os.PathLike[str]) -> Study:
    """Every run that a folder holds. It needs neither the data nor the functions."""
    source = Folder(folder)
    if not source.path.exists():
        raise FileNotFoundError(f"There is no folder {source.path}.")
    manifest = source.read_manifest()
    if manifest is None:
        raise StudyError(
            f"{source.path} has no study.json. Give the folder that was compare()'s out."
        )
    return Study(manifest, source.read_records(manifest).values())
