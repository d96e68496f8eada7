"""Held-out scores with 95% intervals for the model that is fitted on all rows.

The variance is a jackknife's, which leaves out blocks of whole groups or stretches of time, from
all folds and repeats at once. It is then inflated, because a row also trains the other folds'
models and the final model is yet another. bench/coverage.py measures the result.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt.fs.evidence.answers import Answers
from pyhyperopt.fs.evidence.scores import ByMethod, from_predictions, guesses, scorer

INFLATION = 2.25  # Nadeau and Bengio's correction for five folds: 1 + 5 / 4
LEARNING = 1.25  # the final model has this many times a fold's rows, and tends to score higher
BETWEEN_MODELS = 0.5  # of the folds' variance in log loss, which is added to the jackknife's
MOST_BLOCKS, FEWEST_STRETCHES = 40, 5
ROWS_IN_BATCH, RAREST_IN_BATCH = 5000, 20  # a tall table is jackknifed in batches of blocks
ROW_WISE = ("accuracy", "neg_mean_squared_error", "neg_mean_absolute_error")
SHARES = ("accuracy", "roc_auc", "precision", "recall", "f1", "jaccard")  # words in their names
UP_TO_ONE = ("r2", "d2_", "explained_variance", "matthews")


@dataclass(frozen=True)
class Estimate:
    """`value` is the mean over folds. The squares of `deviations` sum to its variance."""

    value: float
    pooled: float
    deviations: NDArray[np.float64]
    freedom: int

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.deviations))


def _blocks(sample: Sample, in_time: bool, seed: int) -> NDArray[np.intp]:
    """A row that is tested several times is in one block, with the rest of its group."""
    order = np.argsort(sample.rows, kind="stable")
    units = (sample.rows if sample.groups is None else sample.groups)[order]
    _, firsts, unit_of = np.unique(units, return_index=True, return_inverse=True)
    n_units, most = len(firsts), MOST_BLOCKS
    if in_time:  # stretches grow faster than their number, to outlast what neighbours share
        most = min(max(round(n_units ** (1 / 3)), FEWEST_STRETCHES), most)
    rng = np.random.default_rng([seed, 7])
    ranks = np.argsort(np.argsort(firsts)) if in_time else rng.permutation(n_units)
    blocks = np.empty(len(sample), np.intp)
    blocks[order] = ranks[unit_of] * min(most, n_units) // n_units
    return blocks


def _is_share(name: str) -> bool:
    return any(word in name for word in SHARES)


def _effective_rows(weights: NDArray[np.float64], units: NDArray[Any]) -> float:
    """Kish's number of independent units of equal weight that would tell as much."""
    sums = np.bincount(units, weights / weights.sum())
    return float(1 / (sums @ sums))


