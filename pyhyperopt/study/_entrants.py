"""Who takes part: algorithms with their settings, users' own optimisers, and the baseline."""

import inspect
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pyhyperopt._search.outside import Algorithm
from pyhyperopt._search.registry import resolve
from pyhyperopt.fs._trials import BUDGETS
from pyhyperopt.study._identity import described, name_of

OFFERED = ("bounds", "max_evals", "seed")  # to a user's optimiser, after the objective


def overridden(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A budget among the `own` settings replaces the whole of the shared one."""
    replaced = BUDGETS if own.keys() & set(BUDGETS) else ()
    return {key: value for key, value in shared.items() if key not in replaced} | own


@dataclass(frozen=True)
class Entrant:
    """`algo` is a name, an `Algorithm`, a user's optimiser, or None for the baseline."""

    label: str
    algo: Any
    settings: dict[str, Any] = field(default_factory=dict)

    def identity(self) -> Any:
        return described({"algo": self.algo, **self.settings})


BASELINE = Entrant("all columns", None)


def wanted_arguments(optimizer: Any) -> list[str]:
    """Those of OFFERED that a user's optimiser takes."""
    signature = inspect.signature(optimizer)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    wanted = [name for name in OFFERED if takes_any or name in signature.parameters]
    try:
        signature.bind(None, **dict.fromkeys(wanted))
    except TypeError as error:
        raise TypeError(
            f"The optimiser {name_of(optimizer)}{signature} cannot be called by a study: {error}. "
            f"Write it as f(objective, {', '.join(OFFERED)}); the last three are optional."
        ) from None
    return wanted


def _implied_algo(label: str, settings: Mapping[str, Any]) -> str:
    try:
        return resolve(label).name
    except ValueError:
        if not settings or "preset" in settings:
            return "auto"
        raise ValueError(
            f"The entrant {label!r} names no algorithm. Add one to its settings, as in "
            "{'algo': 'HBO', ...}, or 'algo': 'auto' for the default."
        ) from None


def _entrant(label: str, given: Any) -> Entrant:
    if isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], Mapping):
        given = {"algo": given[0], **given[1]}
    settings = dict(given) if isinstance(given, Mapping) else {"algo": given}
    algo = settings.pop("algo") if "algo" in settings else _implied_algo(label, settings)
    if isinstance(algo, type) and hasattr(algo, "ask"):
        raise TypeError(
            f"The entrant {label!r} is a class. Give pyhyperopt.Algorithm({algo.__name__})."
        )
    if callable(algo):
        wanted_arguments(algo)
        return Entrant(label, algo, settings)
    return Entrant(label, algo if isinstance(algo, Algorithm) else resolve(algo).name, settings)


def _labelled(given: Any) -> tuple[str, Any]:
    if isinstance(given, tuple) and len(given) == 2 and isinstance(given[0], str):
        return given
    algo = given.get("algo") if isinstance(given, Mapping) else given
    if isinstance(algo, Algorithm):
        return algo.name, given
    if not (isinstance(algo, str) or callable(algo)):
        raise TypeError(
            f"The entrant {given!r:.80} is not understood. Give a name such as 'HBO', settings "
            "such as {'algo': 'HBO', 'n_agents': 20}, or your own optimiser."
        )
    return algo if isinstance(algo, str) else name_of(algo), given


def check_names(what: str, names: list[str]) -> None:
    if not names:
        raise ValueError(f"{what} is empty. Give at least one.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{what} has {name!r} {count} times. Give a dict with a name for each.")


def read_entrants(given: Any, baseline: bool) -> list[Entrant]:
    if isinstance(given, Mapping):
        pairs = [(str(label), each) for label, each in given.items()]
    else:
        several = isinstance(given, Iterable) and not isinstance(given, str)
        pairs = [_labelled(each) for each in (given if several else [given])]
    entrants = [_entrant(*pair) for pair in pairs] + [BASELINE] * baseline
    check_names("algorithms", [each.label for each in entrants])
    return entrants
