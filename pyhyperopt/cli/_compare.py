"""`pyhyperopt compare`."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from pyhyperopt import functions
from pyhyperopt._util import checks
from pyhyperopt.cli import _inputs
from pyhyperopt.cli._paths import check_outputs
from pyhyperopt.study import compare

WRITERS = {"csv": "to_csv", "md": "to_markdown", "tex": "to_latex"}


def _function(given: str) -> Any:
    name, _, dimensions = given.partition(":")
    known = {each.__name__: each for each in functions.ALL}
    make = known[checks.one_of("function", name, known)]
    if not dimensions.isdigit():
        raise ValueError(f"function={given!r} needs its dimensions, as in {name}:10.")
    return make(int(dimensions))


def _problems(arguments: Namespace) -> dict[str, Any]:
    problems = {given: _function(given) for given in arguments.function or ()}
    stems = [Path(path).stem for path in arguments.files]
    for path, stem in zip(arguments.files, stems, strict=True):
        try:
            data = _inputs.read(path, arguments)
        except ValueError as error:
            raise ValueError(f"In {path!r}: {error}") from error
        name = stem if stems.count(stem) == 1 else path
        for note in data.notes:
            print(f"{name}: {note}", file=sys.stderr)
        problems[name] = (data.X, data.y) if data.groups is None else (data.X, data.y, data.groups)
    if not problems:
        raise ValueError("Give a FILE, or a test function, as in --function rastrigin:10.")
    return problems


def run(arguments: Namespace) -> int:
    paths = check_outputs(
        _inputs.given(arguments, ("output", "report")), arguments.files, WRITERS, arguments.out
    )
    study = compare(
        [name.strip() for names in arguments.algo for name in names.split(",")],
        _problems(arguments),
        **_inputs.given(arguments, ("runs", "baseline", "test_size", "out")),
        **_inputs.search_settings(arguments),
    )
    if table := paths.get("output"):
        getattr(study, WRITERS[table.suffix[1:].lower()])(table)
    if "report" in paths:
        study.report(paths["report"])
    print(study)
    return 1 if len(study.failures) else 0
