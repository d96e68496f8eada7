"""CPU seconds of read_table on large files, beside those of the plain library call."""

import io
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import pyhyperopt as ph


def seconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def table(n_rows: int, n_columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(n_rows, n_columns - 1)).round(4)).add_prefix("c")
    return numbers.assign(y=rng.choice(["no", "yes"], n_rows))


def compare(name: str, content: bytes, peer: Callable[[Path], object], target: str = "y") -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        ours, theirs = seconds(lambda: ph.read_table(path, target)), seconds(lambda: peer(path))
    print(f"{name:<20}{ours:6.2f} s, {ours / theirs:.2f} times the library's {theirs:.2f} s")


def main() -> None:
    block = table(10_000, 50)
    header, rows = block.to_csv(index=False).encode().split(b"\n", 1)
    compare("1000000x50.csv", header + b"\n" + rows * 100, pd.read_csv)
    compare("100x20000.csv", table(100, 20_000).to_csv(index=False).encode(), pd.read_csv)
    declared = [f"@attribute {name} numeric" for name in block.columns[:-1]]
    lines = ["@relation r", *declared, "@attribute y {no,yes}", "@data\n"]
    plain = partial(pd.read_csv, skiprows=len(lines), header=None)
    compare("100000x50.arff", "\n".join(lines).encode() + rows * 10, plain)
    block.to_excel(book := io.BytesIO(), index=False)
    compare("10000x50.xlsx", book.getvalue(), partial(pd.read_excel, engine="openpyxl"))
    matrix = sparse.random(20_000, 20_000, 0.003, "csr", random_state=np.random.default_rng(0))
    dump_svmlight_file(matrix, np.arange(20_000) % 2, text := io.BytesIO())
    compare("20000x20000.svm", text.getvalue(), load_svmlight_file, "label")


if __name__ == "__main__":
    main()
