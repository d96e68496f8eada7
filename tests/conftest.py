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


@pytest.fixture(params=["portable", "neon", "avx2", "avx512"])
def isa(request, monkeypatch):
    """Runs a test on each instruction set that this machine has."""
    from pyhyperopt._native import core
    from pyhyperopt._util import machine

    level = machine.INSTRUCTION_SETS.index(request.param)
    if core.pick_isa(level) != level:
        pytest.skip(f"this machine has no {request.param}")
    monkeypatch.setenv("PYHYPEROPT_ISA", request.param)
    return request.param


@pytest.fixture(scope="session")
def blobs():
    """Tie-free data in which the first three columns tell the classes apart."""

    def make(n=120, d=8, classes=3, seed=0):
        rng = np.random.default_rng(seed)
        y = rng.permutation(n) % classes
        X = rng.normal(size=(n, d))
        X[:, :3] += 1.5 * rng.normal(size=(classes, min(d, 3)))[y]
        return X, y

    return make
