"""Weka's ARFF files, dense or sparse, and KEEL's. Their rows are made plain CSV for pandas."""

from __future__ import annotations

import io
import re
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers.contents import Contents, column_names
from pyhyperopt._io.readers.dates import centuries
from pyhyperopt._io.readers.request import Request, find, parsing, tidy

QUOTED_OR_COMMENT = re.compile(
    r"""'(?<![^\s,{]')(?:[^'\\\n]|\\.)*'|"(?<![^\s,{]")(?:[^"\\\n]|\\.)*"|%(?<![^\s,}'"]%).*"""
)
ATTRIBUTE = re.compile(r"(?im)^[ \t]*@attribute\s+([^\s{]+)[ \t]*(\{[^}]*\}|[a-z]+)[ \t]*(.*)")
WEIGHT = re.compile(r"(.*?[^\s,])[\s,]*\{\s*([-+.\de]+)\s*\}")
NUMERIC, GAPS = ("numeric", "real", "integer"), ["", "?", "<null>"]
JAVA_FIELDS = (
    "yyyy=Y yy=y y=Y MMMM=B MMM=b M=m d=d H=H h=I m=M s=S S=f a=p Z=z X=z z=Z EEEE=A E=a D=j"
)
FIELDS = dict(pair.split("=") for pair in JAVA_FIELDS.split())


class Quotes(dict[str, str]):
    """Stands a plain token in for each quoted text, so that the rest can be split anywhere."""

    def hide(self, match: re.Match[str]) -> str:
        if match[0][0] == "%":
            return ""
        return self.setdefault(match[0], f"\x01{len(self)}")

    def texts(self) -> dict[str, str]:
        plain = {token: re.sub(r"\\[nrt]", " ", text[1:-1]) for text, token in self.items()}
        return {token: re.sub(r"\\(.)", r"\1", text) for token, text in plain.items()}


def _dates(cells: pd.Series, pattern: str, request: Request) -> pd.Series:
    def field(run: re.Match[str]) -> str:
        return run[2] or "%" + FIELDS.get(run[0], FIELDS.get(run[1], run[1]))

    layout = re.sub(r"([a-zA-Z])\1*|'([^']+)'", field, pattern)
    moments = pd.to_datetime(cells, format=layout, errors="coerce", utc=True).dt.tz_localize(None)
    if "%y" in layout and moments.notna().any():
        full = centuries(set(moments.dropna().dt.year % 100), str(cells.name), request)
        return moments.map(lambda day: day.replace(year=full[day.year % 100]), na_action="ignore")
    return moments


def _dense(lines: list[str], kinds: list[str]) -> pd.DataFrame:
    for row, line in enumerate(lines):
        if line.count(",") != len(kinds) - 1:  # a comma at the end, or spaces between values
            cells = line.rstrip(",").split(",")
            cells = cells if len(cells) == len(kinds) else line.replace(",", " ").split()
            if len(cells) != len(kinds):
                raise ValueError(
                    f"Row {row + 1} of the data has {len(cells)} values, not {len(kinds)}."
                )
            lines[row] = ",".join(cells)
    texts = {place: object for place, kind in enumerate(kinds) if kind not in NUMERIC}
    return pd.read_csv(
        io.BytesIO("\n".join(lines).encode()), names=range(len(kinds)), dtype=texts, quoting=3,
        skipinitialspace=True, keep_default_na=False, na_values=GAPS, low_memory=False,
    ).copy()  # fmt: skip


