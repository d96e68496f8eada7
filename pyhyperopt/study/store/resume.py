"""Whether a folder's runs are those that a new call would have made."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pyhyperopt.fs._trials import OF_THE_SEARCH
from pyhyperopt.study._cell import Cell, Key, Record, run_batch
from pyhyperopt.study._entrants import Entrant
from pyhyperopt.study.store.folder import as_json
from pyhyperopt.study.store.manifest import Manifest, default_behind, other_editions

MOST_REPEATS = 3  # of a run that differs: an unseeded optimiser may end alike twice by chance


def _other_setting(what: str, before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for key in now | before:
        if (key in now, now.get(key)) != (key in before, before.get(key)):
            had, has = (f"{side[key]!r:.80}" if key in side else "unset" for side in (before, now))
            yield f"{what} had {key} = {had}, and now has {has}"


def _same_run(cell: Cell, one: Record, other: Record) -> bool:
    if one["error"] or other["error"]:
        return bool(one["error"] == other["error"])
    if cell.settings.get("max_time") is None:
        return all(one.get(key) == other.get(key) for key in ("history", "x", "selected"))
    # The clock ends them at different points of one search.
    end = min(one["nfev"], other["nfev"])
    first, second = ([step for step in r["history"] if step[0] < end] for r in (one, other))
    return first == second


@dataclass(frozen=True)
class Resumption:
    old: Manifest
    new: Manifest
    finished: dict[Key, Record]
    cells: list[Cell]
    shared: dict[str, Any]
    n_jobs: int | None

    def objection(self) -> str | None:
        """Why the call may not use the folder. What costs nothing is checked first."""
        for check in (self._other_settings, self._other_defaults, self._other_results):
            if self.finished and (reason := next(check(), None)):
                return reason
        return None

    def _in_both(self, section: str, place: int) -> Iterator[tuple[str, Any, Any]]:
        for name in dict.fromkeys(str(key[place]) for key in self.finished):
            if name in self.new[section]:
                yield name, self.old[section][name], self.new[section][name]

    def _other_settings(self) -> Iterator[str]:
        sides = self.old, self.new
        yield from _other_setting("the study", *(each["shared"]["settings"] for each in sides))
        for name, before, now in self._in_both("entrants", 1):
            yield from _other_setting(f"the entrant {name!r}", before["settings"], now["settings"])
        entrants = [*self.old["entrants"].values(), *self.new["entrants"].values()]
        one_task = not any("task" in each["settings"] for each in entrants)
        for name, *entries in self._in_both("problems", 0):
            before, now = (
                each["settings"] | {"task": one_task and each.get("in effect", {}).get("task")}
                for each in entries
            )
            # Format 1 has no "objective", and need not have the task.
            keys = [key for key in now if before.get(key) or key not in ("objective", "task")]
            before, now = ({key: each.get(key) for key in keys} for each in (before, now))
            yield from _other_setting(f"the problem {name!r}", before, now)

    def _other_defaults(self) -> Iterator[str]:
        changed = other_editions(self.old, self.finished)
        for cell in self.cells if changed else ():
            default = default_behind(self.new, cell.key)
            if default in changed and cell.key not in self.finished:
                yield f"its runs were made by {default} of another release, which has changed"

    def _stored(self) -> dict[str, list[tuple[Cell, Record]]]:
        """The finished runs on each problem of this call, with cells that score them alike."""
        firsts = {cell.key[:2]: cell for cell in self.cells if not cell.run}
        any_cell = {cell.problem.name: cell for cell in firsts.values()}
        changed = other_editions(self.old, self.finished)
        found: dict[str, list[tuple[Cell, Record]]] = {}
        for (name, label, run), record in self.finished.items():
            cell, settings = firsts.get((name, label)), self.old["entrants"][label]["settings"]
            if cell is None and name in any_cell and settings.keys() <= set(OF_THE_SEARCH):
                cell = Cell.of(
                    any_cell[name].problem, Entrant(label, None), self.shared, self.new["seed"]
                )
            if cell is not None and default_behind(self.old, (name, label, run)) in changed:
                # Another edition searched otherwise, so only what it found can be checked.
                cell = replace(cell, entrant=Entrant(label, None))
                record = {key: record[key] for key in record.keys() - {"search_score"}}
            if cell is not None:
                found.setdefault(name, []).append((replace(cell, run=run), record))
        return found

    def _repeats(self, cell: Cell, stored: Record) -> bool:
        """Whether the run comes out as stored, or never twice the same."""
        first = None
        for _ in range(MOST_REPEATS):
            again = as_json(next(run_batch([cell], self.n_jobs)))
            if _same_run(cell, stored, again) or not _same_run(cell, first or again, again):
                return True
            first = again
        return False

    def _other_results(self) -> Iterator[str]:
        for name, stored in self._stored().items():
            if change := stored[0][0].problem.change(stored, self.n_jobs):
                yield f"the problem {name!r} or its scoring has changed: {change}"
            steered = {cell.key[1]: (cell, each) for cell, each in stored[::-1] if cell.is_steered}
            for label, (cell, record) in steered.items():
                if not self._repeats(cell, record):
                    yield f"the entrant {label!r} has changed, as its run on {name!r} shows"
