"""`Study.table` as the cells of a printed table."""

from __future__ import annotations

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

    def row(problem: str) -> list[Entry]:
        parts = table.loc[problem].unstack(0).loc[algorithms]
        digits, entries = digits_for(parts["mean"].astype(float)), [Entry(problem)]
        for each in parts.itertuples():
            spread = "" if math.isnan(each.std) else f" ± {number(float(each.std), 2)}"
            failed = f" ({each.failed:.0f} failed)" if each.failed else ""
            entries.append(
                Entry(number(float(each.mean), digits) + spread + failed, bool(each.best))
            )
        return entries

    algorithms = list(table["mean"])
    grid = [[Entry("algorithm" if transpose else "problem"), *map(Entry, algorithms)]]
    grid += map(row, table.index)
    return [list(line) for line in zip(*grid, strict=True)] if transpose else grid
