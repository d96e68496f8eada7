"""What one search runs on: its pool, starts, price and budget."""

from dataclasses import dataclass, replace

import numpy as np

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt._search.binary import Binary
from pyhyperopt._search.result import Result
from pyhyperopt.fs._fitness import Fitness
from pyhyperopt.fs._limits import Pool, Price
from pyhyperopt.fs._settings import Settings
from pyhyperopt.fs.judges.base import Judge, Mask, Model
from pyhyperopt.fs.screening.size import GAIN_PER_DOUBLING
from pyhyperopt.fs.screening.start import Start

MOST_FITS = 50  # of a costly judge, unless the caller names an algorithm or a budget
ROWS_AT_FULL_BUDGET, FEWEST_EVALS = (1000, 2000), 40
COLUMNS_AT_FULL_BUDGET = 20
FLATTERY = 0.15  # what a search gains by chance from twice the columns, times the root of its rows
AGENTS_PER_ROOT, FEWEST_AGENTS = 0.67, 5  # of the evaluations; 2,000 have 30


@dataclass(frozen=True)
class Field:
    """`starts` and `judge` are over the pool, and `settings` has a budget."""

    pool: Pool
    judge: Judge
    starts: Mask
    settings: Settings

    @property
    def fitness(self) -> Fitness:
        return Fitness._of(self.judge, self.pool.length)

    def run(self, seed: int, spent: float = 0) -> tuple[Result, list[tuple[Rows, float]]]:
        """Also the best subset of each size, with its score."""
        optimizer = self.settings.optimizer(
            self.pool, seed, self.starts if len(self.starts) else None, spent
        )
        if self.settings.base.informed:
            optimizer._supersede_release()
        result = optimizer.run(self.fitness)
        if not result.fun < np.inf:
            self.judge.explain_failure()
            raise ValueError(
                f"scoring={self.judge.model.scoring_name!r} gave NaN or -inf for every subset "
                "that was tried."
            )
        return result, [
            (self.pool.features[members], score) for members, score in optimizer._run.front()
        ]


def with_budget(settings: Settings, model: Model, sample: Sample, size: int = 1) -> Settings:
    """The default's budget follows what an evaluation costs."""
    if (
        not settings.base.informed
        or (settings.max_evals, settings.max_iter, settings.max_time) != (None,) * 3
    ):
        return settings
    traits, n_folds = model.traits, len(sample.folds or ()) or sample.n_blocks
    fewest, most = ROWS_AT_FULL_BUDGET
    share = min(1, len(sample) / fewest)  # few rows cannot tell many subsets apart
    if traits.cv != "loo":  # many rows, classes or columns make each fit long
        n_answers = sum(np.size(each.classes) for each in sample.target.parts)
        share = min(share, most / len(sample) / max(1, n_answers / 2))
        share *= min(1, COLUMNS_AT_FULL_BUDGET / max(size, 1))
    elif not settings.frugal:  # a named algorithm is there to be seen at work
        share = 1
    evals = max(round(share * traits.max_evals), FEWEST_EVALS)
    if traits.proposers:
        evals = (
            max((MOST_FITS - 1) // n_folds, 1)
            if settings.frugal
            else settings.base.max_evals or evals
        )
    agents = max(
        round(AGENTS_PER_ROOT * evals**0.5), FEWEST_AGENTS, settings.variant.algorithm.min_agents
    )
    return replace(
        settings, max_evals=evals, n_agents=settings.n_agents or min(agents, settings.population)
    )


def price_for(settings: Settings, judge: Judge, n_features: int) -> Price:
    model = judge.model
    sizes, share = np.arange(n_features + 1), settings.size_share
    perfect = 0.0 if model.scoring_name.startswith("neg_") else 1.0
    if share is not None:  # as in the HBO paper
        return Price(share * sizes / n_features, perfect, 1 - share)
    # A score of unknown unit cannot be weighed against a size. AUC has half the range of R2.
    gain = 0 if model.scoring_given else GAIN_PER_DOUBLING / (1 + (model.scoring == "roc_auc"))
    if model.traits.resizes:
        gain = FLATTERY / judge.sample.n_blocks**0.5
    return Price(gain * np.log2(np.maximum(sizes, 1)), perfect, 1)


def make_field(
    judge: Judge, limits: Binary, given: Mask, start: Start, settings: Settings
) -> Field:
    """The `given` subsets come first, then as many of the start's as the budget admits.

    The search keeps to the sizes of those, unless the caller's own price is to decide.
    """
    settings, informed = (
        with_budget(settings, judge.model, judge.sample, int(start.subsets[:1].sum())),
        start.subsets,
    )
    free = settings.size_share is not None or not len(informed)
    if free and len(start.order):
        informed = np.vstack(
            [informed, limits._prefixes(start.order, (2**power for power in range(7)))]
        )
    room = max(0, (settings.budget[0] or len(given) + len(informed)) - len(given))
    subsets = np.vstack([given, informed[:room]])
    reachable = np.vstack([given, informed, *settings.released_best()])
    sizes = np.array([limits.min_features, limits.max_features]) if free else reachable.sum(axis=1)
    features = np.flatnonzero(limits._whole_units(start.pool | reachable.any(axis=0)))
    price = price_for(settings, judge, limits.length)
    pool = Pool(limits, features, (int(sizes.min()), int(sizes.max())), price)
    return Field(pool, judge.narrowed(features), subsets[:, features], settings)
