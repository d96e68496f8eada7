"""`pyhyperopt select`."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from pyhyperopt import fs
from pyhyperopt._io.readers import Dataset
from pyhyperopt._io.readers.request import find
from pyhyperopt.cli import _inputs, _reduced
from pyhyperopt.cli._outcome import Outcome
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
        if arguments.example:
            raise ValueError("Give a FILE or --example, not both.")
        return Path(arguments.file).name, _inputs.read(arguments.file, arguments, carried)
    if arguments.target is not None:
        raise ValueError("--target needs a file: pyhyperopt select FILE --target COLUMN")
    example = arguments.example or EXAMPLES[0]
    return f"{example} (from scikit-learn)", _inputs.read_example(example, arguments, carried)


def run(arguments: Namespace) -> int:
    prints_json = arguments.json == "-"
    paths = output_paths(arguments)
    source, data = _read(arguments, arguments.carry or [])
    carried = [find("carry", name, data.all_columns) for name in arguments.carry or ()]
    if "output" in paths:
        _reduced.check(paths["output"], data)

    settings = _inputs.search_settings(arguments) | {"algo": arguments.algo, "groups": data.groups}
    if arguments.keep:
        kept = (find("keep", name, data.columns, "feature") for name in arguments.keep)
        settings["keep"] = list(map(data.columns.index, kept))
    assessment = None
    if arguments.outer_cv != 0:
        usual = (
            OUTER_FOLDS if data.groups is None else min(OUTER_FOLDS, max(2, data.groups.nunique()))
        )
        assessment = fs.assess(data.X, data.y, arguments.outer_cv or usual, **settings)
        folds = [_named(each, data.columns) for each in assessment.selections]
        assessment = replace(assessment, selections=folds)
    selection = _named(fs.select(data.X, data.y, **settings), data.columns)

    outcome = Outcome(source, data, selection, assessment)
    try:
        print(outcome.as_json() if prints_json else outcome.as_text(), flush=True)
    finally:  # a closed pipe must not cost the files
        if "json" in paths:
            paths["json"].write_text(outcome.as_json() + "\n", "utf-8")
        if "output" in paths:
            _reduced.write(paths["output"], data, selection.names, carried)
        if "report" in paths:
            paths["report"].write_text(outcome.as_html(), "utf-8", "replace")
    return 0
