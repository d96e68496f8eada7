"""The Optimum-Path Forest as a scikit-learn classifier."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pyhyperopt._native import core
from pyhyperopt._util import floats
from pyhyperopt._util.machine import isa_cap, thread_count

ROWS_AT_ONCE = 2**16  # in predict, which bounds its memory


class _Forest:
    """Pickled as its arrays, since another machine may lay them out differently."""

    def __init__(self, table: NDArray[np.float32], costs: NDArray[np.float32]) -> None:
        self._arrays = table, costs
        self.classify = core.Forest(table, costs, isa_cap()).classify

    def __reduce__(self) -> tuple[Any, ...]:
        return _Forest, self._arrays


class OPFClassifier(ClassifierMixin, BaseEstimator):
    """Supervised Optimum-Path Forest (Papa, Falcao and Suzuki, 2009) on Euclidean distance.

    It has no parameters to tune and does not scale the columns. Training takes time in the square
    of the rows.

    Parameters
    ----------
    n_jobs : int, optional
        Threads; by default the cores that are allowed.

    Attributes
    ----------
    classes_ : ndarray
    prototypes_ : ndarray
        The training rows at path cost 0: those on a border between classes, and their duplicates.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> ph.OPFClassifier().fit([[0], [1], [8], [9]], ["a", "a", "b", "b"]).predict([[7]]).tolist()
    ['b']
    """

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> OPFClassifier:
        """Find the prototypes and each training row's cheapest path to one.

        Parameters
        ----------
        X : array of shape (rows, columns)
        y : labels, one for each row

        Returns
        -------
        OPFClassifier
        """
        rows, labels = validate_data(self, X, y, dtype=(np.float64, np.float32))
        check_classification_targets(labels)
        floats.check_rows(len(rows))
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self._codes = codes.astype(np.int32)
        self._centres = floats.centres(rows.T)
        centred = rows.T - self._centres
        self._unit = floats.unit_for(floats.magnitude(centred))
        table = floats.narrow(centred, self._unit)
        costs = core.opf_train(
            table, self._codes, floats.OPF_MATRIX_BYTES, isa_cap(), thread_count(self.n_jobs)
        )
        self._forest = _Forest(table, costs)
        self.prototypes_ = np.flatnonzero(costs == 0)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The label of the training row that offers each row the cheapest path.

        Parameters
        ----------
        X : array of shape (rows, columns)

        Returns
        -------
        ndarray of shape (rows,)
        """
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=(np.float64, np.float32), reset=False)
        winners = [
            self._forest.classify(
                floats.narrow(rows[first : first + ROWS_AT_ONCE].T - self._centres, self._unit),
                thread_count(self.n_jobs),
            )
            for first in range(0, len(rows), ROWS_AT_ONCE)
        ]
        return self.classes_[self._codes[np.concatenate(winners)]]
