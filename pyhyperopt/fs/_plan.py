"""`Settings` checked against the data: the sample, the kind of judge and the allowed subsets."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyhyperopt._data.left_out import left_out, muting
from pyhyperopt._data.relatives import with_relatives
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.sampling import thinned
from pyhyperopt._data.splits import keeps_to_time, outer_split, split
from pyhyperopt._data.table import Rows, Table
from pyhyperopt._data.target import read_groups, read_target, read_weights
from pyhyperopt._search.binary import Binary
from pyhyperopt._util import checks, floats
from pyhyperopt.fs._limits import read_costs, read_feature_groups, read_starts
from pyhyperopt.fs._settings import Settings
from pyhyperopt.fs.judges.base import Mask, Model
from pyhyperopt.fs.judges.registry import implied_task, make_model, plain_scoring, takes_weights

MOST_TEST_ROWS = 10_000
ROWS_FOR_MANY_FITS = 2000  # of an estimator in Python, under a budget that the caller set


@dataclass(frozen=True)
class Plan:
    """Everything that a selection needs, except which rows it may see. `sample` has them all."""

    settings: Settings
    sample: Sample
    model: Model
    cv: Any
    max_rows: int | None
    limits: Binary
    costs: Any
    starts: Mask

    def split(self, sample: Sample) -> Sample:
        """The search's rows and folds. Unless the caller names a number, few groups make few."""
        cv, settings = self.cv, self.settings
        if settings.cv is None and isinstance(cv, int):
            cv = max(2, min(cv, sample.n_blocks))
        weighted = settings.base.informed and takes_weights(self.model.scoring)
        return split(sample, cv, settings.seed, self.max_rows, weighted=weighted)

    def outer_folds(
        self, outer_cv: Any, name: str, seed: int
    ) -> tuple[Sample, list[tuple[Rows, Rows]]]:
        """Also the rows to select on and the rows to hold out, fold by fold."""
        outer = outer_split(self.sample, outer_cv, self.cv, seed, name)
        return outer, [(outer.rows[train], outer.rows[test]) for train, test in outer.splits()]

    def reporter(self, estimator: Any = None) -> Model:
        """The judge, or another model, under the score that is reported for held-out rows."""
        model, target = self.model, self.sample.target
        chosen = model.scoring_given and model.scoring != "neighbors"
        own = estimator is None
        return make_model(
            model.estimator if own else estimator,
            target,
            model.scoring if chosen else plain_scoring(target),
            n_neighbors=model.n_neighbors,
            scale=model.scale if own or isinstance(estimator, str) else "auto",
            seed=model.seed,
            n_jobs=model.n_jobs,
        )

    def held_out(self, model: Model, train: Rows, test: Rows) -> Sample:
        """One fold. Where the search samples tall data, a model that is slow on it does too."""
        reasons = left_out(self.sample.take(train), reads_text=not model.traits.encodes)
        most = model.traits.most_training_rows
        if most is not None and self.max_rows is not None:
            rng = np.random.default_rng([self.settings.seed, 3])
            train = thinned(self.sample, train, max(self.max_rows, most), rng, weighted=False).rows
            if len(test) > MOST_TEST_ROWS:  # not by class: a score needs the true proportions
                test = np.sort(rng.choice(test, MOST_TEST_ROWS, replace=False))
        return muting(self.sample.held_out(train, test), reasons)


def _sample(table: Table, y: Any, settings: Settings, implied: str | None) -> Sample:
    target = read_target(y, table, settings.task, implied)
    target.check_varies()
    return Sample(
        table,
        np.arange(table.n_rows),
        target,
        *read_groups(settings.groups, table),
        weights=read_weights(settings.sample_weight, table),
        vouched_for=() if settings.keep is None else tuple(table.positions("keep", settings.keep)),
        in_time_order=keeps_to_time(settings.cv),
    )


def _limits(sample: Sample, settings: Settings, costs: Any) -> Binary:
    if settings.min_features is not None:
        checks.whole("min_features", settings.min_features)
    if settings.max_cost is not None and costs is None:
        raise ValueError("max_cost needs costs. Give them by column, as in costs={'tau': 40}.")
    return Binary(
        sample.table.n_features,
        settings.base.transfer if settings.transfer is None else settings.transfer,
        limit=settings.base.transfer_limit,
        min_features=settings.min_features,
        max_features=settings.max_features,
        keep=sample.vouched_for,
        feature_groups=read_feature_groups(sample.table, settings.feature_groups),
        costs=costs,
        max_cost=settings.max_cost,
    )


def make_plan(X: Any, y: Any, settings: Settings, guarded: bool, outer_cv: Any = None) -> Plan:
    """If `guarded`, copies of a row and the rows of one subject become groups."""
    preset, table, estimator = settings.base, Table(X), settings.judge
    implied = implied_task(estimator, settings.scoring)
    usual_rows = isinstance(settings.max_rows, str)
    if isinstance(estimator, str) and (
        settings.max_rows is None or (usual_rows and not preset.informed)
    ):
        floats.check_rows(table.n_rows)
    sample = _sample(table, y, settings, implied)
    usual_scoring = preset.scoring if sample.target.task == "classification" else None
    model = make_model(
        estimator,
        sample.target,
        usual_scoring if settings.scoring is None else settings.scoring,
        n_neighbors=settings.n_neighbors,
        scale=settings.scale,
        seed=settings.seed,
        n_jobs=settings.n_jobs,
    )
    if sample.weights is not None and not takes_weights(model.scoring):
        raise ValueError(
            f"scoring={model.scoring_name!r} takes no sample_weight. Give it that argument, or "
            "use another scoring."
        )
    if model.scale == "auto" and model.traits.encodes:
        model = replace(model, scale=preset.scale)
    costs = read_costs(table, settings.costs)
    limits = _limits(sample, settings, costs)
    if guarded:  # a forecast is for subjects that are known already
        sample = with_relatives(
            sample, subjects=not (sample.in_time_order or keeps_to_time(outer_cv))
        )
    max_rows: Any = settings.max_rows
    if usual_rows:
        max_rows = model.traits.max_rows if preset.informed else None
        if model.traits.proposers and not settings.frugal:
            max_rows = max_rows and min(max_rows, ROWS_FOR_MANY_FITS)
    cv = next(each for each in (settings.cv, preset.cv, model.traits.cv) if each is not None)
    return Plan(
        settings,
        sample,
        model,
        cv,
        max_rows,
        limits,
        costs,
        read_starts(table, settings.x0, limits),
    )
