"""Comparison studies: algorithms by problems by runs, with tests, tables and figures."""

from typing import TYPE_CHECKING, Any

from pyhyperopt import _lazy

if TYPE_CHECKING:
    from pyhyperopt.study._compare import compare as compare
    from pyhyperopt.study._folder import StudyError as StudyError
    from pyhyperopt.study._objective import Objective as Objective
    from pyhyperopt.study._statistics import Friedman as Friedman
    from pyhyperopt.study._study import Study as Study
    from pyhyperopt.study._study import load as load

_HOMES = {
    "Friedman": "_statistics",
    "Objective": "_objective",
    "Study": "_study",
    "StudyError": "_folder",
    "compare": "_compare",
    "load": "_study",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    return _lazy.load(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return list(_HOMES)
