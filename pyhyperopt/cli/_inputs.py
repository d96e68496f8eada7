"""From flags to the library's arguments."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from pyhyperopt._io.readers import Dataset, cells, read_table
from pyhyperopt._io.readers.cells import amount
from pyhyperopt._io.readers.formats import load_beside
from pyhyperopt._io.readers.request import Request, find
from pyhyperopt._util.text import listing
from pyhyperopt.cli._parser import READING, SEARCHING

MEANS_NONE = (("scale", "none"), ("max_rows", "all"))


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    values = ((name, getattr(arguments, name, None)) for name in names)
    return {
        name: None if (name, value) in MEANS_NONE else value
        for name, value in values
        if value is not None and value is not False
    }


def search_settings(arguments: Namespace) -> dict[str, Any]:
    return given(arguments, SEARCHING)


def read(path: str, arguments: Namespace, also_ignore: Iterable[str] = ()) -> Dataset:
    options = given(arguments, (*READING, "sample_weight"))
    options["ignore"] = [*(arguments.ignore or ()), *also_ignore]
    data = read_table(path, **options)
    if data.y is None:
        names = data.all_columns
        raise ValueError(
            f"Name the column to predict, as in target={names[-1]!r}. The file has "
            f"{listing(list(map(repr, names)), 12)}."
        )
    return data


def costs(arguments: Namespace, data: Dataset) -> dict[str, float] | None:
    """By name, from --costs and then --cost. Columns that are no features drop out."""
    pairs: list[tuple[str, float]] = []
    if arguments.costs is not None:
        encoding = arguments.encoding or "utf-8"
        file = load_beside(arguments.costs, encoding, lambda file: bool(amount(file.names[-1])))
        if len(file.names) != 2:
            raise ValueError(f"costs={arguments.costs!r} must have two columns: name and cost.")
        column = file.table.iloc[:, 1]
        if pd.api.types.is_string_dtype(column.dtype):
            column = pd.Series(cells.read(column, file, Request(arguments.costs)))
        if column.dtype.kind not in "fiu" or column.isna().any():
            raise ValueError(f"costs={arguments.costs!r} needs a number for each name.")
        pairs += zip(file.as_written(file.names[:1]).iloc[:, 0], column.tolist(), strict=True)
        if twice := [
            name for name, count in Counter(name for name, _ in pairs).items() if count > 1
        ]:
            raise ValueError(f"costs={arguments.costs!r} names {twice[0]!r} twice. Keep one row.")
    known, features = dict.fromkeys(data.all_columns), set(data.columns)
    named = {find("cost", name, known): cost for name, cost in [*pairs, *(arguments.cost or ())]}
    return {name: cost for name, cost in named.items() if name in features} or None


def read_example(name: str, arguments: Namespace, also_ignore: Iterable[str]) -> Dataset:
    """Through a file, so that every flag means what it does for the user's own."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from sklearn import datasets

    with TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.csv")
        getattr(datasets, f"load_{name}")(as_frame=True).frame.to_csv(path, index=False)
        return read(str(path), Namespace(**vars(arguments) | {"target": "target"}), also_ignore)
