"""Mistakes that can be named before pandas and scikit-learn are loaded."""

import math
import os
from argparse import Namespace
from typing import Any

from pyhyperopt._util.formats import FORMATS
from pyhyperopt.cli._parser import NAMES
from pyhyperopt.cli._paths import input_files, output_paths

COUNTS = ("n_neighbors", "min_features", "max_features", "n_agents", "max_evals", "max_iter")
NOT_NEGATIVE = ("max_time", "max_cost", "header_row", "seed")
SHARES = ("penalty", "test_size")
OF_FILES = {"format": tuple(FORMATS), "decimal": (".", ","), "date_order": ("dmy", "mdy")}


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


def _check_sources(arguments: Namespace) -> None:
    if arguments.command == "compare":
        if not (arguments.files or arguments.function):
            raise ValueError("Give a FILE, or a test function, as in --function rastrigin:10.")
    elif arguments.file is None and arguments.target is not None:
        raise ValueError("--target needs a file: pyhyperopt select FILE --target COLUMN")
    elif arguments.file is not None and arguments.example:
        raise ValueError("Give a FILE or --example, not both.")
    if arguments.max_cost is not None and not (arguments.cost or arguments.costs):
        raise ValueError("--max-cost needs --cost COLUMN=AMOUNT or --costs FILE.")


def check(arguments: Namespace) -> None:
    _check_sources(arguments)
    for path in input_files(arguments):
        os.stat(os.path.expanduser(path))
    output_paths(arguments)

    from pyhyperopt._search.registry import resolve
    from pyhyperopt._util import checks

    for flag, value in vars(arguments).items():
        if value is None:
            continue
        if names := NAMES.get(flag) or OF_FILES.get(flag):
            checks.one_of(flag, value, names)
        elif flag in (*COUNTS, "runs", "repeats"):
            checks.whole(flag, value)
        elif flag in NOT_NEGATIVE + SHARES:
            checks.real(flag, value, 0, 1 if flag in SHARES else math.inf)
    for name in algorithms(arguments):
        resolve(name)
    for given in getattr(arguments, "function", None) or ():
        function(given)
