"""Tests between entrants. Here lower is better: callers negate scores.

A test takes two arrays of pairs by runs, with NaN for a missing run. For each pair it gives the
two-sided p-value, and a number that is negative if the first tends to be lower.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Values = NDArray[np.float64]
MOST_TO_ENUMERATE = 13
TESTS = ("corrected-t", "rank-sum", "signed-rank")
COLUMNS = ["algorithm", "other", "p", "p_holm", "outcome"]


def _rounded(values: ArrayLike, digits: int) -> Values:
    """To significant digits, so that values which differ only by the order of a sum are tied."""
    array = np.asarray(values, np.float64)
    return np.reshape([float(f"{each:.{digits}g}") for each in array.flat], array.shape)


def _gaps(first: Values, second: Values) -> Values:
    with np.errstate(invalid="ignore"):
        return _rounded(np.where(first == second, 0.0, first - second), 10)


def _ranks(values: Values) -> tuple[Values, NDArray[np.int_], NDArray[np.bool_]]:
    """The ranks within each row, how many there are, and whether some are tied."""
    ranks = pd.DataFrame(values).rank(axis=1).to_numpy()
    n_ties = (np.diff(np.sort(ranks)) == 0).sum(axis=1)
    return ranks, np.isfinite(ranks).sum(axis=1), n_ties > 0


def _alike(wanted: NDArray[np.bool_], *traits: Any) -> Iterator[tuple[Any, ...]]:
    """The rows that share their traits, and those. SciPy picks one method for all that it gets."""
    table = np.column_stack(traits)
    for kind in np.unique(table[wanted], axis=0):
        yield wanted & (table == kind).all(axis=1), *kind.tolist()


def rank_sum(first: Values, second: Values) -> tuple[Values, Values]:
    ranks, n, tied = _ranks(np.hstack([first, second]))
    ours, theirs = map(np.sort, np.hsplit(ranks, 2))
    p, n_ours = np.ones(len(n)), np.isfinite(ours).sum(axis=1)
    for rows, a, b, _ in _alike(np.nanmax(ranks, axis=1) > (n + 1) / 2, n_ours, n - n_ours, tied):
        p[rows] = stats.mannwhitneyu(ours[rows, :a], theirs[rows, :b], axis=1).pvalue
    return p, np.nansum(ours, axis=1) - n_ours * (n + 1) / 2


def signed_rank(first: Values, second: Values) -> tuple[Values, Values]:
    gaps = _gaps(first, second)
    ranks, counts, ties = _ranks(np.abs(np.where(gaps == 0, np.nan, gaps)))
    signed, p = np.sort(np.sign(gaps) * ranks), np.ones(len(gaps))
    for rows, n, tied in _alike(counts > 1, counts, ties):
        some = signed[rows, :n]
        if n <= MOST_TO_ENUMERATE:  # on ties SciPy takes seconds, or approximates
            signs = 1.0 - 2 * (np.arange(2**n)[:, None] >> np.arange(n) & 1)
            p[rows] = [np.mean(np.abs(signs @ each) >= abs(each.sum())) for each in some]
        else:  # older releases of SciPy would use the exact distribution despite ties
            p[rows] = stats.wilcoxon(some, method="approx" if tied else "auto", axis=1).pvalue
    return p, np.nansum(signed, axis=1)


def corrected_t(first: Values, second: Values, test_share: float) -> tuple[Values, Values]:
    """The paired t-test for splits of one data set, whose scores are correlated.

    Nadeau and Bengio (2003) take the correlation to be q, the share of rows held out: the chance
    that a row is tested again. But a test row's luck also depends on a training row near it, and
    two rows are on opposite sides again with chance 2q(1 - q). We take the larger of the two.
    """
    gaps = _gaps(first, second)
    gaps = np.where(np.isinf(gaps).any(axis=1, keepdims=True), np.sign(gaps), gaps)
    frame, shared = pd.DataFrame(gaps.T), test_share * max(1, 2 * (1 - test_share))
    n, mean = frame.count(), frame.mean().fillna(0)
    t = mean.abs() / np.sqrt(frame.var() * (1 / n + shared / (1 - shared)))
    # Equal gaps say nothing of their spread, so only their signs count.
    by_signs = np.where(mean == 0, 1, 2.0 ** (1 - n))
    return np.where(frame.max() > frame.min(), 2 * stats.t.sf(t, n - 1), by_signs), mean.to_numpy()


def holm(pvalues: ArrayLike) -> NDArray[np.float64]:
    """Holm's step-down correction."""
    raw = np.asarray(pvalues, np.float64)
    order = np.argsort(raw, kind="stable")
    corrected = np.empty_like(raw)
    corrected[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(corrected, 1)


@dataclass(frozen=True)
class Contest:
    """One problem's losses, as runs by algorithms, and how they are to be tested."""

    losses: pd.DataFrame
    test: str
    test_share: float
    alpha: float

    def pairs(self, reference: str | None = None) -> pd.DataFrame:
        """COLUMNS for every pair, or for `reference` against the rest, corrected together."""
        names = list(self.losses)
        pairs = list(combinations(range(len(names)), 2))
        if reference is not None:
            others = [at for at, name in enumerate(names) if name != reference]
            pairs = [(names.index(reference), at) for at in others if reference in names]
        if not pairs:
            return pd.DataFrame(columns=COLUMNS)
        first, second = self.losses.to_numpy().T[np.transpose(pairs)]
        if self.test == "corrected-t":
            p, lean = corrected_t(first, second, self.test_share)
        else:
            p, lean = (rank_sum if self.test == "rank-sum" else signed_rank)(first, second)
        p_holm = holm(p)
        outcomes = np.select([p_holm >= self.alpha, lean < 0], ["tie", "win"], "loss")
        sides = np.array(names, object)[np.transpose(pairs)]
        return pd.DataFrame(dict(zip(COLUMNS, (*sides, p, p_holm, outcomes), strict=True)))

    def best(self) -> list[str]:
        """The algorithm with the best mean, and all that it does not beat."""
        leader = self.losses.mean().fillna(np.inf).idxmin()
        # The leader is picked after the event, so only a correction for all pairs holds the level.
        tests = self.pairs(None if self.test == "corrected-t" else leader)
        beaten = {
            other if outcome == "win" else one
            for one, other, _, _, outcome in tests.to_numpy()
            if (leader, outcome) in ((one, "win"), (other, "loss"))
        }
        return [each for each in self.losses if each not in beaten]

    def is_hopeless(self) -> bool:
        """Whether there are too few runs to tell any entrant from the best."""
        n, n_others = min(int(self.losses.count().max()), 100), self.losses.shape[1] - 1
        least_p = {
            "corrected-t": float(n < 2),
            "rank-sum": 2 / math.comb(2 * n, n),
            "signed-rank": 2 / 2**n,
        }[self.test]
        return n_others * least_p >= self.alpha and len(self.best()) > n_others


@dataclass(frozen=True, eq=False)
class Friedman:
    """Friedman's test of whether some algorithms rank above others.

    Attributes
    ----------
    ranks : Series
        The mean rank of each algorithm, best first; 1 is the best possible.
    statistic, pvalue : float
        With two algorithms, the p-value is the exact one of the sign test. Held-out scores on one
        data set share their rows, so there it is at least the least ``p_holm`` of any pair.
    critical_difference : float
        Mean ranks that are further apart differ significantly. It is Nemenyi's, widened for
        held-out scores on one data set to span every pair that ties.
    n_blocks : int
        The problems that were ranked, or the runs if there is one problem.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> study = ph.study.compare(["CMAES", "Random"], [ph.functions.sphere(2)], runs=6, seed=0)
    >>> study.friedman().pvalue
    0.03125
    """

    ranks: pd.Series
    statistic: float
    pvalue: float
    critical_difference: float
    n_blocks: int


def friedman(blocks: pd.DataFrame, alpha: float, pairs: pd.DataFrame | None = None) -> Friedman:
    """`blocks` is problems by algorithms. An algorithm with no result in a block comes last.

    If the blocks are not independent, it claims no more than `pairs`, which allow for that.
    """
    n, k = blocks.shape
    ranks = pd.DataFrame(_rounded(blocks, 14), columns=blocks.columns).rank(
        axis=1, na_option="bottom"
    )
    table = ranks.to_numpy()
    statistic, pvalue = 0.0, 1.0
    if np.ptp(table) and k == 2:
        wins, losses = (int((table[:, side] == 1).sum()) for side in (0, 1))
        statistic = (wins - losses) ** 2 / (wins + losses)
        pvalue = stats.binomtest(wins, wins + losses).pvalue
    elif np.ptp(table):
        statistic, pvalue = stats.friedmanchisquare(*table.T)
    spread = stats.studentized_range.ppf(1 - alpha, k, np.inf) if k > 1 else 0.0
    means, difference = ranks.mean().rename("rank"), spread * np.sqrt(k * (k + 1) / (12 * n))
    if pairs is not None:
        tied = pairs.loc[pairs["outcome"] == "tie", ["algorithm", "other"]].to_numpy()
        difference = max([difference, *(abs(means[one] - means[other]) for one, other in tied)])
        pvalue = max(pvalue, min(pairs["p_holm"], default=0))
    means = means.sort_values(kind="stable")
    return Friedman(means, float(statistic), float(pvalue), float(difference), n)
