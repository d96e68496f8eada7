"""What is searched: a box, a permutation, or named variables. Subsets are in binary.py."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native import core
from pyhyperopt._search.variables import Real, Searchable, Variable, storable
from pyhyperopt._util import checks
from pyhyperopt._util.digests import stable_repr, with_digests

BOUNDS_EXAMPLE = "bounds=[(-5, 5)] * 10, one (low, high) pair for each variable"
ROUNDING = 0.01  # of a range, as in the C library


def _clipped_if_near(x: Any, low: Any, high: Any, log: bool = False) -> Any:
    """Rounding can take an asked point just past a bound; float32 even moves a fixed one."""
    inside = np.clip(x, low, high)
    span = inside * np.log(high / low) if log else high - low
    return np.where(abs(x - inside) <= ROUNDING * span + 1e-7 * abs(inside), inside, x)


class Domain(Searchable):
    """Translates between the C library's points and those that users see."""

    length: int
    masks = False
    plain = True  # users see the library's points as they are

    def _config(self) -> dict[str, Any]:
        """Its part of the C library's configuration."""
        raise NotImplementedError

    def _starts(self, x0: Any) -> NDArray[Any]:
        """One or several of users' points, checked, as the rows of an array."""
        raise NotImplementedError

    def _rounded_in(self, points: Any) -> Any:
        """Users' points, with values that lie just outside the bounds moved onto them."""
        return points

    def _coordinates(self) -> NDArray[np.intp]:
        """For each entry of a point, the coordinate that algorithms move it by, or -1."""
        return np.arange(self.length)

    def _identity(self) -> dict[str, Any]:
        """What, besides its configuration, tells it from other domains in a checkpoint."""
        return {}

    def _show(self, point: NDArray[Any]) -> Any:
        return point

    def _show_all(self, points: NDArray[Any]) -> Any:
        return points

    def _restore(self, shown: Any) -> NDArray[Any]:
        """The row of a point that was read from a checkpoint."""
        return self._starts(shown)

    def _store(self, point: NDArray[Any]) -> dict[str, Any]:
        """The point as a checkpoint keeps it."""
        return {"vector": point.tolist()}

    def _rows(self, x0: Any) -> NDArray[np.float64]:
        try:
            rows = np.array(x0, dtype=np.float64, ndmin=2, order="C")
        except (TypeError, ValueError) as error:
            raise ValueError(f"x0={x0!r:.80} is not a point or a list of points.") from error
        if rows.ndim != 2 or rows.shape[1] != self.length:
            raise ValueError(
                f"x0 has shape {np.shape(x0)}, but a point has {self.length} values. "
                f"Give shape ({self.length},) or (n, {self.length})."
            )
        return rows


def _may_be_two_corners(bounds: Any, pairs: NDArray[np.float64]) -> bool:
    """Whether what reads as a fixed or reversed variable is likelier to be (lower, upper)."""
    if pairs.shape != (2, 2):
        return False
    (a, b), (c, d) = pairs.tolist()
    as_documented = isinstance(bounds, list) and all(isinstance(each, tuple) for each in bounds)
    return a < c and b < d and (a == b and c == d if as_documented else a >= b or c >= d)


