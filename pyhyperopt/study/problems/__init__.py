"""From whatever users pass as `problems` to named data sets and functions."""

from collections.abc import Iterable, Mapping
from typing import Any

from pyhyperopt._search.objective import NativeObjective, bounds_of, is_ioh
from pyhyperopt.study._cell import Problem
from pyhyperopt.study._entrants import check_names
from pyhyperopt.study._identity import name_of
from pyhyperopt.study.problems.data import DataProblem
from pyhyperopt.study.problems.function import FunctionProblem


def _problem(name: str, given: Any, test_size: Any) -> Problem:
    if callable(given) and getattr(given, "bounds", None) is not None:
        return FunctionProblem(name, given, bounds_of(given), {})
    parts = list(given) if isinstance(given, tuple | list) else []
    settings = dict(parts.pop()) if len(parts) > 2 and isinstance(parts[-1], Mapping) else {}
    if len(parts) == 2 and callable(parts[0]):
        return FunctionProblem(name, parts[0], parts[1], settings)
    if len(parts) in (2, 3) and not callable(parts[0]):
        X, y, groups = [*parts, None][:3]
        return DataProblem(name, X, y, groups, test_size, settings)
    raise TypeError(
        f"The problem {name!r} is {given!r:.60}, which is not understood. Give (X, y), "
        "(X, y, groups), or (function, bounds), each perhaps followed by a dict of its own "
        "settings, or a function that carries its bounds."
    )


def _name(given: Any, place: int) -> str:
    first = given[0] if isinstance(given, tuple | list) and given else given
    if is_ioh(first):
        about = first.meta_data
        return f"{about.name}({about.n_variables}, instance {about.instance})"
    if isinstance(first, NativeObjective):
        return repr(first)
    if callable(first):
        return name_of(first).replace("<lambda>", f"function {place}")
    return f"data {place}"


def _is_one_problem(given: Any) -> bool:
    if not isinstance(given, Iterable):
        return True
    if not isinstance(given, tuple) or len(given) < 2:
        return False
    second = given[1]
    return not (callable(second) or (isinstance(second, tuple) and not callable(given[0])))


def read_problems(given: Any, test_size: Any) -> list[Problem]:
    if isinstance(given, Mapping):
        pairs = [(str(name), each) for name, each in given.items()]
    else:
        listed = [given] if _is_one_problem(given) else given
        pairs = [(_name(each, place), each) for place, each in enumerate(listed, 1)]
    check_names("problems", [name for name, _ in pairs])
    return [_problem(name, each, test_size) for name, each in pairs]
