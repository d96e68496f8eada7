"""The outer folds of an assessment, and the tables that come of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.splits import keeps_to_time, reusable
from pyhyperopt._data.table import Rows
from pyhyperopt.fs._plan import MOST_TEST_ROWS, Plan
from pyhyperopt.fs.evidence.answers import Answers, Examiner
from pyhyperopt.fs.evidence.intervals import Tested
from pyhyperopt.fs.judges.base import Mask, Model

ROWS_FOR_SIZES = 20_000  # that train the model of each size, where the search samples too
Columns = dict[str, Any]  # of a frame that is yet to be made


def _capped(model: Model) -> Model:
    most = min(model.traits.most_training_rows or ROWS_FOR_SIZES, ROWS_FOR_SIZES)
    return replace(model, traits=replace(model.traits, most_training_rows=most))


@dataclass(frozen=True)
class Folds:
    """`splits` has the training and test rows of each fold, a repeat after the other."""

    plan: Plan
    models: list[Model]
    splits: list[tuple[Rows, Rows]]
    repeats: int
    pool: bool
    in_time: bool

    @classmethod
    def draw(cls, plan: Plan, models: list[Model], outer_cv: Any, repeats: int) -> Folds:
        """Folds that no seed changes are not repeated."""
        outer_cv, pool = reusable(outer_cv), False
        drawn: list[list[tuple[Rows, Rows]]] = []
        for repeat in range(repeats):
            outer, splits = plan.outer_folds(outer_cv, "outer_cv", plan.settings.seed + repeat)
            if repeat == 1 and all(
                np.array_equal(ours[1], first[1])
                for ours, first in zip(splits, drawn[0], strict=True)
            ):
                break
            drawn.append(splits)
            # Where a fold misses a class, its own score would flatter or have no value.
            pool |= outer.pooled or outer.lacks_variety()
        in_time = plan.sample.in_time_order or keeps_to_time(outer_cv)
        return cls(plan, models, [s for each in drawn for s in each], len(drawn), pool, in_time)

    def examiner(self, fold: int, searched: Sample) -> Examiner:
        return Examiner(self.plan, self.models, searched, *self.splits[fold])

    def tested(self, rows: list[Rows]) -> Tested:
        plan = self.plan
        return Tested(plan.sample, rows, self.repeats, self.pool, self.in_time, plan.settings.seed)

    def scoring(self, name: str) -> Any:
        return self.models[0].scoring if name == self.models[0].scoring_name else name

    def by_size(
        self, name: str, panels: list[tuple[Sample, list[Mask]]]
    ) -> tuple[list[tuple[float, float, float]], float | None]:
        """From each fold's searched rows and panels, to the score of each with its interval.

        If that takes fewer rows than the folds have, all columns are scored on those too.
        """
        capped, rows, answers = replace(self, models=list(map(_capped, self.models))), [], []
        thinned = any(len(a) > ROWS_FOR_SIZES or len(b) > MOST_TEST_ROWS for a, b in self.splits)
        everything = [np.ones(self.plan.limits.length, bool)] * thinned
        for fold, (searched, masks) in enumerate(panels):
            examiner = capped.examiner(fold, searched)
            rows.append(examiner.rows)
            answers.append([examiner.answers(mask) for mask in masks + everything])
        tested = self.tested(rows)
        found = [
            tested.interval(tested.estimate(self.scoring(name), list(each)), name)
            for each in zip(*answers, strict=True)
        ]
        return (found[:-1], found[-1][0]) if thinned else (found, None)


def measured(
    tested: Tested, scoring: Any, name: str, answers: dict[str, list[Answers]]
) -> Iterator[tuple[str, float]]:
    """A row of `Assessment.metrics`. `answers` are those of the "score", "baseline" and "kept"."""

    def named(label: str, interval: tuple[float, float, float]) -> Iterator[tuple[str, float]]:
        prefix = "" if label == "score" else f"{label}_"
        return zip((label, f"{prefix}low", f"{prefix}high"), interval, strict=True)

    panel = tested.estimate(scoring, answers["score"])
    yield from named("score", tested.interval(panel, name))
    for rival, difference in (("baseline", "gain"), ("kept", "added")):
        if rival in answers:
            other = tested.estimate(scoring, answers[rival])
            yield from named(rival, tested.interval(other, name))
            yield from named(difference, tested.interval(tested.difference(panel, other, name)))
    yield "chance", tested.chance(scoring)


def predictions(tested: Tested, answers: list[Answers]) -> tuple[Any, Columns]:
    """The index and the columns of `Assessment.predictions`."""
    sample, said = tested.sample, tested.joined(answers)
    target, table = sample.target, sample.table
    number = np.repeat(np.arange(len(tested.folds)), [len(each) for each in tested.folds])
    columns: Columns = {"repeat": number // tested.n_folds, "fold": number % tested.n_folds}
    for label, values in (("observed", target.values), ("predicted", said.get("predict"))):
        if values is not None and values.ndim == 2:
            columns |= {f"{label}_{at}": each for at, each in enumerate(values.T)}
        elif values is not None:
            columns[label] = values.astype(object) if values.dtype.names else values
    for method, prefix in (("predict_proba", "probability"), ("decision_function", "decision")):
        if method in said:
            pairs = zip(target.classes, said[method].T, strict=True)
            columns |= {f"{prefix}_{label}": each for label, each in pairs}
    if sample.weights is not None:
        columns["weight"] = sample.weights
    order: Any = np.lexsort((sample.rows, columns["repeat"]))
    return table.row_label(sample.rows[order]), {
        name: each[order] for name, each in columns.items()
    }
