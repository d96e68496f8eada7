"""Searching subsets of a set, as boolean masks."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyhyperopt._native import core
from pyhyperopt._search.domain import Domain
from pyhyperopt._util import checks
from pyhyperopt._util.orders import first_mentions

TRANSFERS = ("threshold", "S1", "S2", "S3", "S4", "V1", "V2", "V3", "V4")
MAX_FEATURES = 10_000_000
ROUNDING = 1 + 1e-13  # costs of 0.1 and 0.2 fit in 0.3
ALWAYS = -1  # the unit of a member that is in every subset


class Binary(Domain):
    """The subsets of `n` members. The objective gets a boolean mask.

    Parameters
    ----------
    n : int
        Length of the mask.
    transfer : str
        "threshold" sets a bit when its position in [0, 1] is above 0.5. "S1" to "S4" and "V1" to
        "V4" set it with a chance that the transfer function gives, drawn once per evaluation.
    limit : float, optional
        S and V positions lie in [-limit, limit]; by default 20 for S and 2 for V.
    min_features, max_features : int, optional
        Limits on the size of every subset that is evaluated. The least is 1, unless set to 0.
    keep : list of int, optional
        Members that are in every subset.
    feature_groups : list of lists of int, optional
        Members that enter and leave together.
    costs : list of float, optional
        What each member costs. A group is paid for once, at the cost of its dearest member.
    max_cost : float, optional
        A limit on the cost of every subset that is evaluated, kept members included.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> worth = [6, 5, 4, 1]
    >>> bag = ph.Binary(4, costs=[4, 3, 2, 1], max_cost=5)
    >>> ph.optimize(lambda mask: mask @ worth, bag, maximize=True, seed=0).x
    array([False,  True,  True, False])
    """

    masks = True

    def __init__(
        self,
        n: int,
        transfer: str = "threshold",
        *,
        limit: float | None = None,
        min_features: int | None = None,
        max_features: int | None = None,
        keep: Iterable[int] = (),
        feature_groups: Iterable[Iterable[int]] = (),
        costs: ArrayLike | None = None,
        max_cost: float | None = None,
    ) -> None:
        self.length = checks.whole("n", n, 1, MAX_FEATURES)
        if isinstance(transfer, str):
            transfer = {name.lower(): name for name in TRANSFERS}.get(transfer.lower(), transfer)
        self.transfer: str = checks.one_of("transfer", transfer, TRANSFERS)
        usual_limit = 2.0 if self.transfer.startswith("V") else 20.0
        self.limit = usual_limit if limit is None else checks.positive("limit", limit)
        self.min_features = (
            1 if min_features is None else checks.whole("min_features", min_features, 0)
        )
        self.max_features = self.length
        if max_features is not None:
            self.max_features = min(self.length, checks.whole("max_features", max_features))
        self._leader = self._leaders(feature_groups)
        self.unit_of = self._units(keep)
        self.costs = None if costs is None else self._charges(costs)
        self.max_cost: float | None = None
        self._check_sizes()
        if max_cost is not None:
            self.max_cost = checks.real("max_cost", max_cost, 0)
            self._check_cost(self.max_cost)

    def __repr__(self) -> str:
        return f"Binary({self.length}, transfer={self.transfer!r})"

    def _members(self, name: str, given: Iterable[int]) -> list[int]:
        return [checks.whole(f"an index in {name}", each, 0, self.length - 1) for each in given]

    def _leaders(self, groups: Iterable[Iterable[int]]) -> NDArray[np.int32]:
        """For each member, the first of its group."""
        leader = np.arange(self.length, dtype=np.int32)
        grouped = np.zeros(self.length, bool)
        for group in groups:
            members = np.unique(np.array(self._members("feature_groups", group), dtype=np.intp))
            if grouped[members].any():
                raise ValueError(
                    f"Column {members[grouped[members]][0]} is in two feature_groups. Merge them."
                )
            grouped[members], leader[members] = True, members[:1]
        return leader

    def _units(self, keep: Iterable[int]) -> NDArray[np.int32]:
        leader = self._leader
        free = ~np.isin(leader, leader[self._members("keep", keep)])
        unit_of = np.full(self.length, ALWAYS, np.int32)
        unit_of[free] = np.unique(leader[free], return_inverse=True)[1]
        return unit_of

    def _charges(self, costs: Any) -> NDArray[np.float64]:
        """The costs, with each group's on its first member alone, so that they simply add up."""
        try:
            given = np.asarray(costs, np.float64).reshape(self.length)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"costs={costs!r:.60} must be a list of {self.length} numbers, one for each member."
            ) from error
        for at in np.flatnonzero(~((given >= 0) & (given < 1e300)))[:1]:
            raise ValueError(f"costs[{at}] is {given[at]}. Give a finite cost of 0 or more.")
        charges = np.zeros(self.length)
        np.maximum.at(charges, self._leader, given)
        return charges

    def cost_of(self, mask: ArrayLike) -> float:
        """What a subset costs.

        Parameters
        ----------
        mask : array of bool
            One entry for each member.

        Returns
        -------
        float
            The sum of its costs, with each group that it touches paid for once.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> ph.Binary(3, costs=[4, 3, 2], feature_groups=[[0, 1]]).cost_of([True, True, True])
        6.0
        """
        if self.costs is None:
            raise ValueError("There are no costs. Pass costs=, with a number for each member.")
        mask = np.asarray(mask)
        if mask.shape != (self.length,) or not ((mask == 0) | (mask == 1)).all():
            raise ValueError(f"mask={mask!r:.60} must be {self.length} true or false values.")
        cost, most = math.fsum(self.costs[np.unique(self._leader[mask == 1])]), self.max_cost
        return most if most is not None and most < cost <= most * ROUNDING else cost

    def _check_cost(self, most: float) -> None:
        kept = self.cost_of(self.unit_of == ALWAYS)
        if kept > most:
            raise ValueError(
                f"What keep forces costs {kept:g}, but max_cost={most:g}. Raise it or keep fewer."
            )
        if not len(self._prefixes(np.arange(self.length), [0])):
            raise ValueError(
                f"max_cost={most:g} pays for no subset of {self.min_features} to "
                f"{self.max_features} columns. Raise max_cost, or widen the limits on size."
            )

    def _check_sizes(self) -> None:
        least, most = self.min_features, self.max_features
        kept = int((self.unit_of == ALWAYS).sum())
        if least > self.length:
            raise ValueError(f"min_features={least} exceeds the {self.length} columns. Lower it.")
        if least > most:
            raise ValueError(f"min_features={least} exceeds max_features={most}. Swap them.")
        if kept > most:
            raise ValueError(
                f"keep forces {kept} columns, groups included, but max_features={most}. "
                "Raise max_features or keep fewer."
            )
        grouped = self.unit_of.max() + 1 + kept < self.length
        if grouped and not len(self._prefixes(np.arange(self.length), [0])):
            raise ValueError(
                f"No choice of whole feature_groups has from min_features={least} to "
                f"max_features={most} columns. Widen the limits or split a group."
            )

    def _prefixes(self, order: NDArray[np.intp], sizes: Iterable[int]) -> NDArray[np.bool_]:
        """For each size, the kept members and about that many more from the front of `order`.

        What costs too much is skipped. There is none if no choice from `order` is allowed.
        """
        kept = self.unit_of == ALWAYS
        units = first_mentions(self.unit_of[order[~kept[order]]].astype(np.intp))
        # The units that `order` names are numbered by their rank, and the others do not take part.
        rank = np.full(self.length + 1, ALWAYS, np.int32)
        rank[units] = np.arange(len(units))
        members = np.flatnonzero(kept | (rank[self.unit_of] >= 0))
        rules = Binary._config(self)["subsets"] | {"unit_of": rank[self.unit_of[members]]}
        if "costs" in rules:
            rules["costs"] = rules["costs"][members]
        wanted = {
            min(max(size + int(kept.sum()), self.min_features), self.max_features) for size in sizes
        }
        found = core.first_units(rules, len(members), sorted(wanted))
        masks = np.zeros((len(found), self.length), bool)
        masks[:, members] = found
        return masks

    def _whole_units(self, wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The wanted members, with the rest of their groups and all that must be kept."""
        return np.isin(self.unit_of, self.unit_of[wanted]) | (self.unit_of == ALWAYS)

    def _config(self) -> dict[str, Any]:
        one_each = np.array_equal(self.unit_of, np.arange(self.length))
        subsets: dict[str, Any] = {
            "transfer": TRANSFERS.index(self.transfer),
            "limit": self.limit,
            "min_size": self.min_features,
            "max_size": self.max_features,
            "unit_of": None if one_each else self.unit_of,
        }
        if self.max_cost is not None:  # only then, as checkpoints compare these settings
            subsets |= {"costs": self.costs, "max_cost": self.max_cost}
        return {"length": self.length, "subsets": subsets}

    def _coordinates(self) -> NDArray[np.intp]:
        return self.unit_of.astype(np.intp)

    def _starts(self, x0: Any) -> NDArray[Any]:
        rows = self._rows(x0)
        if not np.isin(rows, (0, 1)).all():
            raise ValueError("x0 must be a boolean mask, or a list of masks.")
        masks = rows.astype(bool)
        free = self.unit_of >= 0
        for mask in masks:
            if not self.min_features <= mask.sum() <= self.max_features:
                raise ValueError(
                    f"x0 selects {mask.sum()} columns, but min_features={self.min_features} and "
                    f"max_features={self.max_features}. Change x0 or the limits."
                )
            if not mask[~free].all():
                raise ValueError("x0 lacks a column that keep forces. Add it to x0.")
            if np.isin(self.unit_of[free & ~mask], self.unit_of[free & mask]).any():
                raise ValueError(
                    "x0 splits one of the feature_groups. Take it whole or not at all."
                )
            if self.max_cost is not None and (cost := self.cost_of(mask)) > self.max_cost:
                raise ValueError(
                    f"x0 costs {cost:g}, but max_cost={self.max_cost:g}. Change x0 or the limit."
                )
        return masks

    def _store(self, point: NDArray[Any]) -> dict[str, Any]:
        return {"members": np.flatnonzero(point).tolist(), "of": self.length}
