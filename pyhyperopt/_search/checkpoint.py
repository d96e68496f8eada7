"""Checkpoint files. A search is deterministic, so what it was told is enough to rebuild it.

The first entry of the log holds the settings, and the others are appended as the search goes.
"""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from pyhyperopt._io.log import Entry, Log
from pyhyperopt._native import core
from pyhyperopt._search.result import Best, Result, make_result

FORMAT = "pyhyperopt checkpoint"
VERSION = 2
CARRIED_ON = (
    " The default search has changed since the checkpoint was begun, so it went on from the stored"
    " best point, scored afresh, with the rest of the budget."
)


class CheckpointError(ValueError):
    """A file cannot be resumed, and is left as it is.

    Parameters
    ----------
    message : str
        The cause, and the way out.
    best : Result, optional
        The file's best result, if it has one; kept as the attribute `best`.

    Examples
    --------
    >>> import tempfile, pyhyperopt as ph
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     same = {"bounds": [(1, 2)], "max_evals": 50, "checkpoint": f"{folder}/run"}
    ...     first = ph.optimize(lambda x: x[0], **same)
    ...     try:
    ...         ph.optimize(lambda x: 10 * x[0], **same)
    ...     except ph.CheckpointError as error:
    ...         print(error.best.fun == first.fun)
    True
    """

    def __init__(self, message: str, best: Result | None = None) -> None:
        super().__init__(message)
        self.best = best


def _restore(stored: Any) -> Any:
    if isinstance(stored, list):  # a front
        points = list(map(_restore, stored))
        return points if points and isinstance(points[0], dict) else np.array(points)
    if "members" in stored:
        return np.isin(np.arange(stored["of"]), stored["members"])
    if "vector" in stored:
        return np.array(stored["vector"])
    return {name: np.array(x) if isinstance(x, list) else x for name, x in stored["named"].items()}


def summary_of(records: list[Entry]) -> Entry:
    """One record that stands for them all, without their journals."""
    latest: Entry = {"nfev": 0, "nit": 0, "stop": None, "fun": math.nan, "history": []}
    for record in records:
        latest |= record | {"history": list(record["history"])} if "history" in record else record
        improved = "best" in record and "history" not in record and not record.get("failure")
        if improved and isinstance(record["fun"], float) and not math.isnan(record["fun"]):
            latest["history"].append((record["nfev"], record["fun"]))
    return {key: value for key, value in latest.items() if key != "journal"}


class Checkpoint:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or Path(path).is_dir():
            raise TypeError(
                f"checkpoint={path!r} is not the path of a file. Give one, as in 'run.ckpt'."
            )
        self.path = Path(path).expanduser().absolute()
        if not self.path.parent.is_dir():
            raise FileNotFoundError(f"The folder of checkpoint={str(path)!r} does not exist.")
        self.log = Log(self.path, CheckpointError)
        self.header = self.read_header()

    def read_header(self) -> Entry | None:
        if not (self.path.exists() and self.path.stat().st_size):
            return None
        header = self.log.first()
        if header is None or header.get("format") != FORMAT:
            raise CheckpointError(
                f"{self.path} is not a pyhyperopt checkpoint, or its first line is damaged. "
                "Choose another path."
            )
        if header["version"] not in range(1, VERSION + 1):
            raise CheckpointError(
                f"{self.path} has format version {header['version']}, and this release reads up "
                f"to {VERSION}. Upgrade pyhyperopt."
            )
        return header

    @property
    def seed(self) -> int | None:
        return None if self.header is None else int(self.header["settings"]["seed"])

    def records(self) -> list[Entry]:
        return [] if self.header is None else list(self.log.read())[1:]

    def released(self) -> Entry | None:
        """The summary of a format 1 file, or of the one that this file went on from."""
        if self.header is None or self.header["version"] > 1:
            return self.header and self.header.get("carried")
        return summary_of(self.records())

    def result_of(self, summary: Entry) -> Result:
        assert self.header is not None
        known = {name: summary[name] for name in Best._fields if name in summary}
        if isinstance(summary["fun"], list):
            known["fun"] = np.array(summary["fun"])
        elif summary["nfev"] and math.isnan(summary["fun"]):
            known["failure"] = "The objective returned NaN at every point."
        return make_result(
            Best(_restore(summary["best"]) if "best" in summary else None, **known),
            nfev=summary["nfev"],
            nit=summary["nit"],
            stop=summary["stop"],
            algo=self.header["algo"],
            seed=self.header["settings"]["seed"],
            improvements=np.array(list(map(tuple, summary["history"])), core.HISTORY),
            note=CARRIED_ON * ("carried" in self.header),
        )

    def best(self) -> Result:
        assert self.header is not None
        return self.result_of(summary_of([self.header.get("carried", {}), *self.records()]))

    def released_best(self) -> Any:
        """The point from which a search goes on if its default has changed, or None."""
        summary = self.released()
        return summary and self.result_of(summary).x

    def refusal(self, reason: str) -> CheckpointError:
        return CheckpointError(
            f"The checkpoint {self.path} belongs to another problem: {reason}. Choose another "
            "path or delete the file; pyhyperopt.read_checkpoint(path) gives its best point.",
            self.best(),
        )


def read_checkpoint(path: str | os.PathLike[str]) -> Result:
    """The best result in a checkpoint, without running anything.

    Parameters
    ----------
    path : path
        The file. It may be in use.

    Returns
    -------
    Result
        After `fs.select`, ``x`` is the mask of columns. After `pareto`, ``x`` and ``fun`` have a
        row for each point of the front that was last stored. A `Choice` value that is not text, a
        number or None comes back as its repr.

    Examples
    --------
    >>> import tempfile, pyhyperopt as ph
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = ph.optimize(lambda p: p["k"], {"k": ph.Integer(3, 9)}, checkpoint=f"{folder}/run")
    ...     ph.read_checkpoint(f"{folder}/run").x
    {'k': 3}
    """
    if not Path(path).expanduser().exists():
        raise FileNotFoundError(f"There is no checkpoint at {path}.")
    checkpoint = Checkpoint(path)
    if checkpoint.header is None:
        raise CheckpointError(f"{path} is empty, so it holds no result.")
    return checkpoint.best()
