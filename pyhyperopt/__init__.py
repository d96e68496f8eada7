"""Metaheuristic optimisation and wrapper feature selection on a C core."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyhyperopt import fs, functions, hypercomplex, study
    from pyhyperopt._binary import Binary
    from pyhyperopt._checkpoint import CheckpointError, read_checkpoint
    from pyhyperopt._opf import OPFClassifier, opf_accuracy
    from pyhyperopt._optimizer import Optimizer, optimize
    from pyhyperopt._registry import algorithms
    from pyhyperopt._result import Result
    from pyhyperopt._variables import Choice, Integer, Real

__version__ = "0.1.0"

# Each name loads on first use, so that importing the package costs next to nothing.
_HOMES = {
    "Binary": "_binary",
    "CheckpointError": "_checkpoint",
    "Choice": "_variables",
    "Integer": "_variables",
    "OPFClassifier": "_opf",
    "Optimizer": "_optimizer",
    "Real": "_variables",
    "Result": "_result",
    "algorithms": "_registry",
    "opf_accuracy": "_opf",
    "optimize": "_optimizer",
    "read_checkpoint": "_checkpoint",
}

__all__ = [
    "Binary",
    "CheckpointError",
    "Choice",
    "Integer",
    "OPFClassifier",
    "Optimizer",
    "Real",
    "Result",
    "algorithms",
    "fs",
    "functions",
    "hypercomplex",
    "opf_accuracy",
    "optimize",
    "read_checkpoint",
    "study",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{_HOMES.get(name, name)}")
    found = globals()[name] = getattr(module, name) if name in _HOMES else module
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
