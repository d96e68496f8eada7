"""`Study.table` as the cells of a printed table."""

import math

import numpy as np
import pandas as pd

from pyhyperopt._report.tables import Entry, Grid, number

USUAL_DIGITS, MOST_DIGITS = 4, 14


def digits_for(means: pd.Series) -> int:
    """Enough to show how the means differ, since benchmarks often add a large constant."""
    finite = np.unique(means[np.isfinite(means)])
    if len(finite) < 2:
        return USUAL_DIGITS
    needed = math.ceil(math.log10(np.abs(finite).max()) - math.log10(np.ptp(finite))) + 2
    return USUAL_DIGITS if needed > MOST_DIGITS else max(needed, USUAL_DIGITS)


def results_grid(table: pd.DataFrame, transpose: bool) -> Grid:
    """Mean and deviation, with the best in bold."""

    def row(at: int) -> list[Entry]:
        digits = digits_for(table["mean"].iloc[at])
        entries = [Entry(table.index[at])]
        for mean, std, best, *counts in zip(*(part[at] for part in parts), strict=True):
            spread = "" if math.isnan(std) else f" ± {number(float(std), 2)}"
            notes = [f" ({n} {what})" for n, what in zip(counts, left_out, strict=True) if n]
            entries.append(Entry(number(float(mean), digits) + spread + "".join(notes), bool(best)))
        return entries

    left_out = [each for each in ("failed", "infeasible") if each in table]
    parts = [table[each].to_numpy() for each in ("mean", "std", "best", *left_out)]
    algorithms = list(table["mean"])
    grid = [[Entry("algorithm" if transpose else "problem"), *map(Entry, algorithms)]]
    grid += map(row, range(len(table)))
    return [list(line) for line in zip(*grid, strict=True)] if transpose else grid
