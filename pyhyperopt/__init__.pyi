from . import fs as fs
from . import functions as functions
from . import hypercomplex as hypercomplex
from . import study as study
from ._io.readers import read_table as read_table
from ._native.metrics import opf_accuracy as opf_accuracy
from ._opf import OPFClassifier as OPFClassifier
from ._search.binary import Binary as Binary
from ._search.checkpoint import CheckpointError as CheckpointError
from ._search.checkpoint import read_checkpoint as read_checkpoint
from ._search.domain import Permutation as Permutation
from ._search.optimizer import Optimizer as Optimizer
from ._search.optimizer import optimize as optimize
from ._search.outside import Algorithm as Algorithm
from ._search.pareto import Front as Front
from ._search.pareto import pareto as pareto
from ._search.registry import algorithms as algorithms
from ._search.result import Result as Result
from ._search.variables import Choice as Choice
from ._search.variables import Integer as Integer
from ._search.variables import Real as Real

__version__: str
