"""`pyhyperopt select`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyhyperopt import fs
from pyhyperopt._io.atomic import write_atomically
from pyhyperopt._io.readers import Dataset
from pyhyperopt._io.readers.request import find
from pyhyperopt.cli import _inputs, _reduced
from pyhyperopt.cli._parser import EXAMPLES
from pyhyperopt.cli._paths import output_paths

OUTER_FOLDS = 5


def _named(selection: fs.Selection, names: list[str]) -> fs.Selection:
    """A sparse matrix does not carry the file's names through a search."""
    name_of = dict(zip(selection.columns, names, strict=True))
    return replace(
        selection,
        columns=names,
        left_out={name_of[name]: why for name, why in selection.left_out.items()},
        filled=[name_of[name] for name in selection.filled],
    )


def _read(arguments: Namespace, carried: list[str]) -> tuple[str, Dataset]:
    if arguments.file is not None:
        return Path(arguments.file).name, _inputs.read(arguments.file, arguments, carried)
    example = arguments.example or EXAMPLES[0]
    return f"{example} (from scikit-learn)", _inputs.read_example(example, arguments, carried)


def _settings(arguments: Namespace, data: Dataset) -> dict[str, Any]:
    """Columns go by their places, since a sparse matrix has no names."""
    kept = [find("keep", name, data.columns, "feature") for name in arguments.keep or ()]
    costs = _inputs.costs(arguments, data)
    return _inputs.search_settings(arguments) | {
        "algo": arguments.algo,
        "groups": data.groups,
        "sample_weight": data.weights,
        "keep": list(map(data.columns.index, kept)) or None,
        "costs": costs and [costs.get(name, 0) for name in data.columns],
        "max_cost": arguments.max_cost,
    }


def _choose(arguments: Namespace, data: Dataset) -> tuple[fs.Selection, fs.Assessment | None]:
    settings, held_out = _settings(arguments, data), _inputs.given(arguments, ("model", "repeats"))
    if arguments.outer_cv == 0:
        return _named(fs.select(data.X, data.y, **settings), data.columns), None
    usual = OUTER_FOLDS if data.groups is None else min(OUTER_FOLDS, max(2, data.groups.nunique()))
    check = fs.assess(data.X, data.y, arguments.outer_cv or usual, **held_out, **settings)
    panel, *folds = (_named(each, data.columns) for each in (check.selection, *check.selections))
    return panel, replace(check, selection=panel, selections=folds)


def run(arguments: Namespace) -> int:
    if arguments.outer_cv == 0 and _inputs.given(arguments, ("model", "repeats")):
        raise ValueError("--model and --repeats are for the held-out score. Drop --outer-cv 0.")
    paths = output_paths(arguments)
    source, data = _read(arguments, arguments.carry or [])
    carried = [find("carry", name, data.all_columns) for name in arguments.carry or ()]
    if "output" in paths:
        _reduced.check(paths["output"], data)

    from pyhyperopt.cli._outcome import Outcome

    outcome = Outcome(source, data, *_choose(arguments, data))
    try:
        print(outcome.as_json() if arguments.json == "-" else outcome.as_text(), flush=True)
    finally:  # a closed pipe must not cost the files
        if "output" in paths:
            _reduced.write(paths["output"], data, outcome.selection.names, carried)
        if "json" in paths:
            write_atomically(paths["json"], f"{outcome.as_json()}\n".encode())
        if "report" in paths:
            outcome.report(paths["report"])
    return 0
