"""Columns that matter only together, found by testing products of several of them."""

from itertools import combinations
from math import comb
from statistics import NormalDist

import numpy as np

from pyhyperopt.fs.screening.evidence import Grouping
from pyhyperopt.fs.screening.whole_numbers import Whole, coarse, descending, standardised

# For each length of product: the most columns to combine, and the multiplications to spend.
REACH = {2: (2500, 2**30), 3: (250, 2**31), 4: (32, 2**27)}
# Where shorter products have found nothing, and only if every column can take part.
LAST_RESORT = {4: (80, 2**30), 5: (40, 2**30), 6: (22, 2**28)}
FALSE_ALARM = 0.01  # for each length
MOST_CONTRASTS = 3
SHORTLIST = 20
Term = tuple[int, ...]


def _shortlist(levels: Whole, target: Whole, length: int) -> list[Term]:
    """The products that follow the target most closely. A column may pair with itself."""
    sums, terms = [], []
    for head in combinations(range(len(levels) - 2), length - 2):
        first = head[-1] + 1 if head else 0
        rest = levels[first:]
        table = np.abs((rest * (target * levels[list(head)].prod(axis=0))) @ rest.T)
        if head:
            np.fill_diagonal(table, 0)
        best = table.max(axis=1)
        for row in descending(best)[: 1 if head else SHORTLIST].tolist():
            sums.append(best[row])
            terms.append((*head, *sorted((first + row, first + int(table[row].argmax())))))
    return [terms[place] for place in descending(np.array(sums))[:SHORTLIST]]


def _z_score(factors: Whole, target: Whole, groups: Grouping) -> float:
    """By the larger of two variances, since each alone is too small for some skewed columns."""
    product = standardised(factors.prod(axis=0, dtype=np.float64)).astype(np.float64)
    parts = groups.sums(product * target)
    if_independent = np.square(product).sum() * np.square(target, dtype=np.float64).mean()
    return float(abs(parts.sum()) / np.sqrt(max(np.square(parts).sum(), if_independent, 1)))


def interacting(columns: Whole, residual: Whole, groups: Grouping, longest: int) -> list[int]:
    """The columns of the products that pass a Bonferroni test, the clearest first.

    Where not all can be combined, the first ones are. `residual` is what single columns leave of
    the target.
    """
    targets = residual[:MOST_CONTRASTS]
    levels = coarse(columns[: REACH[2][0]], 1.5, 3)
    found: dict[Term, float] = {}
    for length, reach in [*((n, REACH) for n in REACH), *((n, LAST_RESORT) for n in LAST_RESORT)]:
        most, work = reach[length]
        width = min(len(columns), most)
        while comb(width, length) * targets.size > work:
            width -= 1
        if length > longest or (
            reach is LAST_RESORT and (longest < 6 or found or width < len(columns))
        ):
            continue
        n_tests = (comb(width, length) + width) * len(targets)
        bar = -NormalDist().inv_cdf(FALSE_ALARM / 2 / n_tests)
        for target in targets:
            for term in _shortlist(levels[:width], coarse(target, 3, 9), length):
                if (z := _z_score(columns[list(term)], target, groups)) > bar:
                    found[term] = max(z, found.get(term, 0))
    terms = sorted(found, key=lambda term: -found[term])
    return list(dict.fromkeys(column for term in terms for column in term))
