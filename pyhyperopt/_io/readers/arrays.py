"""MAT, NPZ and LibSVM files: a matrix, and vectors with a value for each of its rows."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from pyhyperopt._io.readers.dataset import Dataset, Roles, assemble, column_names
from pyhyperopt._io.readers.request import Request, find, parsing, tidy
from pyhyperopt._search.binary import MAX_FEATURES

USUAL_MATRICES = ("x", "data", "fea", "features")
USUAL_TARGETS = ("y", "target", "label", "labels", "gnd", "class")
USUAL_NAMES = ("feature_names", "columns", "names")


def _dataset(
    matrix: Any, names: list[str], vectors: dict[str, Any], usual: str | None, request: Request
) -> Dataset:
    roles = Roles([*names, *vectors], request, usual)
    roles.features = [name for name in roles.features if name not in vectors]
    rows = pd.RangeIndex(1, matrix.shape[0] + 1)
    place_of = {name: place for place, name in enumerate(names)}

    def written(wanted: list[str]) -> pd.DataFrame:
        inside = [name for name in wanted if name in place_of]
        block = matrix[:, [place_of[name] for name in inside]]
        frame = pd.DataFrame(block.toarray() if issparse(block) else block, rows, inside)
        beside = pd.DataFrame({name: vectors[name] for name in wanted if name in vectors}, rows)
        return pd.concat([frame, beside], axis=1)[wanted]

    if not issparse(matrix) or request.missing or set(roles.labels) & set(roles.features):
        return assemble(written(roles.used), roles, request, written)
    features = matrix[:, [place_of[name] for name in roles.features]]
    return assemble(written(roles.used[len(roles.features) :]), roles, request, written, features)


def _usual(names: list[str], usual: tuple[str, ...]) -> str | None:
    named = [name for name in names if name.lower() in usual] or names
    return named[0] if len(named) == 1 else None


def _vector(array: Any) -> Any:
    values = (array.toarray() if issparse(array) else array).ravel()
    if values.dtype.kind == "O":  # a MATLAB cell array
        return np.array([tidy("".join(map(str, np.ravel(cell)))) or None for cell in values])
    return np.char.strip(values.astype(str)) if values.dtype.kind in "SU" else values


def _from_variables(variables: dict[str, Any], request: Request) -> Dataset:
    shapes = ", ".join(f"{name!r} {array.shape}" for name, array in variables.items()) or "nothing"
    matrices = [
        name
        for name, array in variables.items()
        if array.ndim == 2 and min(array.shape) > 1 and array.dtype.kind in "fiub"
    ]
    if not matrices:
        raise ValueError(f"The file has no 2-D matrix of numbers. It holds {shapes}.")
    chosen = request.matrix or _usual(matrices, USUAL_MATRICES)
    if chosen is None:
        raise ValueError(
            f"The file holds {shapes}. Name the features, as in matrix={matrices[0]!r}."
        )
    matrix = variables[find("matrix", chosen, matrices, "matrix")]
    matrix = matrix.tocsr() if issparse(matrix) else matrix
    n_rows, n_columns = matrix.shape

    def vectors_of(length: int) -> dict[str, Any]:
        fitting = ((length,), (length, 1), (1, length))
        return {name: _vector(each) for name, each in variables.items() if each.shape in fitting}

    headings = [each for name, each in vectors_of(n_columns).items() if name in USUAL_NAMES]
    header = map(tidy, headings[0]) if headings else (f"x{place}" for place in range(n_columns))
    names = column_names(dict(enumerate(header)), request)
    vectors = {name: each for name, each in vectors_of(n_rows).items() if name not in names}
    usual = _usual([name for name in vectors if name != request.group], USUAL_TARGETS)
    for name in [request.target] if request.target else variables:
        meant = request.target or name.lower() in USUAL_TARGETS
        if meant and name in variables and name not in vectors:
            raise ValueError(
                f"{name!r} does not have one value for each row of {chosen!r}: the file holds "
                f"{shapes}. Save the matrix with a row for each sample."
            )
    return _dataset(matrix, names, vectors, usual, request)


def read_mat(content: bytes, request: Request) -> Dataset:
    from scipy.io import loadmat

    if content.startswith(b"MATLAB 7.3"):
        raise ValueError("MAT files of version 7.3 are not read. In MATLAB, save it with -v7.")
    with parsing("MAT"):
        variables = loadmat(io.BytesIO(content))
    arrays = {name: array for name, array in variables.items() if not name.startswith("__")}
    return _from_variables(arrays, request)


def read_npz(content: bytes, request: Request) -> Dataset:
    with parsing("NPZ (of plain numbers or text: pickled objects are never loaded)"):
        archive = np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False)
        variables = {name: np.asarray(array) for name, array in archive.items()}
    return _from_variables(variables, request)


def read_libsvm(content: bytes, request: Request) -> Dataset:
    from sklearn.datasets import load_svmlight_file

    with parsing("LibSVM"):
        matrix, y = load_svmlight_file(io.BytesIO(content), zero_based=True)
    if matrix.shape[1] > MAX_FEATURES:
        raise ValueError(
            f"The file has {matrix.shape[1] - 1:,} columns, over the limit of {MAX_FEATURES:,}."
        )
    first = 0 if (matrix.indices == 0).any() else 1
    names = [str(number) for number in range(first, matrix.shape[1])]
    y = y.astype(np.int64) if (np.abs(y) < 2**53).all() and (y % 1 == 0).all() else y
    return _dataset(matrix[:, first:], names, {"label": y}, "label", request)
