"""Estimators whose parameters name columns of the whole table, and so must follow a subset."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin, clone
from sklearn.impute import SimpleImputer

from pyhyperopt._data.table import Rows

IN_PLACE = OneToOneFeatureMixin, SimpleImputer, str  # steps that leave columns where they are
LISTS_OF_COLUMNS = ("categorical_features", "categorical_feature", "cat_features")
ONE_FOR_EACH_COLUMN = ("monotonic_cst", "monotone_constraints", "feature_types")


def _members(own: dict[str, Any], key: str) -> list[Any]:
    named = own[key] if isinstance(own.get(key), list | tuple) else ()
    return [pair[1] for pair in named if isinstance(pair, tuple | list)]


def _readers(estimator: Any) -> Iterator[Any]:
    """The estimator, and those inside it that get the table's own columns."""
    yield estimator
    own = vars(estimator)
    steps = _members(own, "steps")
    n_in_place = len(list(takewhile(lambda step: isinstance(step, IN_PLACE), steps)))
    members = [*_members(own, "transformer_list"), *_members(own, "estimators")]
    for inner in [*steps[: n_in_place + 1], *members, own.get("estimator"), own.get("regressor")]:
        if hasattr(inner, "get_params"):
            yield from _readers(inner)


def places_of(wanted: Any, names: list[Any], kept: Rows) -> Any:
    """Columns as places among those `kept`; one column stays a scalar."""
    wanted = list(wanted) if isinstance(wanted, tuple | set) else wanted
    ends = [wanted.start, wanted.stop] if isinstance(wanted, slice) else np.ravel(wanted).tolist()
    if any(isinstance(each, str) for each in ends):
        import pandas as pd

        positions = pd.Series(range(len(names)), index=names).loc[wanted]
    else:
        positions = np.arange(len(names))[wanted] if ends else []
    places = [int(at) for each in np.ravel(positions) for at in np.flatnonzero(kept == each)]
    return places[0] if places and np.ndim(positions) == 0 else places


def _changes(reader: Any, names: list[Any], kept: Rows) -> Iterator[tuple[str, Any]]:
    for key, value in reader.get_params(deep=False).items():
        if value is None or isinstance(value, str):
            continue
        if key == "transformers":
            yield (
                key,
                [
                    (name, step, wanted if callable(wanted) else places_of(wanted, names, kept))
                    for name, step, wanted in value
                ],
            )
        elif key in LISTS_OF_COLUMNS:
            yield key, places_of(value, names, kept) or None
        elif key == "interaction_cst":
            yield (
                key,
                [places for each in value if (places := places_of(each, names, kept))] or None,
            )
        elif key in ONE_FOR_EACH_COLUMN and isinstance(value, Mapping):
            yield key, {names[each]: value[names[each]] for each in kept if names[each] in value}
        elif key in ONE_FOR_EACH_COLUMN:
            yield key, tuple(value[each] for each in kept)


def names_columns(estimator: Any, names: list[Any]) -> bool:
    return any(any(_changes(each, names, np.arange(len(names)))) for each in _readers(estimator))


def for_columns(estimator: Any, names: list[Any], kept: Rows) -> Any:
    estimator = clone(estimator)
    for reader in _readers(estimator):
        reader.set_params(**dict(_changes(reader, names, kept)))
    return estimator
