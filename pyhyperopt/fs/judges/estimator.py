"""The judge that calls a scikit-learn estimator back in Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn, Self

import cloudpickle
import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.utils.parallel import Parallel, delayed  # they carry its configuration along

from pyhyperopt._data.cells import cells_of
from pyhyperopt._data.digests import table_digest, vector_digest
from pyhyperopt._data.encoding import encode, scaled_matrix
from pyhyperopt._data.row_order import shuffled
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows, Table, take_columns
from pyhyperopt._native import core
from pyhyperopt._util.digests import digest, stable_repr
from pyhyperopt._util.text import listing
from pyhyperopt.fs.judges.base import Mask, Model, reads_predictions
from pyhyperopt.fs.judges.fitting import METHODS, Fits, Unfit, seeded
from pyhyperopt.fs.judges.naming import for_columns, names_columns
from pyhyperopt.fs.judges.scorers import scorer_for

MASKS_PER_WORKER = 2  # in one call to joblib; the clock and the checkpoint come between calls
MOST_INDICATORS = 64  # for one category; its rarer levels have none


def _with_indicators(matrix: NDArray[np.float64], levels: NDArray[np.int32]) -> NDArray[np.float64]:
    """Any two levels are 1 apart, as they are for the native judges."""
    return np.column_stack(
        [
            np.equal.outer(column, np.arange(min(n - 1, MOST_INDICATORS))) * np.sqrt(0.5)
            if n
            else column
            for column, n in zip(matrix.T, levels, strict=True)
        ]
    )


class EstimatorJudge:
    def __init__(self, sample: Sample, model: Model) -> None:
        sample = sample if sample.in_time_order else shuffled(sample, model.seed)
        self.sample, self.model, table = sample, model, sample.table
        self._features = np.arange(table.n_features)
        self._levels: NDArray[np.int32] | None = None
        if not model.traits.encodes and model.scale in ("auto", None):
            self._X = table.rows(sample.rows)
        else:
            self._X, self._levels = scaled_matrix(sample, model.scale)
        self.estimator = seeded(model.estimator if model.twin is None else model.twin, model.seed)
        self._follows = names_columns(self.estimator, table.names)
        if self._follows and self._levels is not None and self._levels.any():
            raise ValueError(
                f"scale={model.scale!r} turns categories into several columns, but the estimator "
                "names columns. Drop scale, and encode them in the estimator."
            )
        self._scorer = scorer_for(model.scoring, sample.target)
        folds = list(sample.splits())
        pooled = sample.pooled and reads_predictions(model.scoring)
        self._parts = [folds] if pooled else [[fold] for fold in folds]
        self._latest: tuple[bytes, list[Fits]] = b"", []
        self._refusals: list[tuple[Mask, Unfit]] = []

    @property
    def methods(self) -> tuple[str, ...]:
        known = METHODS[:1] if self.sample.target.codes is None else METHODS
        return tuple(name for name in known if hasattr(self.estimator, name))

    def narrowed(self, features: Rows) -> Self:
        judge = copy(self)
        judge._features, judge._latest, judge._refusals = self._features[features], (b"", []), []
        return judge

    def _kept(self, mask: Mask) -> Rows:
        return np.setdiff1d(self._features[mask], self.sample.muted)

    def accepts(self, mask: Mask) -> bool:
        return self._fits(mask)[0].can_fit()

    def _fits(self, mask: Mask) -> list[Fits]:
        """The latest are kept, since scores and predictions of one subset are often both wanted."""
        key, fits = self._latest
        if key == mask.tobytes():
            return fits
        kept, sample = self._kept(mask), self.sample
        X, estimator = take_columns(self._X, kept), self.estimator
        if self._levels is not None and self._levels[kept].any():
            X = _with_indicators(X, self._levels[kept])
        if self.model.twin is not None and hasattr(X, "toarray"):
            X = X.toarray()
        if self._follows:
            estimator = for_columns(estimator, sample.table.names, kept)
        fits = [Fits(estimator, X, sample.target, sample.weights, folds) for folds in self._parts]
        if sample.n_fit is not None:
            self._latest = mask.tobytes(), fits
        return fits

    def _raise(self, mask: Mask, refusal: Unfit, way_out: str) -> NoReturn:
        names = [self.sample.table.names[each] for each in self._features[mask]]
        error = refusal.args[0]
        error.add_note(
            f"{self.model.name} could not be fitted on {listing(list(map(repr, names)), 8)}. "
            + way_out
        )
        raise error from None

    def _blame_cells(self, mask: Mask, refusal: Unfit) -> None:
        """Passing over the subsets with text or gaps would drop those columns in silence."""
        if self._levels is not None:
            return
        kept, cells = self._kept(mask), cells_of(self.sample.table)
        block = cells.block(kept, self.sample.rows)
        awkward = ~cells.is_plain[kept] | ~np.isfinite(block).all(axis=1)
        if not awkward.any():
            return
        numbers: Any = np.nan_to_num(block, posinf=0, neginf=0).T
        names = [self.sample.table.names[each] for each in kept]
        if self.sample.table.is_pandas:
            numbers = type(self._X)(numbers, columns=names)
        if replace(self._fits(mask)[0], X=numbers).can_fit():
            blamed = listing([repr(names[at]) for at in np.flatnonzero(awkward)], 8)
            raise ValueError(
                f"{self.model.name} cannot be fitted on the text, dates or gaps in {blamed}. "
                "Pass scale='standard' to have them encoded and filled, or do that in a pipeline. "
                f"It said: {refusal.args[0]}"
            ) from refusal.args[0]

    def _score_all(self, parallel: Parallel | None, masks: Mask) -> NDArray[np.float64]:
        """A subset that cannot be fitted has no score."""
        jobs = (fits for mask in masks for fits in self._fits(mask))
        if parallel is None:
            found = [fits.score(self._scorer) for fits in jobs]
        else:
            found = parallel(delayed(fits.score)(self._scorer) for fits in jobs)
        scores, n_parts = np.full(len(masks), np.nan), len(self._parts)
        for at, mask in enumerate(masks):
            parts = found[at * n_parts : (at + 1) * n_parts]
            if refusal := next((each for each in parts if isinstance(each, Unfit)), None):
                self._blame_cells(mask, refusal)
                self._refusals[:] = [(mask.copy(), refusal)]
            else:
                scores[at] = core.mean_of_folds(np.array(parts, np.float64))
        return scores

    def notes(self) -> list[str]:
        said = (str(refusal.args[0]).partition("\n")[0] for _, refusal in self._refusals)
        return [
            f"Subsets that {self.model.name} could not fit were passed over: {each:.200}"
            for each in said
        ]

    def explain_failure(self) -> None:
        for mask, refusal in self._refusals:
            self._raise(
                mask,
                refusal,
                "If it needs certain columns, name them in keep; if several, set min_features.",
            )

    @contextmanager
    def objective(self, n_jobs: int | None, serial: bool) -> Iterator[core.Objective]:
        n_jobs, length = n_jobs or self.model.n_jobs or 1, len(self._features)
        if n_jobs == 1 or (serial and self.wastes_workers()):
            yield core.PythonFunction(partial(self._score_all, None), length, True, batch=1)
            return
        with Parallel(n_jobs, max_nbytes=None) as parallel:  # a map of each subset would pile up
            if not getattr(parallel._backend, "supports_sharedmem", False):
                cloudpickle.dumps((self.estimator, self._scorer))  # on Dask, a failure would hang
            batch = MASKS_PER_WORKER * effective_n_jobs(n_jobs)
            yield core.PythonFunction(partial(self._score_all, parallel), length, True, batch)

    def score(self, masks: Mask) -> Any:
        with self.objective(None, masks.ndim == 1) as objective:
            return objective.evaluate(masks)

    def predict(self, mask: Mask, method: str = "predict") -> NDArray[Any]:
        try:
            return np.concatenate([fits.answer(method) for fits in self._fits(mask)])
        except Unfit as refusal:
            self._blame_cells(mask, refusal)
            self._raise(mask, refusal, "If it needs certain columns, name them in keep.")

    def tested(self) -> list[Rows]:
        return [np.concatenate([test for _, test in folds]) for folds in self._parts]

    def wastes_workers(self) -> bool:
        return len(self._parts) == 1  # with several folds, those run side by side

    def changes(self) -> tuple[list[int], list[int]]:
        if self._levels is None:
            return [], []
        encoded = encode(self.sample, "minmax")
        return encoded.categorical, sorted(encoded.gaps)

    def identity(self) -> Any:
        weights = [] if self.sample.weights is None else [self.sample.weights]
        sides = (side for fold in self.sample.splits() for side in fold)
        folds = digest(self._features, *sides, *weights)
        parameters = sorted(stable_repr(item) for item in self.estimator.get_params().items())
        scoring = stable_repr(self.model.scoring) if reads_predictions(self.model.scoring) else None
        data = table_digest(Table(self._X)), vector_digest(self.sample.target.values)
        return data, folds, type(self.estimator).__qualname__, parameters, scoring
