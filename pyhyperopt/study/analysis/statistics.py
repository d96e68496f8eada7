"""The tests, from SciPy. Here lower is better: callers negate scores."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

MOST_TO_ENUMERATE = 13
TESTS = ("rank-sum", "signed-rank")
COLUMNS = ["algorithm", "other", "p", "p_holm", "outcome"]


def _rounded(values: ArrayLike, digits: int) -> NDArray[np.float64]:
    """To significant digits, so that values which differ only by the order of a sum are tied."""
    array = np.asarray(values, np.float64)
    return np.reshape([float(f"{each:.{digits}g}") for each in array.flat], array.shape)


def rank_sum(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """The two-sided p-value, and a number that is negative if `first` tends to be lower."""
    a, b = first.dropna().to_numpy(), second.dropna().to_numpy()
    ranks = stats.rankdata(np.concatenate([a, b]))
    if np.ptp(ranks) == 0:
        return 1.0, 0.0
    result = stats.mannwhitneyu(ranks[: len(a)], ranks[len(a) :])
    return float(result.pvalue), float(result.statistic - len(a) * len(b) / 2)


def signed_rank(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """As `rank_sum`, for the runs that both finished, in pairs."""
    paired = first.notna() & second.notna()
    if (first == second)[paired].all():
        return 1.0, 0.0
    gaps = _rounded((first - second).where(first != second, 0.0)[paired], 10)
    ranks = np.sign(gaps) * stats.rankdata(np.abs(gaps))  # which are finite even if gaps are not
    ranks = ranks[ranks != 0]
    signed = np.sign(ranks) * stats.rankdata(np.abs(ranks))
    if 1 < len(signed) <= MOST_TO_ENUMERATE:  # on ties SciPy takes seconds, or approximates
        signs = 1 - 2 * (np.arange(2 ** len(signed))[:, None] >> np.arange(len(signed)) & 1)
        return float(np.mean(np.abs(signs @ signed) >= abs(signed.sum()))), float(signed.sum())
    # Older releases of SciPy would use the exact distribution despite ties.
    method = "auto" if len(np.unique(np.abs(ranks))) == len(ranks) else "approx"
    return float(stats.wilcoxon(ranks, method=method).pvalue), float(signed.sum())


def least_p(test: str, n_runs: int) -> float:
    """The p-value when each entrant has `n_runs` runs and one wins them all."""
    n_runs = min(n_runs, 100)
    return 2 / (2**n_runs if test == "signed-rank" else math.comb(2 * n_runs, n_runs))


def holm(pvalues: ArrayLike) -> NDArray[np.float64]:
    """Holm's step-down correction."""
    raw = np.asarray(pvalues, np.float64)
    order = np.argsort(raw, kind="stable")
    corrected = np.empty_like(raw)
    corrected[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(corrected, 1)


def pairwise(
    samples: pd.DataFrame, pairs: Iterable[tuple[str, str]], test: str, alpha: float
) -> list[tuple[Any, ...]]:
    """Rows of COLUMNS. `samples` is runs by algorithms, and the pairs are corrected together."""
    pairs = list(pairs)
    run = rank_sum if test == "rank-sum" else signed_rank
    results = [run(samples[first], samples[second]) for first, second in pairs]
    return [
        (*pair, p, p_holm, "tie" if p_holm >= alpha else "win" if lean < 0 else "loss")
        for pair, (p, lean), p_holm in zip(
            pairs, results, holm([p for p, _ in results]), strict=True
        )
    ]


def best(samples: pd.DataFrame, test: str, alpha: float) -> list[str]:
    """The algorithm with the best mean, and all that it does not beat."""
    leader = samples.mean().fillna(np.inf).idxmin()
    rows = pairwise(samples, [(leader, each) for each in samples if each != leader], test, alpha)
    return [leader, *(other for _, other, _, _, outcome in rows if outcome != "win")]


@dataclass(frozen=True, eq=False)
class Friedman:
    """Friedman's test of whether some algorithms rank above others.

    Attributes
    ----------
    ranks : Series
        The mean rank of each algorithm, best first; 1 is the best possible.
    statistic, pvalue : float
        With two algorithms, the p-value is the exact one of the sign test.
    critical_difference : float
        Nemenyi's: mean ranks that are further apart differ significantly.
    n_blocks : int
        The problems that were ranked, or the runs if there is one problem.
    """

    ranks: pd.Series
    statistic: float
    pvalue: float
    critical_difference: float
    n_blocks: int


def friedman(blocks: pd.DataFrame, alpha: float) -> Friedman:
    """`blocks` is problems by algorithms. An algorithm with no result in a block comes last."""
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
    return Friedman(
        ranks.mean().sort_values(kind="stable").rename("rank"),
        float(statistic),
        float(pvalue),
        float(spread * np.sqrt(k * (k + 1) / (12 * n))),
        n,
    )
