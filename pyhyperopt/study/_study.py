"""What `compare` and `load` return."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyhyperopt import _checks
from pyhyperopt._native import core
from pyhyperopt.study import _plots, _statistics, _tables
from pyhyperopt.study._cell import Record, key_of
from pyhyperopt.study._folder import Folder, StudyError
from pyhyperopt.study._scores import SCORES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Target = str | os.PathLike[str] | None
HIGHER_IS_BETTER = [f"{rows}_{name}" for rows in ("test", "search") for name in ("score", *SCORES)]
METRICS = ("fitness", *HIGHER_IS_BETTER, "n_features", "nfev", "time")
_NAMES = ("problem", "algorithm", "run", "seed")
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

    `metric` is one of `metrics`: by default the held-out score if every problem has one, and
    otherwise "fitness". `test` is "rank-sum" or "signed-rank": by default the latter on data sets,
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

    def __repr__(self) -> str:
        lines = [self._title(), self._failure_note()]
        if self._histories:
            means = self._aggregated(self._samples(None), "mean").rename_axis(
                index=None, columns=None
            )
            lines += [f"Mean {self._metric(None)}:", means.to_string(float_format=_tables.number)]
        return "\n".join(filter(None, lines))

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

    def _metric(self, metric: str | None) -> str:
        if metric is not None:
            return str(_checks.one_of("metric", metric, self.metrics))
        finished = self._finished
        if "test_score" not in finished or finished["test_scoring"].isna().any():
            return "fitness"
        if finished.groupby("problem")["test_scoring"].nunique().max() == 1:
            return "test_score"
        return "test_accuracy" if "test_accuracy" in finished else "fitness"

    def _samples(self, metric: str | None) -> dict[str, pd.DataFrame]:
        """For each problem that has the metric, its values as runs by algorithms."""
        metric = self._metric(metric)
        runs = self._finished.dropna(subset=metric)
        if runs.empty:
            raise ValueError(f"No run has a value for {metric!r}. Choose another metric.")
        found = {}
        for problem, rows in runs.groupby("problem", sort=False):
            wide = rows.pivot(index="run", columns="algorithm", values=metric).astype(float)
            found[problem] = wide[[each for each in self.algorithms if each in wide]]
        return found

    def _losses(self, metric: str | None) -> dict[str, pd.DataFrame]:
        sign = -1 if self._metric(metric) in HIGHER_IS_BETTER else 1
        return {problem: sign * values for problem, values in self._samples(metric).items()}

    def _test(self, test: str | None, problem: str) -> str:
        if test is None:
            is_data = "rows" in self._manifest["problems"][problem]["settings"]
            return "signed-rank" if is_data else "rank-sum"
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
        """Problems by algorithms, under the headings "mean", "std", "runs" and "best".

        The best are the algorithm with the best mean and all that it does not significantly beat,
        by Wilcoxon's test with Holm's correction.
        """
        alpha, samples = _checks.real("alpha", alpha, 0, 1), self._samples(metric)
        parts = {
            how: self._aggregated(samples, how).reindex(columns=self.algorithms)
            for how in ("mean", "std", "count")
        }
        parts["runs"] = parts.pop("count").fillna(0).astype(int)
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
        blocks = self._aggregated(losses, "mean") if len(losses) > 1 else losses.popitem()[1]
        return _statistics.friedman(blocks, _checks.real("alpha", alpha, 0, 1))

    def to_csv(self, path: Target = None, *, metric: str | None = None, **testing: Any) -> str:
        """`table` with a row for each problem and algorithm; also written to any `path`."""
        table = self.table(metric, **testing).stack(future_stack=True).reset_index()
        table.insert(2, "metric", self._metric(metric))
        return _written(_tables.as_csv(table), path)

    def runs_to_csv(self, path: Target = None) -> str:
        """`runs`, with names that a spreadsheet will not take for formulas."""
        return _written(_tables.as_csv(self.runs), path)

    def to_markdown(
        self,
        path: Target = None,
        *,
        metric: str | None = None,
        transpose: bool = False,
        **testing: Any,
    ) -> str:
        """`table` as mean ± deviation with the best in bold; `transpose` swaps the sides."""
        grid = _tables.results_grid(self.table(metric, **testing), transpose)
        return _written(_tables.as_markdown(grid), path)

    def to_latex(
        self,
        path: Target = None,
        *,
        metric: str | None = None,
        transpose: bool = False,
        **testing: Any,
    ) -> str:
        """As `to_markdown`: a tabular that needs no package."""
        grid = _tables.results_grid(self.table(metric, **testing), transpose)
        return _written(_tables.as_latex(grid), path)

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

        _written(page(self, self._metric(metric)), path)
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
