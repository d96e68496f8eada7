"""How often a study tells columns of pure noise apart, in percent. It should be under 5.

python bench/significance.py [--tables 200]

Each entrant is one column. Only the scores are simulated, with NumPy; the tests are the library's.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from pyhyperopt.study.analysis.statistics import corrected_t, holm, signed_rank

ROWS, SHARES, RUNS = (40, 120, 400), (0.1, 0.3, 0.5), (3, 10, 25, 100)
N_COLUMNS, NEAREST = 5, 24


def accuracies(rng: np.random.Generator, n: int, share: float) -> dict[str, NDArray[np.float64]]:
    """Of three models on stratified splits of one table, as columns by runs."""
    X, y, runs = rng.normal(size=(N_COLUMNS, n)), np.arange(n) % 2 == 1, max(RUNS)
    pairs = rng.random((runs, 2, n // 2)).argsort()[..., : round(n * share / 2)]
    test = (2 * pairs + [[0], [1]]).reshape(runs, -1)
    train = np.ones((runs, n), bool)
    np.put_along_axis(train, test, False, axis=1)
    near = np.abs(X[:, :, None] - X[:, None]).argsort()[..., 1:NEAREST][:, test]
    known = train[np.arange(runs)[:, None, None], near]
    place, votes = known.cumsum(axis=3, dtype=np.int8), known & y[near]
    predicted = {f"{k}-NN": (votes & (place <= k)).sum(axis=3) > k / 2 for k in (1, 5)}
    means = [X @ (train & side).T / (train & side).sum(axis=1) for side in (~y, y)]
    predicted["centroid"] = np.greater(*(np.abs(X[:, test] - each[..., None]) for each in means))
    return {model: (labels == y[test]).mean(axis=2) for model, labels in predicted.items()}


def false_alarms(scores: NDArray[np.float64], share: float) -> dict[str, float]:
    """`scores` is tables by columns by runs."""
    n = scores.shape[2]
    first, second = (scores[:, side].reshape(-1, n) for side in np.triu_indices(N_COLUMNS, 1))
    ours, gaps = corrected_t(first, second, share)[0], first - second
    spread = np.sqrt(gaps.var(axis=1, ddof=1) * (1 / n + share / (1 - share)))
    t = np.divide(np.abs(gaps.mean(axis=1)), spread, np.zeros(len(gaps)), where=spread > 1e-9)
    pvalues = {
        "signed-rank": signed_rank(first, second)[0],
        "Nadeau and Bengio": 2 * stats.t.sf(t, n - 1),
        "corrected-t": ours,
        # Bold cells, win counts and Friedman's test need one of these.
        "any pair, after Holm": [holm(each).min() for each in ours.reshape(len(scores), -1)],
    }
    return {name: 100 * np.mean(np.less(p, 0.05)) for name, p in pvalues.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=int, default=200)
    n_tables, rng, found = parser.parse_args().tables, np.random.default_rng(1), {}
    for n, share in product(ROWS, SHARES):
        tables = [accuracies(rng, n, share) for _ in range(n_tables)]
        for model, runs in product(tables[0], RUNS):
            scores = np.array([each[model][:, :runs] for each in tables])
            found[n, share, runs, model] = false_alarms(scores, share)
    rates = pd.DataFrame(found).T.rename_axis(["rows", "test share", "runs", "model"])
    for factor in ("rows", "model", ["test share", "runs"]):
        print(rates.groupby(factor).mean().round(1).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
