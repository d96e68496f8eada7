"""Scoring subsets with a scikit-learn estimator or scorer, called back in Python."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.utils.parallel import Parallel, delayed  # they carry its configuration along

from pyhyperopt._data.digests import table_digest, vector_digest
from pyhyperopt._data.encoding import encode, scaled_matrix
from pyhyperopt._data.sample import Fold, Sample
from pyhyperopt._data.table import Rows, Table, take_columns, take_rows
from pyhyperopt._native import core
from pyhyperopt._search.fingerprint import objective_fingerprint
from pyhyperopt._util.digests import digest, stable_repr
from pyhyperopt.fs.judges.base import ColumnNotes, Model, Traits
from pyhyperopt.fs.judges.fitting import answer, estimator_for, fit, for_columns
from pyhyperopt.fs.judges.scorers import Pooled, scorer_for

MASKS_PER_WORKER = 2  # in one call to joblib; the clock and the checkpoint come between calls


def _score_part(estimator: Any, scorer: Any, X: Any, y: NDArray[Any], folds: list[Fold]) -> float:
    """One fold, or several whose predictions are pooled."""
    if estimator is None:
        return np.nan
    tested = np.concatenate([test for _, test in folds])
    if len(folds) == 1:
        fitted = fit(estimator, X, y, folds[0][0])
    else:
        classes = np.unique(y)
        fitted = Pooled(estimator, classes, partial(answer, estimator, X, y, folds, classes))
    return float(scorer(fitted, take_rows(X, tested), y[tested]))


class EstimatorJudge:
    TRAITS: ClassVar[dict[str | None, Traits]] = {}

    def __init__(self, sample: Sample, model: Model) -> None:
        self.sample, self.model, self._names = sample, model, sample.table.names
        if not model.traits.encodes and model.scale in ("auto", None):
            self._X = sample.table.rows(sample.rows)
            self._columns = [np.array([feature]) for feature in range(sample.table.n_features)]
        else:
            self._X, spans = scaled_matrix(sample, model.scale)
            self._columns = [np.arange(*span) for span in spans]
        self.estimator = estimator_for(model, sample.target.task)
        self._scorer = scorer_for(model.scoring, np.unique(sample.target.values))
        self._ahead: dict[bytes, float] = {}
        folds = list(sample.splits())
        self._parts = [folds] if sample.pooled else [[fold] for fold in folds]

    def narrowed(self, features: Rows) -> Self:
        judge = copy(self)
        judge._columns = [self._columns[feature] for feature in features]
        return judge

    def _chosen(self, mask: NDArray[np.bool_]) -> tuple[Any, Any]:
        """The estimator and the table for a subset."""
        kept = np.concatenate([self._columns[f] for f in np.flatnonzero(mask)])
        return for_columns(self.estimator, self._names, kept), take_columns(self._X, kept)

    def remember(self, masks: NDArray[np.bool_]) -> NDArray[np.float64]:
        scores = np.array([self.score(np.ascontiguousarray(mask)) for mask in masks], np.float64)
        self._ahead = dict(zip(map(np.ndarray.tobytes, masks), scores, strict=True))
        return scores

    def _score_all(
        self, parallel: Parallel | None, masks: NDArray[np.bool_]
    ) -> NDArray[np.float64]:
        scores = np.array([self._ahead.get(mask.tobytes(), np.nan) for mask in masks])
        new = np.array([mask.tobytes() not in self._ahead for mask in masks], bool)
        scores[new] = self._fit_and_score(parallel, masks[new])
        return scores

    def _fit_and_score(
        self, parallel: Parallel | None, masks: NDArray[np.bool_]
    ) -> NDArray[np.float64]:
        jobs = (
            (estimator, self._scorer, chosen, self.sample.target.values, folds)
            for estimator, chosen in map(self._chosen, masks)
            for folds in self._parts
        )
        if parallel is None:
            scores = [_score_part(*job) for job in jobs]
        else:
            scores = parallel(delayed(_score_part)(*job) for job in jobs)
        by_mask = np.reshape(np.array(scores, np.float64), (len(masks), len(self._parts)))
        return np.array([core.mean_of_folds(row) for row in by_mask], np.float64)

    @contextmanager
    def objective(self, n_jobs: int | None, serial: bool) -> Iterator[core.Objective]:
        n_jobs = n_jobs or self.model.n_jobs or 1
        length = len(self._columns)
        if n_jobs == 1 or (serial and len(self._parts) == 1):
            yield core.PythonFunction(partial(self._score_all, None), length, True, batch=1)
            return
        with Parallel(n_jobs, max_nbytes=None) as parallel:  # a map of each subset would pile up
            batch = MASKS_PER_WORKER * effective_n_jobs(n_jobs)
            yield core.PythonFunction(partial(self._score_all, parallel), length, True, batch)

    def score(self, masks: NDArray[np.bool_]) -> Any:
        with self.objective(None, masks.ndim == 1) as objective:
            return objective.evaluate(masks)

    def predict(self, mask: NDArray[np.bool_], method: str = "predict") -> NDArray[Any]:
        estimator, X = self._chosen(mask)
        classes = np.array([]) if self.sample.target.classes is None else self.sample.target.classes
        return answer(
            estimator, X, self.sample.target.values, list(self.sample.splits()), classes, method
        )

    def tested(self) -> list[Rows]:
        return [np.concatenate([test for _, test in folds]) for folds in self._parts]

    def wastes_workers(self) -> bool:
        return len(self._parts) == 1  # with several folds, those run side by side

    def notes(self) -> ColumnNotes:
        if not self.model.traits.encodes:
            return ColumnNotes()
        encoded = encode(self.sample, "minmax")
        return ColumnNotes(encoded.left_out, encoded.categorical, encoded.filled)

    def identity(self) -> Any:
        parameters = sorted(stable_repr(item) for item in self.estimator.get_params().items())
        scoring = self.model.scoring
        plain = isinstance(scoring, str) or hasattr(scoring, "_score_func")
        return (
            table_digest(Table(self._X)),
            vector_digest(self.sample.target.values),
            digest(*self._columns, *(side for fold in self.sample.splits() for side in fold)),
            objective_fingerprint(type(self.estimator)),
            parameters,
            stable_repr(scoring) if plain else objective_fingerprint(scoring),
        )
