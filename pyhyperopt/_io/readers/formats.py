"""From a file's name to its reader."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
from pathlib import PurePath
from zipfile import ZipFile

from pyhyperopt._io.readers import arrays
from pyhyperopt._io.readers.arff_file import read_arff
from pyhyperopt._io.readers.contents import Contents
from pyhyperopt._io.readers.csv_file import read_csv
from pyhyperopt._io.readers.excel_file import read_excel
from pyhyperopt._io.readers.request import Request, parsing
from pyhyperopt._util import checks
from pyhyperopt._util.formats import FORMATS, NAMES

READERS = {
    "csv": read_csv,
    "xlsx": read_excel,
    "parquet": arrays.read_parquet,
    "arff": read_arff,
    "mat": arrays.read_mat,
    "npz": arrays.read_npz,
    "libsvm": arrays.read_libsvm,
    "libopf": arrays.read_libopf,
}
UNPACKERS = {".gz": gzip.decompress, ".bz2": bz2.decompress, ".xz": lzma.decompress}
ONLY_FOR = {
    "sheet": ["xlsx"],
    "matrix": ["mat", "npz"],
    "skip_rows": ["csv", "xlsx"],
    "transpose": ["csv", "xlsx", "parquet", "mat", "npz"],
}
OPENINGS = {
    "npz": rb"PK\x03\x04(?s:.{26})\w+\.npy",
    "xlsx": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "mat": rb"MATLAB \d\.\d MAT",
    "arff": rb"(?i)(?:\s|%.*\n)*@relation\s",
    "libsvm": rb"(?:#.*\n)*[-+.\de]+(?:[ \t]+(?:qid|\d+):[-+.\de]+)+[ \t]*[#\r\n]",
    "libopf": rb"\d+ \d+ \d+ *\r?\n\d+ \d+(?: \S+){2}",
}


def _unpacked(content: bytes, name: PurePath) -> tuple[bytes, PurePath]:
    if (ending := name.suffix.lower()) not in (*UNPACKERS, ".zip"):
        return content, name
    with parsing(ending[1:]):
        if ending in UNPACKERS:
            return UNPACKERS[ending](content), name.with_suffix("")
        archive = ZipFile(io.BytesIO(content))
        files = [each for each in archive.namelist() if not re.search("^__MACOSX|/$", each)]
        if len(files) == 1:
            return archive.read(files[0]), PurePath(files[0])
    raise ValueError(f"{name.name!r} holds {len(files)} files. Unpack it, and name one of them.")


def _format_of(content: bytes, name: PurePath) -> str:
    named = FORMATS.get(name.suffix[1:].lower())
    shown = next((each for each, start in OPENINGS.items() if re.match(start, content)), None)
    if named is None or (named == "csv" and shown):
        raise ValueError(
            f"The name {name.name!r} does not show the file's format ({', '.join(NAMES)}). "
            f"Name it, as in format={shown or 'csv'!r}."
        )
    return named


def load(request: Request) -> Contents:
    if request.path.is_dir():
        raise ValueError(f"{str(request.path)!r} is a folder. Name a file in it.")
    content, name = _unpacked(request.path.read_bytes(), request.path)
    if not content:
        raise ValueError(f"{name.name!r} is empty.")
    format = FORMATS[checks.one_of("format", request.format or _format_of(content, name), FORMATS)]
    for argument, formats in ONLY_FOR.items():
        if getattr(request, argument) and format not in formats:
            raise ValueError(
                f"{argument}= is for {' and '.join(formats)} files, not {format}. Drop it."
            )
    return READERS[format](content, request)
