"""What `compare` and `load` return."""

from __future__ import annotations

import os
import warnings
from collections import Counter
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
    has none. `test` is by default "corrected-t" for held-out scores, whose runs share their rows,
    Wilcoxon's "signed-rank" for other metrics on data sets, and "rank-sum" on functions. `alpha`
    is the level of significance, after Holm's correction. Failed runs are left out.

    Attributes
    ----------
    runs : DataFrame
        One row for each run. ``fitness`` is the value minimised, ``search_`` scores are on the
        rows that guided the search, and ``test_`` scores are on held-out rows.
    problems, algorithms, metrics : list of str
    seed : int

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> study = ph.study.compare(["HBO", "PSO"], [ph.functions.sphere(2)], runs=3, seed=0)
    >>> study.algorithms, len(study.runs)
    (['HBO', 'PSO'], 6)
    """

    def _contests(
        self, metric: str | None, test: str | None = None, alpha: float = 0.05
    ) -> dict[str, statistics.Contest]:
        checks.one_of("test", test, [*statistics.TESTS, None])
        alpha, names = checks.real("alpha", alpha, 0, 1), self._metric_by_problem(metric)
        contests = {}
        for problem, losses in self._losses(metric).items():
            usual = "signed-rank" if self._is_data(problem) else "rank-sum"
            kind = test or ("corrected-t" if names[problem].startswith("test_") else usual)
            share = 0.0
            if kind == "corrected-t" and self._is_data(problem):
                splits, share = self._splits(problem)
                losses = losses.groupby(splits).mean()  # a split counts once, however often it ran
            contests[problem] = statistics.Contest(losses, kind, share, alpha)
        return contests

    def _power_note(self, metric: str | None, test: str | None = None, alpha: float = 0.05) -> str:
        for problem, contest in self._contests(metric, test, alpha).items():
            if contest.is_hopeless():
                unit = "split" if contest.test_share else "run"
                return (
                    f"With {contest.losses.count().max()} {unit}(s) on {problem!r} no difference "
                    f"can be significant, so all entrants are bold. Use more {unit}s."
                )
        return ""

    def summary(self) -> pd.DataFrame:
        """The mean and sample deviation of every metric.

        Returns
        -------
        DataFrame
            A row for each problem and algorithm.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> float(study.summary().loc[("f", "Random"), ("nfev", "mean")])
        4000.0
        """
        groups = self._finished.groupby(["problem", "algorithm"], sort=False)
        return groups[self.metrics].agg(["mean", "std"])

    def table(
        self, metric: str | None = None, *, test: str | None = None, alpha: float = 0.05
    ) -> pd.DataFrame:
        """One metric, as problems by algorithms.

        Parameters
        ----------
        metric : str, optional
            One of `metrics`.
        test : str, optional
        alpha : float
            See `Study`.

        Returns
        -------
        DataFrame
            Under the headings "mean", "std", "runs", "failed", with constraints "infeasible", and
            "best": the algorithm with the best mean and all that it does not significantly beat.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.table()["best"].loc["f"].to_dict()
        {'CMAES': True, 'Random': False}
        """
        contests, samples = self._contests(metric, test, alpha), self._samples(metric)
        parts = {
            how: self._aggregated(samples, how).reindex(columns=self.algorithms)
            for how in ("mean", "std", "count")
        }
        parts["runs"] = parts.pop("count").fillna(0).astype(int)
        left_out = {"infeasible": self._infeasible} if "feasible" in self.runs else {}
        for why, runs in ({"failed": self.failures} | left_out).items():
            counts = runs.groupby(["problem", "algorithm"]).size().unstack()
            parts[why] = counts.reindex_like(parts["runs"]).fillna(0).astype(int)
        best = [parts["runs"].columns.isin(each.best()) for each in contests.values()]
        parts["best"] = pd.DataFrame(best, parts["runs"].index, parts["runs"].columns)
        return pd.concat(parts, axis=1)

    def wilcoxon(
        self,
        metric: str | None = None,
        *,
        reference: str | None = None,
        test: str | None = None,
        alpha: float = 0.05,
    ) -> pd.DataFrame:
        """Two-sided tests of every pair on each problem, by the test that suits it.

        Parameters
        ----------
        metric : str, optional
            One of `metrics`.
        reference : str, optional
            Test only this entrant against the others.
        test : str, optional
        alpha : float
            See `Study`.

        Returns
        -------
        DataFrame
            ``p_holm`` is ``p`` corrected for the tests on that problem. ``outcome`` is "win",
            "tie" or "loss" for ``algorithm`` against ``other``.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.wilcoxon(reference="Random")["outcome"].tolist()
        ['loss']
        """
        checks.one_of("reference", reference, [*self.algorithms, None])
        rows = [
            (problem, *row)
            for problem, contest in self._contests(metric, test, alpha).items()
            for row in contest.pairs(reference).to_numpy()
        ]
        return pd.DataFrame(rows, columns=["problem", *statistics.COLUMNS])

    def win_tie_loss(
        self,
        metric: str | None = None,
        *,
        reference: str | None = None,
        test: str | None = None,
        alpha: float = 0.05,
    ) -> pd.DataFrame:
        """Count each algorithm's outcomes in `wilcoxon`.

        Parameters
        ----------
        metric : str, optional
            One of `metrics`.
        reference : str, optional
            Test only this entrant against the others.
        test : str, optional
        alpha : float
            See `Study`.

        Returns
        -------
        DataFrame
            ``win``, ``tie`` and ``loss`` for each algorithm but the reference.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.win_tie_loss()["win"].to_dict()
        {'CMAES': 1, 'Random': 0}
        """
        tests = self.wilcoxon(metric, reference=reference, test=test, alpha=alpha)
        mirrored = {"win": "loss", "tie": "tie", "loss": "win"}
        counts = Counter(zip(tests["algorithm"], tests["outcome"], strict=True))
        counts.update(zip(tests["other"], map(mirrored.get, tests["outcome"]), strict=True))
        names = pd.Index([each for each in self.algorithms if each != reference], name="algorithm")
        return pd.DataFrame({how: [counts[each, how] for each in names] for how in mirrored}, names)

    def friedman(
        self, metric: str | None = None, *, test: str | None = None, alpha: float = 0.05
    ) -> statistics.Friedman:
        """Rank the algorithms by their mean on each problem; with one problem, run by run.

        Parameters
        ----------
        metric : str, optional
            One of `metrics`.
        test : str, optional
        alpha : float
            See `Study`.

        Returns
        -------
        Friedman

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.friedman().ranks.to_dict()
        {'CMAES': 1.0, 'Random': 2.0}
        """
        contests, losses = self._contests(metric, test, alpha), self._losses(metric)
        entered = list(self.runs.loc[self.runs["problem"].isin(losses), "algorithm"].unique())
        if BASELINE.label in entered and not all(map(self._is_data, losses)):
            entered.remove(BASELINE.label)  # it has no part in functions
        if len(losses) > 1:
            blocks = self._aggregated(losses, "mean")
            return statistics.friedman(blocks.reindex(columns=entered), alpha)
        (contest,) = contests.values()
        pairs = contest.pairs() if contest.test_share else None
        return statistics.friedman(contest.losses.reindex(columns=entered), alpha, pairs)

    def to_csv(self, path: Target = None, *, metric: str | None = None, **testing: Any) -> str:
        """`table`, with a row for each problem and algorithm.

        Parameters
        ----------
        path : path, optional
            A file that also gets the text.
        metric : str, optional
            One of `metrics`.
        **testing
            ``test`` and ``alpha``.

        Returns
        -------
        str

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.to_csv().splitlines()[0]
        '"problem","algorithm","metric","mean","std","runs","failed","best"'
        """
        table = self.table(metric, **testing).stack(future_stack=True).reset_index()
        table.insert(2, "metric", table["problem"].map(self._metric_by_problem(metric)))
        return _written(tables.as_csv(table), path)

    def runs_to_csv(self, path: Target = None) -> str:
        """`runs`, with names that a spreadsheet will not take for formulas.

        Parameters
        ----------
        path : path, optional
            A file that also gets the text.

        Returns
        -------
        str

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> len(study.runs_to_csv().splitlines())
        51
        """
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
        """`table` as mean ± deviation, with the best in bold.

        Parameters
        ----------
        path : path, optional
            A file that also gets the text.
        metric : str, optional
            One of `metrics`.
        transpose : bool
            A row for each algorithm.
        **testing
            ``test`` and ``alpha``.

        Returns
        -------
        str

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.to_markdown(metric="nfev").splitlines()[0]
        '| problem | CMAES | Random |'
        """
        return _written(tables.as_markdown(self._grid(metric, transpose, testing)), path)

    def to_latex(
        self,
        path: Target = None,
        *,
        metric: str | None = None,
        transpose: bool = False,
        **testing: Any,
    ) -> str:
        """As `to_markdown`, for LaTeX. Names outside Latin script need XeLaTeX or LuaLaTeX.

        Parameters
        ----------
        path : path, optional
            A file that also gets the text.
        metric : str, optional
            One of `metrics`.
        transpose : bool
            A row for each algorithm.
        **testing
            ``test`` and ``alpha``.

        Returns
        -------
        str
            A tabular.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.to_latex().count("textbf")
        1
        """
        return _written(tables.as_latex(self._grid(metric, transpose, testing)), path)

    def plot_convergence(self, problem: str | None = None, ax: Axes | None = None) -> Axes:
        """The median best fitness against evaluations, with quartiles. Figures need matplotlib.

        Parameters
        ----------
        problem : str, optional
            Not needed if there is only one.
        ax : matplotlib.axes.Axes, optional

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.plot_convergence().get_xlabel()
        'evaluations'
        """
        return plots.convergence(self, problem, ax)

    def plot_box(
        self, problem: str | None = None, metric: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """The spread of a metric over the runs.

        Parameters
        ----------
        problem : str, optional
            Not needed if there is only one.
        metric : str, optional
            One of `metrics`.
        ax : matplotlib.axes.Axes, optional

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.plot_box().get_xlabel()
        'fitness'
        """
        return plots.box(self, problem, metric, ax)

    def plot_tradeoff(
        self, problem: str | None = None, metric: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """Columns kept against accuracy, or against another metric.

        Parameters
        ----------
        problem : str, optional
            Not needed if there is only one.
        metric : str, optional
            One of `metrics`.
        ax : matplotlib.axes.Axes, optional

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> study = ph.study.compare(["HBO"], [load_iris(return_X_y=True)], runs=2, baseline=True)
        >>> study.plot_tradeoff().get_ylabel()
        'test_accuracy'
        """
        return plots.tradeoff(self, problem, metric, ax)

    def plot_time(self, problem: str | None = None, ax: Axes | None = None) -> Axes:
        """The time that a run takes.

        Parameters
        ----------
        problem : str, optional
            By default the mean of all.
        ax : matplotlib.axes.Axes, optional

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.plot_time().get_xlabel()
        'mean seconds per run'
        """
        return plots.time(self, problem, ax)

    def plot_critical_difference(
        self,
        metric: str | None = None,
        ax: Axes | None = None,
        *,
        test: str | None = None,
        alpha: float = 0.05,
    ) -> Axes:
        """Mean ranks from `friedman`; a bar joins algorithms that do not differ significantly.

        Parameters
        ----------
        metric : str, optional
            One of `metrics`.
        ax : matplotlib.axes.Axes, optional
        test : str, optional
        alpha : float
            See `Study`.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> study.plot_critical_difference().get_title()[:9]
        'Mean rank'
        """
        return plots.critical_difference(self.friedman(metric, test=test, alpha=alpha), alpha, ax)

    def report(
        self, path: str | os.PathLike[str], *, metric: str | None = None, test: str | None = None
    ) -> Path:
        """Write one self-contained HTML page with tables, figures, versions and seeds.

        Parameters
        ----------
        path : path
        metric : str, optional
            One of `metrics`.
        test : str, optional
            See `Study`.

        Returns
        -------
        pathlib.Path

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> study = ph.study.compare(["CMAES", "Random"], {"f": ph.functions.sphere(2)}, seed=0)
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     study.report(f"{folder}/study.html").name
        'study.html'
        """
        from pyhyperopt.study.analysis.report import page

        _written(page(self, metric, test), path)
        return Path(path).expanduser()


def load(folder: str | os.PathLike[str]) -> Study:
    """Every run that a folder holds. It needs neither the data nor the functions.

    Parameters
    ----------
    folder : path
        What `compare` had as ``out``.

    Returns
    -------
    Study

    Examples
    --------
    >>> import tempfile, pyhyperopt as ph
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = ph.study.compare(["PSO"], [ph.functions.sphere(2)], runs=3, out=folder)
    ...     len(ph.study.load(folder).runs)
    3
    """
    source = Folder(folder)
    if not source.path.exists():
        raise FileNotFoundError(f"There is no folder {source.path}.")
    manifest = source.read_manifest()
    if manifest is None:
        raise StudyError(
            f"{source.path} has no study.json. Give the folder that was compare()'s out."
        )
    return Study(manifest, source.read_records(manifest).values())
