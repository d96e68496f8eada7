"""One run of one entrant on one problem: the unit that is scheduled, saved and resumed."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pyhyperopt.study._entrants import Entrant

if TYPE_CHECKING:
    from pyhyperopt.study.problems import Problem

Key = tuple[str, str, int]  # problem, algorithm, run
Record = dict[str, Any]


def derived_seed(*parts: Any) -> int:
    """Below 2**31, so that any library takes it."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:4], "big") >> 1


def key_of(record: Record) -> Key:
    return record["problem"], record["algorithm"], record["run"]


@dataclass(frozen=True)
class Cell:
    problem: Problem
    entrant: Entrant
    run: int
    study_seed: int
    settings: dict[str, Any]  # for select or optimize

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


def run_cell(cell: Cell, n_jobs: int | None) -> Record:
    try:
        return cell._record(None) | cell.problem.solve(cell, n_jobs)
    except Exception as error:
        return cell.failure(error)
