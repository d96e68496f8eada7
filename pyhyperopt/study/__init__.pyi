from ._compare import compare as compare
from ._objective import Objective as Objective
from ._study import Study as Study
from ._study import load as load
from .analysis.statistics import Friedman as Friedman
from .store.folder import StudyError as StudyError
