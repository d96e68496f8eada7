"""Files that declare their types: Parquet, and matrices with vectors beside them."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._io.readers.contents import Contents, column_names, transposed
from pyhyperopt._io.readers.request import Request, find, parsing, tidy

USUAL_MATRICES = ("x", "data", "fea", "features")
USUAL_TARGETS = ("y", "target", "label", "labels", "gnd", "class")
USUAL_NAMES = ("feature_names", "columns", "names")


def _contents(matrix: Any, names: list[str], vectors: dict[str, Any], usual: Any) -> Contents:
    rows = pd.RangeIndex(1, matrix.shape[0] + 1)
    table, aside = pd.DataFrame(vectors, rows), dict.fromkeys(vectors, "")
    if isinstance(matrix, np.ndarray):
        table = pd.concat([pd.DataFrame(matrix, rows, names, copy=False), table], axis=1)
        return Contents(table, usual, aside=aside)
    return Contents(table, usual, aside=aside, sparse=matrix.tocsr(), sparse_names=names)


def _usual(names: list[str], usual: tuple[str, ...]) -> str | None:
    named = [name for name in names if name.lower() in usual] or names
    return named[0] if len(named) == 1 else None


def _vector(array: Any) -> Any:
    values = (array if isinstance(array, np.ndarray) else array.toarray()).ravel()
    if values.dtype.kind == "O":  # a MATLAB cell array
        return np.array([tidy("".join(map(str, np.ravel(cell)))) or None for cell in values])
    return np.char.strip(values.astype(str)) if values.dtype.kind in "SU" else values


def _from_variables(variables: dict[str, Any], first: int, request: Request) -> Contents:
    """Columns without names count from `first`."""
    variables = {
        name: each if each.dtype.isnative else each.astype(each.dtype.newbyteorder("="))
        for name, each in variables.items()
    }
    shapes = ", ".join(f"{name!r} {array.shape}" for name, array in variables.items()) or "nothing"
    matrices = [
        name
        for name, array in variables.items()
        if array.ndim == 2 and min(array.shape) > 1 and array.dtype.kind in "fiub"
    ]
    if not matrices:
        raise ValueError(f"The file has no 2-D matrix of numbers. It holds {shapes}.")
    if (chosen := request.matrix or _usual(matrices, USUAL_MATRICES)) is None:
        raise ValueError(f"The file holds {shapes}. Name the features: matrix={matrices[0]!r}.")
    matrix = variables[find("matrix", chosen, matrices, "matrix")]
    n_rows, n_columns = (matrix := matrix.T if request.transpose else matrix).shape

    def vectors_of(length: int) -> dict[str, Any]:
        fitting = ((length,), (length, 1), (1, length))
        return {name: _vector(each) for name, each in variables.items() if each.shape in fitting}

    headings = [each for name, each in vectors_of(n_columns).items() if name in USUAL_NAMES]
    header = headings[0] if headings else (f"x{first + place}" for place in range(n_columns))
    names = column_names(dict(enumerate(map(tidy, header))), request)
    vectors = {name: each for name, each in vectors_of(n_rows).items() if name not in names}
    for name in variables.keys() - vectors.keys() if request.labels is None else ():
        if name == request.target or (not request.target and name.lower() in USUAL_TARGETS):
            raise ValueError(
                f"{name!r} does not have one value for each row of {chosen!r}: the file holds "
                f"{shapes}. Pass transpose=True if the samples are the columns."
            )
    free = [name for name in vectors if name not in (request.group, request.sample_weight)]
    return _contents(matrix, names, vectors, _usual(free, USUAL_TARGETS))


def read_mat(content: bytes, request: Request) -> Contents:
    if content.startswith(b"MATLAB 7.3"):
        with parsing("MAT 7.3", "mat"):
            import pymatreader

            found = pymatreader.read_mat(request.path)
            found = {k: np.array(v) if isinstance(v, list) else v for k, v in found.items()}
    else:
        from scipy.io import loadmat

        with parsing("MAT"):
            found = loadmat(io.BytesIO(content))
    arrays = {name: each for name, each in found.items() if hasattr(each, "dtype")}
    return _from_variables({k: v for k, v in arrays.items() if k[:2] != "__"}, 1, request)


def read_npz(content: bytes, request: Request) -> Contents:
    with parsing("NPZ (of plain numbers or text: pickled objects are never loaded)"):
        archive = np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False)
        variables = {name: np.asarray(array) for name, array in archive.items()}
    return _from_variables(variables, 0, request)


def _whole(y: np.ndarray) -> np.ndarray:
    return y.astype(np.int64) if (np.abs(y) < 2**53).all() and (y % 1 == 0).all() else y


def read_libsvm(content: bytes, request: Request) -> Contents:
    from sklearn.datasets import load_svmlight_file

    from pyhyperopt._data.table import MAX_FEATURES

    stream = io.BytesIO(request.utf8(content))
    with parsing("LibSVM"):
        matrix, y, queries = load_svmlight_file(stream, zero_based=True, query_id=True)
    if (last := matrix.shape[1] - 1) >= MAX_FEATURES:
        raise ValueError(f"The file has {last:,} columns, over the limit of {MAX_FEATURES:,}.")
    first = 0 if (matrix.indices == 0).any() else 1
    vectors = {"label": _whole(y)} | ({"qid": queries} if len(queries) == len(y) else {})
    return _contents(matrix[:, first:], list(map(str, range(first, last + 1))), vectors, "label")


def read_libopf(content: bytes, request: Request) -> Contents:
    """The counts of rows, classes and features; then each row's id, label and features."""
    with parsing("LibOPF text"):
        numbers = np.array(request.utf8(content).split(), float)
        n_rows, _, n_columns = map(int, numbers[:3])
    if min(n_rows, n_columns) < 1 or len(numbers) - 3 != n_rows * (n_columns + 2):
        raise ValueError(f"The LibOPF file lacks its {n_rows} rows of {n_columns} features.")
    rows, names = numbers[3:].reshape(n_rows, -1), [f"x{at + 1}" for at in range(n_columns)]
    vectors = {"id": _whole(rows[:, 0]), "label": _whole(rows[:, 1])}
    return _contents(rows[:, 2:], names, vectors, "label")


def read_parquet(content: bytes, request: Request) -> Contents:
    with parsing("Parquet", "parquet"):
        from pyarrow import BufferReader, parquet

        table = parquet.read_table(BufferReader(content)).to_pandas(date_as_object=False)
    n_index = 0 if isinstance(table.index, pd.RangeIndex) else table.index.nlevels
    table = table.reset_index(drop=not n_index, allow_duplicates=True)
    names = column_names(dict(enumerate(map(tidy, table.columns))), request)
    table = table.set_axis(names, axis=1).set_axis(range(1, len(table) + 1))
    contents = Contents(table, aside=dict.fromkeys(names[:n_index], "it only labels the rows"))
    return transposed(contents, request) if request.transpose else contents
