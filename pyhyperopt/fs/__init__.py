"""Wrapper feature selection."""

from typing import TYPE_CHECKING, Any

from pyhyperopt import _lazy

if TYPE_CHECKING:
    from pyhyperopt.fs._assess import Assessment as Assessment
    from pyhyperopt.fs._assess import assess as assess
    from pyhyperopt.fs._fitness import Fitness as Fitness
    from pyhyperopt.fs._select import select as select
    from pyhyperopt.fs._selection import Selection as Selection
    from pyhyperopt.fs._selector import Selector as Selector

_HOMES = {
    "Assessment": "_assess",
    "Fitness": "_fitness",
    "Selection": "_selection",
    "Selector": "_selector",
    "assess": "_assess",
    "select": "_select",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    return _lazy.load(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return list(_HOMES)
