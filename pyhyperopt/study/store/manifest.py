"""What a study was made with, and whether a new call may add to it."""

from __future__ import annotations

import platform
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

import pyhyperopt
from pyhyperopt.study._cell import Cell, Key, Record, derived_seed, key_of
from pyhyperopt.study._identity import identity
from pyhyperopt.study.store.folder import StudyError, as_json

LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "joblib")


def _versions() -> dict[str, str]:
    return {
        "pyhyperopt": pyhyperopt.__version__,
        "Python": platform.python_version(),
        **{name: version(name) for name in LIBRARIES},
        "platform": f"{platform.system()} {platform.machine()}",
    }


def make_manifest(seed: int, shared: dict[str, Any], firsts: list[Cell]) -> dict[str, Any]:
    """`firsts` has one cell for each problem and entrant."""
    by_problem: dict[str, Cell] = {}
    for cell in firsts:
        by_problem.setdefault(cell.problem.name, cell)
    entrants = {cell.entrant.label: cell.entrant for cell in firsts}
    common = as_json(identity(shared | {"seed": seed}))
    return {
        "id": derived_seed(common["settings"]),
        "seed": seed,
        "shared": common,
        "problems": {
            name: as_json(cell.problem.identity() | {"in effect": cell.problem.in_effect(cell)})
            for name, cell in by_problem.items()
        },
        "entrants": {label: as_json(each.identity()) for label, each in entrants.items()},
        "versions": [_versions()],
    }


def _refusal(where: Any, reason: str) -> StudyError:
    return StudyError(
        f"The folder {where} holds a different study: {reason}. Choose another folder, or give "
        "what has changed a new name."
    )


@dataclass(frozen=True)
class _Part:
    """The shared settings, a problem or an entrant, with the finished runs that rest on it."""

    what: str
    before: dict[str, Any]
    now: dict[str, Any]
    keys: list[Key]

    def other_setting(self) -> str | None:
        theirs, ours = self.before["settings"], self.now["settings"]
        for key in ours | theirs:
            if (key in ours, ours.get(key)) != (key in theirs, theirs.get(key)):
                had, has = (
                    f"{side[key]!r:.80}" if key in side else "unset" for side in (theirs, ours)
                )
                return f"{self.what} had {key} = {had}, and now has {has}"
        return None


def _parts(old: dict[str, Any], new: dict[str, Any], finished: list[Key]) -> list[_Part]:
    parts = [_Part("the study", old["shared"], new["shared"], finished)]
    for section, what, place in (("problems", "the problem", 0), ("entrants", "the entrant", 1)):
        for name in sorted(old[section].keys() & new[section].keys()):
            keys = [key for key in finished if key[place] == name]
            parts.append(_Part(f"{what} {name!r}", old[section][name], new[section][name], keys))
    return [part for part in parts if part.keys]


def _same_run(cell: Cell, saved: Record, repeated: Record) -> bool:
    if cell.settings.get("max_time") is None or repeated["error"]:
        return all(repeated.get(key) == saved[key] for key in saved.keys() - {"time"})
    # The clock ends them at different points of one search.
    end = min(saved["nfev"], repeated["nfev"])
    first, second = ([step for step in r["history"] if step[0] < end] for r in (saved, repeated))
    return first == second


def check_same_study(
    where: Any,
    old: dict[str, Any],
    new: dict[str, Any],
    finished: dict[Key, Record],
    firsts: list[Cell],
    run: Callable[[list[Cell]], Iterable[Record]],
) -> None:
    """Refuses unless every finished run is what the new call would have made it.

    Python code may differ in ways that do not matter, such as a counter or the release of Python.
    Where its fingerprint differs, its runs are repeated as the test.
    """
    parts = _parts(old, new, list(finished))
    for part in parts:
        if reason := part.other_setting():
            raise _refusal(where, reason)
    edited = (part for part in parts if part.before["code"] != part.now["code"])
    doubted = {key: f"the code of {part.what} has changed" for part in edited for key in part.keys}
    first_of = {cell.key[:2]: cell for cell in firsts}
    for key, reason in doubted.items():
        if key[:2] not in first_of:
            raise _refusal(where, reason)
    cells = {key: replace(first_of[key[:2]], run=key[2]) for key in doubted}
    for record in run(list(cells.values())):
        key = key_of(record)
        if not _same_run(cells[key], finished[key], record):
            raise _refusal(where, doubted[key])


def merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    versions = old["versions"] + [each for each in new["versions"] if each not in old["versions"]]
    both = {part: old[part] | new[part] for part in ("problems", "entrants")}
    return new | both | {"id": old["id"], "versions": versions}
