"""Which features stand out from noise, alone or together."""

from functools import cached_property

import numpy as np

from pyhyperopt._data.encoding import encode
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import Rows
from pyhyperopt._util.orders import first_mentions, interleaved
from pyhyperopt.fs.judges.base import Mask
from pyhyperopt.fs.screening import filters
from pyhyperopt.fs.screening.evidence import Grouping, weigh_columns
from pyhyperopt.fs.screening.interactions import interacting
from pyhyperopt.fs.screening.whole_numbers import (
    Indices,
    Reader,
    contrasts,
    descending,
    shares_of_length,
    standardised,
)

CANDIDATE_VALUES = 2**22  # of the strongest columns, which are tested together
MOST_COMPARED = 500  # columns, each with every other
PLENTY = 30  # columns that pass alone; then only pairs are tested


class Survey:
    """Tests of the `readable` features against shuffled targets.

    `trains` has the rows of the table that each fold trains on.
    """

    def __init__(self, sample: Sample, readable: Mask, trains: list[Rows], seed: int) -> None:
        self._sample, self._n_features = sample, len(readable)
        self._groups, self._target = (
            Grouping(sample.blocks),
            contrasts(sample.target, sample.weights),
        )
        self._trains = [np.flatnonzero(np.isin(sample.rows, rows)) for rows in trains]
        parts = [np.zeros_like(self._target) for _ in trains]
        for part, places in zip(parts, self._trains, strict=True):
            part[:, places] = standardised(self._target[:, places], shares_of_length(self._target))
        self._reader = reader = Reader(encode(sample, "auto"), np.flatnonzero(readable))
        rng = np.random.default_rng([seed, 4])
        self._evidence = evidence = weigh_columns(reader, self._target, parts, self._groups, rng)
        self.stands_out = evidence.stands_out
        self._orders = [descending(each) for each in evidence.by_fold]
        self.by_strength = [first_mentions(reader.features[order]) for order in self._orders]
        # From here on, a column is known by its place among the strongest.
        strongest = evidence.order[: CANDIDATE_VALUES // len(sample)]
        self._columns, self._features = reader.read(strongest), reader.features[strongest]
        self._strength, self._inflation = (
            evidence.strength[strongest],
            evidence.inflation[strongest],
        )
        self._n_passed = evidence.count_passed(self._strength)

    @cached_property
    def _beside(self) -> filters.Stepwise:
        return filters.stepwise(self._columns, self._target, self._evidence.bar * self._inflation)

    def passed(self) -> tuple[Indices, Indices]:
        """The features that pass, alone or beside stronger ones, and then their near copies.

        A copy adds no evidence, so it does not help weaker columns to pass.
        """
        places = np.arange(self._n_passed)
        copies = np.flatnonzero(filters.repeats_earlier(self._columns[places[:MOST_COMPARED]]))
        places = np.delete(places, copies)
        alone = places[: self._evidence.count_passed(self._strength[places])]
        originals = first_mentions(self._features[np.append(self._beside.order, alone)])
        return originals, self._features[copies]

    def together(self, promising: Indices) -> Indices:
        """The features of the products that pass, the clearest first.

        Where not all can be combined, the strongest and the `promising` ones are.
        """
        places, place_of = np.arange(len(self._columns)), np.zeros(self._n_features, np.intp)
        place_of[self._features[::-1]] = places[::-1]
        places = interleaved([places, place_of[promising]])
        longest = 2 if self._n_passed >= PLENTY else 4 if self.stands_out else 6
        found = interacting(self._columns[places], self._beside.residual, self._groups, longest)
        return first_mentions(self._features[places[found]])

    def least_redundant(self) -> list[Indices]:
        """For each fold, its strongest features in the order of mRMR."""
        orders = []
        for places, order, strength in zip(
            self._trains, self._orders, self._evidence.by_fold, strict=True
        ):
            compared = order[: min(max(self._n_passed, PLENTY), MOST_COMPARED)]
            columns = standardised(self._reader.read(compared)[:, places])
            orders.append(
                self._reader.features[
                    compared[filters.least_redundant(columns, strength[compared])]
                ]
            )
        return orders
