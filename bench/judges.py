"""One 5-fold evaluation of 10 columns by the linear and tree judges, against cross_val_score.

python bench/judges.py --tables FOLDER [ridge] [logistic] [trees]

The folder holds Parquet files with a column "target", which is categorical for classes. Both sides
get one thread, the same folds, and columns that were prepared before the clock starts. Scores are
R2 or ROC AUC, times 100, and means over the subsets.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Row, random_masks, readable, report, seconds
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from threadpoolctl import threadpool_limits

import pyhyperopt as ph

PEERS = {"ridge": "Ridge", "logistic": "LogisticRegression", "trees": "LightGBM"}


def standardised(X: pd.DataFrame) -> pd.DataFrame:
    numbers = X.select_dtypes(exclude="category").astype(float)
    numbers = numbers.fillna(numbers.median())
    return X.assign(**((numbers - numbers.mean()) / numbers.std(ddof=0)).fillna(0))


def peer_for(part: str, X: pd.DataFrame, classes: bool) -> tuple[Any, np.ndarray, dict[str, Any]]:
    """The model, the array that it fits fastest, and the arguments of its `fit`."""
    categories = X.select_dtypes("category")
    if part != "trees":
        indicators = pd.get_dummies(X, columns=list(categories), dummy_na=True).to_numpy(float)
        return LogisticRegression() if classes else Ridge(), indicators[:, indicators.any(0)], {}
    from lightgbm import LGBMClassifier, LGBMRegressor

    codes = X.assign(**{name: column.cat.codes for name, column in categories.items()})
    model = (LGBMClassifier if classes else LGBMRegressor)(n_jobs=1, verbose=-1)
    places = [X.columns.get_loc(name) for name in categories]
    return model, codes.to_numpy(float), {"categorical_feature": places}


def compare(part: str, name: str, X: pd.DataFrame, y: np.ndarray, classes: bool) -> Row:
    X = X if part == "trees" else standardised(X)
    folds = list(
        (StratifiedKFold if classes else KFold)(5, shuffle=True, random_state=0).split(X, y)
    )
    masks = random_masks(X.shape[1], min(10 / X.shape[1], 1), count=3)
    scoring = "roc_auc" if classes else "r2"
    peer_scoring = "roc_auc_ovr" if classes and y.max() > 1 else scoring
    fitness = ph.fs.Fitness(
        X,
        y,
        estimator="trees" if part == "trees" else "linear",
        cv=folds,
        scoring=scoring,
        n_jobs=1,
    )
    start = time.perf_counter()
    ours = np.mean([fitness.score(mask) for mask in masks])
    first = (time.perf_counter() - start) / len(masks)

    def with_peer(given: tuple[Any, np.ndarray, dict[str, Any]]) -> float:
        model, array, params = given
        return cross_val_score(
            model, array, y, cv=folds, scoring=peer_scoring, params=params
        ).mean()

    peers = [peer_for(part, X.loc[:, mask], classes) for mask in masks]
    theirs = np.mean([with_peer(peer) for peer in peers])
    note = f"scores {100 * ours:.2f} and {100 * theirs:.2f}; {readable(first)} at first"
    return Row(name, seconds(fitness.score, masks), seconds(with_peer, peers), note)


def rows(part: str, folder: Path) -> Iterator[Row]:
    for path in sorted(folder.glob("*.parquet")):
        X = pd.read_parquet(path)
        y = X.pop("target")
        classes = isinstance(y.dtype, pd.CategoricalDtype)
        if part in ("trees", "logistic" if classes else "ridge"):
            target = y.cat.codes.to_numpy() if classes else y.to_numpy(float)
            yield compare(part, path.stem, X, target, classes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, required=True)
    parser.add_argument("parts", nargs="*", default=list(PEERS))
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in given.parts:
            report(f"One evaluation: {part}", PEERS[part], rows(part, given.tables))