def _sparse(lines: list[str], omitted: dict[int, Any], width: int) -> tuple[Any, pd.DataFrame]:
    """A matrix of all places, and a frame of those in `omitted`, which are not numbers."""
    from scipy.sparse import csr_matrix

    with parsing("sparse ARFF"):
        cells = [line[1 : line.index("}")].replace(",", " ").split() for line in lines]
        rows = np.repeat(np.arange(len(lines)), [len(row) // 2 for row in cells])
        places = np.array([place for row in cells for place in row[::2]], object).astype(int)
        values = np.array([value for row in cells for value in row[1::2]], object)
        values[values == "?"] = np.nan
        table = np.full((len(lines), len(omitted)), np.array(list(omitted.values()), object))
        text = (inside := pd.Index(list(omitted)).get_indexer(places)) >= 0
        table[rows[text], inside[text]] = values[text]
        entries = values[~text].astype(float), (rows[~text], places[~text])
        return csr_matrix(entries, (len(lines), width)), pd.DataFrame(
            table, None, list(omitted), object
        )


def read_arff(content: bytes, request: Request) -> Contents:
    text = QUOTED_OR_COMMENT.sub((quotes := Quotes()).hide, request.utf8(content).decode())
    header, *data = re.split(r"(?im)^[ \t]*@data\b", text, maxsplit=1)
    lines = list(filter(None, map(str.strip, "".join(data).split("\n"))))
    declared, hidden = ATTRIBUTE.findall(header), quotes.texts()
    if not (declared and lines):
        raise ValueError("The file has no @attribute or no rows. If it is not ARFF, pass format=.")

    def shown(cell: Any) -> str:
        return tidy(hidden.get(token := str(cell).strip(), token))

    names = column_names({at: shown(each[0]) for at, each in enumerate(declared)}, request)
    kinds = [kind if kind[0] == "{" else kind.lower() for _, kind, _ in declared]
    if "relational" in kinds:
        raise ValueError(f"{names[kinds.index('relational')]!r} is relational. Flatten it first.")
    levels = {
        place: list(map(shown, kind[1:-1].split("," if "," in kind else None)))
        for place, kind in enumerate(kinds)
        if kind[0] == "{"
    }
    weights = np.full(len(lines), np.nan)
    for row, line in enumerate(lines):
        if line[-1] == "}" and (weighted := WEIGHT.fullmatch(line)):
            lines[row], weights[row] = weighted[1], pd.to_numeric(weighted[2], errors="coerce")
    contents = Contents(pd.DataFrame(), names[-1])
    if lines[0][0] == "{":
        # An omitted label is the first level. Features of 0 and 1 stay in the matrix.
        plain = [
            at
            for at in range(len(kinds) - 1)
            if kinds[at] in NUMERIC or levels.get(at) == ["0", "1"]
        ]
        plain += [len(kinds) - 1] * (kinds[-1] in NUMERIC)
        omitted = {at: levels.get(at, [None])[0] for at in sorted({*range(len(kinds))} - {*plain})}
        matrix, table = _sparse(lines, omitted, len(kinds))
        contents.sparse, contents.sparse_names = matrix[:, plain], [names[at] for at in plain]
    else:
        table = _dense(lines, kinds)
    table.index, read = range(1, len(lines) + 1), {}
    for place in table.select_dtypes(exclude="number"):
        codes, distinct = pd.factorize(table[place].to_numpy(object))
        texts = [None if str(cell).strip() in GAPS else shown(cell) for cell in distinct]
        texts = [None if text in request.missing else text for text in texts]
        cells = pd.Series(
            np.array([*texts, None], object)[codes], table.index, object, names[place]
        )
        if place in levels:
            read[place] = cells.where(cells.isin(levels[place])).astype("category")
        elif kinds[place] in NUMERIC:
            read[place] = pd.to_numeric(cells, errors="coerce").astype(float)
        elif kinds[place] == "date" and (pattern := shown(declared[place][2])):
            read[place] = _dates(cells, pattern, request)
        else:
            read[place] = cells
        if (lost := read[place].isna() & cells.notna()).any():
            raise ValueError(
                f"{cells[lost.idxmax()]!r:.60} in row {lost.idxmax()} of the data "
                f"does not fit the declaration of {cells.name!r}. Correct it, or pass missing=."
            )
    places = table.columns
    table = pd.concat([table.drop(columns=list(read)), pd.DataFrame(read, table.index)], axis=1)
    contents.table = table[places].set_axis([names[place] for place in places], axis=1)
    roles = {
        role.lower(): [shown(name) for name in listed.split(",")]
        for role, listed in re.findall(r"(?im)^[ \t]*@(input|output)s?\s+(.+)", header)
    }
    contents.target = find("@outputs", roles.get("output", names[-1:])[0], names)
    aside = [name for name in names if name not in roles["input"]] if "input" in roles else []
    contents.aside = dict.fromkeys(aside, "it is not among the @inputs")
    if not np.isnan(weights).all():
        contents.weights = name = "{weight}"
        contents.table[name], contents.aside[name] = np.nan_to_num(weights, nan=1), ""
        request.notes.append("The rows have weights, which are 1 where the file gives none.")
    return contents
