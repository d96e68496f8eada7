"""Checkpoint files. A search is deterministic, so its values are enough to rebuild it.

Each line is a CRC-32 in hexadecimal, a space, and JSON. The first holds the settings; the others
are appended as the search goes. A kill can tear only the last line, which is then ignored.
"""

from __future__ import annotations

import base64
import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pyhyperopt._native import core
from pyhyperopt._search.result import Result, make_result

FORMAT = "pyhyperopt checkpoint"
VERSION = 1
# Settings that are stored as digests, in users' words.
DIGESTED = {
    "lower": "bounds",
    "upper": "bounds",
    "starts": "starting points or data",
    "unit_of": "kept or grouped columns",
    "size_cost": "data or penalty",
    "columns": "data or columns",
}


class CheckpointError(ValueError):
    """A file cannot be resumed. It is left as it is; `best` is its best result, if it has one."""

    def __init__(self, message: str, best: Result | None = None) -> None:
        super().__init__(message)
        self.best = best


def _encode(record: dict[str, Any]) -> bytes:
    text = json.dumps(record).encode()
    return b"%08x %s\n" % (zlib.crc32(text), text)


def _decode(line: bytes) -> dict[str, Any] | None:
    text = line[9:-1]
    try:
        record = json.loads(text) if line == b"%08x %s\n" % (zlib.crc32(text), text) else None
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def _flat(settings: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= _flat(value) if isinstance(value, dict) else {key: value}
    return flat


def _restore(stored: dict[str, Any]) -> Any:
    if "members" in stored:
        return np.isin(np.arange(stored["of"]), stored["members"])
    return stored["named"] if "named" in stored else np.array(stored["vector"])


class Checkpoint:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or Path(path).is_dir():
            raise TypeError(
                f"checkpoint={path!r} is not the path of a file. Give one, as in 'run.ckpt'."
            )
        self.path = Path(path).absolute()
        self._unsaved = b""  # kept until it is written, so that a failed write leaves no hole
        self.header: dict[str, Any] | None = None
        self._end = 0  # of the intact lines
        self._saved_best: float | None = None
        if not self.path.parent.is_dir():
            raise FileNotFoundError(f"The folder of checkpoint={str(path)!r} does not exist.")
        if self.path.exists() and self.path.stat().st_size:
            self.header = self._read_header()

    def _read_header(self) -> dict[str, Any]:
        with self.path.open("rb") as file:
            header = _decode(file.readline(1 << 26))
        if header is None or header.get("format") != FORMAT:
            raise CheckpointError(
                f"{self.path} is not a pyhyperopt checkpoint, or its first line is damaged. "
                "Choose another path."
            )
        if header["version"] != VERSION:
            raise CheckpointError(
                f"{self.path} has format version {header['version']}, and this release reads "
                f"{VERSION}. Upgrade pyhyperopt."
            )
        return header

    @property
    def seed(self) -> int | None:
        return None if self.header is None else int(self.header["settings"]["seed"])

    def _records(self) -> Iterator[dict[str, Any]]:
        with self.path.open("rb") as file:
            self._end = len(file.readline())
            for line in file:
                record = _decode(line)
                if record is None:
                    return
                self._end += len(line)
                yield record

    def best(self) -> Result:
        assert self.header is not None
        latest: dict[str, Any] = {"nfev": 0, "nit": 0, "stop": None, "fun": np.nan}
        improvements = []
        for record in self._records():
            latest |= record
            if "best" in record:
                improvements.append((record["nfev"], record["fun"]))
        return make_result(
            _restore(latest["best"]) if "best" in latest else None,
            latest["fun"],
            nfev=latest["nfev"],
            nit=latest["nit"],
            stop=latest["stop"],
            algo=self.header["algo"],
            seed=self.header["settings"]["seed"],
            improvements=np.array(improvements, core.HISTORY),
        )

    def refusal(self, reason: str) -> CheckpointError:
        return CheckpointError(
            f"The checkpoint {self.path} belongs to another problem: {reason}. Choose another "
            "path or delete the file; pyhyperopt.read_checkpoint(path) gives its best point.",
            self.best(),
        )

    def resume(self, run: core.Run, settings: dict[str, Any]) -> None:
        """Replays what the file holds into a fresh run."""
        if self.header is None:
            return
        theirs, ours = _flat(self.header["settings"]), _flat(json.loads(json.dumps(settings)))
        for key in ours | theirs:
            if ours.get(key) != theirs.get(key):
                values = f"it has {key}={theirs.get(key)!r:.80}, not {ours.get(key)!r:.80}"
                raise self.refusal(f"its {DIGESTED[key]} differ" if key in DIGESTED else values)
        for record in self._records():
            if not run.replay(base64.b64decode(record["journal"])):
                raise self.refusal("its points are not those that this search proposes")

    def begin(self, settings: dict[str, Any], algo: str, objective: str | None) -> None:
        """Makes the file ready for `append`; the first line appears whole or not at all."""
        if self.header is not None:
            if self.path.stat().st_size > self._end:
                os.truncate(self.path, self._end)
            return
        header = {"format": FORMAT, "version": VERSION, "algo": algo, "objective": objective}
        line = _encode(header | {"settings": settings})
        draft = self.path.with_name(f"{self.path.name}.{os.getpid()}.tmp")
        draft.write_bytes(line)
        draft.replace(self.path)
        self.header, self._end = _decode(line), len(line)

    def append(self, run: core.Run, store: Any) -> None:
        self._unsaved += run.take_journal()
        if not self._unsaved:
            return
        record = {"nfev": run.nfev, "nit": run.nit, "stop": run.stop}
        point, value, *_ = run.report()
        if value != self._saved_best:
            record |= {"fun": value, "best": store(point)}  # type: ignore[dict-item]
        line = _encode(record | {"journal": base64.b64encode(self._unsaved).decode()})
        with self.path.open("r+b") as file:
            file.seek(self._end)
            file.write(line)
            file.truncate()
        self._end, self._unsaved, self._saved_best = self._end + len(line), b"", value


def read_checkpoint(path: str | os.PathLike[str]) -> Result:
    """The best result in a checkpoint, without running anything.

    After `fs.select`, ``x`` is the mask of columns. A `Choice` value that is not text, a number or
    None comes back as its repr.
    """
    if not Path(path).exists():
        raise FileNotFoundError(f"There is no checkpoint at {path}.")
    checkpoint = Checkpoint(path)
    if checkpoint.header is None:
        raise CheckpointError(f"{path} is empty, so it holds no result.")
    return checkpoint.best()
