"""What is searched: a box, or named variables. Subsets are in _binary."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._search.variables import Choice, Real, Variable
from pyhyperopt._util.digests import stable_repr

BOUNDS_EXAMPLE = "bounds=[(-5, 5)] * 10, one (low, high) pair for each variable"


class Domain:
    """Translates between the C library's points and those that users see."""

    length: int
    masks = False
    plain = True  # users see the library's points as they are

    def config(self) -> dict[str, Any]:
        """Its part of the C library's configuration."""
        raise NotImplementedError

    def starts(self, x0: Any) -> NDArray[Any]:
        """One or several of users' points, checked, as the rows of an array."""
        raise NotImplementedError

    def identity(self) -> dict[str, Any]:
        """What, besides its configuration, tells it from other domains in a checkpoint."""
        return {}

    def show(self, point: NDArray[Any]) -> Any:
        return point

    def store(self, point: NDArray[Any]) -> dict[str, Any]:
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


class Box(Domain):
    def __init__(self, bounds: Any) -> None:
        try:
            if hasattr(bounds, "lb") and hasattr(bounds, "ub"):
                bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
            pairs = np.array(bounds, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"bounds={bounds!r:.80} is not understood. Pass {BOUNDS_EXAMPLE}, or a dict of "
                "Real, Integer and Choice variables."
            ) from error
        if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
            raise ValueError(f"bounds has shape {pairs.shape}. Pass {BOUNDS_EXAMPLE}.")
        self.length = len(pairs)
        self.lower, self.upper = pairs.T.copy()
        with np.errstate(over="ignore", invalid="ignore"):
            width = self.upper - self.lower
        for bad, fault in (
            (~np.isfinite(width), "is not finite. Give finite ends, under 1e308 apart"),
            (width < 0, "is reversed: the lower bound is above the upper. Swap them"),
        ):
            if bad.any():
                at = bad.argmax()
                raise ValueError(f"bounds[{at}] = {tuple(pairs[at].tolist())} {fault}.")

    def config(self) -> dict[str, Any]:
        return {"length": self.length, "lower": self.lower, "upper": self.upper}

    def starts(self, x0: Any) -> NDArray[Any]:
        rows = self._rows(x0)
        outside = ~((rows >= self.lower) & (rows <= self.upper))
        if outside.any():
            row, at = np.argwhere(outside)[0]
            raise ValueError(
                f"x0 has {rows[row, at]} for variable {at}, outside its bounds "
                f"({self.lower[at]}, {self.upper[at]}). Move it inside, or widen the bounds."
            )
        return rows


class Named(Box):
    plain = False

    def __init__(self, variables: Mapping[str, Any]) -> None:
        if not variables:
            raise ValueError("bounds={} has no variables. Give one, as in {'x': ph.Real(0, 1)}.")
        self.variables = {name: self._variable(name, each) for name, each in variables.items()}
        super().__init__([variable.interval() for variable in self.variables.values()])
        self._given: dict[bytes, dict[str, Any]] = {}

    @staticmethod
    def _variable(name: str, given: Any) -> Variable:
        if isinstance(given, Variable):
            return given
        if isinstance(given, tuple) and len(given) == 2:
            return Real(*given)
        raise TypeError(
            f"bounds[{name!r}] = {given!r} is not a variable. Use ph.Real(low, high), "
            "ph.Integer(low, high) or ph.Choice([...])."
        )

    def starts(self, x0: Any) -> NDArray[Any]:
        rows = []
        for start in x0 if isinstance(x0, list | tuple) else [x0]:
            if not isinstance(start, Mapping) or start.keys() != self.variables.keys():
                raise ValueError(f"x0={start!r:.80} must be a dict of {list(self.variables)}.")
            row = np.array(
                [
                    each.position(f"x0[{name!r}]", start[name])
                    for name, each in self.variables.items()
                ],
                dtype=np.float64,
            )
            # A log scale would round a start on its way there and back.
            self._given[row.tobytes()] = {
                name: float(start[name])
                for name, each in self.variables.items()
                if isinstance(each, Real)
            }
            rows.append(row)
        return self._rows(rows)

    def identity(self) -> dict[str, Any]:
        return {"variables": [stable_repr(item) for item in self.variables.items()]}

    def show(self, point: NDArray[Any]) -> dict[str, Any]:
        pairs = zip(self.variables.items(), point.tolist(), strict=True)
        values = {name: variable.value(position) for (name, variable), position in pairs}
        return values | self._given.get(point.tobytes(), {}) if self._given else values

    def store(self, point: NDArray[Any]) -> dict[str, Any]:
        named = self.show(point)
        for name, value in named.items():
            simple = type(value) in (str, int, float, bool, type(None))
            if isinstance(self.variables[name], Choice) and not simple:
                named[name] = stable_repr(value)
        return {"named": {str(name): value for name, value in named.items()}}


def domain_of(bounds: Any) -> Domain:
    if isinstance(bounds, Domain):
        return bounds
    return Named(bounds) if isinstance(bounds, Mapping) else Box(bounds)
