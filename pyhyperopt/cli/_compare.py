"""`pyhyperopt compare`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from pyhyperopt import study as studies
from pyhyperopt.cli import _checks, _inputs
from pyhyperopt.cli._paths import output_paths

WRITERS = {"csv": "to_csv", "md": "to_markdown", "tex": "to_latex"}


def _problems(arguments: Namespace) -> dict[str, Any]:
    problems = {given: _checks.function(given) for given in arguments.function or ()}
    stems = [Path(path).stem for path in arguments.files]
    for path, stem in zip(arguments.files, stems, strict=True):
        try:
            data = _inputs.read(path, arguments)
            own = {"sample_weight": data.weights, "costs": _inputs.costs(arguments, data)}
        except ValueError as error:
            raise ValueError(f"In {path!r}: {error}") from error
        name = stem if stems.count(stem) == 1 else path
        for note in data.notes:
            print(f"{name}: {note}", file=sys.stderr)
        if own["costs"]:  # by place, since a sparse matrix has no names
            own["costs"] = [own["costs"].get(column, 0) for column in data.columns]
        settings = {key: value for key, value in own.items() if value is not None}
        problems[name] = (data.X, data.y, data.groups, settings)
    return problems


def run(arguments: Namespace) -> int:
    paths = output_paths(arguments)
    problems, testing = _problems(arguments), _inputs.given(arguments, ["test"])
    study = studies.compare(
        _checks.algorithms(arguments),
        problems,
        **_inputs.given(arguments, ("runs", "baseline", "test_size", "max_cost", "out")),
        **_inputs.search_settings(arguments),
    )
    if table := paths.get("output"):
        getattr(study, WRITERS[table.suffix[1:].lower()])(table, **testing)
    if "report" in paths:
        study.report(paths["report"], **testing)
    print(study)
    return 1 if len(study.failures) else 0
