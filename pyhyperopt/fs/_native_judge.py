"""Scoring subsets with k-NN or OPF in C."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native import core
from pyhyperopt._native.metrics import NATIVE_METRICS
from pyhyperopt._util import floats
from pyhyperopt._util.digests import digest
from pyhyperopt._util.machine import isa_cap, thread_count
from pyhyperopt.fs._encoding import Encoded
from pyhyperopt.fs._model import NATIVE_ESTIMATORS, Model
from pyhyperopt.fs._splits import Splits
from pyhyperopt.fs._table import Rows
from pyhyperopt.fs._target import Target

MOST_ROWS_TO_LEAVE_OUT = 2**27  # summed over the training parts, where folds must be listed


def _folds_and_groups(splits: Splits, knn: bool) -> tuple[list[Any], NDArray[np.int32] | None]:
    n_rows = len(splits.rows)
    if knn and splits.one_pass_blocks is not None:
        everyone = np.arange(n_rows, dtype=np.int32)
        tests = [everyone] if splits.folds is None else [test for _, test in splits.folds]
        return [(everyone, test) for test in tests], splits.one_pass_blocks
    if splits.folds is None and n_rows * len(np.unique(splits.blocks)) > MOST_ROWS_TO_LEAVE_OUT:
        raise ValueError(
            f"Leave-one-out would train OPF {n_rows:,} times for each subset. Use cv=5."
        )
    return list(splits), None


class NativeJudge:
    """`encoded` and `target` have the rows of `splits`, in its order."""

    def __init__(
        self, encoded: Encoded, target: Target, splits: Splits, model: Model, n_jobs: int | None
    ) -> None:
        self.encoded, self.target, self.splits, self.model = encoded, target, splits, model
        k = model.n_neighbors if model.is_knn else 1
        available = splits.fewest_training_rows
        if k > available:
            raise ValueError(
                f"n_neighbors={k} exceeds the {available} rows in the smallest training part. "
                f"Use n_neighbors <= {available}, or more rows."
            )
        folds, groups = _folds_and_groups(splits, model.is_knn)
        self._config: dict[str, Any] = {
            "table": encoded.for_kernels,
            "spans": encoded.spans,
            "labels": target.codes,
            "n_classes": 0 if target.classes is None else len(target.classes),
            "targets": target.values if target.codes is None else None,
            "groups": groups,
            "folds": folds,
            "pooled": splits.pooled,
            "model": NATIVE_ESTIMATORS.index(model.estimator),
            "k": min(2 * k, available) if model.scoring == "neighbors" else k,
            "metric": NATIVE_METRICS.index(model.scoring),
            "matrix_bytes": floats.OPF_MATRIX_BYTES,
        }
        self._n_jobs = n_jobs
        self._idle: list[core.Scorer] = []  # each caller takes one, so threads can share a judge

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_idle": []}

    def _scorer(self, n_jobs: int | None = None) -> core.Scorer:
        config = self._config
        if (
            len(config["spans"]) == self.encoded.spans[-1, 1]
            and config["spans"] is self.encoded.spans
        ):
            config = config | {"spans": None}  # one column each, which is quicker to list
        return core.Scorer(
            **config, isa_cap=isa_cap(), n_threads=thread_count(n_jobs or self._n_jobs)
        )

    def narrowed(self, features: Rows) -> NativeJudge:
        """A judge of masks over these features alone. It shares the data."""
        judge = copy(self)
        judge._config = self._config | {"spans": self._config["spans"][features]}
        return judge

    def score(self, masks: NDArray[np.bool_]) -> Any:
        try:
            scorer = self._idle.pop()
        except IndexError:
            scorer = self._scorer()
        scores = scorer.evaluate(masks)
        self._idle.append(scorer)
        return scores

    @contextmanager
    def objective(self, n_jobs: int | None, one_at_a_time: bool) -> Iterator[core.Objective]:
        yield self._scorer(n_jobs)

    def neighbors(self, mask: NDArray[np.bool_]) -> NDArray[np.int32]:
        """For each test row, fold after fold, its nearest training rows."""
        return self._scorer().neighbors(mask)

    def predict(self, mask: NDArray[np.bool_], method: str = "predict") -> NDArray[Any]:
        """For each test row, fold after fold."""
        nearest = self.neighbors(mask)[:, : self.model.n_neighbors]
        if self.target.classes is None or self.target.codes is None:
            return self.target.values[nearest].mean(axis=1)
        votes = np.zeros((len(nearest), len(self.target.classes)), np.int32)
        for labels in self.target.codes[nearest].T:
            votes[np.arange(len(nearest)), labels] += 1
        if method == "predict_proba":
            return votes / nearest.shape[1]
        return self.target.classes[votes.argmax(axis=1)]

    def identity(self) -> Any:
        config, columns = self._config, self.encoded.columns
        arrays = [
            *([columns] if isinstance(columns, np.ndarray) else columns),
            *(side for fold in config["folds"] for side in fold),
            *(
                config[key]
                for key in ("spans", "labels", "targets", "groups")
                if config[key] is not None
            ),
        ]
        return digest(*arrays), [config[key] for key in ("pooled", "model", "k", "metric")]
