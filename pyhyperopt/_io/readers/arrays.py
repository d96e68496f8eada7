"""Files that declare their types: Parquet, and matrices with vectors beside them."""

import io
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from pyhyperopt._data.table import MAX_FEATURES
from pyhyperopt._io.readers.request import Contents, Request, column_names, find, parsing, tidy

USUAL_MATRICES = ("x", "data", "fea", "features")
USUAL_TARGETS = ("y", "target", "label", "labels", "gnd", "class")
USUAL_NAMES = ("feature_names", "columns", "names")
FOR_MAT_73 = "In MATLAB, save it with '-v7', or on Python 3.14 run: pip install 'pyhyperopt[mat]'"


def _contents(matrix: Any, names: list[str], vectors: dict[str, Any], usual: Any) -> Contents:
    table, aside = pd.DataFrame(vectors, range(1, matrix.shape[0] + 1)), dict.fromkeys(vectors, "")
    if not isinstance(matrix, np.ndarray):
        return Contents(table, usual, aside=aside, sparse=matrix.tocsr(), sparse_names=names)
    features = pd.DataFrame(matrix, table.index, names, copy=False)
    return Contents(pd.concat([features, table], axis=1), usual, aside=aside)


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
    variables = {k: v.astype(v.dtype.newbyteorder("="), copy=False) for k, v in variables.items()}
    shapes = ", ".join(f"{name!r} {array.shape}" for name, array in variables.items()) or "nothing"
    numeric = {name: each.shape for name, each in variables.items() if each.dtype.kind in "fiub"}
    if not (matrices := [name for name, e in numeric.items() if len(e) == 2 and min(e) > 1]):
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
            cause = f"{name!r} has no value for each row of {chosen!r}: the file holds {shapes}."
            raise ValueError(f"{cause} Pass transpose=True if the samples are the columns.")
    free = [name for name in vectors if name not in (request.group, request.sample_weight)]
    return _contents(matrix, names, vectors, _usual(free, USUAL_TARGETS))


def read_mat(content: bytes, request: Request) -> Contents:
    with parsing("MAT 7.3" if (new := content.startswith(b"MATLAB 7.3")) else "MAT", FOR_MAT_73):
        library = import_module("pymatreader" if new else "scipy.io")
        found = library.read_mat(request.path) if new else library.loadmat(io.BytesIO(content))
        found = {k: np.array(v) if isinstance(v, list) else v for k, v in found.items()}
    arrays = {k: v for k, v in found.items() if hasattr(v, "dtype") and not k.startswith("__")}
    return _from_variables(arrays, 1, request)


def read_npz(content: bytes, request: Request) -> Contents:
    with parsing("NPZ (of plain numbers or text: pickled objects are never loaded)"):
        archive = np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False)
        variables = {name: np.asarray(array) for name, array in archive.items()}
    return _from_variables(variables, 0, request)


def _whole(y: np.ndarray) -> np.ndarray:
    return y.astype(np.int64) if (np.abs(y) < 2**53).all() and (y % 1 == 0).all() else y


def read_libsvm(content: bytes, request: Request) -> Contents:
    from sklearn.datasets import load_svmlight_file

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
    with parsing("Parquet", "Run: pip install 'pyhyperopt[parquet]'"):
        table = pd.read_parquet(io.BytesIO(content), to_pandas_kwargs={"date_as_object": False})
    n_index = 0 if isinstance(table.index, pd.RangeIndex) else table.index.nlevels
    table = table.reset_index(drop=not n_index, allow_duplicates=True)
    names = column_names(dict(enumerate(map(tidy, table.columns))), request)
    table = table.set_axis(names, axis=1).set_axis(range(1, len(table) + 1))
    return Contents(table, aside=dict.fromkeys(names[:n_index], "it only labels the rows"))
