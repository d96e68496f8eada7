"""Metaheuristic optimisation and wrapper feature selection on a C core."""

from typing import TYPE_CHECKING, Any

from pyhyperopt import _lazy

if TYPE_CHECKING:
    from pyhyperopt import fs as fs
    from pyhyperopt import functions as functions
    from pyhyperopt import hypercomplex as hypercomplex
    from pyhyperopt import study as study
    from pyhyperopt._binary import Binary as Binary
    from pyhyperopt._checkpoint import CheckpointError as CheckpointError
    from pyhyperopt._checkpoint import read_checkpoint as read_checkpoint
    from pyhyperopt._metrics import opf_accuracy as opf_accuracy
    from pyhyperopt._opf import OPFClassifier as OPFClassifier
    from pyhyperopt._optimizer import Optimizer as Optimizer
    from pyhyperopt._optimizer import optimize as optimize
    from pyhyperopt._readers import read_table as read_table
    from pyhyperopt._registry import algorithms as algorithms
    from pyhyperopt._result import Result as Result
    from pyhyperopt._variables import Choice as Choice
    from pyhyperopt._variables import Integer as Integer
    from pyhyperopt._variables import Real as Real

__version__ = "0.1.0"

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
    "fs": "fs",
    "functions": "functions",
    "hypercomplex": "hypercomplex",
    "opf_accuracy": "_metrics",
    "optimize": "_optimizer",
    "read_checkpoint": "_checkpoint",
    "read_table": "_readers",
    "study": "study",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    return _lazy.load(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
