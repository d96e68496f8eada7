"""What `assess` returns."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.left_out import spaced
from pyhyperopt._util.text import listing, wrapped
from pyhyperopt.fs import _plots
from pyhyperopt.fs._selection import FRONT_SIZES, Selection, lacking_data
from pyhyperopt.fs.evidence import wording
from pyhyperopt.fs.evidence.folds import Columns, Folds

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame, Series

    from pyhyperopt.fs.evidence.columns import Parts

FEW_SIZES = (1, 2, 3, 5, 10, 20, 50, 100, 200)  # where fits are costly
MOST_ROWS_FOR_ALL_SIZES = 5000
METRICS = ("score", "low", "high", "baseline", "gain", "gain_low", "gain_high")  # these come first


def _ladder(folds: Folds, size: int, n_rows: int) -> list[int]:
    """The sizes to score beside the panel's: as many as cost under twice the assessment."""
    model, plan = folds.models[0], folds.plan
    if not model.traits.encodes and plan.model.traits.encodes:
        from pyhyperopt.fs.judges.reading import is_linear

        if not is_linear(model.estimator, plan.sample.table):  # its fits may be all of the cost
            return [max(size // 4, 1), max(size // 2, 1), 2 * size]
    costly = model.traits.proposers or n_rows > MOST_ROWS_FOR_ALL_SIZES
    return [n for n in (FEW_SIZES if costly else FRONT_SIZES) if n <= max(2 * size, 10)]


def nogueira_stability(supports: NDArray[np.bool_]) -> float:
    """Nogueira, Sechidis and Brown's index: 1 for identical subsets, about 0 for random ones."""
    if len(supports) < 2:
        return float("nan")
    share = supports.mean()
    if share == 1:
        return 1.0
    return float(1 - supports.var(axis=0, ddof=1).mean() / (share * (1 - share)))


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """Held-out scores of `select`. Print it for a summary.

    A pickle of it holds `y` and the predictions, and nothing of `X`.

    Attributes
    ----------
    selection : Selection
        The panel chosen on all rows: the one to report and use.
    selections : list of Selection
        Each outer fold's, a repeat after the other.
    scores, baselines : ndarray
        For each outer fold, the score of the columns selected without it, and of all columns.
        If a fold misses a class, or rows or groups are left out one by one, any score that is not
        a mean over rows is taken on the pooled predictions, and these have an entry a repeat.
    score, baseline : float
        Their means.
    scoring : str
        What those measure.
    headline : str
        The row of `metrics` that summaries lead with and `by_size` follows: ``scoring`` if it was
        given, and otherwise AUC on uneven classes, accuracy on even ones, or R2.
    models : list of str
        What was fitted on the panel in each fold.
    majority : float or None
        The share of the rows in the largest class: the accuracy of knowing nothing.
    repeats, seed : int

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> from sklearn.datasets import load_iris
    >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
    >>> check.score > 0.9, len(check.selections)
    (True, 5)
    """

    scores: NDArray[np.float64]
    baselines: NDArray[np.float64]
    majority: float | None
    scoring: str
    selections: list[Selection]
    seed: int
    selection: Selection
    headline: str
    models: list[str]
    repeats: int
    _metrics: dict[str, dict[str, float]]
    _predictions: tuple[Any, Columns]
    _design: wording.Design
    _folds: Folds | None

    def __getstate__(self) -> dict[str, Any]:
        state: dict[str, Any] = {"_folds": None}
        if self._folds is not None and not self._folds.models[0].traits.proposers:
            state["_sizes"] = self._sizes
        if self.selection._source is not None and self.selection._source.quick:
            state["_parts"] = self._parts
        return self.__dict__ | state

    @property
    def score(self) -> float:
        return float(self.scores.mean())

    @property
    def baseline(self) -> float:
        return float(self.baselines.mean())

    @property
    def _supports(self) -> NDArray[np.bool_]:
        return np.array([selection.support for selection in self.selections])

    @property
    def frequency(self) -> Series[float] | NDArray[np.float64]:
        """For each column, the share of folds that selected it; a Series if X had names."""
        shares: NDArray[np.float64] = self._supports.mean(axis=0)
        if not self.selections[0]._named:
            return shares
        from pandas import Series

        return Series(shares, index=self.selections[0].columns, name="frequency")

    @property
    def stability(self) -> float:
        """Nogueira's index: 1 if every fold selects the same columns, about 0 by chance."""
        return nogueira_stability(self._supports)

    @property
    def spread(self) -> str:
        """How the folds' scores differ, in words."""
        n_folds = len(self.selections)
        if len(self.scores) == 1:
            return "one split" if n_folds == 1 else f"{n_folds} folds, pooled"
        return f"{n_folds} folds, from {min(self.scores):.4f} to {max(self.scores):.4f}"

    @property
    def agreement(self) -> str:
        """`stability`, with its scale in words."""
        return f"{self.stability:.2f} (1: always the same columns, 0: chance)"

    @property
    def by_guessing(self) -> str:
        """Accuracy alone flatters uneven classes."""
        if self.majority is None or self.scoring != "accuracy":
            return ""
        return f"Always naming the largest class scores {self._metrics['accuracy']['chance']:.4f}."

    @property
    def metrics(self) -> DataFrame:
        """A row for each scorer's name, with 95% intervals. Higher is better, as in scikit-learn.

        ``score``, ``low`` and ``high`` are the panel's; ``baseline`` is that of all columns, and
        ``gain`` their paired difference. With ``keep``, ``kept`` is the score of the kept columns
        alone, and ``added`` what the others add. Each has its ``_low`` and ``_high``. ``chance`` is
        the score of guessing.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> check.metrics.loc["accuracy", ["score", "low", "high"]].round(1).tolist()
        [1.0, 0.9, 1.0]
        """
        from pandas import DataFrame

        frame = DataFrame.from_dict(self._metrics, orient="index")
        return frame[list(dict.fromkeys([*METRICS, *frame.columns]))]

    @property
    def predictions(self) -> DataFrame:
        """The out-of-fold predictions from the panel, indexed like `X`, a repeat after the other.

        The columns are ``repeat``, ``fold``, ``observed`` and ``predicted``; ``probability_`` or
        ``decision_`` and each class, if the model gives them; and any ``weight``.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> check.predictions.shape
        (150, 7)
        """
        from pandas import DataFrame

        index, columns = self._predictions
        return DataFrame(columns, index)

    @property
    def _plottable(self) -> bool:
        ranks = any(name.startswith(("probability", "decision")) for name in self._predictions[1])
        return ranks or self.selection.task == "regression"

    @cached_property
    def _sizes(self) -> tuple[list[tuple[int, float, float, float]], float]:
        """The rows of `by_size`, and the score of all columns on the same rows."""
        if (folds := self._folds) is None:
            raise lacking_data("by_size")
        panel, size = self.selection, len(self.selection.indices)
        ladder = _ladder(folds, size, panel.n_rows_given)
        if not panel._set_up["informed"]:  # a preset has only the sizes that its search met
            ladder = [len(panel._front[at][0]) for at in spaced(len(panel._front), len(FEW_SIZES))]
        # Groups, costs and presets give each fold sizes of its own; it takes the largest that fits.
        masks = [
            each._masks([size, *ladder, *(len(indices) for indices, _ in each._front)])
            for each in self.selections
        ]
        least = max(map(min, masks))
        sizes = sorted(n for n in panel._masks([size, *ladder]) if n >= least or n == size)
        panels = [
            (
                each._source.sample,  # type: ignore[union-attr]
                [own[max((n for n in own if n <= most), default=min(own))] for most in sizes],
            )
            for each, own in zip(self.selections, masks, strict=True)
        ]
        found, baseline = folds.by_size(self.headline, panels)
        baseline = self._metrics[self.headline]["baseline"] if baseline is None else baseline
        return [(n, *each) for n, each in zip(sizes, found, strict=True)], baseline

    @property
    def by_size(self) -> DataFrame:
        """The held-out `headline` at each number of columns: size, score, low and high.

        It is worked out when first asked for. ``selection.at(size)`` gives the panel.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> check.by_size["size"].tolist()
        [1, 2, 3, 4]
        """
        from pandas import DataFrame

        return DataFrame(self._sizes[0], columns=["size", "score", "low", "high"])

    @cached_property
    def _parts(self) -> Parts:
        return self.selection._examined(self._supports)

    def table(self) -> DataFrame:
        """`Selection.table` of `selection`, and how often the outer folds chose each column.

        Returns
        -------
        DataFrame
            It adds ``frequency``; ``frequency_with_substitutes``, the share of folds that chose
            the column or a substitute; and ``standing``. That is "forced"; "stable" if most folds
            chose the column; "interchangeable" if most chose it or a substitute; or else
            "may be chance". Folds share most rows and so repeat a fluke, and a column also "may be
            chance" if it does no more, alone or in the panel, than the best of as many columns of
            noise would.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> check.table()["standing"].iloc[0]
        'stable'
        """
        return self._parts.frame(self.selection.columns)

    def most_frequent(self) -> list[tuple[Any, float]]:
        """Each column that any fold selected, the most frequent first.

        Returns
        -------
        list of (name, frequency)

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> check.most_frequent()[0][1]
        1.0
        """
        shares, columns = self._supports.mean(axis=0), self.selections[0].columns
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        return [(columns[index], float(shares[index])) for index in order]

    def notes(self) -> list[str]:
        """What to know about the data and the held-out scores, a sentence each.

        Returns
        -------
        list of str

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> check.notes()
        []
        """
        return [*self.selection.notes(), *self._design.notes]

    def __repr__(self) -> str:
        panel = self.selection
        chosen = f"Selected {len(panel.indices):,} of {len(panel.support):,} columns "
        chosen += "(with the share of folds that agree): "
        shares = self._supports[:, panel.support].mean(axis=0)
        named = [f"{name} ({share:.0%})" for name, share in zip(panel.names, shares, strict=True)]
        return wrapped([chosen + listing(named), *wording.summary(self), *self.notes()])

    def _repr_html_(self) -> str:
        from pyhyperopt.fs.evidence.report import for_notebook

        return for_notebook(self.selection, self)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page: a verdict, the scores, sizes and columns, and a methods paragraph.

        Parameters
        ----------
        path : str or path

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> import tempfile
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> check.report(f"{tempfile.mkdtemp()}/panel.html")
        """
        from pyhyperopt.fs.evidence.report import write_page

        write_page(path, self.selection, self)

    def plot_sizes(self, ax: Axes | None = None) -> Axes:
        """`by_size`, with its band and the line of all columns. Needs matplotlib.

        Parameters
        ----------
        ax : matplotlib Axes, optional

        Returns
        -------
        Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> check.plot_sizes().get_ylabel()
        'Held-out accuracy'
        """
        return _plots.sizes(self, ax)

    def plot_roc(self, ax: Axes | None = None) -> Axes:
        """The ROC curve of `predictions`; of each class against the rest if there are several.

        In regression it is predicted against observed. Needs matplotlib.

        Parameters
        ----------
        ax : matplotlib Axes, optional

        Returns
        -------
        Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> len(check.plot_roc().lines)  # three classes, and chance
        4
        """
        return _plots.predictions(self, ax)

    def plot_frequency(self, ax: Axes | None = None, top: int = 25) -> Axes:
        """How often columns were selected, with the final panel marked. Needs matplotlib.

        Parameters
        ----------
        ax : matplotlib Axes, optional
        top : int
            The most columns to show: the final panel's, then the most frequent others.

        Returns
        -------
        Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_iris
        >>> check = ph.fs.assess(*load_iris(return_X_y=True), estimator="linear", seed=0)
        >>> len(check.plot_frequency(top=2).patches)
        2
        """
        return _plots.frequency(self, ax, top)
