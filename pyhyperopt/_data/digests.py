"""How a checkpoint or a study folder recognises the data that it was made with."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyhyperopt._data.table import Table, as_frame
from pyhyperopt._util.digests import digest


def _hashes(column: Any) -> NDArray[np.uint64]:
    values = np.asarray(column).ravel()
    if values.dtype.kind in "OUS":  # as text, since a cell may be a list
        values = np.array(list(map(str, values)), object)
    return pd.util.hash_array(values)


def table_digest(table: Table) -> str:
    """From the values and names alone: a pickle of equal data need not be equal."""
    data = table.data
    if table.is_sparse:
        rows = data.tocsr(copy=True)
        rows.sum_duplicates()
        return digest(rows.data, rows.indices.astype(np.int64), rows.indptr.astype(np.int64))
    if not table.named:
        return digest(_hashes(data))
    columns = [each.to_native() for each in as_frame(data).iter_columns()]
    categorical = np.array([str(each.dtype).lower().startswith("categor") for each in columns])
    return digest(_hashes(list(map(str, table.names))), categorical, *map(_hashes, columns))


def vector_digest(values: Any) -> str | None:
    return None if values is None else digest(_hashes(values))
