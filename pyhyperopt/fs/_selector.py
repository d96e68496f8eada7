"""`select` as a scikit-learn transformer."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from pyhyperopt._data.table import as_array
from pyhyperopt.fs._select import select


@dataclass(eq=False, repr=False)
class Selector(SelectorMixin, BaseEstimator):
    """A feature selector for pipelines and grid searches.

    The parameters are those of `select`, with `random_state` for ``seed``. ``groups`` goes to
    `fit`, which asks for it when metadata routing is on.

    Attributes
    ----------
    selection_ : Selection
    support_ : ndarray of bool
    n_iter_ : int
        Iterations of the search, counting the first population as one.
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    estimator: Any = None
    _: KW_ONLY
    algo: str | None = None
    preset: str | None = None
    n_neighbors: int = 5
    scoring: Any = None
    cv: Any = None
    scale: str | None = "auto"
    task: str = "auto"
    max_rows: int | str | None = "auto"
    min_features: int | None = None
    max_features: int | None = None
    keep: Any = None
    feature_groups: Any = None
    x0: Any = None
    penalty: float | None = None
    transfer: str | None = None
    n_agents: int | None = None
    options: dict[str, Any] | None = None
    max_evals: int | None = None
    max_iter: int | None = None
    max_time: float | None = None
    target: float | None = None
    patience: int | None = None
    random_state: Any = None
    n_jobs: int | None = None
    callback: Any = None
    checkpoint: Any = None
    progress: bool | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Selector:
        """Select columns of `X`; with `groups`, no group is on both sides of any split."""
        if y is None:
            raise ValueError("Selector requires y to be passed, but the target y is None.")
        if not hasattr(X, "columns"):  # frames keep their text and categories
            X = check_array(
                as_array(X) if isinstance(X, list) else X,
                accept_sparse=True,
                dtype=None,
                ensure_all_finite="allow-nan",
            )
        arguments = self.get_params(deep=False)
        arguments["seed"] = arguments.pop("random_state")
        selection = select(X, column_or_1d(y, warn=True), groups=groups, **arguments)
        validate_data(self, X, skip_check_array=True)
        self.selection_, self.support_ = selection, selection.support
        self.n_iter_ = selection.nit + 1
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns of `X`, as they are."""
        if isinstance(X, list):
            X = as_array(X)
        elif hasattr(X, "iloc"):  # scikit-learn finds no common type for dates and numbers
            dates = [name for name, dtype in X.dtypes.items() if dtype.kind in "mM"]
            X = X.astype(dict.fromkeys(dates, object)) if dates else X
        return super().transform(X)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
