from ._compare import compare as compare
from ._folder import StudyError as StudyError
from ._objective import Objective as Objective
from ._statistics import Friedman as Friedman
from ._study import Study as Study
from ._study import load as load
