"""What `compare` and `load` return."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyhyperopt._io.atomic import write_atomically
from pyhyperopt._report import tables
from pyhyperopt._util import checks
from pyhyperopt.study._entrants import BASELINE
from pyhyperopt.study.analysis import plots, statistics
from pyhyperopt.study.analysis.grid import results_grid
from pyhyperopt.study.analysis.runs import Runs
from pyhyperopt.study.store.folder import Folder, StudyError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Target = str | os.PathLike[str] | None


def _written(text: str, path: Target) -> str:
    if path is not None:
        write_atomically(path, text.encode("utf-8", "backslashreplace"))
    return text


class Study(Runs):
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

    def _power_note(self, metric: str | None, test: str | None = None, alpha: float = 0.05) -> str:
        for problem, values in self._losses(metric).items():
            n_runs, n_tests = int(values.count().max()), values.shape[1] - 1
            kind = self._test(test, problem)
            hopeless = n_tests * statistics.least_p(kind, n_runs) >= alpha  # ties aside
            if hopeless and len(statistics.best(values, kind, alpha)) > n_tests:
                return (
                    f"With {n_runs} run(s) on {problem!r} no difference can be significant, so all "
                    "entrants are bold. Do more runs."
                )
        return ""

    def _test(self, test: str | None, problem: str) -> str:
        if test is None:
            return "signed-rank" if self._is_data(problem) else "rank-sum"
        return str(checks.one_of("test", test, statistics.TESTS))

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
        alpha, samples = checks.real("alpha", alpha, 0, 1), self._samples(metric)
        parts = {
            how: self._aggregated(samples, how).reindex(columns=self.algorithms)
            for how in ("mean", "std", "count")
        }
        parts["runs"] = parts.pop("count").fillna(0).astype(int)
        failed = pd.crosstab(self.failures["problem"], self.failures["algorithm"])
        parts["failed"] = failed.reindex_like(parts["runs"]).fillna(0).astype(int)
        parts["best"] = parts["runs"] < 0
        for problem, losses in self._losses(metric).items():
            best = statistics.best(losses, self._test(test, problem), alpha)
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
        alpha = checks.real("alpha", alpha, 0, 1)
        checks.one_of("reference", reference, [*self.algorithms, None])
        rows = []
        for problem, losses in self._losses(metric).items():
            pairs = list(combinations(losses, 2))
            if reference is not None:
                others = losses.columns.drop(reference) if reference in losses else []
                pairs = [(reference, other) for other in others]
            tested = statistics.pairwise(losses, pairs, self._test(test, problem), alpha)
            rows += [(problem, *row) for row in tested]
        return pd.DataFrame(rows, columns=["problem", *statistics.COLUMNS])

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

    def friedman(self, metric: str | None = None, *, alpha: float = 0.05) -> statistics.Friedman:
        """Ranks the algorithms by their mean on each problem; with one problem, run by run."""
        losses = self._losses(metric)
        entered = list(self.runs.loc[self.runs["problem"].isin(losses), "algorithm"].unique())
        if BASELINE.label in entered and not all(map(self._is_data, losses)):
            entered.remove(BASELINE.label)  # it has no part in functions
        blocks = self._aggregated(losses, "mean") if len(losses) > 1 else losses.popitem()[1]
        return statistics.friedman(
            blocks.reindex(columns=entered), checks.real("alpha", alpha, 0, 1)
        )

    def to_csv(self, path: Target = None, *, metric: str | None = None, **testing: Any) -> str:
        """`table` with a row for each problem and algorithm; also written to any `path`."""
        table = self.table(metric, **testing).stack(future_stack=True).reset_index()
        table.insert(2, "metric", table["problem"].map(self._metric_by_problem(metric)))
        return _written(tables.as_csv(table), path)

    def runs_to_csv(self, path: Target = None) -> str:
        """`runs`, with names that a spreadsheet will not take for formulas."""
        return _written(tables.as_csv(self.runs), path)

    def _grid(self, metric: str | None, transpose: bool, testing: dict[str, Any]) -> tables.Grid:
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
        return _written(tables.as_markdown(self._grid(metric, transpose, testing)), path)

    def to_latex(
        self,
        path: Target = None,
        *,
        metric: str | None = None,
        transpose: bool = False,
        **testing: Any,
    ) -> str:
        """As `to_markdown`: a tabular. Names outside Latin script need XeLaTeX or LuaLaTeX."""
        return _written(tables.as_latex(self._grid(metric, transpose, testing)), path)

    def plot_convergence(self, problem: str | None = None, ax: Axes | None = None) -> Axes:
        """The median best fitness against evaluations, with quartiles. Figures need matplotlib."""
        return plots.convergence(self, problem, ax)

    def plot_box(
        self, problem: str | None = None, metric: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """The spread of a metric over the runs."""
        return plots.box(self, problem, metric, ax)

    def plot_tradeoff(
        self, problem: str | None = None, metric: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """Columns kept against accuracy, or against another metric."""
        return plots.tradeoff(self, problem, metric, ax)

    def plot_time(self, problem: str | None = None, ax: Axes | None = None) -> Axes:
        """Mean seconds per run, on one problem or over all."""
        return plots.time(self, problem, ax)

    def plot_critical_difference(
        self, metric: str | None = None, ax: Axes | None = None, *, alpha: float = 0.05
    ) -> Axes:
        """Mean ranks from `friedman`; a bar joins algorithms that do not differ significantly."""
        return plots.critical_difference(self.friedman(metric, alpha=alpha), alpha, ax)

    def report(self, path: str | os.PathLike[str], *, metric: str | None = None) -> Path:
        """Write one self-contained HTML page with tables, figures, versions and seeds."""
        from pyhyperopt.study.analysis.report import page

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
