"""Speed of single evaluations and of whole selections."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import Row, load, random_masks, readable, seconds
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

import pyhyperopt as ph

KNN_SETS = "wine sonar wdbc german arrhythmia segment waveform madelon isolet arcene phishing"
DENSE_SETS = "vehicle segment splice mpeg7-bas madelon isolet coil20"
BINARY_AND_SPARSE_SETS = "dna basehock mushrooms phishing"
RUN_SETS = "wine wdbc sonar german arrhythmia waveform"


def split(n: int, train_share: float, test_share: float) -> tuple[np.ndarray, np.ndarray]:
    order = np.random.default_rng(0).permutation(n)
    return order[: round(train_share * n)], order[n - round(test_share * n) :]


def peak_flops() -> float:
    """What one thread reaches in a large float32 matrix product."""
    a, b, out = np.ones((3, 1536, 1536), np.float32)
    with threadpool_limits(1):
        return 2 * len(a) ** 3 / seconds(lambda _: np.matmul(a, b, out=out), budget=2)


def knn_row(folder: Path, name: str, peak: float) -> Row:
    import faiss

    X, y = load(folder, name)
    train, test = split(len(y), 0.8, 0.2)
    masks = random_masks(X.shape[1], 0.5)
    fitness = ph.fs.Fitness(X, y, cv=[(train, test)], scoring="accuracy", scale=None, n_jobs=1)
    known, asked = X[train].astype(np.float32), X[test].astype(np.float32)

    def with_sklearn(mask: np.ndarray) -> None:
        KNeighborsClassifier(5).fit(known[:, mask], y[train]).predict(asked[:, mask])

    def with_faiss(mask: np.ndarray) -> None:  # the neighbours only, without the vote
        faiss.knn(asked.compress(mask, axis=1), known.compress(mask, axis=1), 5)

    with threadpool_limits(1):
        faiss.omp_set_num_threads(1)
        ours, *peers = (seconds(call, masks) for call in (fitness.score, with_sklearn, with_faiss))
    share = 2 * len(train) * len(test) * masks[0].sum() / ours / peak
    note = f"scikit-learn {readable(peers[0])}, faiss {readable(peers[1])}; {share:.0%} of peak"
    return Row(name, ours, min(peers), note)


def knn(folder: Path) -> Iterator[Row]:
    peak = peak_flops()
    return (knn_row(folder, name, peak) for name in KNN_SETS.split())


def opf_row(folder: Path, name: str) -> Row:
    X, y = load(folder, name)
    train, test = split(len(y), 0.25, 0.25)
    masks = random_masks(X.shape[1], 0.65)
    fitness = ph.fs.Fitness(
        X, y, "opf", cv=[(train, test)], scoring="opf_accuracy", scale=None, n_jobs=1
    )
    both = np.ascontiguousarray(X[np.append(train, test)][:, masks[0]], np.float32)
    known = np.ascontiguousarray(both[: len(train)].T)
    out = np.empty((len(both), len(train)), np.float32)
    with threadpool_limits(1):
        ours, yardstick = (
            seconds(fitness.score, masks),
            seconds(lambda _: np.matmul(both, known, out=out)),
        )
    return Row(name, ours, yardstick, f"{ours / yardstick:.2f} yardsticks")


def opf(names: str, folder: Path) -> Iterator[Row]:
    return (opf_row(folder, name) for name in names.split())


def whole_run_row(folder: Path, name: str) -> Row:
    X, y = load(folder, name)
    train, test = split(len(y), 0.8, 0.2)
    visited = []
    fitness = ph.fs.Fitness(X, y, cv=[(train, test)], scoring="accuracy")

    def value(mask: np.ndarray) -> float:
        visited.append(mask)
        return 0.99 * (1 - fitness.score(mask)) + 0.01 * mask.mean()

    # A short run with the same schedule supplies subsets from every stage of a search.
    ph.optimize(value, fitness.bounds, algo="HBO", max_iter=50, seed=0)
    start = time.perf_counter()
    selection = ph.fs.select(X, y, preset="hbo", cv=[(train, test)], seed=0)
    ours = time.perf_counter() - start
    known, asked = X[train], X[test]

    def fit_and_predict(mask: np.ndarray) -> None:
        KNeighborsClassifier(5).fit(known[:, mask], y[train]).predict(asked[:, mask])

    # Once faiss is loaded, threads of BLAS inside scikit-learn's own slow it tenfold.
    with threadpool_limits(1, "blas"):
        one_call = seconds(fit_and_predict, visited[::50])
    return Row(name, ours, one_call * selection.nfev)


def whole_run(folder: Path) -> Iterator[Row]:
    return (whole_run_row(folder, name) for name in RUN_SETS.split())


def against_python_row(folder: Path, name: str) -> Row:
    X, y = load(folder, name)
    same = {"preset": "hbo", "scale": "minmax", "max_iter": 20, "seed": 0, "n_jobs": 1}
    found = []
    with threadpool_limits(1):
        ours, theirs = (
            seconds(
                lambda each: found.append(ph.fs.select(X, y, estimator=each, **same)),
                [estimator],
                0,
            )
            for estimator in ("knn", KNeighborsClassifier(5))
        )
    agree = np.array_equal(found[0].support, found[-1].support)
    return Row(name, ours, theirs, "same subset" if agree else "another subset, through ties")


def against_python(folder: Path) -> Iterator[Row]:
    return (against_python_row(folder, name) for name in ("wine", "wdbc", "sonar"))


def threads_row(folder: Path, name: str, estimator: str, cv: object) -> Row:
    X, y = load(folder, name)
    masks = random_masks(X.shape[1], 0.5)
    scores = [ph.fs.Fitness(X, y, estimator, cv=cv, n_jobs=n, seed=0).score for n in (1, 2)]
    one, two = np.min([[seconds(score, masks, 0.2) for score in scores] for _ in range(4)], axis=0)
    return Row(f"{name}, {estimator}, cv={cv}", two, one)


def threads(folder: Path) -> Iterator[Row]:
    for name in ("waveform", "madelon", "isolet", "phishing"):
        yield threads_row(folder, name, "knn", 0.2)
    yield threads_row(folder, "segment", "knn", "loo")
    yield threads_row(folder, "dna", "knn", 5)
    for name in ("madelon", "coil20", "waveform"):
        yield threads_row(folder, name, "opf", 0.5)


def threads_on_small_work(folder: Path) -> Iterator[Row]:
    return (threads_row(folder, name, "knn", 0.2) for name in ("wine", "wdbc", "german", "segment"))
