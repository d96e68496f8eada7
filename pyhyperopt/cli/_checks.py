"""Mistakes that can be named before pandas and scikit-learn are loaded."""

from __future__ import annotations

import os
from argparse import Namespace
from typing import Any

from pyhyperopt._util.formats import FORMATS
from pyhyperopt.cli._parser import NAMES
from pyhyperopt.cli._paths import input_files, output_paths


def algorithms(arguments: Namespace) -> list[str]:
    if arguments.command == "select":
        return [] if arguments.algo is None else [arguments.algo]
    return [name.strip() for names in arguments.algo for name in names.split(",")]


def function(given: str) -> Any:
    from pyhyperopt import functions
    from pyhyperopt._util import checks

    name, _, dimensions = given.partition(":")
    known = {each.__name__: each for each in functions.ALL}
    make = known[checks.one_of("function", name, known)]
    if not dimensions.isdigit():
        raise ValueError(f"function={given!r} needs its dimensions, as in {name}:10.")
    return make(int(dimensions))


def check(arguments: Namespace) -> None:
    for path in input_files(arguments):
        os.stat(os.path.expanduser(path))
    output_paths(arguments)

    from pyhyperopt._search.registry import resolve
    from pyhyperopt._util import checks

    for flag, names in (NAMES | {"format": tuple(FORMATS)}).items():
        if (name := getattr(arguments, flag, None)) is not None:
            checks.one_of(flag, name, names)
    for name in algorithms(arguments):
        resolve(name)
    for given in getattr(arguments, "function", None) or ():
        function(given)
