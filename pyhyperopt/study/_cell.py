"""One run of one entrant on one problem: the unit that is scheduled, saved and resumed."""

import hashlib
import json
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from pyhyperopt.study._entrants import Entrant, overridden

Key = tuple[str, str, int]  # problem, algorithm, run
Record = dict[str, Any]


class Problem(Protocol):
    """A data set or a function."""

    @property
    def name(self) -> str: ...

    @property
    def arguments(self) -> tuple[str, ...]:
        """The settings that it takes."""

    @property
    def settings(self) -> dict[str, Any]:
        """Its own, such as constraints or weights."""

    @property
    def travels(self) -> bool:
        """Whether workers can have it."""

    def identity(self) -> Any: ...

    def in_effect(self, cell: Cell) -> dict[str, Any]:
        """The cell's settings with their defaults and preset filled in."""

    def check(self, cell: Cell) -> None:
        """Refuses bad settings, cheaply."""

    def start(self, cell: Cell) -> Hashable:
        """Equal for the cells of a run that share a costly start, or None without one."""

    def solver(self, first: Cell, n_jobs: int | None) -> Callable[[Cell], Record]:
        """For `first` and the cells that share its start."""

    def change(self, stored: list[tuple[Cell, Record]], n_jobs: int | None) -> str | None:
        """How some of the stored points now score otherwise, if they do."""


def derived_seed(*parts: Any) -> int:
    """Below 2**31, so that any library takes it."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:4], "big") >> 1


def spread(items: list[Any], most: int) -> list[Any]:
    """At most that many, evenly from the first to the last."""
    last = len(items) - 1
    return items if last < most else [items[at * last // (most - 1)] for at in range(most)]


def key_of(record: Record) -> Key:
    return record["problem"], record["algorithm"], record["run"]


@dataclass(frozen=True)
class Cell:
    problem: Problem
    entrant: Entrant
    run: int
    study_seed: int
    settings: dict[str, Any]  # for select or optimize

    @classmethod
    def of(cls, problem: Problem, entrant: Entrant, shared: dict[str, Any], seed: int) -> Cell:
        """Run 0, with those settings that the problem takes."""
        given = overridden(overridden(shared, problem.settings), entrant.settings)
        settings = {name: given[name] for name in given if name in problem.arguments}
        return cls(problem, entrant, 0, seed, settings)

    @property
    def is_steered(self) -> bool:
        """Whether the user's code has a say in where the search goes."""
        own = not isinstance(self.entrant.algo, str | None)
        return own or (self.entrant.algo is not None and self.settings.get("callback") is not None)

    @property
    def key(self) -> Key:
        return self.problem.name, self.entrant.label, self.run

    @property
    def seed(self) -> int:
        return derived_seed(self.study_seed, *self.key)

    @property
    def split_seed(self) -> int:
        return derived_seed(self.study_seed, self.problem.name, self.run)

    def _record(self, error: str | None) -> Record:
        names = dict(zip(("problem", "algorithm", "run"), self.key, strict=True))
        return names | {"seed": self.seed, "error": error}

    def failure(self, error: BaseException) -> Record:
        return self._record(f"{type(error).__name__}: {error}"[:2000])


def in_batches(cells: list[Cell]) -> list[list[Cell]]:
    """Cells that share a start go together, so that it is prepared once."""
    batches: dict[Hashable, list[Cell]] = {}
    for cell in cells:
        start = cell.problem.start(cell)
        key = cell.key if start is None else (cell.problem.name, cell.run, start)
        batches.setdefault(key, []).append(cell)
    return list(batches.values())


def run_batch(batch: list[Cell], n_jobs: int | None) -> Iterator[Record]:
    solve = None
    for cell in batch:
        try:
            solve = solve or cell.problem.solver(cell, n_jobs)
            record = cell._record(None) | solve(cell)
        except Exception as error:
            record = cell.failure(error)
        yield record
