"""Ties one search to its checkpoint: what must match to resume, and when to write."""

from __future__ import annotations

import math
import os
from typing import Any

from pyhyperopt._native import core
from pyhyperopt._search.checkpoint import Checkpoint
from pyhyperopt._search.domain import Domain
from pyhyperopt._search.fingerprint import objective_fingerprint
from pyhyperopt._search.objective import NativeObjective
from pyhyperopt._util.digests import with_digests


class Recorder:
    def __init__(self, path: str | os.PathLike[str], domain: Domain, algo: str) -> None:
        self.file = Checkpoint(path)
        self.resumed = False
        self._domain, self._algo = domain, algo
        self._settings: dict[str, Any] = {}

    def resume(self, run: core.Run, config: dict[str, Any]) -> None:
        self._settings = with_digests(config | self._domain.identity())
        # The time allowed may change between runs; whether it is the only limit may not.
        timed = self._settings.pop("max_time") > 0
        self._settings["only_max_time"] = timed and not (config["max_evals"] or config["max_iter"])
        self.file.resume(run, self._settings)
        self.resumed = True

    def begin(self, run: core.Run, fn: Any = None, objective: core.Objective | None = None) -> None:
        fingerprint = None if fn is None else objective_fingerprint(fn)
        header = self.file.header
        if header is not None and objective is not None and header["objective"] != fingerprint:
            if isinstance(fn, NativeObjective) and (header["objective"] or "").startswith("native"):
                raise self.file.refusal("its objective or data differ")
            self._check_best_value(run, objective)
        self.file.begin(self._settings, self._algo, fingerprint)

    def _check_best_value(self, run: core.Run, objective: core.Objective) -> None:
        """Other code may still be the same function; one call outside the budget tells."""
        point, _, stored, *_ = run.report()
        if point is None or math.isnan(stored):
            return
        value = objective.evaluate(point)
        if not math.isclose(value, stored, rel_tol=1e-12):
            raise self.file.refusal(
                f"at its best point it has {stored}, but this objective {value}"
            )

    def save(self, run: core.Run) -> None:
        self.file.append(run, self._domain.store)
