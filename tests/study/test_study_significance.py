"""Held-out scores on one data set share their rows, and the tests must allow for it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import StratifiedKFold

from pyhyperopt.study import compare
from pyhyperopt.study.analysis.statistics import Contest, corrected_t, friedman

COLUMNS = {name: {"algo": "Random", "keep": [at]} for at, name in enumerate("ab")}
ONE_COLUMN = {"seed": 0, "preset": "hbo", "max_features": 1, "max_evals": 1}


def errors_on_noise(rng, n_rows, share, runs, n_columns=4):
    """The held-out error of the nearest neighbour on each column of a table of noise."""
    X, y = rng.normal(size=(n_columns, n_rows)), rng.integers(2, size=n_rows)
    test, train = np.hsplit(rng.random((runs, n_rows)).argsort(), [round(share * n_rows)])
    nearest = np.abs(X[:, test, None] - X[:, train[:, None]]).argmin(axis=3)
    return pd.DataFrame((y[train[np.arange(runs)[:, None], nearest]] != y[test]).mean(axis=2).T)


@pytest.mark.parametrize(
    ("n_rows", "share", "runs"), [(40, 0.1, 50), (100, 0.2, 25), (60, 0.3, 8), (30, 0.5, 25)]
)
def test_noise_is_seldom_told_apart(n_rows, share, runs):
    rng, found = np.random.default_rng(0), []
    for _ in range(100):
        contest = Contest(errors_on_noise(rng, n_rows, share, runs), "corrected-t", share, 0.05)
        pairs = contest.pairs()
        ranking = friedman(contest.losses, 0.05, pairs)
        spread = np.ptp(ranking.ranks) > ranking.critical_difference
        found.append(
            [np.mean(pairs["p"] < 0.05), len(contest.best()) < 4, ranking.pvalue < 0.05, spread]
        )
    assert (np.mean(found, axis=0) <= 0.05).all()


def test_the_correction_is_nadeau_and_bengios_for_half_of_the_rows():
    gaps = np.random.default_rng(0).normal(1, 1, 20)
    t = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / 20 + 1))
    assert corrected_t(gaps[None], 0 * gaps[None], 0.5)[0] == pytest.approx(2 * stats.t.sf(t, 19))


def test_two_equal_gaps_prove_nothing():
    assert corrected_t(np.array([[0.3, 0.8]]), np.array([[0.2, 0.7]]), 0.3)[0] == 0.5


def table(signal, seed=0):
    y = np.arange(80) % 2
    return np.random.default_rng(seed).normal(size=(80, 2)) + np.outer(y, [signal, 0]), y


@pytest.mark.parametrize("test_size", [0.3, StratifiedKFold(5)])
def test_a_real_difference_is_found(test_size):
    study = compare(COLUMNS, [table(4)], runs=10, test_size=test_size, **ONE_COLUMN)
    assert study.wilcoxon().equals(study.wilcoxon(test="corrected-t"))
    assert study.wilcoxon()["p"].item() != study.wilcoxon(test="signed-rank")["p"].item()
    assert study.table()["best"].iloc[0].tolist() == [True, False]
    assert study.win_tie_loss()["win"].tolist() == [1, 0]
    assert study.friedman().pvalue >= study.wilcoxon()["p"].item()


def test_repeating_a_split_adds_no_evidence():
    folds = {"test_size": StratifiedKFold(4), **ONE_COLUMN}
    once, often = (compare(COLUMNS, [table(1)], runs=runs, **folds) for runs in (4, 20))
    assert often.wilcoxon()["p"].item() == pytest.approx(once.wilcoxon()["p"].item())
    single = [(range(60), range(60, 80))]
    study = compare(COLUMNS, [table(4)], runs=10, test_size=single, **ONE_COLUMN)
    with pytest.warns(UserWarning, match="With 1 split"):
        assert study.to_markdown().count("**") == 4
    assert study.friedman().pvalue == 1
    assert study.friedman(test="signed-rank").pvalue < 0.01
