"""What every judge offers, and what it is told."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt._native import core

Mask = NDArray[np.bool_]
EXPLAINED = "d2_brier_score"  # the share of the classes' variance that is explained, as in R2
_VARIETY_WORDS = ("roc_auc", "log_loss", "brier", "average_precision", "top_k", "r2")


def reads_predictions(scoring: Any) -> bool:
    """Whether a scorer needs only predictions. Any other is given a fitted model, fold by fold."""
    return isinstance(scoring, str) or hasattr(scoring, "_score_func")


@dataclass(frozen=True)
class Traits:
    """What a kind of judge asks for, where the caller does not say."""

    description: str  # for a methods paragraph
    scoring: str  # for classes
    max_rows: int  # that a search reads
    max_evals: int
    rankings: tuple[str, ...] = ()  # from which it starts; see fs.screening.rankings
    families: tuple[str, ...] = ()  # the native judges that it blends, if any
    proposers: tuple[str, ...] = ()  # if each fit counts, the native judges that propose to it
    cv: Any = 5
    task: str | None = None  # if it can do only one
    most_training_rows: int | None = None  # for held-out scores, where the search samples too
    encodes: bool = True  # it reads numbers that we make, not the table as it is
    uses_neighbors: bool = False
    resizes: bool = False  # it holds every row out in turn, so its search may correct the size


@dataclass(frozen=True)
class Model:
    """A kind of judge with its arguments, checked against each other."""

    kind: type[Judge]
    traits: Traits
    estimator: Any
    scoring: Any
    scoring_given: bool
    n_neighbors: int = 5
    scale: str | None = "auto"
    seed: int | None = None
    n_jobs: int | None = None
    lenient: bool = False  # cells that cannot be read are gaps
    twin: Any = None  # scikit-learn's likeness of a native judge, for scorers that need a model

    @property
    def name(self) -> str:
        return self.estimator if isinstance(self.estimator, str) else type(self.estimator).__name__

    @property
    def scoring_name(self) -> str:
        if isinstance(self.scoring, str):
            return self.scoring
        return str(getattr(getattr(self.scoring, "_score_func", self.scoring), "__name__", "score"))

    def judge(self, sample: Sample) -> Judge:
        # Some scores have no value on a test part that misses a class, or has one row.
        needs_variety = any(word in self.scoring_name for word in _VARIETY_WORDS)
        if needs_variety and not sample.pooled and sample.lacks_variety():
            sample = replace(sample, must_pool=True)
        return self.kind(sample, self)


class Judge(Protocol):
    """Scores subsets of one sample's columns on its folds. Higher is better."""

    sample: Sample
    model: Model

    def __init__(self, sample: Sample, model: Model) -> None: ...

    def score(self, masks: Mask) -> Any:
        """Of one mask, or of each row."""

    def objective(self, n_jobs: int | None, serial: bool) -> AbstractContextManager[core.Objective]:
        """`score` for the C run loop. `serial` says that masks will come one at a time."""

    def narrowed(self, features: Rows) -> Self:
        """A judge of masks over these features alone."""

    def tested(self) -> list[Rows]:
        """The places of the test rows, in the parts that are scored together."""

    def predict(self, mask: Mask, method: str = "predict") -> NDArray[Any]:
        """What models fitted on each fold's training rows say of the rows that `tested` lists.

        `method` is named as in scikit-learn, and is one of `methods`.
        """

    @property
    def methods(self) -> tuple[str, ...]: ...

    def accepts(self, mask: Mask) -> bool:
        """Whether the subset can be fitted. That may take one fit to find out."""

    def wastes_workers(self) -> bool:
        """Whether `n_jobs` is of no use on one mask at a time."""

    def changes(self) -> tuple[list[int], list[int]]:
        """The features that it treats as categories, and those whose gaps it fills."""

    def notes(self) -> list[str]:
        """What the caller should know of its work so far, a sentence each."""

    def explain_failure(self) -> None:
        """Raises what kept subsets from having a score, if anything did."""

    def identity(self) -> Any:
        """What tells it from other judges in a checkpoint."""
