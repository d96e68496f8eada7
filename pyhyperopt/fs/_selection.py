"""What `select` returns."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows, Table, take_columns
from pyhyperopt._search.binary import ALWAYS
from pyhyperopt._util import checks
from pyhyperopt._util.text import listing, wrapped
from pyhyperopt.fs._limits import Price
from pyhyperopt.fs._plan import Plan
from pyhyperopt.fs.judges.base import Judge, Mask

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from pyhyperopt.fs.evidence.columns import Parts

FRONT_SIZES = (*range(1, 21), 25, 30, 40, 50, 75, 100, 150, 200)
TRIED_AS_SUBSTITUTES = 5, 20  # for each column; between these, as many as cost one more search


def lacking_data(what: str) -> ValueError:
    return ValueError(
        f"{what} needs the data, which a pickle does not hold. Ask for it before pickling, and it "
        "is kept."
    )


@dataclass(frozen=True)
class Source:
    """What a selection can go back to. `order` has the chosen columns first, best to worst."""

    plan: Plan
    searched: Judge | Sample  # a judge is large, and can be made again
    price: Price
    order: NDArray[np.intp]

    @property
    def sample(self) -> Sample:
        """A copy, without what was derived from it."""
        return replace(self.searched if isinstance(self.searched, Sample) else self.searched.sample)

    @property
    def judge(self) -> Judge:
        searched = self.searched
        return self.plan.model.judge(self.sample) if isinstance(searched, Sample) else searched

    @property
    def quick(self) -> bool:
        return not (isinstance(self.searched, Sample) or self.plan.model.traits.proposers)

    def prefixes(self, sizes: list[int]) -> Mask:
        """Allowed panels of about these sizes. The presets rank nothing, so they have none."""
        limits = self.plan.limits
        if not len(self.order):
            return np.zeros((0, limits.length), bool)
        return limits._prefixes(self.order, np.array(sizes) - np.sum(limits.unit_of == ALWAYS))


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The chosen columns, and how they were found. Print it for a summary.

    Attributes
    ----------
    support : ndarray of bool
        The chosen columns as a mask; `indices` and `names` list them.
    search_score : float
        Their score on the rows that guided the search, without the size penalty. It is
        optimistic; `assess` gives a score that holds on new data.
    fun : float
        The value that was minimised, which `history` tracks.
    nfev, nit, stop, message, history, seed, algo
        As in `Result`.
    cost : float or None
        What the chosen columns cost together, if ``costs`` were given.
    rows : ndarray of int
        The rows that were searched: a sample of the `n_rows_given` if the table is tall.
    columns : list
        The names of all the columns.
    left_out : dict
        Why a column could not be chosen: "constant", "identifier", or "dropped" by your estimator.
    encoded, filled : list
        The columns that were treated as categories, and those whose gaps were filled.
    stands_out : bool or None
        False if no column, alone or with others, follows `y` more closely than chance would have
        it. None where that is not tested, as in the presets.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> from sklearn.datasets import load_wine
    >>> panel = ph.fs.select(*load_wine(return_X_y=True), max_features=2, seed=0)
    >>> len(panel.names), panel.task
    (2, 'classification')
    """

    support: NDArray[np.bool_]
    search_score: float
    fun: float
    nfev: int
    nit: int
    stop: str | None
    message: str
    history: np.recarray[Any, Any]
    seed: int
    algo: str
    estimator: str
    scoring: str
    task: str
    rows: Rows
    n_rows_given: int
    columns: list[Any]
    left_out: dict[Any, str]
    encoded: list[Any]
    filled: list[Any]
    stands_out: bool | None
    _named: bool
    _front: list[tuple[Rows, float]]
    cost: float | None = None
    _notes: tuple[str, ...] = ()
    _source: Source | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds none of the data. What is quick to work out from it is kept."""
        source = self._source
        state: dict[str, Any] = {"_source": None, "_scale": self._scale, "_sampled": self._sampled}
        if source is not None:
            state["_set_up"] = self._set_up
        if source is not None and source.quick:
            state |= {"_panels": self._panels, "_parts": self._parts}
        return self.__dict__ | state

    def _without_judge(self) -> Selection:
        source = self._source
        return replace(self, _source=source and replace(source, searched=source.sample))

    @cached_property
    def _scale(self) -> tuple[float, float] | None:
        """The perfect score and the weight of the score in `fun`."""
        source = self._source
        return None if source is None else (source.price.perfect, source.price.weight)

    @cached_property
    def _sampled(self) -> bool:
        return self._source is None or len(self.rows) == self._source.plan.max_rows

    @cached_property
    def _set_up(self) -> dict[str, Any]:
        from pyhyperopt.fs.evidence.wording import set_up

        if self._source is None:
            raise lacking_data("The report")
        return set_up(self._source.plan, self._source.sample)

    def _masks(self, sizes: list[int]) -> dict[int, Mask]:
        """By size: the search's best subset or, where it has none, the ranking's first columns."""
        ranked = () if self._source is None else self._source.prefixes(sizes)
        masks = {int(mask.sum()): mask for mask in ranked}
        for indices, _ in self._front:
            if len(indices) in sizes:
                masks[len(indices)] = np.isin(np.arange(len(self.support)), indices)
        return masks

    def _scored(self, sizes: list[int]) -> dict[int, tuple[Rows, float]]:
        """The search's best of each size, and the ranking's first columns at these sizes."""
        found = {len(indices): (indices, score) for indices, score in self._front}
        new = [mask for size, mask in self._masks(sizes).items() if size not in found]
        if new and self._source is not None:
            scores = self._source.judge.score(np.array(new)).tolist()
            found |= {
                int(m.sum()): (np.flatnonzero(m), s) for m, s in zip(new, scores, strict=True)
            }
        return found

    @cached_property
    def _panels(self) -> list[tuple[Rows, float]]:
        found = self._scored([n for n in FRONT_SIZES if n <= max(2 * len(self.indices), 10)])
        return [found[size] for size in sorted(found)]

    def at(self, size: int) -> Selection:
        """The selection of another size from the same search.

        Parameters
        ----------
        size : int
            Within the limits that `select` was given.

        Returns
        -------
        Selection

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_wine
        >>> len(ph.fs.select(*load_wine(return_X_y=True), seed=0).at(3).names)
        3
        """
        if checks.whole("size", size) == len(self.indices):
            return self
        source = self._source
        known = self._scored([size]) if source else {len(each[0]): each for each in self._panels}
        if size not in known:
            raise ValueError(
                f"The search has no panel of {size} columns. Its sizes include "
                f"{listing(sorted(known))}."
            )
        (indices, score), support = known[size], np.zeros_like(self.support)
        support[indices] = True
        fun = np.nan if source is None else source.price.value(score, support)
        priced = source is not None and self.cost is not None
        cost = source.plan.limits.cost_of(support) if priced else None  # type: ignore[union-attr]
        front = list(known.values())
        return replace(self, support=support, search_score=score, fun=fun, cost=cost, _front=front)

    def _examined(self, supports: Mask | None = None) -> Parts:
        from pyhyperopt.fs.evidence.columns import parts

        if (source := self._source) is None:
            raise lacking_data("table()")
        usable = np.array([name not in self.left_out for name in self.columns])
        n_tried = int(np.clip(self.nfev // len(self.indices), *TRIED_AS_SUBSTITUTES))
        return parts(source.judge, source.plan.limits, self.support, usable, n_tried, supports)

    @cached_property
    def _parts(self) -> Parts:
        return self._examined()

    def table(self) -> DataFrame:
        """What each chosen column does for the panel.

        The scores come from the search's own rows, so they are optimistic. They are in its
        `scoring`, but AUC replaces Brier skill on uneven classes; ``attrs["scoring"]`` says which.
        Columns of one of the ``feature_groups`` are scored, dropped and replaced together.

        Returns
        -------
        DataFrame
            Indexed by column, the greatest loss first. ``alone`` is its score by itself, and
            ``loss_if_dropped`` what the panel loses without it. ``direction`` is +1 or -1 if `y`
            (or the later of two classes) rises or falls with it, and otherwise 0. ``substitutes``
            lists the columns with a rank correlation above 0.71 that can take its place for
            less than one standard error of the score. ``kept`` says that it was forced. With
            ``costs`` there is also ``cost``.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_wine
        >>> panel = ph.fs.select(*load_wine(return_X_y=True), max_features=2, seed=0)
        >>> panel.table().columns.tolist()
        ['alone', 'loss_if_dropped', 'direction', 'substitutes', 'kept']
        """
        return self._parts.frame(self.columns)

    @property
    def indices(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.support)

    @property
    def names(self) -> list[Any]:
        return [self.columns[index] for index in self.indices]

    @property
    def front(self) -> DataFrame:
        """The best subset found at each size: size, search_score, indices and names."""
        from pandas import DataFrame

        rows = [
            (len(indices), score, indices, [self.columns[index] for index in indices])
            for indices, score in self._panels
        ]
        return DataFrame(rows, columns=["size", "search_score", "indices", "names"])

    def transform(self, X: Any) -> Any:
        """The chosen columns of `X`, unscaled; by name if both tables have names.

        Parameters
        ----------
        X : array, sparse matrix or frame

        Returns
        -------
        The same kind of table.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_wine
        >>> panel = ph.fs.select(*load_wine(return_X_y=True), max_features=2, seed=0)
        >>> panel.transform(load_wine().data).shape
        (178, 2)
        """
        table = Table(X)
        if self._named and table.named:
            position = {name: index for index, name in enumerate(table.names)}
            if missing := [name for name in self.names if name not in position]:
                raise ValueError(f"X lacks the selected columns {listing(missing)}.")
            return take_columns(table.data, np.array([position[name] for name in self.names]))
        if table.n_features != len(self.support):
            raise ValueError(
                f"X has {table.n_features} columns, but the selection had {len(self.support)}."
            )
        return take_columns(table.data, self.indices)

    def notes(self) -> list[str]:
        """What to know about the data, a sentence each.

        Returns
        -------
        list of str

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_wine
        >>> ph.fs.select(*load_wine(return_X_y=True), max_rows=100, seed=0).notes()
        ['Searched on 100 of 178 rows (max_rows).']
        """
        notes = list(self._notes)
        if self.stands_out is False:
            notes.append(
                "No column stands out from noise, so this selection may be pure chance. Do not "
                "report it unless a held-out score confirms it."
            )
        if len(self.rows) < self.n_rows_given:
            cause = "max_rows" if self._sampled else "the rest have no weight, or are in no split"
            notes.append(f"Searched on {len(self.rows):,} of {self.n_rows_given:,} rows ({cause}).")
        for label, names in (
            (
                "Left out as constant or empty",
                [name for name, why in self.left_out.items() if why == "constant"],
            ),
            (
                "Left out as identifiers, unless kept by name",
                [name for name, why in self.left_out.items() if why == "identifier"],
            ),
            (
                "Left out, since the estimator drops them",
                [name for name, why in self.left_out.items() if why == "dropped"],
            ),
            ("Encoded as categories", self.encoded),
            ("Gaps filled with the median", self.filled),
        ):
            if names:
                notes.append(f"{label}: {listing(names, 8)}")
        return notes

    def __repr__(self) -> str:
        return wrapped(
            [
                f"Selected {len(self.indices):,} of {len(self.support):,} columns: "
                + listing(self.names),
                f"Search score {self.search_score:.4g} ({self.scoring}). It is optimistic, and can "
                "be high on pure noise; fs.assess gives a held-out score.",
                f"{self.algo} with {self.estimator} {self.task}, {self.nfev:,} evaluations, "
                f"seed {self.seed}." + ("" if self.cost is None else f" Cost {self.cost:g}."),
                *self.notes(),
            ]
        )

    def _repr_html_(self) -> str:
        from pyhyperopt.fs.evidence.report import for_notebook

        return for_notebook(self, None)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page. It has no held-out score; `Assessment.report` does.

        Parameters
        ----------
        path : str or path

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_wine
        >>> import tempfile
        >>> panel = ph.fs.select(*load_wine(return_X_y=True), max_features=2, seed=0)
        >>> panel.report(f"{tempfile.mkdtemp()}/panel.html")
        """
        from pyhyperopt.fs.evidence.report import write_page

        write_page(path, self, None)

    def plot_convergence(self, ax: Axes | None = None) -> Axes:
        """The best search score so far, less the price of its columns. Needs matplotlib.

        Parameters
        ----------
        ax : matplotlib Axes, optional

        Returns
        -------
        Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_wine
        >>> panel = ph.fs.select(*load_wine(return_X_y=True), max_features=2, seed=0)
        >>> panel.plot_convergence().get_xlabel()
        'Subsets tried'
        """
        from pyhyperopt.fs import _plots

        return _plots.convergence(self, ax)

    def plot_front(self, ax: Axes | None = None) -> Axes:
        """The best search score at each number of columns. Needs matplotlib.

        Parameters
        ----------
        ax : matplotlib Axes, optional

        Returns
        -------
        Axes

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> from sklearn.datasets import load_wine
        >>> panel = ph.fs.select(*load_wine(return_X_y=True), max_features=2, seed=0)
        >>> panel.plot_front().get_xlabel()
        'Columns'
        """
        from pyhyperopt.fs import _plots

        return _plots.front(self, ax)
