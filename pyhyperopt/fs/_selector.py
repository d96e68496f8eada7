"""`select` as a scikit-learn transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from pyhyperopt._data.table import as_array, take_columns
from pyhyperopt._util import checks
from pyhyperopt.fs._select import select


def _plain(X: Any) -> Any:
    """scikit-learn would turn a list's numbers into text, and unmask an array."""
    return as_array(X) if isinstance(X, list | np.ma.MaskedArray) else X


@dataclass(eq=False, repr=False)
class Selector(SelectorMixin, BaseEstimator):
    """A feature selector for pipelines and grid searches.

    ``groups`` and ``sample_weight`` go to `fit`, which asks for them when metadata routing is on.

    Parameters
    ----------
    estimator, algo, preset, max_features and the rest
        As in `select`, with `random_state` for ``seed``.

    Attributes
    ----------
    selection_ : Selection
    support_ : ndarray of bool
    n_iter_ : int
        Iterations of the search, counting the first population as one.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> ph.fs.Selector(max_features=1, random_state=0).fit_transform(X, y).shape
    (150, 1)
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True, "sample_weight": True}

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
    costs: Any = None
    max_cost: float | None = None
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

    def fit(self, X: Any, y: Any, groups: Any = None, **params: Any) -> Selector:
        """Select columns of `X`.

        Parameters
        ----------
        X, y, groups
            As in `select`.
        **params
            ``sample_weight``, as in `select`.

        Returns
        -------
        Selector
        """
        checks.known_names("Selector.fit()", params, ("sample_weight",))
        if y is None:
            raise ValueError("Selector requires y to be passed, but the target y is None.")
        if not hasattr(X, "columns"):  # frames keep their text and categories
            X = check_array(
                _plain(X),
                accept_sparse=True,
                dtype=None,
                ensure_all_finite="allow-nan",
            )
        arguments = self.get_params(deep=False)
        arguments["seed"] = arguments.pop("random_state")
        selection = select(X, y, groups=groups, **params, **arguments)
        validate_data(self, X, skip_check_array=True)
        self.selection_, self.support_ = selection, selection.support
        self.n_iter_ = selection.nit + 1
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns of `X`, as they are.

        Parameters
        ----------
        X : array, sparse matrix or frame
            With the columns that `fit` saw.

        Returns
        -------
        array or sparse matrix
            Or a frame with its own types, after `set_output`.
        """
        if not hasattr(X, "columns"):
            return super().transform(_plain(X))
        support = self.get_support(indices=True)
        validate_data(self, X, skip_check_array=True, reset=False)
        chosen = take_columns(X, support)
        wanted = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
        return np.asarray(chosen) if wanted == "default" else chosen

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
