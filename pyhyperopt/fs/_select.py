"""`select`, the way into feature selection."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyhyperopt._search.result import Result
from pyhyperopt._util import checks
from pyhyperopt.fs._plan import Plan, make_plan
from pyhyperopt.fs._search import prepare, search
from pyhyperopt.fs._selection import Selection


def select(
    X: Any,
    y: Any,
    *,
    algo: str | None = None,
    estimator: Any = None,
    preset: str | None = None,
    n_neighbors: int = 5,
    scoring: Any = None,
    cv: Any = None,
    groups: Any = None,
    scale: str | None = "auto",
    task: str = "auto",
    max_rows: int | str | None = "auto",
    min_features: int | None = None,
    max_features: int | None = None,
    keep: Any = None,
    feature_groups: Any = None,
    x0: Any = None,
    penalty: float | None = None,
    transfer: str | None = None,
    n_agents: int | None = None,
    options: Mapping[str, Any] | None = None,
    max_evals: int | None = None,
    max_iter: int | None = None,
    max_time: float | None = None,
    target: float | None = None,
    patience: int | None = None,
    seed: Any = None,
    n_jobs: int | None = None,
    callback: Callable[[Result], Any] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
    **misspelt: Any,
) -> Selection:
    """Choose a few columns of `X` that predict `y`.

    Parameters
    ----------
    X : array, sparse matrix, or pandas or polars frame
        For "knn" and "opf", text and categories are encoded and gaps are filled.
    y : labels or numbers, one for each row
    algo : str, optional
        Any name that `optimize` takes; by default HBO.
    estimator : "knn", "opf" or a scikit-learn estimator
        What judges a subset; by default "knn", with `n_neighbors`. Those two run in C.
    preset : "hbo" or "hypercomplex", optional
        A paper's published set-up. Any argument that is given overrides it.
    scoring : str or scorer, optional
        By default "neighbors" (a smooth accuracy) for "knn", accuracy for other classifiers, and
        R2 in regression.
    cv : int, float, "loo", splitter or list of (train, test), optional
        The search's own splits: folds, a share to hold out, or leave-one-out. By default "loo" for
        "knn", and otherwise 5 folds.
    groups : labels, one for each row, optional
        Rows of one group, such as a patient, are never on both sides of a split.
    scale : "auto", "minmax", "standard", "rank" or None
        "auto" scales for "knn" and "opf", and gives your own estimator the data as it is.
    task : "auto", "classification" or "regression"
    max_rows : int, "auto" or None
        Taller data is searched on a stratified sample. None, as in the presets, uses every row.
    min_features, max_features : int, optional
        Limits on every subset that is evaluated.
    keep : names or indices, optional
        Columns that are in every subset.
    feature_groups : lists of names or indices, optional
        Columns that enter and leave together.
    x0 : a subset or a list of subsets, optional
        Masks, names or indices to start from.
    penalty : float, optional
        Minimise ``(1 - penalty) * (1 - score) + penalty * share of columns`` in place of the
        default, which sets the price of a column from the shape of the table.
    transfer : str, optional
        As in `Binary`.
    n_agents, options, max_evals, max_iter, max_time, patience, seed, checkpoint, progress
        As in `Optimizer`.
    target, callback
        As in `Optimizer`, on the value that is minimised.
    n_jobs : int, optional
        Threads for native fitness, by default all that are allowed; otherwise joblib workers, by
        default one.

    Returns
    -------
    Selection
    """
    given = {name: value for name, value in locals().items() if name in DEFAULTS}
    plan = plan_for("select()", X, y, given | misspelt)
    return search(prepare(plan, np.arange(plan.data.table.n_rows)), plan.seed)


DEFAULTS: dict[str, Any] = dict(select.__kwdefaults__ or {})


def plan_for(caller: str, X: Any, y: Any, arguments: dict[str, Any]) -> Plan:
    """The plan for any of `select`'s keyword arguments."""
    checks.known_names(caller, arguments, DEFAULTS)
    return make_plan(X, y, DEFAULTS | arguments)
