"""Which features stand out from noise, alone or together."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from pyhyperopt._data.encoding import encode
from pyhyperopt._data.row_order import first_mentions, interleaved
from pyhyperopt._data.sample import Sample
from pyhyperopt.fs.judges.base import Mask
from pyhyperopt.fs.screening import filters
from pyhyperopt.fs.screening.evidence import Grouping, weigh_columns
from pyhyperopt.fs.screening.interactions import interacting
from pyhyperopt.fs.screening.whole_numbers import (
    Indices,
    Reader,
    contrasts,
    standardised,
)

CANDIDATE_VALUES = 2**22  # of the strongest columns, which are all that the filters read
MOST_COMPARED = 500  # columns, each with every other
PLENTY = 30  # columns that pass alone; then only pairs are tested


class Survey:
    """Tests of the `readable` features against shuffled targets."""

    def __init__(self, sample: Sample, readable: Mask, seed: int) -> None:
        self._sample, self._n_features = sample, len(readable)
        self._groups, self._target = Grouping(sample.blocks), contrasts(sample.target)
        reader = Reader(encode(sample, "auto"), np.flatnonzero(readable))
        rng = np.random.default_rng([seed, 4])
        self._evidence = evidence = weigh_columns(reader, self._target, self._groups, rng)
        self.stands_out = evidence.stands_out
        self.by_strength = first_mentions(reader.features[evidence.order])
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

    def passed(self) -> Indices:
        """Alone, or beside stronger columns. A copy of a stronger one does not count."""
        places = np.arange(self._n_passed)
        copies = np.flatnonzero(filters.repeats_earlier(self._columns[places[:MOST_COMPARED]]))
        places = np.delete(places, copies)
        alone = places[: self._evidence.count_passed(self._strength[places])]
        return first_mentions(self._features[np.append(self._beside.order, alone)])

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

    def filtered(self, rows: Indices) -> tuple[Indices, Indices]:
        """The features by mRMR and by strength, on these rows of the table alone."""
        places = np.flatnonzero(np.isin(self._sample.rows, rows))
        if len(places) < 2:
            return places[:0], places[:0]
        target = contrasts(self._sample.target.take(places))
        columns = standardised(self._columns[:, places])
        strength = np.square(filters.correlations(target, columns)).mean(axis=0) / self._inflation
        # Ties go by the columns' numbers, since their places were sorted on all the rows.
        order = np.lexsort((self._features, -strength))
        compared = order[: min(max(self._n_passed, PLENTY), MOST_COMPARED)]
        diverse = compared[filters.least_redundant(columns[compared], strength[compared])]
        return self._features[diverse], self._features[order]
