"""The `pyhyperopt` command."""

import argparse

from pyhyperopt import __version__


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="pyhyperopt")
    parser.add_argument("--version", action="version", version=f"pyhyperopt {__version__}")
    select = parser.add_subparsers(required=True, dest="command").add_parser("select")
    select.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args(argv).seed

    from sklearn.datasets import load_breast_cancer

    from pyhyperopt import fs

    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    print(fs.select(X, y, seed=seed))
    print(fs.assess(X, y, seed=seed))
    return 0
