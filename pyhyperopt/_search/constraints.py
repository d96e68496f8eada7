"""What one evaluation gives: a row of the objectives, and then the constraints' values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native import core
from pyhyperopt._search.domain import Domain
from pyhyperopt._util import checks

TOLERANCE = 1e-4
MOST_VALUES = 1_000_000
Floats = NDArray[np.float64]


def as_numbers(given: Any, source: str) -> Floats:
    """A new array, with NaN for what was masked."""
    try:
        values = np.asarray(given)
    except ValueError:
        raise ValueError(f"{source} gave rows of unequal length: {given!r:.80}.") from None
    if hasattr(given, "mask") and isinstance(given, np.ma.MaskedArray):
        values = np.ma.filled(given.astype(np.float64), np.nan)
    if values.dtype == object and all(hasattr(each, "__float__") for each in values.flat):
        values = values.astype(np.float64)
    if values.dtype.kind not in "fiub":
        raise TypeError(f"{source} must give real numbers, but gave {given!r:.80}.")
    return np.array(values, np.float64, order="C")


def _as_vector(x: Any) -> Floats:
    vector = np.hstack(list(x.values())) if isinstance(x, Mapping) else x
    if vector.dtype.kind not in "fiub":
        raise TypeError(f"A linear constraint needs numbers, not {x!r:.80}. Use a nonlinear one.")
    return np.asarray(vector, np.float64)


def _linear(matrix: Any, x: Any) -> Any:
    return matrix @ _as_vector(x)


def with_args(fn: Callable[..., Any], args: tuple[Any, ...], x: Any) -> Any:
    return fn(x, *args)


@dataclass
class Constraint:
    """Where its ends are single numbers, only a call shows its size."""

    name: str
    fn: Callable[[Any], Any]
    ends: Floats  # the lower in one row, and the upper in the next
    size: int | None

    def values(self, answer: Any) -> Floats:
        if self.size and (plain := core.plain_rows(answer, 1, self.size)) is not None:
            return plain.ravel()
        values = as_numbers(answer, self.name).ravel()
        if np.asarray(answer).dtype == bool and np.any((self.ends[0] <= 0) & (self.ends[1] >= 1)):
            raise TypeError(
                f"{self.name} gave {answer!r:.80}, but both True and False lie between its ends. "
                "Return how far the point is from the limit, as in x[0] - 3 for x[0] >= 3."
            )
        if self.size is None:
            self.size = len(values)
        if len(values) != self.size:
            cause = "its ends have" if self.ends.shape[1] > 1 else "it gave before"
            raise ValueError(
                f"{self.name} gave {len(values)} values, but {cause} {self.size}. "
                "Return the same number at every point, with NaN for any that is unknown."
            )
        return values


def _from_dict(name: str, given: Mapping[str, Any]) -> tuple[Any, float, float]:
    checks.known_names(name, given, ("type", "fun", "jac", "args"))
    kind = checks.one_of(f"{name}['type']", str(given.get("type")).lower(), ("eq", "ineq"))
    fn, args = given.get("fun"), given.get("args", ())
    if callable(fn):
        fn = partial(with_args, fn, tuple(args) if np.iterable(args) else (args,))
    return fn, 0, 0 if kind == "eq" else np.inf


def _constraint(name: str, given: Any, length: int) -> Constraint:
    size = None
    if isinstance(given, Mapping):
        fn, low, high = _from_dict(name, given)
    elif not (hasattr(given, "lb") and hasattr(given, "ub")):
        raise TypeError(
            f"{name} = {given!r:.80} is not a constraint. Use SciPy's NonlinearConstraint(g, low, "
            "high) or LinearConstraint, or {'type': 'ineq', 'fun': g} for g(x) >= 0."
        )
    elif np.any(getattr(given, "keep_feasible", False)):
        raise ValueError(f"{name} has keep_feasible, but infeasible points are tried. Drop it.")
    elif hasattr(given, "fun"):
        fn, low, high = given.fun, given.lb, given.ub
    else:  # linear, or SciPy's Bounds
        size, width = given.A.shape if hasattr(given, "A") else (length, length)
        if width != length:
            raise ValueError(f"{name} has {width} columns, but a point has {length} values.")
        fn = partial(_linear, given.A) if hasattr(given, "A") else _as_vector
        low, high = given.lb, given.ub
    if not callable(fn):
        raise TypeError(f"{name} has the function {fn!r:.80}, which cannot be called.")
    try:
        alike = np.broadcast_arrays(np.ravel(low), np.ravel(high), np.empty(size or 1))
        ends = np.array(alike[:2], np.float64)
    except TypeError, ValueError:
        raise ValueError(f"The ends of {name} must be numbers, or one for each value.") from None
    for low, high in ends.T:
        if not (low <= high and low < np.inf and high > -np.inf):
            raise ValueError(f"No value lies between the ends {low} and {high} of {name}.")
    return Constraint(name, fn, ends, ends.shape[1] if ends.shape[1] > 1 else size)


class Rows:
    """Checks what the objective and the constraints give, and lays it side by side."""

    def __init__(
        self, domain: Domain, n_objectives: int, n_constraints: Any, constraints: Any
    ) -> None:
        self.n_objectives = n_objectives
        self.n_returned = checks.whole("n_constraints", n_constraints or 0, 0, MOST_VALUES)
        self.n_own = n_objectives + self.n_returned  # values from the objective
        if constraints is None or isinstance(constraints, list | tuple):
            named = {f"constraints[{i}]": each for i, each in enumerate(constraints or ())}
        else:
            named = {"the constraint": constraints}
        self.constraints = [_constraint(name, each, domain.length) for name, each in named.items()]
        self.functions = [each.fn for each in self.constraints]

    @property
    def sizes(self) -> list[int | None]:
        return [each.size for each in self.constraints]

    def ends(self) -> Floats | None:
        """For the C library. A constraint of unknown size counts as one value."""
        if not (self.n_returned or self.constraints):
            return None
        ends = [np.repeat([[-np.inf], [0]], self.n_returned, axis=1)]
        for each in self.constraints:
            ends.append(np.broadcast_to(each.ends, (2, 1 if each.size is None else each.size)))
        return np.ascontiguousarray(np.hstack(ends))

    def identity(self) -> dict[str, Any]:
        ends = [each.ends.tolist() for each in self.constraints]
        return {"n_constraints": self.n_returned or None, "constraints": ends or None}

    def name_of(self, index: int) -> str:
        """Of the constraint whose value is at `index`, among all of them."""
        if index < self.n_returned:
            return f"constraint {index} of those that the objective returns"
        index -= self.n_returned
        for each in self.constraints:
            if index < (each.size or 0):
                break
            index -= each.size or 0
        return each.name if each.size == 1 else f"value {index} of {each.name}"

    def _refusal(self, source: str, points: str, shape: tuple[int, ...]) -> ValueError:
        wanted = "one value" if self.n_own == 1 else f"{self.n_own} values"
        why = f" (n_objectives={self.n_objectives})" * (self.n_objectives > 1)
        why += f" (n_constraints={self.n_returned} follow the objective)" * bool(self.n_returned)
        return ValueError(f"{source} must give {wanted}{why}{points}, but gave shape {shape}.")

    def own_row(self, answer: Any, source: str = "The objective") -> Floats:
        if (plain := core.plain_rows(answer, 1, self.n_own)) is not None:
            return plain.ravel()
        if isinstance(answer, tuple | list) and self.n_own > 1 and len(answer):  # f, [g1, g2]
            row = np.concatenate([as_numbers(each, source).ravel() for each in answer])
        else:
            row = as_numbers(answer, source)
        if row.size == 1 and not np.isfinite(row).any():  # a failed run has no other values
            row = np.append(row, np.full(self.n_own - 1, np.nan))
        if row.size != self.n_own:
            raise self._refusal(source, "", row.shape)
        return row.ravel()

    def own_rows(self, given: Any, count: int, source: str) -> Floats:
        if (plain := core.plain_rows(given, count, self.n_own)) is not None:
            return plain
        if self.n_own > 1 and isinstance(given, list | tuple) and len(given) == count:
            return np.array([self.own_row(each, source) for each in given])
        rows = as_numbers(given, source)
        if rows.size != count * self.n_own or not (
            len(rows) == count if rows.ndim > 1 else 1 in (count, self.n_own)
        ):
            raise self._refusal(source, f" for each of the {count} points", rows.shape)
        return rows.reshape(count, self.n_own)

    def vectorized(self, answer: Any, count: int) -> Floats:
        source = "A vectorized objective"
        if isinstance(answer, tuple) and self.n_own > 1:  # f, g1, g2: a column each
            columns = [as_numbers(each, source) for each in answer]
            for each in columns:
                if each.shape[:1] != (count,):
                    raise self._refusal(source, f" for each of the {count} points", each.shape)
            answer = np.column_stack(columns)
        return self.own_rows(answer, count, source)

    def joined(self, own: Floats, answers: Sequence[Sequence[Any]]) -> Floats:
        """`answers` holds, for each point, what each constraint gave."""
        if not self.constraints:
            return own
        rows = [
            np.concatenate([row, *map(Constraint.values, self.constraints, answer, strict=False)])
            for row, answer in zip(own, answers, strict=True)
        ]
        return np.array(rows)
