"""`select`, the way into feature selection."""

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
    X : array, sparse matrix, or pandas, polars or Arrow frame
        Native judges take text, categories, dates and gaps as they are.
    y : labels or numbers, of shape (rows,) or (rows, outputs)
        Or whatever your own estimator takes, such as survival records.
    estimator : "linear", "trees", "knn", "opf" or a scikit-learn estimator, optional
        What judges a subset. The named ones run in C, and the default is the mean of the first
        three. Your own only decides among their panels, unless `algo` or a budget is given.
    algo : str or Algorithm, optional
        Any that `optimize` takes; by default HBO.
    preset : "hbo" or "hypercomplex", optional
        A paper's published set-up. Any argument that is given overrides it.
    n_neighbors : int
        For k-NN.
    scoring : str or scorer, optional
        By default R2 in regression. For classes it is "d2_brier_score", "neighbors" (a smooth
        accuracy) for "knn", accuracy for "opf", and AUC for your own estimator if it ranks rows.
    cv : int, float, "loo", splitter or list of (train, test), optional
        The search's own splits: folds, a share to hold out, or leave-one-out. By default "loo" for
        "knn", and otherwise 5 folds.
    groups : labels, one for each row, optional
        Rows of one group, such as a patient, are never on both sides of a split. Without a
        preset, copies of a row and a repeating id are found and kept together too.
    sample_weight : numbers from 0 up, one for each row, optional
    scale : "auto", "minmax", "standard", "rank" or None
        "auto" scales for native judges, and gives your own estimator the data as it is.
    task : "auto", "classification" or "regression"
    max_rows : int, "auto" or None
        Taller data is searched on a sample that keeps rare classes. None uses every row.
    min_features, max_features : int, optional
        Limits on every subset that is evaluated.
    keep : names or indices, optional
        Columns that are in every subset.
    feature_groups : lists of names or indices, optional
        Columns that enter and leave together.
    costs : dict or list of numbers, optional
        What each column costs; one that a dict lacks is free. A group costs its dearest member.
    max_cost : float, optional
        A limit on the cost of every subset that is evaluated.
    x0 : a subset or a list of subsets, optional
        Masks, names or indices to start from.
    penalty : float, optional
        Minimise ``(1 - penalty) * (1 - score) + penalty * share of columns`` in place of the
        default, which chooses the size from held-out scores.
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

    Examples
    --------
    >>> import numpy as np, pyhyperopt as ph
    >>> X = np.random.default_rng(0).normal(size=(200, 20))
    >>> ph.fs.select(X, X[:, 3] - X[:, 8], seed=0).names
    ['x3', 'x8']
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
