"""Is the default selection good? Held-out accuracy on 18 public data sets, beside other selectors.

    python bench/quality.py --data FOLDER [--methods NAME ...] [--sets NAME ...] [--seeds 12]

For each set and seed: hold out a stratified 30%, keep the first 1,000 training rows, min-max scale
by them, select on them, and score scikit-learn's 5-NN on the held-out rows.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.feature_selection import SequentialFeatureSelector, f_classif
from sklearn.model_selection import KFold, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler

import pyhyperopt as ph

SETS = (
    "wdbc sonar ionosphere german vehicle arrhythmia segment waveform splice dna madelon colon "
    "leukemia arcene orl isolet pcmac mpeg7-fourier"
)
MOST_ROWS = 1000
Method = Callable[[np.ndarray, np.ndarray, int], np.ndarray]  # to column numbers


def ours(X: np.ndarray, y: np.ndarray, seed: int, **options: Any) -> np.ndarray:
    return ph.fs.select(X, y, seed=seed, **options).indices


def best_prefix(X: np.ndarray, y: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Of 30 geometric sizes, the one with the best leave-one-out accuracy."""
    sizes = np.unique(np.geomspace(1, len(order), 30).round().astype(int))
    scores = [
        np.mean(KNeighborsClassifier().fit(X[:, order[:size]], y).predict(None) == y)
        for size in sizes
    ]
    return order[: sizes[np.argmax(scores)]]


def _f_scores(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    scores, varies = np.zeros(X.shape[1]), np.ptp(X, axis=0) > 0
    with np.errstate(divide="ignore"):
        scores[varies] = np.nan_to_num(f_classif(X[:, varies], y)[0], posinf=1e30)
    return scores


def f_score(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    return best_prefix(X, y, np.argsort(-_f_scores(X, y)))


def mrmr(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """The F-score over the mean correlation with the columns before, for up to 200 columns."""
    relevance, overlap = _f_scores(X, y), np.full(X.shape[1], 1e-3)
    unit = X - X.mean(axis=0)
    unit /= np.maximum(np.linalg.norm(unit, axis=0), 1e-12)
    order: list[int] = []
    for _ in range(min(200, X.shape[1])):
        order.append(int(np.argmax(relevance / overlap)))
        relevance[order[-1]] = -1
        overlap += np.abs(unit[:, order[-1]] @ unit)
    return best_prefix(X, y, np.array(order))


def extra_trees(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    forest = ExtraTreesClassifier(100, random_state=seed).fit(X, y)
    return best_prefix(X, y, np.argsort(-forest.feature_importances_))


def boruta(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    from boruta import BorutaPy

    forest = RandomForestClassifier(max_depth=5)
    ranks = BorutaPy(forest, n_estimators=100, max_iter=30, random_state=seed).fit(X, y).ranking_
    return np.flatnonzero(ranks == ranks.min())


def forward(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    folds = KFold(5, shuffle=True, random_state=seed)
    selector = SequentialFeatureSelector(KNeighborsClassifier(), tol=1e-9, cv=folds)
    return selector.fit(X, y).get_support(indices=True)


METHODS: dict[str, Method] = {
    "all": lambda X, y, seed: np.arange(X.shape[1]),
    "hbo-paper": partial(ours, preset="hbo", max_iter=100),
    "boruta": boruta,
    "mrmr": mrmr,
    "f-score": f_score,
    "extra-trees": extra_trees,
    "forward": forward,
    # The first subset that is evaluated is the best start.
    "knn-start": partial(ours, estimator="knn", max_evals=1),
    "knn": partial(ours, estimator="knn"),
    "default": ours,
}


def measure(method: Method, X: np.ndarray, y: np.ndarray, seed: int) -> tuple[float, float, float]:
    """Held-out accuracy, the logarithm of the columns kept, and seconds."""
    train, test = train_test_split(np.arange(len(y)), test_size=0.3, random_state=seed, stratify=y)
    train = train[:MOST_ROWS]
    scaler = MinMaxScaler()
    known, new = scaler.fit_transform(X[train]), scaler.transform(X[test])
    began = time.perf_counter()
    columns = np.sort(method(known, y[train], seed))
    seconds = time.perf_counter() - began
    model = KNeighborsClassifier().fit(known[:, columns], y[train])
    return model.score(new[:, columns], y[test]), np.log(len(columns)), seconds


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def summaries(results: np.ndarray) -> list[str]:
    return [f"{accuracy:.1%} ({np.exp(size):.1f})" for accuracy, size, _ in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder of NAME.npz files")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["all", "knn", "default"])
    parser.add_argument("--sets", nargs="+", default=SETS.split())
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    print_row("Accuracy (columns)", *given.methods)
    print_row(*["---"] * (1 + len(given.methods)))
    by_set = []
    for name in given.sets:
        with np.load(given.data / f"{name}.npz") as file:
            X, y = file["X"].astype(np.float64), file["y"]
        runs = [[measure(METHODS[each], X, y, seed) for each in given.methods] for seed in seeds]
        by_set.append(np.mean(runs, axis=0))
        print_row(name, *summaries(by_set[-1]))
    print_row("Mean", *summaries(np.mean(by_set, axis=0)))
    print_row("Seconds for one seed", *(f"{total:.1f}" for total in np.sum(by_set, axis=0)[:, 2]))


if __name__ == "__main__":
    main()
