import os
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which is not part of the project."""
    folder = os.environ.get("PYHYPEROPT_SHARED")
    if not folder or not Path(folder, "data").is_dir():
        pytest.skip("PYHYPEROPT_SHARED does not name the folder of data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def dataset(shared):
    def load(name):
        with np.load(shared / "data" / f"{name}.npz") as file:
            return file["X"], file["y"]

    return load
