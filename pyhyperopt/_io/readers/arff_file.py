"""Weka's ARFF files, dense or sparse."""

from __future__ import annotations

import re

import pandas as pd

from pyhyperopt._io.readers.cells import Column
from pyhyperopt._io.readers.dataset import Dataset, Roles, assemble, column_names
from pyhyperopt._io.readers.request import Request, parsing, tidy

DECLARATION = r"""(?im)^\s*?(@attribute)[ \t]+('.*?'|".*?"|\S+)[ \t]+"""


def read_arff(content: bytes, request: Request) -> Dataset:
    import arff

    text = request.text(content).read()
    # The library would cut an "integer" such as 1.5 down to 1, and it knows no dates.
    text = re.sub(DECLARATION + r"integer\b.*", r"\1 \2 numeric", text)
    text = re.sub(DECLARATION + r"date\b.*", r"\1 \2 string", text)
    with parsing("ARFF"):
        parsed = arff.loads(text)
    if not parsed["data"]:
        raise ValueError("The file has no rows of data.")
    header, kinds = zip(*parsed["attributes"], strict=True)
    names = column_names(dict(enumerate(map(tidy, header))), request)
    roles = Roles(names, request, usual_target=names[-1])
    cells = pd.DataFrame(parsed["data"], range(1, len(parsed["data"]) + 1), names, dtype=object)
    kind_of, labels = dict(zip(names, kinds, strict=True)), roles.labels

    def read(name: str) -> pd.Series:
        if isinstance(kind_of[name], list) or name in labels:
            return cells[name].mask(cells[name].isin(request.missing)).astype("category")
        if kind_of[name] == "STRING":
            return Column(cells[name], request).read(".")
        return cells[name].astype(float)

    table = pd.DataFrame({name: read(name) for name in roles.used})
    return assemble(table, roles, request, lambda wanted: cells[wanted])
