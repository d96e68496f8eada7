"""Ties one search to its checkpoint: what must match to resume, and what is written."""

import base64
import hashlib
import json
import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._io.log import Entry
from pyhyperopt._native import core
from pyhyperopt._search.checkpoint import (
    CARRIED_ON,
    FORMAT,
    VERSION,
    Checkpoint,
    CheckpointError,
    summary_of,
)
from pyhyperopt._search.constraints import Rows
from pyhyperopt._search.domain import Domain
from pyhyperopt._search.objective import Evaluator, NativeObjective
from pyhyperopt._search.recheck import recheck
from pyhyperopt._search.result import Best
from pyhyperopt._util.digests import stable_repr, with_digests

STORED_FRONT = 200  # points
# Settings that are stored as digests or at length, in users' words.
DIGESTED = {
    "lower": "bounds",
    "upper": "bounds",
    "starts": "starting points or data",
    "unit_of": "kept or grouped columns",
    "size_cost": "data or penalty",
    "columns": "data or columns",
    "costs": "costs",
    "constraints": "constraints",
}


def native_digest(fn: Any) -> str | None:
    """Of a native objective's data. Other objectives are known only by what they return."""
    if not isinstance(fn, NativeObjective):
        return None
    return "native " + hashlib.sha256(repr(fn._identity()).encode()).hexdigest()[:16]


