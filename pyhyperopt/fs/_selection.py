"""What `select` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.table import Rows, Table, take_columns
from pyhyperopt._util.text import listing, wrapped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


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
            for indices, score in self._front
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
        notes = []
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
                f"seed {self.seed}.",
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
