"""`select`, the way into feature selection."""

from __future__ import annotations

import inspect
from typing import Any

from pyhyperopt.fs._plan import make_plan
from pyhyperopt.fs._search import prepare, search
from pyhyperopt.fs._selection import Selection
from pyhyperopt.fs._settings import Settings


def select(X: Any, y: Any, **arguments: Any) -> Selection:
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
    settings = Settings.read("select()", arguments)
    plan = make_plan(X, y, settings, guarded=settings.base.informed)
    return search(prepare(plan, plan.sample.rows), settings, settings.seed)


# So that help() and editors list the arguments.
_own = inspect.signature(select)
select.__signature__ = _own.replace(  # type: ignore[attr-defined]
    parameters=[
        *list(_own.parameters.values())[:2],
        *inspect.signature(Settings).parameters.values(),
    ]
)
