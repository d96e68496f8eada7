"""From flags to the library's arguments."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from pyhyperopt._io.readers import Dataset, read_table
from pyhyperopt._util.text import listing
from pyhyperopt.cli._parser import READING, SEARCHING

MEANS_NONE = (("scale", "none"), ("max_rows", "all"))


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    values = ((name, getattr(arguments, name)) for name in names)
    return {
        name: None if (name, value) in MEANS_NONE else value
        for name, value in values
        if value is not None and value is not False
    }


def search_settings(arguments: Namespace) -> dict[str, Any]:
    return given(arguments, SEARCHING)


def read(path: str, arguments: Namespace, also_ignore: Iterable[str] = ()) -> Dataset:
    options = given(arguments, READING)
    options["ignore"] = [*(arguments.ignore or ()), *also_ignore]
    data = read_table(path, **options)
    if data.y is None:
        names = data.all_columns
        raise ValueError(
            f"Name the column to predict, as in target={names[-1]!r}. The file has "
            f"{listing(list(map(repr, names)), 12)}."
        )
    return data


def read_example(name: str, arguments: Namespace, also_ignore: Iterable[str]) -> Dataset:
    """Through a file, so that every flag means what it does for the user's own."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from sklearn import datasets

    with TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.csv")
        getattr(datasets, f"load_{name}")(as_frame=True).frame.to_csv(path, index=False)
        return read(str(path), Namespace(**vars(arguments) | {"target": "target"}), also_ignore)