class Box(Domain):
    def __init__(self, bounds: Any) -> None:
        has_ends = hasattr(bounds, "lb") and hasattr(bounds, "ub")
        try:
            if has_ends:
                bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
            pairs = np.array(bounds, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"bounds={bounds!r:.80} is not understood. Pass {BOUNDS_EXAMPLE}, or a dict of "
                "Real, Integer and Choice variables."
            ) from error
        way_out = f"Pass {BOUNDS_EXAMPLE}, or scipy.optimize.Bounds(lower, upper)."
        if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
            raise ValueError(f"bounds has shape {pairs.shape}. {way_out}")
        if not has_ends and _may_be_two_corners(bounds, pairs):
            raise ValueError(f"bounds={pairs.tolist()} looks like (lower, upper). {way_out}")
        self.length = len(pairs)
        self.lower, self.upper = pairs.T.copy()
        with np.errstate(over="ignore", invalid="ignore"):
            width = self.upper - self.lower
        if not (width.min() >= 0 and width.max() < np.inf):
            at = np.argmin((width >= 0) & (width < np.inf))
            fault = "is not finite. Give finite ends, under 1e308 apart"
            if np.isfinite(width[at]):
                fault = "is reversed: the lower bound is above the upper. Swap them"
            raise ValueError(f"bounds[{at}] = {tuple(pairs[at].tolist())} {fault}.")

    def _config(self) -> dict[str, Any]:
        return {"length": self.length, "lower": self.lower, "upper": self.upper}

    def _rounded_in(self, points: Any) -> Any:
        return _clipped_if_near(self._rows(points), self.lower, self.upper)

    def _coordinates(self) -> NDArray[np.intp]:
        free = self.lower < self.upper
        return np.where(free, free.cumsum() - 1, -1)

    def _starts(self, x0: Any) -> NDArray[Any]:
        rows = self._rows(x0)
        outside = ~((rows >= self.lower) & (rows <= self.upper))
        if outside.any():
            row, at = np.argwhere(outside)[0]
            raise ValueError(
                f"x0 has {rows[row, at]} for variable {at}, outside its bounds "
                f"({self.lower[at]}, {self.upper[at]}). Move it inside, or widen the bounds."
            )
        return rows


class Permutation(Domain):
    """The orders of 0 to `n` - 1. The objective gets an integer array.

    Parameters
    ----------
    n : int
        How many things are ordered.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> ph.optimize(lambda order: order @ [1, 3, 2, 4], ph.Permutation(4), seed=0).x
    array([3, 1, 2, 0])
    """

    plain = False

    def __init__(self, n: int) -> None:
        self.length = checks.whole("n", n, 1, 1_000_000)

    def __repr__(self) -> str:
        return f"Permutation({self.length})"

    def _config(self) -> dict[str, Any]:
        n = self.length
        box = {"length": n, "lower": np.zeros(n), "upper": np.ones(n)}
        return box | {"variables": [("permutation", n, None)]}

    def _identity(self) -> dict[str, Any]:
        return {"variables": [repr(self)]}

    def _starts(self, x0: Any) -> NDArray[Any]:
        rows = self._rows(x0)
        if (np.sort(rows) != np.arange(self.length)).any():
            raise ValueError(f"x0 must hold each of 0 to {self.length - 1} once.")
        return rows

    def _show(self, point: NDArray[Any]) -> NDArray[np.intp]:
        return point.astype(np.intp)

    def _show_all(self, points: NDArray[Any]) -> NDArray[np.intp]:
        return self._show(points)

    def _store(self, point: NDArray[Any]) -> dict[str, Any]:
        return {"vector": self._show(point).tolist()}


