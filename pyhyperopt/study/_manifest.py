"""What a study was made with, and whether a new call may add to it."""

from __future__ import annotations

import platform
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import pyhyperopt
from pyhyperopt.study._cell import Cell, Key, Record, derived_seed
from pyhyperopt.study._folder import StudyError, as_json
from pyhyperopt.study._identity import identity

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
    problems = {cell.problem.name: cell.problem for cell in firsts}
    entrants = {cell.entrant.label: cell.entrant for cell in firsts}
    common = as_json(identity(shared | {"seed": seed}))
    return {
        "id": derived_seed(common["settings"]),
        "seed": seed,
        "shared": common,
        "problems": {name: as_json(each.identity()) for name, each in problems.items()},
        "entrants": {label: as_json(each.identity()) for label, each in entrants.items()},
        "versions": [_versions()],
    }


def _refusal(where: Any, reason: str) -> StudyError:
    return StudyError(
        f"The folder {where} holds a different study: {reason}. Choose another folder, or give "
        "what has changed a new name."
    )


def merged(
    where: Any,
    old: dict[str, Any],
    new: dict[str, Any],
    finished: dict[Key, Record],
    cells: list[Cell],
    run: Callable[[Cell], Record],
) -> dict[str, Any]:
    """The manifest of both, if every finished run is what the new call would have made it.

    Python code may differ in ways that do not matter, such as a counter or the release of Python.
    Where its fingerprint differs, one finished run for each problem is repeated as the test.
    """
    used = [("the study", old["shared"], new["shared"], None, None)] if finished else []
    for part, what, place in (("problems", "the problem", 0), ("entrants", "the entrant", 1)):
        for name in sorted({str(key[place]) for key in finished} & new[part].keys()):
            used.append((f"{what} {name!r}", old[part][name], new[part][name], place, name))  # type: ignore[arg-type]
    for what, before, now, _, _ in used:
        theirs, ours = before["settings"], now["settings"]
        for key in ours | theirs:
            if (key in ours, ours.get(key)) != (key in theirs, theirs.get(key)):
                had, has = (
                    f"{side[key]!r:.80}" if key in side else "unset" for side in (theirs, ours)
                )
                raise _refusal(where, f"{what} had {key} = {had}, and now has {has}")
    for what, before, now, side, named in used:
        if before["code"] == now["code"]:
            continue
        mine = {cell.key: cell for cell in cells if side is None or cell.key[side] == named}
        probes = {key[0]: mine[key] for key in finished if key in mine}
        if not probes or any(
            run(cell).get("history") != finished[cell.key]["history"] for cell in probes.values()
        ):
            raise _refusal(where, f"the code of {what} has changed")
    versions = old["versions"] + [each for each in new["versions"] if each not in old["versions"]]
    both = {part: old[part] | new[part] for part in ("problems", "entrants")}
    return new | both | {"id": old["id"], "versions": versions}
