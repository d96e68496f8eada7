"""What the speed benchmarks share: data, timing, and the table of ratios."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np


def load(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A data set, min-max scaled."""
    with np.load(folder / f"{name}.npz") as file:
        X, y = file["X"].astype(np.float64), file["y"]
    return (X - X.min(axis=0)) / np.maximum(np.ptp(X, axis=0), 1e-300), y


def random_masks(n: int, share: float, count: int = 5) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    return [rng.permutation(n) < max(1, round(share * n)) for _ in range(count)]


def seconds(
    call: Callable[[Any], Any], inputs: Iterable[Any] = (None,), budget: float = 0.3
) -> float:
    """The mean time of a call over `inputs`, in the fastest of at least three rounds."""
    inputs, rounds = list(inputs), []
    stop = time.perf_counter() + budget
    while len(rounds) < 3 or time.perf_counter() < stop:
        start = time.perf_counter()
        for each in inputs:
            call(each)
        rounds.append(time.perf_counter() - start)
    return min(rounds) / len(inputs)


def readable(time_taken: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if time_taken >= size:
            return f"{time_taken / size:.3g} {unit}"
    return f"{time_taken * 1e9:.3g} ns"


@dataclass(frozen=True)
class Row:
    case: str
    ours: float
    peer: float
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer / self.ours


def report(title: str, peer: str, rows: Iterable[Row]) -> list[Row]:
    """Prints a Markdown table as the rows arrive."""
    print(f"\n### {title}\n\n| Case | pyhyperopt | {peer} | Ratio | |\n|---|---|---|---|---|")
    seen = []
    for row in rows:
        seen.append(row)
        cells = (
            row.case,
            readable(row.ours),
            readable(row.peer),
            f"{float(f'{row.ratio:.3g}'):g}",
            row.note,
        )
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"| **Geometric mean** | | | **{geometric_mean(row.ratio for row in seen):.3g}** | |")
    return seen
