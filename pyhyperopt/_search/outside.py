"""Algorithms written in Python. The C run clips, repairs, prices, counts and records for them."""

import inspect
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyhyperopt._native import core
from pyhyperopt._search.registry import Method, Variant
from pyhyperopt._util import checks

SPACES = ("real", "quaternion", "octonion")
Floats = NDArray[np.float64]


def as_positions(given: ArrayLike, width: int, source: str) -> Floats:
    try:
        positions = np.array(given, np.float64, ndmin=2, order="C")
    except (TypeError, ValueError) as error:
        raise TypeError(f"{source} gave {given!r:.80}, which is no array of numbers.") from error
    if positions.shape[1:] != (width,) or not len(positions):
        raise ValueError(
            f"{source} gave shape {np.shape(given)}. Give one or more rows of {width} coordinates."
        )
    return positions


class Outside(Variant):
    """Stands for an optimiser that calls the objective itself, so that every call counts."""

    def __init__(self) -> None:
        super().__init__(Method("outside", "An outside optimiser", 1, False, {}), 0)

    def _new_run(self, config: Mapping[str, Any]) -> core.Run:
        return core.Run(**{**config, "n_agents": 0, "count_repeats": True}, outside=True)


class SteeredRun(core.Run):
    """A run that gets its positions from a user's object, whenever it has none in hand."""

    make: Callable[[], Any]
    _algorithm: Any = None
    _n_restarts = -1
    _asked: Floats | None = None  # until it has been told
    _n_offered = _n_rounds = 0

    def take_over(self, other: SteeredRun) -> None:
        """Goes on with the algorithm of a run that has had no value yet."""
        self.make = other.make  # a restart draws on from the same generator, as a replay does
        if other._asked is not None:
            self._algorithm, self._asked, self._n_restarts = other._algorithm, other._asked, 0
            self._scored: list[tuple[Floats, Floats]] = []

    def _begin(self) -> None:
        self._algorithm, self._asked, self._n_restarts = self.make(), None, self.n_restarts
        positions, values = self.outcome()
        if len(values) and hasattr(self._algorithm, "start"):
            self._algorithm.start(positions, values)

    def _ask(self) -> Floats:
        source = f"{type(self._algorithm).__name__}.ask()"
        self._asked = as_positions(self._algorithm.ask(), len(self.lower), source)
        self._n_offered, self._scored = 0, []
        return self._asked

    def _tell(self) -> None:
        if self._asked is None or self._n_offered <= sum(len(v) for _, v in self._scored):
            return
        self._scored.append(self.outcome())
        if sum(len(values) for _, values in self._scored) == len(self._asked):
            self._asked, self._n_rounds = None, self._n_rounds + 1
            self._algorithm.tell(*map(np.concatenate, zip(*self._scored, strict=True)))

    def _feed(self) -> None:
        while self.needs_offer:
            self._tell() if self._n_restarts == self.n_restarts else self._begin()
            asked = self._ask() if self._asked is None else self._asked
            part = asked[self._n_offered : self._n_offered + self.most_positions]
            self._n_offered += len(part)
            # As for any algorithm, the first population is no iteration.
            self.offer(part, self._n_offered == len(asked) and self._n_rounds > 0)
        if self.stop and self._n_restarts == self.n_restarts:
            self._tell()
            self._asked = None

    def ask(self) -> NDArray[Any]:
        self._feed()
        return super().ask()

    def tell(self, rows: Floats) -> None:
        self._feed()
        super().tell(rows)
        self._feed()

    def advance(self, objective: core.Objective, seconds: float, one_iteration: bool) -> None:
        pause_at = -math.inf if one_iteration else time.monotonic() + seconds
        self._feed()
        while not self.stop:
            super().advance(objective, seconds, one_iteration)
            self._feed()
            if time.monotonic() > pause_at:
                return

    def replay(self, journal: bytes | memoryview) -> int | None:
        rest = memoryview(journal)
        while len(rest):
            self._feed()
            if (used := super().replay(rest)) is None:
                return None
            rest = rest[used:]
        self._feed()
        return len(journal)


@dataclass(frozen=True, init=False, repr=False)
class Algorithm(Variant):
    """Your own algorithm, to pass as `algo` wherever a name goes.

    Parameters
    ----------
    cls : class
        ``cls(lower, upper, rng)`` gets the box of coordinates and a NumPy Generator, from which it
        must draw all its chances. `options` are passed as keywords, and so are ``n_agents``,
        ``max_evals`` and ``max_iter`` if they are set and it names them. ``ask()`` returns any
        number of positions, as rows. ``tell(positions, values)`` gets them as clipped and
        evaluated; lower is better, and no value is NaN. If it has ``start(positions, values)``,
        that first gets any `x0`.
    space : {"real", "quaternion", "octonion"}
        The last two give each variable 4 or 8 coordinates in [0, 1].

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> class Walk:
    ...     def __init__(self, lower, upper, rng):
    ...         self.x, self.step, self.rng = rng.uniform(lower, upper), (upper - lower) / 20, rng
    ...
    ...     def ask(self):
    ...         return self.rng.normal(self.x, self.step, (10, len(self.x)))
    ...
    ...     def tell(self, positions, values):
    ...         self.x = positions[values.argmin()]
    >>> walk = ph.Algorithm(Walk, space="quaternion")
    >>> result = ph.optimize(ph.functions.sphere(2), algo=walk, max_evals=500, seed=0)
    >>> result.algo, result.nfev, result.fun < 0.1
    ('QWalk', 500, True)
    """

    cls: Any

    def __init__(self, cls: Any, space: str = "real") -> None:
        if not callable(cls) or (
            isinstance(cls, type) and not (hasattr(cls, "ask") and hasattr(cls, "tell"))
        ):
            raise TypeError(f"Algorithm({cls!r:.80}) needs a class with the methods ask and tell.")
        name = getattr(getattr(cls, "func", cls), "__name__", type(cls).__name__)
        index = SPACES.index(checks.one_of("space", space, SPACES))
        super().__init__(Method(name, "Your own", 1, False, {}), index)
        object.__setattr__(self, "cls", cls)

    def __hash__(self) -> int:
        return hash((self.cls, self.space))

    def __repr__(self) -> str:
        return f"Algorithm({self.algorithm.name}, space={SPACES[self.space]!r})"

    def _settings(self, options: Mapping[str, Any] | None) -> dict[str, Any]:
        given, config = self._split(options)
        try:
            inspect.signature(self.cls).bind_partial(None, None, None, **given)
        except TypeError as error:
            raise ValueError(
                f"{self.name} must take lower, upper, rng and then the options {given}: {error}."
            ) from None
        return config | {"options": given}

    def _new_run(self, config: Mapping[str, Any]) -> core.Run:
        run = SteeredRun(**{**config, "n_agents": 0, "options": {}}, outside=True)
        limits = {name: config[name] for name in ("n_agents", "max_evals", "max_iter")}
        if not (limits["max_iter"] or config["max_time"]):
            limits["max_evals"] = limits["max_evals"] or core.EVALS_PER_VARIABLE * config["length"]
        named = inspect.signature(self.cls).parameters
        keywords = {name: limit for name, limit in limits.items() if limit and name in named}
        make = partial(self.cls, **keywords | config["options"])
        lower, upper, rng = run.lower, run.upper, np.random.default_rng(config["seed"])
        run.make = lambda: make(lower.copy(), upper.copy(), rng)
        return run
