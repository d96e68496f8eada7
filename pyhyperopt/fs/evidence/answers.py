"""What the deployed model says of one outer fold's test rows."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt.fs._plan import Plan
from pyhyperopt.fs.evidence.scores import from_predictions
from pyhyperopt.fs.judges.base import Judge, Mask, Model

ROWS_TO_COMPARE = 1000  # families are compared on as many of the search's folds as test so many


@dataclass(frozen=True)
class Answers:
    """Predictions by the method that made them. `score` is there if no predictions can give it."""

    by_method: dict[str, NDArray[Any]] = field(default_factory=dict)
    score: float = np.nan
    model: str = ""
    refusal: str | None = None  # why the model could not be fitted


def answers_of(judge: Judge, mask: Mask, order: Any = slice(None)) -> Answers:
    """For the rows that the judge tests, put in this `order`."""
    target, found = judge.sample.target, {}
    score = np.nan if from_predictions(judge.model.scoring, target) else float(judge.score(mask))
    with suppress(*[ValueError] * (target.task == "other")):  # of any shape
        for method in judge.methods[:2]:  # chances make a decision function needless
            found[method] = judge.predict(mask, method)[order]
    return Answers(found, score, judge.model.name)


def deployed(plan: Plan, estimator: Any) -> list[Model]:
    """The caller's model or the judge; or, for a judge that blends families, each of them."""
    if estimator is None and plan.model.traits.families:
        return [plan.reporter(name) for name in plan.model.traits.families]
    model = plan.reporter(estimator)
    return [model if model.traits.encodes else replace(model, scale=plan.settings.scale)]


class Examiner:
    """Of several `models`, each subset gets the one that suits it best on the `searched` rows."""

    def __init__(
        self, plan: Plan, models: list[Model], searched: Sample, train: Rows, test: Rows
    ) -> None:
        slowest = min(models, key=lambda model: model.traits.most_training_rows or np.inf)
        held = plan.held_out(slowest, train, test)
        self.n_trained, self.rows = held.n_fit or 0, np.sort(held.rows[held.n_fit :])
        self._rivals: list[Judge] = []
        if len(models) > 1:
            folds = searched.folds
            if folds is not None:
                tested = np.cumsum([len(test) for _, test in folds])
                folds = folds[: np.searchsorted(tested, ROWS_TO_COMPARE) + 1]
            searched = replace(searched, folds=folds)
            k = min(plan.model.n_neighbors, searched.fewest_training_rows)
            models = [replace(model, n_neighbors=k) for model in models]
            self._rivals = [
                replace(model, scoring=plan.model.scoring).judge(searched) for model in models
            ]
        self._judge = cache(lambda at: models[at].judge(held))

    def answers(self, mask: Mask, needed: bool = False) -> Answers:
        """A subset that cannot be fitted is an error only if it is `needed`."""
        scores = [rival.score(mask) for rival in self._rivals] or [0]
        judge = self._judge(int(np.nan_to_num(scores, nan=-np.inf).argmax()))
        try:
            return answers_of(judge, mask, np.argsort(judge.sample.rows[judge.tested()[0]]))
        except Exception as error:
            if needed or judge.accepts(mask):
                raise
            return Answers(model=judge.model.name, refusal=str(error).partition("\n")[0])