class Tested:
    """The `tested` places of a sample, fold after fold, in `repeats` of `n_folds` each.

    If `pool`, a score that is no mean over rows is taken once for each repeat.
    """

    def __init__(
        self, sample: Sample, tested: list[Rows], repeats: int, pool: bool, in_time: bool, seed: int
    ) -> None:
        self.sample = sample = sample.take(np.concatenate(tested))
        self._all, ends = np.arange(len(sample)), np.cumsum([len(each) for each in tested])[:-1]
        self.n_folds, self._pool = len(tested) // repeats, pool
        self.folds = np.split(self._all, ends)
        self._repeats = np.split(self._all, ends[self.n_folds - 1 :: self.n_folds])
        self._blocks = _blocks(sample, in_time, seed)
        self.n_blocks, codes = int(self._blocks.max()) + 1, sample.target.codes
        rarest = np.inf if codes is None else np.unique_counts(codes).counts.min() / repeats
        room = min(len(sample) / repeats / ROWS_IN_BATCH, rarest / RAREST_IN_BATCH)
        self._n_batches = max(1, int(min(room, self.n_blocks / 2)))

    def joined(self, answers: list[Answers]) -> ByMethod:
        methods = [m for m in answers[0].by_method if all(m in each.by_method for each in answers)]
        return {m: np.concatenate([each.by_method[m] for each in answers]) for m in methods}

    def chance(self, scoring: Any) -> float:
        """The score of guessing, where predictions give one."""
        said = guesses(self.sample) if from_predictions(scoring, self.sample.target) else {}
        return _quietly(scorer(scoring, self.sample, said), self._all)

    def _jackknife(self, score: Callable[[Rows], float]) -> NDArray[np.float64]:
        deviations, n_batches = np.zeros(self.n_blocks), self._n_batches
        batch_of = self._blocks % n_batches
        for batch in range(n_batches):
            places = np.flatnonzero(batch_of == batch)
            blocks, numbers = self._blocks[places], np.arange(batch, self.n_blocks, n_batches)
            without = np.array([_quietly(score, places[blocks != each]) for each in numbers])
            known = np.isfinite(without)  # a block may hold the whole of a class
            if n := known.sum():
                spread = without[known] - without[known].mean()
                deviations[numbers[known]] = spread * np.sqrt((n - 1) / n) / n_batches
        return deviations

    def scores(self, scoring: Any, answers: list[Answers]) -> NDArray[np.float64]:
        """Of each fold, or each repeat."""
        if not from_predictions(scoring, self.sample.target):
            return np.array([each.score for each in answers])
        score = scorer(scoring, self.sample, self.joined(answers))
        if not self._pool or scoring in ROW_WISE:
            scores = np.array([score(fold) for fold in self.folds])
            if not np.isnan(scores).any():  # weights of 0 can rob a fold of a class too
                return scores
        return np.array([score(repeat) for repeat in self._repeats])

    def estimate(self, scoring: Any, answers: list[Answers]) -> Estimate:
        scores = self.scores(scoring, answers)
        if not from_predictions(scoring, self.sample.target):  # there is only the folds' spread
            spread = (scores - scores.mean()) / np.sqrt(self.n_folds * max(len(scores) - 1, 1))
            return Estimate(scores.mean(), scores.mean(), spread, self.n_folds - 1)
        score = scorer(scoring, self.sample, self.joined(answers))
        deviations, freedom = self._jackknife(score), self.n_blocks - self._n_batches
        if scoring == "neg_log_loss" and not self._pool:  # models differ in their overconfidence
            apart = np.array([_quietly(score, fold) for fold in self.folds]) - scores.mean()
            share = BETWEEN_MODELS / INFLATION / max(len(apart) - 1, 1)
            deviations = np.append(deviations, np.nan_to_num(apart) * np.sqrt(share))
        return Estimate(scores.mean(), _quietly(score, self._all), deviations, freedom)

    def _most_trials(self, name: str, spread: float) -> float:
        """The rows that a share rests on; its groups, if no `spread` shows how alike those are."""
        sample = self.sample
        weights = np.ones(len(sample)) if sample.weights is None else sample.weights
        if name != "accuracy" and (codes := sample.target.codes) is not None:
            weights = weights / np.maximum(np.bincount(codes, weights), 1e-300)[codes]
        groups = sample.groups if spread < 1e-12 else None
        return _effective_rows(weights, sample.rows if groups is None else groups)

    def difference(self, ours: Estimate, theirs: Estimate, name: str) -> Estimate:
        """Two models that agree on every tested row may still differ on the next one."""
        deviations = ours.deviations - theirs.deviations
        if _is_share(name):
            one_more = 1 / self._most_trials(name, float(np.linalg.norm(deviations)))
            deviations = np.append(deviations, one_more)
        gain, pooled = ours.value - theirs.value, ours.pooled - theirs.pooled
        return Estimate(gain, pooled, deviations, ours.freedom)

    def interval(self, estimate: Estimate, name: str = "") -> tuple[float, float, float]:
        """The value, low and high, on a scale that suits the score of this `name`.

        It spans the folds' mean and the pooled score, since small folds bias one and unlike models
        the other.
        """
        centres = np.array([estimate.value, estimate.pooled])
        sides = np.array([[-1], [LEARNING if name else 1]])  # a difference has no name
        reach = stdtrit(estimate.freedom, 0.975) * np.sqrt(INFLATION) * sides
        top = 0 if name.startswith("neg_") else 1 if name.startswith(UP_TO_ONE) else np.nan
        if _is_share(name) and np.abs(centres - 0.5).max() <= 0.5:  # Wilson's interval
            toss, trials = centres[1] * (1 - centres[1]), self._most_trials(name, estimate.error)
            step = reach * max(trials**-0.5, estimate.error / np.sqrt(toss) if toss else 0)
            spread = step * np.sqrt(centres * (1 - centres) + step**2 / 4)
            ends = np.clip((centres + step**2 / 2 + spread) / (1 + step**2), 0, 1)
        elif top > estimate.pooled:  # a loss varies in proportion to its size
            ends = top - (top - centres) * np.exp(-reach * estimate.error / (top - estimate.pooled))
        else:
            ends = centres + reach * estimate.error
        ends = np.append(ends, centres)
        return float(estimate.value), float(ends.min()), float(ends.max())


def _quietly(score: Callable[[Rows], float], places: Rows) -> float:
    """NaN where the rows that we picked, not the caller, have no score."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return score(places) if len(places) else np.nan
        except ValueError:
            return np.nan
