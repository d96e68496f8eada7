"""Algorithm names and options, as the C registry gives them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pyhyperopt._native import core
from pyhyperopt._util import checks

PREFIXES = ("", "Q", "O")  # real, quaternion, octonion


@dataclass(frozen=True)
class Option:
    """A setting of an algorithm. A default of None is derived from the problem."""

    name: str
    default: float | str | None
    low: float
    high: float
    integer: bool
    choices: tuple[str, ...]
    meaning: str

    def code(self, value: Any) -> float:
        label = f"options[{self.name!r}]"
        if self.choices:
            return self.choices.index(checks.one_of(label, value, self.choices))
        return (checks.whole if self.integer else checks.real)(label, value, self.low, self.high)


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    min_agents: int
    one_at_a_time: bool
    options: Mapping[str, Option]


@cache
def registry(pareto: bool = False) -> dict[str, Method]:
    found = {}
    for name, title, min_agents, one_at_a_time, rows in core.algorithms(pareto):
        options = {}
        for key, fallback, low, high, integer, choices, meaning in rows:
            default: float | str | None = None
            if not math.isnan(fallback):
                default = (
                    choices[int(fallback)] if choices else int(fallback) if integer else fallback
                )
            options[key] = Option(key, default, low, high, integer, choices, meaning)
        found[name] = Method(name, title, min_agents, one_at_a_time, options)
    return found


def algorithms() -> dict[str, dict[str, Any]]:
    """The algorithms by base name, each with its options and their defaults.

    Prefix a name with Q or O to search with quaternions or octonions; these also take the option
    ``p_norm`` (default 2).

    Returns
    -------
    dict
        A dict of options for each name. A default of None is derived from the problem.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> ph.algorithms()["HBO"]
    {'degree': 3, 'cycles': None}
    """
    return {
        name: {key: option.default for key, option in algorithm.options.items()}
        for name, algorithm in registry().items()
    }


@dataclass(frozen=True)
class Variant:
    """An algorithm in one of the three spaces."""

    algorithm: Method
    space: int

    @property
    def name(self) -> str:
        return PREFIXES[self.space] + self.algorithm.name

    def _split(self, options: Mapping[str, Any] | None) -> tuple[dict[str, Any], dict[str, Any]]:
        """The algorithm's own options, and the configuration that names it and its space."""
        if not isinstance(options, Mapping | None):
            raise TypeError(f"options={options!r} is not a dict of option names and values.")
        given = dict(options or {})
        p_norm = checks.real("options['p_norm']", given.pop("p_norm", 2), 1)
        if not self.space and p_norm != 2:
            raise ValueError(
                f"p_norm={p_norm:g} has no effect on {self.name}, which searches real numbers. "
                "Drop it, or prefix an algorithm's name with Q or O."
            )
        return given, {"algorithm": self.algorithm.name, "space": self.space, "p_norm": p_norm}

    def _new_run(self, config: Mapping[str, Any]) -> core.Run:
        return core.Run(**config)

    def _settings(self, options: Mapping[str, Any] | None) -> dict[str, Any]:
        """The C library's configuration for users' `options`."""
        given, config = self._split(options)
        known = self.algorithm.options
        for key in given:
            if key not in known:
                names = [*known, *["p_norm"] * bool(self.space)]
                raise ValueError(
                    f"{self.name} has no option {key!r}.{checks.suggestion(key, names)} "
                    f"Its options are: {', '.join(names) or 'none'}."
                )
        codes = {
            key: known[key].code(value)
            for key, value in given.items()
            if value is not None or known[key].default is not None
        }
        return config | {"options": codes}


@cache
def _variants() -> dict[str, Variant]:
    variants = (
        Variant(algorithm, space)
        for algorithm in registry().values()
        for space in range(1 if algorithm.name == "auto" else len(PREFIXES))
    )
    return {variant.name.lower(): variant for variant in variants}


def resolve(algo: Any, n_objectives: int = 1) -> Variant:
    """The algorithm and space that a name such as "qcs" stands for."""
    if n_objectives > 1:
        known = registry(pareto=True)
        name = {name.lower(): name for name in known}.get(str(algo).lower(), algo)
        return Variant(known[checks.one_of("algo", name, known)], 0)
    if isinstance(algo, Variant):
        return algo
    if not isinstance(algo, str):
        raise TypeError(
            f"algo={algo!r} is not a name. See pyhyperopt.algorithms(), or wrap a class of your "
            "own in pyhyperopt.Algorithm."
        )
    key = algo.lower()
    if key == "nsga2":
        raise ValueError("algo='NSGA2' is for several objectives. Pass it to pyhyperopt.pareto.")
    if key in _variants():
        return _variants()[key]
    if key in ("tsa", "qtsa", "otsa"):
        raise ValueError(
            f"algo={algo!r} can mean two algorithms. Use 'TreeSeed' (Tree-Seed Algorithm) or "
            "'Tunicate' (Tunicate Swarm Algorithm)."
        )
    if key in ("qauto", "oauto"):
        raise ValueError(f"algo={algo!r} does not exist: 'auto' takes no prefix. Use 'auto'.")
    hint = checks.suggestion(algo, (variant.name for variant in _variants().values()))
    raise ValueError(
        f"algo={algo!r} is unknown.{hint} The algorithms are {', '.join(registry())}; "
        "a Q or O prefix selects quaternions or octonions."
    )
