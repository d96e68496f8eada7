"""Does the default selection survive awkward data? Generated tables whose true columns are known.

    python bench/robustness.py [--cases NAME ...] [--seeds 12] [--first-seed 0]

Each choice is scored on new rows by scikit-learn's 5-NN on ranks, beside the true columns' score.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.stats import rankdata
from sklearn.feature_selection import SelectFdr
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import QuantileTransformer

import pyhyperopt as ph

TEST_ROWS = 1000


class Case(NamedTuple):
    """The last TEST_ROWS rows are held out. A column carries true signal number `source`, or -1."""

    X: Any
    y: Any
    source: Any
    groups: Any = None


def _first(n_true: int, n_columns: int) -> Any:
    return np.where(np.arange(n_columns) < n_true, np.arange(n_columns), -1)


def shifted(
    rng: Generator, n: int, d: int, n_true: int = 5, shift: float = 1, positives: float = 0.5
) -> Case:
    y = (rng.random(n + TEST_ROWS) < positives).astype(int)
    X = rng.standard_normal((len(y), d), np.float32)
    X[:, :n_true] += shift * y[:, None]
    return Case(X, y, _first(n_true, d))


def patients(rng: Generator, n: int = 60, d: int = 100, repeats: int = 8) -> Case:
    X, y, source, _ = shifted(rng, n, d)
    rows = np.concatenate([np.repeat(np.arange(n), repeats), np.arange(n, len(y))])
    noise = 0.3 * rng.standard_normal((len(rows), d))
    return Case(X[rows] + noise, y[rows], source, rows[:-TEST_ROWS])


def outliers(rng: Generator) -> Case:
    case = shifted(rng, 300, 100)
    case.X[[0, 1, 2], [0, 1, 2]] = 1000
    return case


def heavy_tails(rng: Generator) -> Case:
    case = shifted(rng, 300, 100)
    return case._replace(X=np.exp(2 * case.X))


def xor(rng: Generator, n: int, d: int, ways: int, binary: bool = False) -> Case:
    X = rng.standard_normal((n + TEST_ROWS, d))
    return Case(1.0 * (X > 0) if binary else X, (X[:, :ways] > 0).sum(axis=1) % 2, _first(ways, d))


def checkerboard(rng: Generator) -> Case:
    X = rng.random((600 + TEST_ROWS, 30))
    return Case(X, np.floor(3 * X[:, :2]).sum(axis=1).astype(int) % 2, _first(2, 30))


def copies(rng: Generator, noise: float) -> Case:
    X, y, source, _ = shifted(rng, 300, 80)
    of = np.tile(np.arange(5), 4)
    extra = X[:, of] + noise * rng.standard_normal((len(y), len(of)))
    return Case(np.hstack([X, extra]), y, np.append(source, of))


def one_hot(rng: Generator) -> Case:
    levels = rng.integers(4, size=(500 + TEST_ROWS, 25))
    y = ((levels[:, :3] == 0).sum(axis=1) > 0) ^ (rng.random(len(levels)) < 0.05)
    return Case(np.eye(4)[levels].reshape(len(y), -1), 1 * y, np.repeat(_first(3, 25), 4))


CASES: dict[str, Callable[[Generator], Case]] = {
    "patients": patients,
    "outliers": outliers,
    "heavy-tails": heavy_tails,
    "wide": partial(shifted, n=100, d=20_000, n_true=10),
    "rare": partial(shifted, n=600, d=100, positives=0.05),
    "xor3": partial(xor, n=400, d=100, ways=3),
    "xor2": partial(xor, n=400, d=500, ways=2),
    "parity": partial(xor, n=500, d=40, ways=5, binary=True),
    "checkerboard": checkerboard,
    "duplicated": partial(copies, noise=0),
    "correlated": partial(copies, noise=0.3),
    "one-hot": one_hot,
    "noise": partial(shifted, n=60, d=5000, n_true=0),
}


def held_out(case: Case, columns: Any) -> tuple[float, float]:
    """Balanced accuracy and ROC AUC."""
    X, y, n = case.X[:, columns], case.y, len(case.y) - TEST_ROWS
    X = QuantileTransformer(n_quantiles=min(n, 100)).fit(X[:n]).transform(X)
    shares = KNeighborsClassifier().fit(X[:n], y[:n]).predict_proba(X[n:])[:, 1]
    return balanced_accuracy_score(y[n:], shares > 0.5), roc_auc_score(y[n:], shares)


def by_f_test(X: Any, y: Any, groups: Any) -> Any:
    """The columns that pass at a 10% false-discovery rate, on the ranks of each group's means."""
    if groups is not None:
        X, y = (np.array([a[groups == g].mean(axis=0) for g in np.unique(groups)]) for a in (X, y))
    test = SelectFdr(alpha=0.1).fit(rankdata(X, axis=0), y)
    return np.union1d(test.get_support(indices=True), [test.scores_.argmax()])


def measure(make: Callable[[Generator], Case], seed: int, **options: Any) -> list[float]:
    rng = np.random.default_rng(seed)
    case = make(rng)
    order = rng.permutation(len(case.source))  # or ties would favour the true columns
    X, y = case.X[:-TEST_ROWS, order], case.y[:-TEST_ROWS]
    selection = ph.fs.select(X, y, groups=case.groups, seed=seed, **options)
    chosen = order[selection.indices]
    sources = case.source[chosen]
    filtered = order[by_f_test(X, y, case.groups)]
    signals, firsts = np.unique(case.source, return_index=True)
    truth = firsts[signals >= 0]
    return [
        *held_out(case, chosen),
        *(held_out(case, truth) if len(truth) else (0.5, 0.5)),
        len(set(sources) - {-1}),
        len(truth),
        np.sum(sources < 0),
        len(chosen),
        selection.stands_out,
        held_out(case, filtered)[0],
        np.sum(case.source[filtered] < 0),
    ]


def report(name: str, results: list[list[float]]) -> None:
    *ours, peer, peer_false = np.mean(results, axis=0)
    score, auc, best, best_auc, found, n_true, false, size, stood = ours
    print(
        f"| {name} | {score:.1%} ({best:.1%}) | {auc:.2f} ({best_auc:.2f}) | "
        f"{found:.1f} of {n_true:.0f} | {false:.1f} | {size:.1f} | {stood:.0%} | "
        f"{peer:.1%}, {peer_false:.1f} false |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    print("| Case | Balanced accuracy | AUC | True | False | Kept | Stands out | F-test |")
    print("|---" * 8 + "|")
    for name in given.cases:
        report(name, [measure(CASES[name], seed) for seed in seeds])


if __name__ == "__main__":
    main()
