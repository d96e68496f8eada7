"""What the judges that run in C share. Each kind adds its traits, scorer and twin."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.encoding import encode
from pyhyperopt._data.row_order import in_kernel_order
from pyhyperopt._data.sample import Fold, Sample
from pyhyperopt._data.table import Rows
from pyhyperopt._data.target import Target
from pyhyperopt._native import core
from pyhyperopt._native.metrics import NATIVE_METRICS
from pyhyperopt._util.digests import digest, stable_repr
from pyhyperopt._util.machine import isa_cap, thread_count
from pyhyperopt.fs.judges.base import EXPLAINED, Mask, Model, Traits

MOST_ROWS_TO_LEAVE_OUT = 2**27  # summed over the training parts, where folds must be listed


def answered(target: Target, answers: list[NDArray[np.float64]], method: str) -> NDArray[Any]:
    """From each output's values or chances to what a scikit-learn model would return."""
    if method == "predict":
        answers = [
            each[:, 0] if part.classes is None else part.classes[each.argmax(axis=1)]
            for part, each in zip(target.parts, answers, strict=True)
        ]
    return answers[0] if target.outputs is None else np.column_stack(answers)


class NativeJudge:
    """With several outputs in y, the score is the mean of theirs."""

    traits: ClassVar[Traits]
    usual_scale = "auto"
    lists_folds = True  # even to leave one row out

    def __init__(self, sample: Sample, model: Model) -> None:
        self.sample, self.model = in_kernel_order(sample, model.seed), model
        if not model.lenient:  # a helper may get its folds later
            self._refuse_too_many_folds()
        self.encoded = encode(
            self.sample, self.usual_scale if model.scale == "auto" else model.scale
        )
        if self.encoded.fault and not model.lenient:
            raise ValueError(self.encoded.fault)
        self._latest: tuple[bytes, list[NDArray[np.float64]]] = b"", []
        self._idle: list[tuple[Any, list[Any]]] = []  # each caller takes one, so threads can share

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_idle": [], "_latest": (b"", [])}

    def _scorer(self, target: Target, n_threads: int) -> Any:
        """An objective of the C library that can also predict."""
        raise NotImplementedError

    @staticmethod
    def twin(regression: bool, n_neighbors: int) -> Any:
        """Its likeness in scikit-learn, for scorers that need a fitted model."""
        raise NotImplementedError

    def _refuse_too_many_folds(self) -> None:
        sample = self.sample
        too_many = sample.folds is None and len(sample) * sample.n_blocks > MOST_ROWS_TO_LEAVE_OUT
        if too_many and self.lists_folds:
            raise ValueError(
                f"Leave-one-out would fit {self.model.name} {sample.n_blocks:,} times for each "
                "subset. Use cv=5."
            )

    def _folds(self) -> list[Fold]:
        self._refuse_too_many_folds()
        return list(self.sample.splits())

    def _task(self, target: Target, n_threads: int) -> dict[str, Any]:
        """The arguments that every scorer takes."""
        metric = self.model.scoring
        if metric not in NATIVE_METRICS or self.sample.target.task == "other":
            metric = "r2" if target.codes is None else EXPLAINED
        return {
            "labels": target.codes,
            "n_classes": 0 if target.classes is None else len(target.classes),
            "targets": target.values if target.codes is None else None,
            "weights": self.sample.weights,
            "folds": self._folds(),
            "pooled": self.sample.pooled,
            "metric": NATIVE_METRICS.index(metric),
            "isa_cap": isa_cap(),
            "n_threads": n_threads,
        }

    def scorers(self, n_jobs: int | None = None) -> list[Any]:
        """New ones, an output after the other."""
        n_threads = thread_count(n_jobs or self.model.n_jobs)
        return [self._scorer(part, n_threads) for part in self.sample.target.parts]

    def _objective(self, scorers: list[Any]) -> core.Objective:
        if self.model.scoring in NATIVE_METRICS:
            return (
                scorers[0]
                if len(scorers) == 1
                else core.Blend(scorers, [1 / len(scorers)] * len(scorers))
            )
        from pyhyperopt.fs.judges.scorers import score_predictions

        return core.PythonFunction(
            lambda mask: score_predictions([self], [mask]), len(self.encoded.levels), True
        )

    @contextmanager
    def _borrowed(self) -> Iterator[tuple[core.Objective, list[Any]]]:
        try:
            taken = self._idle.pop()
        except IndexError:
            taken = self._objective(scorers := self.scorers()), scorers
        yield taken
        self._idle.append(taken)

    def score(self, masks: Mask) -> Any:
        try:  # as `_borrowed`, whose generator would cost as much as a small evaluation
            taken = self._idle.pop()
        except IndexError:
            taken = self._objective(scorers := self.scorers()), scorers
        scores = taken[0].evaluate(masks)
        self._idle.append(taken)
        return scores

    @contextmanager
    def objective(self, n_jobs: int | None, serial: bool) -> Iterator[core.Objective]:
        yield self._objective(self.scorers(n_jobs))

    def _answer(self, scorer: Any, mask: Mask) -> NDArray[np.float64]:
        return scorer.predict(mask)  # type: ignore[no-any-return, unused-ignore]

    def answers(self, mask: Mask) -> list[NDArray[np.float64]]:
        """For each output, a value or the classes' chances for each row that is tested."""
        with self._borrowed() as (_, scorers):
            return [self._answer(each, mask) for each in scorers]

    def predict(self, mask: Mask, method: str = "predict") -> NDArray[Any]:
        key, answers = self._latest  # labels and chances of one subset are often both wanted
        if key != mask.tobytes():
            self._latest = _, answers = mask.tobytes(), self.answers(mask)
        return answered(self.sample.target, answers, method)

    @property
    def methods(self) -> tuple[str, ...]:
        return ("predict",) if self.sample.target.codes is None else ("predict", "predict_proba")

    def tested(self) -> list[Rows]:
        tests: list[Rows] = [test for _, test in self._folds()]
        return [np.concatenate(tests)] if self.sample.pooled else tests

    def narrowed(self, features: Rows) -> Self:
        judge = copy(self)
        judge.encoded = self.encoded.take(features)
        return judge

    def refolded(self, folds: list[Fold]) -> Self:
        """A judge of the same numbers on other folds."""
        judge = copy(self)
        judge.sample = replace(self.sample, folds=folds)
        return judge

    def accepts(self, mask: Mask) -> bool:
        return True

    def wastes_workers(self) -> bool:
        return False

    def changes(self) -> tuple[list[int], list[int]]:
        return self.encoded.categorical, sorted(self.encoded.gaps)

    def notes(self) -> list[str]:
        return []

    def explain_failure(self) -> None:
        pass

    def identity(self) -> Any:
        columns, sample = self.encoded.columns, self.sample
        arrays = [
            *([columns] if isinstance(columns, np.ndarray) else columns),
            sample.blocks,
            *(side for fold in sample.folds or () for side in fold),
            *(part.values if part.codes is None else part.codes for part in sample.target.parts),
            *([] if sample.weights is None else [sample.weights]),
        ]
        return (
            digest(*arrays),
            self.model.name,
            self.model.n_neighbors,
            stable_repr(self.model.scoring),
        )
