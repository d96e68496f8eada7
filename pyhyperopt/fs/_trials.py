"""All that studies use of feature selection."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.left_out import left_out
from pyhyperopt._data.sample import Sample
from pyhyperopt._util.digests import stable_repr
from pyhyperopt._util.text import listing
from pyhyperopt.fs._field import Field, price_for, with_budget
from pyhyperopt.fs._plan import make_plan
from pyhyperopt.fs._search import Prepared, prepare, search
from pyhyperopt.fs._selection import Selection
from pyhyperopt.fs._settings import BUDGETS, DEFAULTS, Settings
from pyhyperopt.fs.judges.base import Judge, Mask

__all__ = ["BUDGETS", "DEFAULTS", "OF_THE_SEARCH", "Settings", "Trial"]

# Entrants whose settings differ only in these can share a trial.
OF_THE_SEARCH = ("algo", "options", "n_agents", *BUDGETS, "target", "patience", "callback")
Part = tuple[NDArray[Any], NDArray[Any], Any]  # true and predicted labels, and any weights
Labels = list[Part]


def _labels(judge: Judge, mask: Mask) -> Iterator[Part]:
    target, weights = judge.sample.target, judge.sample.weights
    if target.classes is not None:
        parts = judge.tested()
        predicted = np.split(judge.predict(mask), np.cumsum([len(part) for part in parts])[:-1])
        for part, labels in zip(parts, predicted, strict=True):
            yield target.values[part], labels, None if weights is None else weights[part]


class Trial:
    """One split of one data set: entrants select on its training rows, and are scored on the rest.

    The seed of `settings` draws the split and the start. Making a trial only checks its arguments;
    the start is prepared once, when it is first needed. `test_size` may be 0.
    """

    def __init__(self, X: Any, y: Any, settings: Settings, test_size: Any, run: int) -> None:
        if settings.estimator is None and settings.preset is None:
            settings = replace(settings, estimator="knn")
        settings = replace(settings, algo=settings.variant)  # so that no entrant is frugal
        self._plan = plan = make_plan(X, y, settings, settings.base.informed, test_size)
        self.classes, self.n_features = plan.sample.target.classes, plan.limits.length
        self.train, self.test = plan.sample.rows, plan.sample.rows[:0]
        if not (isinstance(test_size, float) and not test_size):
            folds = plan.outer_folds(test_size, "test_size", settings.seed)[1]
            self.train, self.test = folds[run % len(folds)]

    @cached_property
    def _ready(self) -> Prepared:
        return prepare(self._plan, self.train)

    @cached_property
    def _held_out(self) -> Judge:
        model = self._plan.reporter()
        return model.judge(self._plan.held_out(model, self.train, self.test))

    @property
    def seconds_to_prepare(self) -> float:
        return self._ready.seconds

    def check(self) -> Sample:
        """Refuses splits that a search could not make."""
        return self._plan.split(self._plan.sample.take(self.train))

    def in_effect(self) -> dict[str, Any]:
        """The settings with their defaults and preset filled in."""
        plan, model, table = self._plan, self._plan.model, self._plan.sample.table
        reasons = left_out(plan.sample.take(self.train), reads_text=not model.traits.encodes)
        identifiers = [feature for feature, why in reasons.items() if why == "identifier"]
        settings = with_budget(plan.settings, model, self.check())
        return {
            "task": plan.sample.target.task,
            "estimator": model.name,
            "n_neighbors": model.n_neighbors if model.traits.uses_neighbors else None,
            "scoring": model.scoring_name,
            "cv": "listed" if isinstance(plan.cv, list) else stable_repr(plan.cv),
            "scale": model.scale,
            "penalty": plan.settings.size_share,
            "transfer": plan.limits.transfer,
            "max_rows": plan.max_rows,
            "n_agents": settings.population,
            **dict(zip(BUDGETS, settings.budget, strict=True)),
            "identifiers": listing([table.names[each] for each in identifiers], 8) or None,
            "groups found": " ".join(plan.sample.notes) or None,
        }

    def search(self, settings: Settings, seed: int) -> Selection:
        return search(self._ready, settings, seed)

    def field(self, settings: Settings) -> Field:
        """For an outside optimiser: the pool, starts and fitness that named algorithms get."""
        return self._ready.field(settings)

    def cost(self, mask: Mask) -> float | None:
        return None if self._plan.costs is None else self._plan.limits.cost_of(mask)

    def value(self, settings: Settings, mask: Mask) -> float:
        """What searches minimise, for a mask over all the columns."""
        price = price_for(settings, self._ready.judge, self.n_features)
        return price.value(float(self._ready.judge.score(mask)), mask)

    def searched(self, mask: Mask) -> tuple[float, Labels]:
        """On the rows that guided the search. In regression there are no labels."""
        return float(self._ready.judge.score(mask)), list(_labels(self._ready.judge, mask))

    def held_out(self, mask: Mask) -> tuple[str, float, Labels]:
        """The name of the scoring, then as `searched`."""
        judge = self._held_out
        return judge.model.scoring_name, float(judge.score(mask)), list(_labels(judge, mask))
