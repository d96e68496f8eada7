"""The informed start: the columns worth searching, and the subsets to begin with."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._binary import Binary
from pyhyperopt.fs._encoding import Encoded
from pyhyperopt.fs._splits import Splits
from pyhyperopt.fs._target import Target


@dataclass(frozen=True)
class Start:
    """`pool` masks the columns to search; each row of `subsets` is an allowed mask within it."""

    pool: NDArray[np.bool_]
    subsets: NDArray[np.bool_]


def informed_start(
    encoded: Encoded,
    target: Target,
    splits: Splits,
    limits: Binary,
    usable: NDArray[np.bool_],
    *,
    n_subsets: int,
    seed: int,
    n_jobs: int | None,
) -> Start:
    """`encoded` and `target` have the rows of `splits`; `usable` masks the columns allowed."""
    return Start(usable, np.zeros((0, len(usable)), bool))
