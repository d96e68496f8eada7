"""Weka's ARFF files, dense or sparse, and KEEL's. Their rows are made plain CSV for pandas."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
import scipy

from pyhyperopt._io.readers.cells import with_centuries
from pyhyperopt._io.readers.request import Contents, Request, column_names, find, parsing, tidy

QUOTED_OR_COMMENT = re.compile(
    r"""'(?<![^\s,{]')(?:[^'\\\n]|\\.)*'|"(?<![^\s,{]")(?:[^"\\\n]|\\.)*"|%(?<![^\s,}'"]%).*"""
)
ATTRIBUTE = re.compile(r"(?im)^\s*@attribute\s+([^\s{]++)\s*(\{[^}]*\}|[a-z]+)(.*)")
WEIGHT = re.compile(r"(.*?[^\s,])[\s,]*\{\s*(\d*\.?\d+(?:[eE][-+]?\d+)?)\s*\}")
NUMERIC, GAPS = ("numeric", "real", "integer"), ["", "?", "<null>"]
JAVA = "yyyy=Y yy=y y=Y MMMM=B MMM=b M=m d=d H=H h=I m=M s=S S=f a=p Z=z X=z z=Z EEEE=A E=a D=j"
FIELDS = dict(pair.split("=") for pair in JAVA.split())


def _dates(cells: pd.Series, pattern: str, request: Request) -> pd.Series:
    runs = re.compile(r"([a-zA-Z])\1*|'([^']+)'")  # of one letter, or quoted
    layout = runs.sub(lambda m: m[2] or "%" + FIELDS.get(m[0], FIELDS.get(m[1], m[1])), pattern)
    moments = pd.to_datetime(cells, format=layout, errors="coerce", utc=True).dt.tz_localize(None)
    return with_centuries(moments, request).reindex(cells.index) if "%y" in layout else moments


def _dense(lines: list[str], kinds: list[str]) -> pd.DataFrame:
    for row, line in enumerate(lines):
        if line.count(",") != (width := len(kinds)) - 1:  # a last comma, or spaces between values
            cells = line.rstrip(",").split(",")
            cells = cells if len(cells) == width else line.replace(",", " ").split()
            if len(cells) != width:
                raise ValueError(f"Row {row + 1} of the data has {len(cells)} values, not {width}.")
            lines[row] = ",".join(cells)
    texts = {place: object for place, kind in enumerate(kinds) if kind not in NUMERIC}
    return pd.read_csv(
        io.BytesIO("\n".join(lines).encode()), names=range(len(kinds)), dtype=texts, quoting=3,
        skipinitialspace=True, keep_default_na=False, na_values=GAPS, low_memory=False,
    )  # fmt: skip


@parsing("sparse ARFF")
def _sparse(lines: list[str], omitted: dict[int, Any], width: int) -> tuple[Any, pd.DataFrame]:
    """A matrix of all places, and a frame of those in `omitted`, which are not numbers."""
    cells = [line[1 : line.index("}")].replace(",", " ").split() for line in lines]
    rows = np.repeat(np.arange(len(lines)), [len(row) // 2 for row in cells])
    places, values = np.array([cell for row in cells for cell in row], object).reshape(-1, 2).T
    values[values == "?"], places = np.nan, places.astype(int)
    table = np.full((len(lines), len(omitted)), np.array(list(omitted.values()), object))
    text = (inside := pd.Index(list(omitted)).get_indexer(places)) >= 0
    table[rows[text], inside[text]] = values[text]
    entries = values[~text].astype(float), (rows[~text], places[~text])
    matrix = scipy.sparse.csr_matrix(entries, (len(lines), width))
    return matrix, pd.DataFrame(table, None, list(omitted), object)


def read_arff(content: bytes, request: Request) -> Contents:
    tokens: dict[str, str] = {}  # stand in for quoted texts, so that the rest splits anywhere
    text = QUOTED_OR_COMMENT.sub(
        lambda match: "" if match[0][0] == "%" else tokens.setdefault(match[0], f"\1{len(tokens)}"),
        request.utf8(content).decode(),
    )
    hidden = {tokens[each]: re.sub(r"\\(\W)", r"\1", each[1:-1]) for each in tokens}
    header, *data = re.split(r"(?im)^[ \t]*@data\b", text, maxsplit=1)
    lines = list(filter(None, map(str.strip, "".join(data).split("\n"))))
    if not ((declared := ATTRIBUTE.findall(header)) and lines):
        raise ValueError("The file has no @attribute or no rows. If it is not ARFF, pass format=.")

    def shown(cell: Any) -> str:
        return tidy(hidden.get(token := str(cell).strip(), token))

    names = column_names({at: shown(each[0]) for at, each in enumerate(declared)}, request)
    kinds = [kind if kind[0] == "{" else kind.lower() for _, kind, _ in declared]
    if "relational" in kinds:
        raise ValueError(f"{names[kinds.index('relational')]!r} is relational. Flatten it first.")
    listed = {at: kind[1:-1] for at, kind in enumerate(kinds) if kind[0] == "{"}
    levels = {at: [*map(shown, s.split("," if "," in s else None))] for at, s in listed.items()}
    weights, contents = pd.Series(np.nan, range(1, len(lines) + 1)), Contents(pd.DataFrame())
    for row, line in enumerate(lines):
        if line[-1] == "}" and (weighted := WEIGHT.fullmatch(line)):
            lines[row], weights.iat[row] = weighted[1], float(weighted[2])
    if lines[0][0] == "{":  # an omitted label is the first level; features of 0 and 1 stay sparse
        ticks = {at for at in levels if levels[at] == ["0", "1"] and at < len(kinds) - 1}
        plain = sorted({at for at, kind in enumerate(kinds) if kind in NUMERIC} | ticks)
        omitted = {at: levels.get(at, [None])[0] for at in sorted({*range(len(kinds))} - {*plain})}
        matrix, table = _sparse(lines, omitted, len(kinds))
        contents.sparse, contents.sparse_names = matrix[:, plain], [names[at] for at in plain]
    else:
        table = _dense(lines, kinds)
    table = table.astype(dict.fromkeys(table.select_dtypes(int), float)).set_axis(weights.index)
    for at in table.select_dtypes(exclude="number"):
        spelt = {each: shown(each) for each in table[at].unique() if tidy(each) not in GAPS}
        cells = table[at].map(spelt).rename(names[at])
        read = cells = cells.mask(cells.isin(request.missing))
        if at in levels:
            read = cells.where(cells.isin(levels[at])).astype("category")
        elif kinds[at] in NUMERIC:
            read = pd.to_numeric(cells, errors="coerce").astype(float)
        elif kinds[at] == "date" and (pattern := shown(declared[at][2])):
            read = _dates(cells, pattern, request)
        for row, cell in cells[read.isna()].dropna().items():
            cause = f"{cell!r:.60} in row {row} of the data does not fit the declaration"
            raise ValueError(f"{cause} of {names[at]!r}. Correct it, or pass missing=.")
        table[at] = read
    contents.table = table.rename(columns=names.__getitem__).copy()  # into fewer blocks
    stated = re.findall(r"(?im)^[ \t]*@(input|output)s?\s+(.+)", header)
    roles = {role.lower(): list(map(shown, given.split(","))) for role, given in stated}
    contents.target = find("@outputs", roles.get("output", names[-1:])[0], names)
    inputs = set(roles.get("input", names))
    contents.aside = {name: "it is not among the @inputs" for name in names if name not in inputs}
    if weights.notna().any():
        contents.table["{weight}"], contents.aside["{weight}"] = weights.fillna(1), ""
        request.sample_weight = request.sample_weight or "{weight}"
        request.notes.append("The rows have weights, which are 1 where the file gives none.")
    return contents
