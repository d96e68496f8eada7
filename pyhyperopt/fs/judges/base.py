"""What every judge offers, and what it is told."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt._native import core

Mask = NDArray[np.bool_]
_VARIETY_WORDS = ("roc_auc", "log_loss", "brier", "average_precision", "top_k", "r2")


@dataclass(frozen=True)
class Traits:
    """What a kind of judge asks for, where the caller does not say."""

    cv: Any = 5
    scoring: str = "accuracy"  # for classes
    task: str | None = None  # if it can do only one
    encodes: bool = True  # it reads numbers that we make, not the table as it is
    most_training_rows: int | None = None  # for held-out scores, where the search samples too
    uses_neighbors: bool = False


@dataclass(frozen=True)
class Model:
    """A kind of judge with its arguments, checked against each other."""

    kind: type[Judge]
    traits: Traits
    estimator: Any
    n_neighbors: int
    scoring: Any
    scale: str | None
    seed: int | None
    n_jobs: int | None

    @property
    def name(self) -> str:
        return self.estimator if isinstance(self.estimator, str) else type(self.estimator).__name__

    @property
    def scoring_name(self) -> str:
        if isinstance(self.scoring, str):
            return self.scoring
        return str(getattr(getattr(self.scoring, "_score_func", self.scoring), "__name__", "score"))

    def for_reporting(self) -> Model:
        """The smooth loss only guides a search; held-out rows are scored by accuracy."""
        return replace(self, scoring="accuracy") if self.scoring == "neighbors" else self

    def judge(self, sample: Sample) -> Judge:
        # Some scores have no value on a test part that misses a class, or has one row.
        needs_variety = any(word in self.scoring_name for word in _VARIETY_WORDS)
        if needs_variety and not sample.pooled and sample.lacks_variety():
            sample = replace(sample, must_pool=True)
        return self.kind(sample, self)


@dataclass(frozen=True)
class ColumnNotes:
    """What a judge did to the columns, by their numbers."""

    left_out: dict[int, str] = field(default_factory=dict)
    categorical: list[int] = field(default_factory=list)
    filled: list[int] = field(default_factory=list)


class Judge(Protocol):
    """Scores subsets of one sample's columns on its folds. Higher is better."""

    TRAITS: ClassVar[dict[str | None, Traits]]
    sample: Sample
    model: Model

    def __init__(self, sample: Sample, model: Model) -> None: ...

    def score(self, masks: Mask) -> Any:
        """Of one mask, or of each row."""

    def objective(self, n_jobs: int | None, serial: bool) -> AbstractContextManager[core.Objective]:
        """`score` for the C run loop. `serial` says that masks will come one at a time."""

    def narrowed(self, features: Rows) -> Self:
        """A judge of masks over these features alone. It shares the data."""

    def predict(self, mask: Mask, method: str = "predict") -> NDArray[Any]:
        """What models fitted on each fold's training rows say of the rows that `tested` lists."""

    def tested(self) -> list[Rows]:
        """The places of the test rows, in the parts that are scored together."""

    def remember(self, masks: Mask) -> NDArray[np.float64]:
        """`score` for masks that a search is about to ask for, and should not pay for again."""

    def wastes_workers(self) -> bool:
        """Whether `n_jobs` is of no use on one mask at a time."""

    def notes(self) -> ColumnNotes: ...

    def identity(self) -> Any:
        """What tells it from other judges in a checkpoint."""
