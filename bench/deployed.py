"""Does a panel hold under the model that is deployed? Real tables, beside other selectors.

    python bench/deployed.py --data FOLDER [--methods NAME ...] [--tables NAME ...] [--first-seed 0]

FOLDER has NAME.parquet files with a column "target", which is categorical for classes. Each method
selects on 70% of the rows with one thread. LightGBM ("trees") and ridge or logistic regression
("linear") are fitted on its columns, and scored on the rest by AUC or R2, times 100.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn import compose, impute, linear_model, preprocessing
from sklearn.feature_selection import RFECV
from sklearn.metrics import get_scorer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import pyhyperopt as ph

FAMILIES = ("trees", "linear")
Method = Callable[[pd.DataFrame, pd.Series, str, int], Any]  # X, y, family and seed, to names


def scoring_for(y: pd.Series) -> str:
    return "roc_auc" if y.dtype == "category" else "r2"


def booster(y: pd.Series) -> Any:
    kind = lightgbm.LGBMClassifier if y.dtype == "category" else lightgbm.LGBMRegressor
    least = min(max(len(y) // 20, 3), 20)
    quietly = {"n_jobs": 1, "random_state": 0, "verbose": -1}
    return kind(n_estimators=150, learning_rate=0.05, min_child_samples=least, **quietly)


def regression(y: pd.Series) -> Any:
    if y.dtype == "category":
        return linear_model.LogisticRegression(C=0.3, max_iter=1000)
    return linear_model.RidgeCV(10.0 ** np.arange(-3, 5))


def scaler() -> Any:
    """New values are clipped to the range of the training rows."""
    filler = impute.SimpleImputer(strategy="median", keep_empty_features=True)
    return make_pipeline(
        filler, preprocessing.MinMaxScaler(clip=True), preprocessing.StandardScaler()
    )


def deployed(family: str, y: pd.Series) -> Any:
    if family == "trees":
        return booster(y)
    indicators = preprocessing.OneHotEncoder(
        handle_unknown="ignore", max_categories=64, sparse_output=False
    )
    columns = compose.make_column_transformer(
        (scaler(), compose.make_column_selector(dtype_exclude="category")),
        (indicators, compose.make_column_selector(dtype_include="category")),
    )
    return make_pipeline(columns, regression(y))


def as_numbers(X: pd.DataFrame) -> np.ndarray:
    """The peers take one number for each column, so a category is its code."""
    return scaler().fit_transform(X.apply(lambda c: c.cat.codes if c.dtype == "category" else c))


def rfecv(X: pd.DataFrame, y: pd.Series, family: str, seed: int) -> Any:
    model = booster(y) if family == "trees" else regression(y)
    return X.columns[RFECV(model, step=0.05, scoring=scoring_for(y)).fit(as_numbers(X), y).support_]


def lasso(X: pd.DataFrame, y: pd.Series, family: str, seed: int) -> Any:
    target = y.cat.codes if y.dtype == "category" else y
    weights = np.abs(linear_model.LassoCV().fit(as_numbers(X), target).coef_)
    return X.columns[(weights > 0) | (weights == weights.max())]


def ours(judge: Callable[[str, pd.Series], Any], **options: Any) -> Method:
    return lambda X, y, family, seed: (
        ph.fs.select(X, y, estimator=judge(family, y), seed=seed, n_jobs=1, **options).names
    )


METHODS: dict[str, Method] = {
    "all": lambda X, y, family, seed: X.columns,
    "rfecv": rfecv,
    "lasso": lasso,
    "start": ours(lambda family, y: None, max_evals=1),
    "default": ours(lambda family, y: None),
    "native": ours(lambda family, y: family),
    "estimator": ours(deployed),
}
ONE_PANEL = ("all", "lasso", "start", "default")  # for both families


def measure(
    method: str, path: Path, first_seed: int, most_splits: int
) -> Iterator[tuple[Any, ...]]:
    X = pd.read_parquet(path)
    y = X.pop("target")
    n_splits = 6 if len(y) < 600 else 2 if len(y) < 4000 else 1
    for seed in range(first_seed, first_seed + min(n_splits, most_splits)):
        classes = y if y.dtype == "category" else None
        known, new, y_known, y_new = train_test_split(
            X, y, test_size=0.3, random_state=seed, stratify=classes
        )
        for family in FAMILIES:
            if family == FAMILIES[0] or method not in ONE_PANEL:
                began = time.process_time()
                names = list(METHODS[method](known, y_known, family, seed))
                seconds = time.process_time() - began
            model = deployed(family, y).fit(known[names], y_known)
            score = 100 * get_scorer(scoring_for(y_known))(model, new[names], y_new)
            yield path.stem, family, score, len(names), max(seconds, 1e-4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--splits", type=int, default=6, help="at most, for each table")
    given = parser.parse_args()
    paths = [
        p for p in sorted(given.data.glob("*.parquet")) if p.stem in (given.tables or [p.stem])
    ]
    for method in given.methods:
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            rows = [
                row
                for path in paths
                for row in measure(method, path, given.first_seed, given.splits)
            ]
        runs = pd.DataFrame(rows, columns=["table", "family", "score", "columns", "seconds"])
        table = runs.groupby(["table", "family"]).mean().unstack()
        table.loc["mean"] = pd.concat(
            [table[["score"]].mean(), np.exp(np.log(table.drop(columns="score")).mean())]
        )
        print(method, table.round(2).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
