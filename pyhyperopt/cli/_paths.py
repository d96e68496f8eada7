"""Output paths, checked before any work is done."""

import os
from argparse import Namespace
from pathlib import Path

from pyhyperopt._util.formats import FORMATS

TABLES = {"select": ("csv", "tsv", "xlsx"), "compare": ("csv", "md", "tex")}  # for --output


def _same(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


def input_files(arguments: Namespace) -> list[str]:
    single = (getattr(arguments, name, None) for name in ("file", "labels", "costs"))
    return [*getattr(arguments, "files", ()), *(path for path in single if path is not None)]


def output_paths(arguments: Namespace) -> dict[str, Path]:
    """The given paths by flag. Only "output" may be a table. A study's folder will be made."""
    outputs = {flag: getattr(arguments, flag, None) for flag in ("output", "report", "json")}
    if outputs["json"] == "-":
        del outputs["json"]
    study, table_endings = getattr(arguments, "out", None), TABLES[arguments.command]
    paths = {flag: Path(path).expanduser() for flag, path in outputs.items() if path is not None}
    taken = [("the input", Path(path).expanduser()) for path in input_files(arguments)]
    folder = None if study is None else Path(os.path.realpath(Path(study).expanduser()))
    if folder is not None:
        taken += [("the saved study", folder / name) for name in ("study.json", "runs.jsonl")]
    for flag, path in paths.items():
        label, real = f"{flag}={outputs[flag]!r}", Path(os.path.realpath(path))
        for owner, other in taken:
            if _same(path, other):
                raise ValueError(f"{label} would overwrite {owner}. Name another file.")
        taken.append((f"--{flag}", path))
        if real.is_dir():
            raise ValueError(f"{label} is a folder. Name a file in it.")
        if not (real.parent.is_dir() or real.parent == folder):
            raise ValueError(f"{label} is in a folder that does not exist. Make it first.")
        if real.parent.exists() and not os.access(path if path.exists() else real.parent, os.W_OK):
            raise ValueError(f"{label} may not be written. Name another file.")
        ending = path.suffix[1:].lower()
        if flag == "output" and ending not in table_endings:
            raise ValueError(f"{label} must end in .{' or .'.join(table_endings)}.")
        if flag != "output" and ending in FORMATS:
            raise ValueError(f"{label} is named like a table of data. Give it another ending.")
    return paths
