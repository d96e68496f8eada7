"""Scoring subsets with k-NN or OPF in C."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.encoding import encode
from pyhyperopt._data.row_order import in_kernel_order, one_pass_blocks
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt._native import core
from pyhyperopt._native.metrics import NATIVE_METRICS
from pyhyperopt._util import floats
from pyhyperopt._util.digests import digest
from pyhyperopt._util.machine import isa_cap, thread_count
from pyhyperopt.fs.judges.base import ColumnNotes, Model, Traits

MOST_ROWS_TO_LEAVE_OUT = 2**27  # summed over the training parts, where folds must be listed


def _folds_and_groups(sample: Sample, knn: bool) -> tuple[list[Any], NDArray[np.int32] | None]:
    n_rows = len(sample)
    if knn and one_pass_blocks(sample) is not None:
        everyone = np.arange(n_rows, dtype=np.int32)
        tests = [everyone] if sample.folds is None else [test for _, test in sample.folds]
        return [(everyone, test) for test in tests], one_pass_blocks(sample)
    if sample.folds is None and n_rows * len(np.unique(sample.blocks)) > MOST_ROWS_TO_LEAVE_OUT:
        raise ValueError(
            f"Leave-one-out would train OPF {n_rows:,} times for each subset. Use cv=5."
        )
    return list(sample.splits()), None


class NearestJudge:
    TRAITS: ClassVar[dict[str | None, Traits]] = {  # in the order of ho_model
        "knn": Traits("loo", "neighbors", most_training_rows=50_000, uses_neighbors=True),
        "opf": Traits(task="classification", most_training_rows=10_000),
    }

    def __init__(self, sample: Sample, model: Model) -> None:
        self.sample, self.model = in_kernel_order(sample, model.seed), model
        sample, target = self.sample, self.sample.target
        self.encoded = encoded = encode(sample, model.scale)
        k = model.n_neighbors if model.traits.uses_neighbors else 1
        available = sample.fewest_training_rows
        if k > available:
            raise ValueError(
                f"n_neighbors={k} exceeds the {available} rows in the smallest training part. "
                f"Use n_neighbors <= {available}, or more rows."
            )
        folds, groups = _folds_and_groups(sample, model.traits.uses_neighbors)
        self._config: dict[str, Any] = {
            "table": encoded.for_kernels,
            "spans": encoded.spans,
            "labels": target.codes,
            "n_classes": 0 if target.classes is None else len(target.classes),
            "targets": target.values if target.codes is None else None,
            "groups": groups,
            "folds": folds,
            "pooled": sample.pooled,
            "model": list(self.TRAITS).index(model.estimator),
            "k": min(2 * k, available) if model.scoring == "neighbors" else k,
            "metric": NATIVE_METRICS.index(model.scoring),
            "matrix_bytes": floats.OPF_MATRIX_BYTES,
        }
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
            **config, isa_cap=isa_cap(), n_threads=thread_count(n_jobs or self.model.n_jobs)
        )

    def narrowed(self, features: Rows) -> Self:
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
    def objective(self, n_jobs: int | None, serial: bool) -> Iterator[core.Objective]:
        yield self._scorer(n_jobs)

    def neighbors(self, mask: NDArray[np.bool_]) -> NDArray[np.int32]:
        """For each test row, fold after fold, its nearest training rows."""
        return self._scorer().neighbors(mask)

    def predict(self, mask: NDArray[np.bool_], method: str = "predict") -> NDArray[Any]:
        k = self.model.n_neighbors if self.model.traits.uses_neighbors else 0
        answers, classes = self._scorer().predict(mask, k), self.sample.target.classes
        if classes is None:
            return answers[:, 0]
        return answers if method == "predict_proba" else classes[answers.argmax(axis=1)]

    def tested(self) -> list[Rows]:
        tests = [test for _, test in self._config["folds"]]
        return [np.concatenate(tests)] if self.sample.pooled else tests

    remember = score

    def wastes_workers(self) -> bool:
        return False

    def notes(self) -> ColumnNotes:
        return ColumnNotes(self.encoded.left_out, self.encoded.categorical, self.encoded.filled)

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