class Named(Domain):
    """A mask or a permutation takes a slice of the library's point, and the others one entry."""

    plain = False

    def __init__(self, variables: Mapping[str, Any]) -> None:
        if not variables:
            raise ValueError("bounds={} has no variables. Give one, as in {'x': ph.Real(0, 1)}.")
        self.variables = {name: self._variable(name, each) for name, each in variables.items()}
        self._ends: list[tuple[float, float]] = []
        self._kinds: list[tuple[str, int, Any]] = []
        self._readers: list[tuple[str, Any, Any]] = []
        for name, each in self.variables.items():
            at = len(self._ends)
            if isinstance(each, Domain):
                kind = "mask" if each.masks else "permutation"
                self._kinds.append((kind, each.length, each._config().get("subsets")))
                self._ends += [(0, 1)] * each.length
                place = slice(at, at + each.length)
                self._readers.append((name, place, bool if each.masks else np.intp))
            else:
                self._kinds.append((each._kind, 1, None))
                self._ends.append(each._interval())
                self._readers.append((name, at, each._scale()))
        self.length = len(self._ends)
        self._given: dict[bytes, dict[str, Any]] = {}

    @staticmethod
    def _variable(name: str, given: Any) -> Variable | Domain:
        if isinstance(given, Variable | Domain):
            return given
        if isinstance(given, tuple) and len(given) == 2:
            return Real(*given)
        raise TypeError(
            f"bounds[{name!r}] = {given!r} is not a variable. Use ph.Real(low, high), "
            "ph.Integer(low, high), ph.Choice([...]), ph.Binary(n) or ph.Permutation(n)."
        )

    def _config(self) -> dict[str, Any]:
        lower, upper = np.array(self._ends, np.float64).T.copy()
        return {"length": self.length, "lower": lower, "upper": upper, "variables": self._kinds}

    def _row(self, start: Any) -> NDArray[np.float64]:
        if not isinstance(start, Mapping) or start.keys() != self.variables.keys():
            raise ValueError(f"x0={start!r:.80} must be a dict of {list(self.variables)}.")
        row, exact = np.empty(self.length), {}
        for name, at, scale in self._readers:
            each, value = self.variables[name], start[name]
            if isinstance(each, Domain):
                row[at] = each._starts([value])
                continue
            row[at] = position = each._position(f"x0[{name!r}]", value)
            if isinstance(each, Real) and scale.value(position) != value:
                exact[name] = float(value)  # a log scale rounds it on its way there and back
        if exact:
            self._given[row.tobytes()] = exact
        return row

    def _starts(self, x0: Any) -> NDArray[Any]:
        return self._rows(list(map(self._row, x0 if isinstance(x0, list | tuple) else [x0])))

    def _rounded_in(self, points: Any) -> Any:
        if isinstance(points, list | tuple):
            return [self._rounded_in(point) for point in points]
        if not isinstance(points, Mapping):
            return points
        point = dict(points)
        for name, each in self.variables.items():
            if not (isinstance(each, Real) and isinstance(point.get(name), float | np.floating)):
                continue
            if not each.low <= (x := float(point[name])) <= each.high:
                point[name] = float(_clipped_if_near(x, each.low, each.high, each.log))
        return point

    def _coordinates(self) -> NDArray[np.intp]:
        found: list[int] = []
        first = 0
        for each in self.variables.values():
            own = (each if isinstance(each, Domain) else Box([each._interval()]))._coordinates()
            found += np.where(own < 0, -1, own + first).tolist()
            first += int(own.max()) + 1
        return np.array(found)

    def _restore(self, shown: Any) -> NDArray[Any]:
        return self._starts({name: shown[str(name)] for name in self.variables})

    def _identity(self) -> dict[str, Any]:
        rules = [with_digests(subsets) for *_, subsets in self._kinds if subsets]
        return {"variables": [*map(stable_repr, self.variables.items()), *rules]}

    def _show(self, point: NDArray[Any]) -> dict[str, Any]:
        values = core.named(point, self._readers, self.variables)
        return values | self._given.get(point.tobytes(), {}) if self._given else values

    def _show_all(self, points: NDArray[Any]) -> list[dict[str, Any]]:
        return list(map(self._show, points))

    def _store(self, point: NDArray[Any]) -> dict[str, Any]:
        return {
            "named": {
                str(name): x.tolist() if isinstance(self.variables[name], Domain) else storable(x)
                for name, x in self._show(point).items()
            }
        }


def domain_of(bounds: Any) -> Domain:
    if isinstance(bounds, Domain):
        return bounds
    if isinstance(bounds, list | tuple) and any(isinstance(each, Variable) for each in bounds):
        raise TypeError("Variables need names. Pass bounds as a dict, as in {'x': ph.Real(0, 1)}.")
    return Named(bounds) if isinstance(bounds, Mapping) else Box(bounds)
