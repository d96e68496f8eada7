"""Every interface against its nearest peer, on generated data."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from common import Row, random_masks, seconds
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from threadpoolctl import threadpool_limits

import pyhyperopt as ph


def table(n: int, d: int, classes: int = 2) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n + d)
    y = rng.permutation(n) % classes
    X = rng.normal(size=(n, d))
    X[:, :5] += rng.normal(size=(classes, min(d, 5)))[y]
    return X, y


def fitness_row(
    case: str, X: Any, y: np.ndarray, k: int = 5, scoring: str = "accuracy", cv: Any = 5
) -> Row:
    masks = random_masks(X.shape[1], 0.5, 1)
    fitness = ph.fs.Fitness(X, y, n_neighbors=k, scoring=scoring, cv=cv, scale=None, n_jobs=1)
    model = (KNeighborsRegressor if y.dtype.kind == "f" else KNeighborsClassifier)(k)

    def theirs(mask: np.ndarray) -> None:
        if cv == "loo":  # their fast way: one search that skips each row itself
            NearestNeighbors(n_neighbors=k).fit(X[:, mask]).kneighbors()
        else:
            cross_val_score(model, X[:, mask], y, cv=cv, scoring=scoring)

    return Row(case, seconds(fitness.score, masks, 0.1), seconds(theirs, masks, 0))


def fitness_kinds() -> Iterator[Row]:
    X, y = table(2000, 40)
    for k in (1, 25):
        yield fitness_row(f"k = {k}", X, y, k)
    yield fitness_row("leave-one-out", X, y, cv="loo")
    yield fitness_row("leave-one-out, smooth loss", X, y, cv="loo", scoring="neighbors")
    for scoring in ("balanced_accuracy", "f1_macro", "matthews_corrcoef", "roc_auc"):
        yield fitness_row(scoring, X, y, scoring=scoring)
    for scoring in ("r2", "neg_mean_squared_error"):
        yield fitness_row(scoring, X, X[:, 0] + y, scoring=scoring)
    yield fitness_row("70 classes", *table(2100, 40, 70), scoring="f1_macro")
    yield fitness_row("2 columns", *table(2000, 4))
    yield fitness_row("2 columns, 50,000 rows", *table(50_000, 4))
    yield fitness_row("2 columns, 500,000 rows", *table(500_000, 4))
    yield fitness_row("5 columns, 200,000 rows", *table(200_000, 10))
    yield fitness_row("10,000 columns, 200 rows", *table(200, 20_000))
    yield fitness_row("10,000 columns, 200 rows, leave-one-out", *table(200, 20_000), cv="loo")
    yield fitness_row("200 binary columns", table(2000, 400)[0] > 0, y)
    yield fitness_row("2,500 sparse columns, 1%", sparse.random(2000, 5000, 0.01, "csr", rng=0), y)
    yield fitness_row(
        "25,000 sparse columns, 0.2%", sparse.random(2000, 50_000, 0.002, "csr", rng=0), y
    )


def opf_classifier() -> Iterator[Row]:
    """OPF does the work of 1-NN in each of fit and predict."""
    for n, d in ((100, 10), (5000, 20), (20_000, 10), (2000, 1000), (10_000, 100)):
        X, y = table(n, d)
        model, peer = (
            ph.OPFClassifier(n_jobs=1),
            KNeighborsClassifier(1, algorithm="brute").fit(X, y),
        )
        theirs = seconds(peer.predict, [X], 0)
        yield Row(
            f"fit, {n:,} x {d:,}", seconds(lambda X, m=model, y=y: m.fit(X, y), [X], 0), theirs
        )
        yield Row(f"predict, {n:,} x {d:,}", seconds(model.predict, [X], 0), theirs)
    yield Row(
        "predict one row of the last",
        seconds(model.predict, [X[:1]]),
        seconds(peer.predict, [X[:1]]),
    )


def python_estimator() -> Iterator[Row]:
    X, y = table(300, 25)
    for model in (KNeighborsClassifier(), LogisticRegression()):
        subsets = []
        same = {"preset": "hbo", "cv": 5, "max_evals": 60, "seed": 0}
        ph.optimize(
            lambda mask, s=subsets: s.append(mask) or 0, ph.Binary(25), "HBO", max_evals=60, seed=0
        )
        distinct = np.unique(subsets, axis=0)
        ours = seconds(lambda m, same=same: ph.fs.select(X, y, estimator=m, **same), [model], 0)
        theirs = seconds(lambda mask, m=model: cross_val_score(m, X[:, mask], y), distinct, 0)
        yield Row(type(model).__name__, ours, theirs * len(distinct))


def single_threaded(rows: Callable[[], Iterator[Row]]) -> Iterator[Row]:
    with threadpool_limits(1):
        yield from rows()


def start_up() -> Iterator[Row]:
    def python(code: str) -> float:
        return seconds(lambda _: subprocess.run([sys.executable, "-c", code], check=True), budget=2)

    numpy = python("import numpy")
    for case, code in (
        ("import pyhyperopt", "import numpy, pyhyperopt"),
        ("... and optimize", "from pyhyperopt import optimize"),
        ("... and fs.select", "from pyhyperopt.fs import select"),
    ):
        ours = python(code)
        yield Row(case, ours, numpy, f"{1e3 * (ours - numpy):+.0f} ms")
