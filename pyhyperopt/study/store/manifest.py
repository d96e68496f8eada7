"""What a study was made with."""

import platform
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

import pyhyperopt
from pyhyperopt.study._cell import Cell, Key, Problem, derived_seed
from pyhyperopt.study._identity import described
from pyhyperopt.study.store.folder import as_json

Manifest = dict[str, Any]
# Raise an edition whenever that default comes to make other runs.
EDITIONS = {"auto": 2, "the default selection": 2}
LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "joblib")


def _versions() -> dict[str, str]:
    return {
        "pyhyperopt": pyhyperopt.__version__,
        "Python": platform.python_version(),
        **{name: version(name) for name in LIBRARIES},
        "platform": f"{platform.system()} {platform.machine()}",
    }


def _identity(problem: Problem) -> Any:
    return problem.identity() | {"its own settings": described(problem.settings) or None}


def make_manifest(seed: int, shared: dict[str, Any], firsts: list[Cell]) -> Manifest:
    """`firsts` has one cell for each problem and entrant."""
    by_problem: dict[str, Cell] = {}
    for cell in firsts:
        by_problem.setdefault(cell.problem.name, cell)
    entrants = {cell.entrant.label: cell.entrant for cell in firsts}
    common = as_json(described(shared | {"seed": seed}))
    problems = {
        name: {"settings": _identity(cell.problem), "in effect": cell.problem.in_effect(cell)}
        for name, cell in by_problem.items()
    }
    return {
        "id": derived_seed(common),
        "seed": seed,
        "shared": {"settings": common},
        "problems": as_json(problems),
        "entrants": {
            label: {"settings": as_json(each.identity())} for label, each in entrants.items()
        },
        "editions": EDITIONS,
        "versions": [_versions()],
    }


def default_behind(manifest: Manifest, key: Key) -> str | None:
    """The one of EDITIONS that makes this run. Named algorithms and presets never change."""
    problem = manifest["problems"][key[0]]["settings"]
    settings = manifest["shared"]["settings"] | (problem.get("its own settings") or {})
    settings |= manifest["entrants"][key[1]]["settings"]
    if "rows" in problem:
        return None if settings.get("preset") else "the default selection"
    return "auto" if settings["algo"] == "auto" else None


def from_format_1(manifest: Manifest, problem: str) -> bool:
    """Whether the problem's first runs were saved in that format."""
    return "code" in manifest["problems"][problem]


def other_editions(manifest: Manifest, finished: Collection[Key]) -> dict[str, int]:
    """The defaults that made finished runs, and have changed since."""
    used = {default_behind(manifest, key) for key in finished}
    had = {name: manifest.get("editions", {}).get(name, 1) for name in EDITIONS if name in used}
    return {name: edition for name, edition in had.items() if edition != EDITIONS[name]}


def merged(old: Manifest, new: Manifest, finished: Collection[Key]) -> Manifest:
    """What has finished runs stays described as it was when they were made."""
    versions = old["versions"] + [each for each in new["versions"] if each not in old["versions"]]
    both = {
        part: old[part] | new[part] | {key[place]: old[part][key[place]] for key in finished}
        for place, part in enumerate(("problems", "entrants"))
    }
    editions = EDITIONS | other_editions(old, finished)
    return new | both | {"id": old["id"], "editions": editions, "versions": versions}
