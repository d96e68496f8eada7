"""What `select` returns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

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

FRONT_SIZES = (*range(1, 21), 25, 30, 40, 50, 75, 100, 150, 200)


@dataclass(frozen=True)
class Source:
    """What a selection can go back to. `order` has the chosen columns first, best to worst."""

    plan: Plan
    judge: Judge
    price: Price
    order: NDArray[np.intp]

    def prefixes(self, sizes: list[int]) -> Mask:
        """Allowed panels of about these sizes. The presets rank nothing, so they have none."""
        limits = self.plan.limits
        if not len(self.order):
            return np.zeros((0, limits.length), bool)
        return limits.prefixes(self.order, np.array(sizes) - np.sum(limits.unit_of == ALWAYS))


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
    rows : ndarray of int
        The rows that were searched: a sample of the `n_rows_given` if the table is tall.
    columns : list
        The names of all the columns.
    left_out : dict
        Why a column could not be chosen: "constant" or "identifier".
    encoded, filled : list
        The columns that were treated as categories, and those whose gaps were filled.
    stands_out : bool or None
        False if no column, alone or with others, follows `y` more closely than chance would have
        it. None where that is not tested, as in the presets.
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
        quick = self._source is not None and not self._source.plan.model.traits.proposers
        return self.__dict__ | {"_source": None, "_front": self._panels if quick else self._front}

    @cached_property
    def _panels(self) -> list[tuple[Rows, float]]:
        """The search's best of each size, and the ranking's first columns at other sizes."""
        found = {len(indices): (indices, score) for indices, score in self._front}
        if (source := self._source) is not None:
            sizes = [size for size in FRONT_SIZES if size <= max(2 * len(self.indices), 10)]
            for mask in source.prefixes(sizes):
                if mask.sum() not in found:
                    found[int(mask.sum())] = np.flatnonzero(mask), float(source.judge.score(mask))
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
        known = [each for each in self._front if len(each[0]) == size]
        if not known and source is not None:
            masks = (mask for mask in source.prefixes([size]) if mask.sum() == size)
            known = [(np.flatnonzero(mask), float(source.judge.score(mask))) for mask in masks]
        if not known:
            sizes = listing([len(indices) for indices, _ in self._panels])
            raise ValueError(
                f"The search has no panel of {size} columns. Its sizes include {sizes}."
            )
        (indices, score), support = known[0], np.zeros_like(self.support)
        support[indices] = True
        fun = np.nan if source is None else source.price.value(score, support)
        priced = source is not None and self.cost is not None
        cost = source.plan.limits.cost_of(support) if priced else None  # type: ignore[union-attr]
        return replace(self, support=support, search_score=score, fun=fun, cost=cost)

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
        """The chosen columns of `X`, unscaled; by name if both tables have names."""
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
        """What to know about the data, a sentence each."""
        notes = list(self._notes)
        if self.stands_out is False:
            notes.append(
                "No column stands out from noise, so this selection may be pure chance. Do not "
                "report it unless a held-out score confirms it."
            )
        if len(self.rows) < self.n_rows_given:
            notes.append(
                f"Searched on {len(self.rows):,} of {self.n_rows_given:,} rows (max_rows)."
            )
        for label, names in (
            (
                "Left out as constant or empty",
                [name for name, why in self.left_out.items() if why == "constant"],
            ),
            (
                "Left out as identifiers, unless kept by name",
                [name for name, why in self.left_out.items() if why == "identifier"],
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

    def plot_convergence(self, ax: Axes | None = None) -> Axes:
        """The value minimised, against evaluations. Needs matplotlib."""
        from pyhyperopt.fs import _plots

        return _plots.convergence(self, ax)

    def plot_front(self, ax: Axes | None = None) -> Axes:
        """The best search score at each number of columns. Needs matplotlib."""
        from pyhyperopt.fs import _plots

        return _plots.front(self, ax)
