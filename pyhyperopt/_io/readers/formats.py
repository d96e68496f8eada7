"""From a file's name to its contents, and to the labels in a second file."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any
from zipfile import ZipFile

import pandas as pd

from pyhyperopt._io.readers import arff_file, arrays, sheets
from pyhyperopt._io.readers.cells import is_number
from pyhyperopt._io.readers.request import Contents, Request, column_names, parsing, tidy
from pyhyperopt._util import checks
from pyhyperopt._util.formats import FORMATS, NAMES

READERS = {  # each with how its files begin
    "npz": (arrays.read_npz, rb"PK\x03\x04(?s:.{26})\w+\.npy"),
    "xlsx": (sheets.read_excel, rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "parquet": (arrays.read_parquet, rb"PAR1\x15"),
    "mat": (arrays.read_mat, rb"MATLAB \d\.\d MAT"),
    "arff": (arff_file.read_arff, rb"(?i)(?:\s|%.*\n)*@relation\s"),
    "libsvm": (arrays.read_libsvm, rb"(#.*\n)*[-+.\de]+([ \t]+(qid|\d+):[-+.\de]+)+[ \t]*[#\r\n]"),
    "libopf": (arrays.read_libopf, rb"\d+ \d+ \d+ *\r?\n\d+ \d+(?: \S+){2}"),
    "csv": (sheets.read_csv, rb""),
}
PACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "compression.zstd"}
TABLES, MATRICES = ["csv", "xlsx", "parquet"], ["mat", "npz"]
ONLY_FOR = {"sheet": ["xlsx"], "matrix": MATRICES, "skip_rows": ["csv", "xlsx"]}


def _unpacked(content: bytes, name: PurePath) -> tuple[bytes, PurePath]:
    with parsing((ending := name.suffix.lower())[1:]):
        if ending in PACKERS:
            return import_module(PACKERS[ending]).decompress(content), name.with_suffix("")
        if ending != ".zip":
            return content, name
        archive = ZipFile(io.BytesIO(content))
        files = [each for each in archive.namelist() if not re.search("^__MACOSX|/$", each)]
        if len(files) == 1:
            return archive.read(files[0]), PurePath(files[0])
    raise ValueError(f"{name.name!r} holds {len(files)} files. Unpack it, and name one of them.")


def _transposed(contents: Contents, request: Request) -> Contents:
    """The first column gives the names, unless it holds data, and the header becomes "sample"."""
    first, ignored = contents.table.iloc[:, 0], list(map(tidy, request.ignore))
    numbered = first.dtype.kind in "iu" and first.is_unique and request.header_row != 0
    named = numbered or first.dtype.kind not in "fiu" or first.name in contents.aside
    samples = pd.Series(contents.names, range(1, len(contents.names) + 1), object)
    request.ignore = [name for name in ignored if name not in contents.names]
    samples = samples[~samples.isin([*ignored, first.name] if named else ignored)]
    header = map(tidy, first.tolist()) if named else [""] * len(first)
    *names, samples.name = column_names(dict(enumerate([*header, "sample"])), request)

    def turned(source: Callable[[list[str]], pd.DataFrame]) -> pd.DataFrame:
        cells = source(samples.tolist()).to_numpy().T
        return pd.concat([samples, pd.DataFrame(cells, samples.index, names, cells.dtype)], axis=1)

    turned_over = replace(contents, table=turned(contents.columns), aside={str(samples.name): ""})
    return replace(turned_over, written=lambda wanted: turned(contents.as_written)[wanted])


def load(request: Request) -> Contents:
    content, name = _unpacked(request.path.read_bytes(), request.path)
    if not content:
        raise ValueError(f"{name.name!r} is empty.")
    named = FORMATS.get(name.suffix[1:].lower())
    shown = next(each for each, (_, start) in READERS.items() if re.match(start, content))
    if not request.format and (named is None or named == "csv" != shown):
        cause = f"The name {name.name!r} does not show the file's format ({', '.join(NAMES)})."
        raise ValueError(f"{cause} Name it, as in format={shown!r}.")
    format = FORMATS[checks.one_of("format", request.format or named, FORMATS)]
    for argument, formats in (ONLY_FOR | {"transpose": TABLES + MATRICES}).items():
        if getattr(request, argument) and format not in formats:
            raise ValueError(f"{argument}= is for {', '.join(formats)} files, not {format}.")
    contents = READERS[format][0](content, request)
    return _transposed(contents, request) if request.transpose and format in TABLES else contents


def load_beside(path: Any, encoding: str, lacks_header: Callable[[Contents], bool]) -> Contents:
    try:
        found = load(request := Request(path, encoding=encoding, beside=True))
        return load(replace(request, header_row=0)) if lacks_header(found) else found
    except ValueError as error:  # the arguments that it goes on to name are the first file's
        raise ValueError(f"In {str(path)!r}: {str(error).split('. ')[0].rstrip('.')}.") from error


def _texts(contents: Contents, names: list[str]) -> pd.DataFrame:
    return contents.as_written(names).astype(object).map(tidy)


def with_labels(main: Contents, request: Request) -> Contents:
    """Rows are paired by a column of both files, by the names in the first, or else by order."""
    samples, file = _texts(main, [own := main.names[0]])[own], Path(request.labels).name

    def lacks_header(side: Contents) -> bool:
        if len(side.names) > 1:
            return bool(samples.isin(side.names).any()) and own not in side.names
        return is_number(name := side.names[0]) or name in _texts(side, [name]).to_numpy()

    texts = _texts(side := load_beside(request.labels, request.encoding, lacks_header), side.names)
    taken = (request.target, request.sample_weight) if len(side.names) > 1 else side.names
    keys = [name for name in texts if name not in taken and 2 * texts[name].nunique() > len(texts)]
    # An unnamed index only counts each file's rows, so any other column goes first.
    if shared := sorted((name for name in keys if name in main.names), key=side.aside.__contains__):
        own, keys, samples = shared[0], shared[:1], _texts(main, shared[:1])[shared[0]]
    worded = own in main.aside or pd.api.types.is_string_dtype(main.columns([own])[own].dtype)
    headed = (worded or main.written) and request.header_row != 0
    if keys and (shared or headed or samples.isin(texts[keys[0]]).all()):
        key = max(keys, key=lambda name: samples.isin(texts[name]).sum())
        texts = texts[texts[key].isin(samples) & (texts[key] != "")].drop_duplicates()
        if texts.empty or not (shared or worded or len(texts) == len(samples)):
            cause = f"{file!r} does not name the samples, such as {samples.iloc[0]!r}."
            raise ValueError(f"{cause} Give the column of names the same heading in both files.")
        if (twice := texts[key].duplicated()).any():
            raise ValueError(f"{file!r} names {texts[key][twice].iloc[0]!r} twice. Keep one row.")
        texts = texts.set_index(key).reindex(samples)
        main.aside.setdefault(own, "it pairs the rows with their labels")
    elif len(texts) == len(samples):
        request.notes.append(f"Paired the rows with those of {file!r} by their order.")
    else:
        raise ValueError(f"{file!r} has {len(texts):,} labels for {len(samples):,} rows.")
    texts = texts.drop(columns=list(side.aside), errors="ignore").set_axis(main.table.index)
    names = column_names(dict(enumerate([*main.names, *texts])), request)[len(main.names) :]
    texts = texts.set_axis(names, axis=1).where(texts.to_numpy() != "")

    def written(wanted: list[str]) -> pd.DataFrame:
        cells = main.as_written([name for name in wanted if name not in names])
        return pd.concat([cells, texts], axis=1)[wanted]

    aside = main.aside | dict.fromkeys(names, f"it is in {file!r}")
    table, target = pd.concat([main.table, texts], axis=1), names[0] if len(names) == 1 else None
    return replace(main, table=table, target=target, aside=aside, written=written)
