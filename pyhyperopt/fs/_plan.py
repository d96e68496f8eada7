"""`Settings` checked against the data: the sample, the kind of judge and the allowed subsets."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.sampling import stratified
from pyhyperopt._data.splits import outer_split
from pyhyperopt._data.table import Rows, Table
from pyhyperopt._data.target import check_aligned, group_codes, read_target
from pyhyperopt._search.binary import Binary
from pyhyperopt._util import floats
from pyhyperopt.fs._limits import read_groups, read_starts
from pyhyperopt.fs._settings import Settings
from pyhyperopt.fs.judges.base import Judge, Mask, Model
from pyhyperopt.fs.judges.registry import implied_task, make_model

MOST_TEST_ROWS = 10_000


@dataclass(frozen=True)
class Plan:
    """Everything that a selection needs, except which rows it may see. `sample` has them all."""

    settings: Settings
    sample: Sample
    model: Model
    cv: Any
    max_rows: int | None
    limits: Binary
    starts: Mask

    def outer_folds(self, outer_cv: Any, name: str) -> tuple[Sample, list[tuple[Rows, Rows]]]:
        """Also the rows to select on and the rows to hold out, fold by fold."""
        outer = outer_split(self.sample, outer_cv, self.cv, self.settings.seed, name)
        return outer, [(outer.rows[train], outer.rows[test]) for train, test in outer.splits()]

    def held_out_judge(self, train: Rows, test: Rows) -> Judge:
        """The model, its filling and its scaling are fitted on `train` and applied to `test`."""
        most = self.model.traits.most_training_rows
        if most is not None and self.max_rows is not None:
            rng = np.random.default_rng([self.settings.seed, 3])
            train = stratified(self.sample.target, train, max(self.max_rows, most), rng)
            if len(test) > MOST_TEST_ROWS:  # not by class: a score needs the true proportions
                test = np.sort(rng.choice(test, MOST_TEST_ROWS, replace=False))
        return self.model.for_reporting().judge(self.sample.held_out(train, test))


def _sample(table: Table, y: Any, settings: Settings, implied: str | None) -> Sample:
    check_aligned("y", y, table)
    check_aligned("groups", settings.groups, table)
    target = read_target(y, table.n_rows, settings.task, implied)
    target.check_varies()
    groups, labels = group_codes(settings.groups, table.n_rows)
    kept = () if settings.keep is None else tuple(table.positions("keep", settings.keep))
    return Sample(table, np.arange(table.n_rows), target, groups, labels, kept)


def make_plan(X: Any, y: Any, settings: Settings) -> Plan:
    preset, table = settings.base, Table(X)
    estimator = preset.estimator if settings.estimator is None else settings.estimator
    implied = implied_task(estimator, settings.scoring)
    max_rows = preset.max_rows if isinstance(settings.max_rows, str) else settings.max_rows
    if max_rows is None and isinstance(estimator, str):
        floats.check_rows(table.n_rows)
    sample = _sample(table, y, settings, implied)
    usual_scoring = None if sample.target.codes is None else preset.scoring
    model = make_model(
        estimator,
        sample.target.task,
        scoring=usual_scoring if settings.scoring is None else settings.scoring,
        n_neighbors=settings.n_neighbors,
        scale=settings.scale,
        seed=settings.seed,
        n_jobs=settings.n_jobs,
    )
    if model.scale == "auto" and model.traits.encodes:
        model = replace(model, scale=preset.scale)
    limits = Binary(
        table.n_features,
        preset.transfer if settings.transfer is None else settings.transfer,
        limit=preset.transfer_limit,
        min_features=settings.min_features,
        max_features=settings.max_features,
        keep=sample.vouched_for,
        feature_groups=read_groups(table, settings.feature_groups),
    )
    cv = next(each for each in (settings.cv, preset.cv, model.traits.cv) if each is not None)
    starts = read_starts(table, settings.x0, limits)
    return Plan(settings, sample, model, cv, max_rows, limits, starts)