def _flat(settings: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= _flat(value) if isinstance(value, dict) else {key: value}
    return flat


class Recorder:
    """`superseded` says that the search has changed since format 1, so cannot replay it."""

    note = CARRIED_ON

    def __init__(self, path: str | os.PathLike[str], domain: Domain, rows: Rows, algo: str) -> None:
        self.file = Checkpoint(path)
        self.resumed = self.superseded = self._begun = False
        self.carried: Entry | None = None  # what a superseded search had found
        self.earlier_nfev = self.earlier_nit = 0
        self._domain, self._rows, self._algo = domain, rows, algo
        self._header: Entry = {}
        self._unsaved = b""  # kept until it is written, so that a failed write leaves no hole
        self._saved: Entry = {}
        self._front_saved_at = 0

    def _settings(self, config: dict[str, Any]) -> Entry:
        settings: Entry = (
            config | {"variables": None} | self._domain._identity() | self._rows.identity()
        )
        # The time allowed may change between runs; whether it is the only limit may not.
        timed = settings.pop("max_time") > 0
        settings["only_max_time"] = timed and not (config["max_evals"] or config["max_iter"])
        given = {key: value for key, value in settings.items() if value is not None}
        return dict(json.loads(json.dumps(with_digests(given), default=stable_repr)))

    def _compare(self, stored: Entry, only_seed: bool) -> None:
        theirs, ours = _flat(stored), _flat(self._header["settings"])
        for key in ["seed"] if only_seed else ours | theirs:
            if ours.get(key) != theirs.get(key):
                values = f"it has {key}={theirs.get(key)!r:.80}, not {ours.get(key)!r:.80}"
                raise self.file.refusal(
                    f"its {DIGESTED[key]} differ" if key in DIGESTED else values
                )

    def _rest_of(self, config: dict[str, Any], carried: Entry) -> dict[str, Any]:
        """A search from the stored best point, with the budget that is left."""
        if not (config["max_evals"] or config["max_iter"] or config["max_time"]):
            config = config | {"max_evals": core.EVALS_PER_VARIABLE * config["length"]}
        rest = {
            budget: config[budget] and max(config[budget] - carried[spent], 1)
            for budget, spent in (("max_evals", "nfev"), ("max_iter", "nit"))
        }
        self.earlier_nfev = (
            config["max_evals"] - rest["max_evals"] if rest["max_evals"] else carried["nfev"]
        )
        self.earlier_nit = (
            config["max_iter"] - rest["max_iter"] if rest["max_iter"] else carried["nit"]
        )
        try:
            starts = self._domain._restore(self.file.result_of(carried).x)
        except (ValueError, LookupError) as error:
            raise self.file.refusal("its best point is outside this search") from error
        if config["starts"] is not None and self.superseded:
            starts = np.vstack([starts, config["starts"]])[: rest["max_evals"] or None]
        return config | rest | {"starts": starts}

    def resume(
        self, config: dict[str, Any], new_run: Callable[[dict[str, Any]], core.Run]
    ) -> core.Run:
        """A new run, caught up with the file."""
        header = self.file.header = self.file.read_header()
        self._header = {"format": FORMAT, "version": VERSION, "algo": self._algo}
        self._header |= {"settings": self._settings(config)}
        records = self.file.records()
        if header is not None:
            released = header["version"] == 1
            self._compare(header["settings"], only_seed=released and self.superseded)
            self.carried = header.get("carried")
            if released and (self.superseded or config["algorithm"] == "auto"):
                self.carried = summary_of(records) if records else None
                self._header["replaces"], records = True, []
            elif released:  # it knew no kinds of variables, and paid for every repeat
                config = config | {"variables": None, "count_repeats": True}
        if self.carried:
            config = self._rest_of(config, self.carried)
        sizes = records[0].get("sizes", ()) if records else ()
        for each, size in zip(self._rows.constraints, sizes, strict=False):
            if each.size not in (None, size):
                raise self.file.refusal("its constraints differ")
            each.size = size
        run = new_run(config)
        for record in records:
            if run.replay(base64.b64decode(record["journal"])) is None:
                raise self.file.refusal("its points are not those that this search proposes")
        self.resumed = True
        return run

    def check(self, run: core.Run, fn: Any, evaluate: Evaluator, noisy: bool) -> None:
        """Refuses an objective that has changed. Its few calls are outside the budget."""
        header, digest = self.file.header, native_digest(fn)
        self._header["objective"] = digest
        if header is None or self._begun:
            return
        if header["version"] > 1 and digest and header["objective"] not in (None, digest):
            raise self.file.refusal("its objective or data differ")
        points, rows = run.witnesses()
        # A NaN may have been a passing failure, so it counts only if there is nothing else.
        usable = [i for i in range(len(rows)) if np.isnan(rows[i, 0]) <= np.isnan(rows[-1, 0])]
        rtol = 1e-6 if evaluate.task.vectorized else 1e-9  # a batch may be summed in another order
        for i in {points[i].tobytes(): i for i in usable}.values():
            call = partial(self._fresh_row, evaluate, points[i])
            verdict = recheck(rows[i], call, noisy=noisy, rtol=rtol)
            if verdict == "changed":
                raise self.file.refusal(
                    f"the objective or its data differ, as it no longer gives {rows[i].tolist()} "
                    f"at {self._domain._show(points[i])!r:.80}"
                )
            if verdict == "noisy":
                return

    @staticmethod
    def _fresh_row(evaluate: Evaluator, point: NDArray[Any]) -> Any:
        return evaluate(point[None])[0]

    def begin(self) -> None:
        """Makes the file ready for `save`; the first line appears whole or not at all."""
        if self._begun:
            return
        if self._header.pop("replaces", False) or self.file.header is None:
            header = {"objective": None} | self._header
            header |= {"carried": self.carried} if self.carried else {}
            with self.file.log.locked():
                if self.file.read_header() != self.file.header:
                    raise CheckpointError(
                        f"Another call has begun to write {self.file.path}. Choose another path."
                    )
                self.file.log.replace([header])
            self.file.header = header
        self._begun = True

    def _front(self, run: core.Run) -> Entry:
        points, values, _ = run.pareto(STORED_FRONT)
        self._front_saved_at = run.nfev
        return {"fun": values.tolist(), "best": list(map(self._domain._store, points))}

    def save(self, run: core.Run, best_of: Callable[[core.Report], Best], last: bool) -> None:
        if None in self._rows.sizes:  # no row has come yet, and this run will be replaced
            return
        self._unsaved += run.take_journal()
        several = self._rows.n_objectives > 1
        if not self._unsaved and not (several and last and run.nfev > self._front_saved_at):
            return
        self.begin()
        report = run.report()
        best = best_of(report)
        found: Entry = {"fun": best.fun, "stderr": best.stderr, "failure": best.failure}
        found |= {"maxcv": best.maxcv, "constr": best.constr.tolist(), "sizes": self._rows.sizes}
        if several:  # a front is large, so it is stored ever less often
            del found["fun"]
            if last or run.stop or run.nfev > 1.25 * self._front_saved_at:
                found |= self._front(run)
        elif report.point is not None:
            found["best"] = self._domain._store(report.point)
        record = {"nfev": run.nfev + self.earlier_nfev, "nit": run.nit + self.earlier_nit}
        record |= {"stop": run.stop} | (found if repr(found) != repr(self._saved) else {})  # type: ignore[arg-type]
        self.file.log.append(record | {"journal": base64.b64encode(self._unsaved).decode()})
        self._unsaved, self._saved = b"", found
