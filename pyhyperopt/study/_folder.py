"""A study on disk: `study.json` says what it is, and `runs.jsonl` gains a line for each run.

Both are plain JSON. Each object carries the CRC-32 of the rest of it, so damage is never read as
a result. A later line for the same run replaces an earlier one.
"""

from __future__ import annotations

import json
import math
import os
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pyhyperopt.study._cell import Key, Record, key_of

FORMAT = "pyhyperopt study"
VERSION = 1


class StudyError(ValueError):
    """A folder cannot be read, or belongs to another study. It is left as it is."""


def as_json(value: Any) -> Any:
    """As it will be read back. JSON has no infinity or NaN, so those become text."""
    if isinstance(value, dict):
        return {key: as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _crc(content: Any) -> str:
    return f"{zlib.crc32(json.dumps(content).encode()):08x}"


def _encode(content: dict[str, Any], **layout: Any) -> bytes:
    return json.dumps(content | {"crc": _crc(content)}, **layout).encode() + b"\n"


def _parse(text: bytes) -> dict[str, Any]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def _is_intact(content: dict[str, Any]) -> bool:
    """Takes the checksum out of `content`."""
    return bool(content.pop("crc", None) == _crc(content))


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self._manifest, self._runs = self.path / "study.json", self.path / "runs.jsonl"
        if self.path.exists() and not self.path.is_dir():
            raise StudyError(f"{self.path} is a file, but a study is a folder. Name a folder.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Two writers would each drop the other's entrants and runs."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / "study.lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise StudyError(
                f"Another call is running the study in {self.path}. Wait for it to end, or choose "
                "another folder; n_jobs and Dask spread one call over cores and machines."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def read_manifest(self) -> dict[str, Any] | None:
        if not self._manifest.exists():
            if self._runs.exists():
                raise StudyError(
                    f"{self.path} has a runs.jsonl but no study.json. Restore that file, or "
                    "choose another folder."
                )
            return None
        manifest = _parse(self._manifest.read_bytes())
        if manifest.get("format") == FORMAT and manifest.get("version") != VERSION:
            raise StudyError(
                f"{self._manifest} has format version {manifest.get('version')!r:.20}, and this "
                f"release reads {VERSION}. Upgrade pyhyperopt."
            )
        if not _is_intact(manifest) or manifest.get("format") != FORMAT:
            raise StudyError(
                f"{self._manifest} is damaged, edited, or not from a pyhyperopt study. Restore it, "
                "or choose another folder."
            )
        return manifest

    def read_records(self, manifest: dict[str, Any]) -> dict[Key, Record]:
        if not self._runs.exists():
            return {}
        records, n_damaged = {}, 0
        for line in self._runs.read_bytes().splitlines():
            record = _parse(line)
            if not _is_intact(record):
                n_damaged += bool(line.strip())
            elif (
                record.pop("study", None) == manifest["id"]
                and record["problem"] in manifest["problems"]
                and record["algorithm"] in manifest["entrants"]
            ):
                records[key_of(record)] = record
            else:
                raise StudyError(
                    f"{self._runs} has runs of another study than study.json describes. Restore "
                    "the folder, or choose another."
                )
        if n_damaged:
            warnings.warn(
                f"{self._runs} has {n_damaged} unfinished or damaged line(s), which are left out. "
                "compare() repeats the runs that are missing.",
                stacklevel=3,
            )
        return records

    def _replace(self, path: Path, content: bytes) -> None:
        if path.exists() and path.read_bytes() == content:
            return
        draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
        with draft.open("wb") as file:
            file.write(content)
            os.fsync(file.fileno())
        draft.replace(path)

    def _line(self, record: Record) -> bytes:
        return _encode(record | {"study": self._id}, separators=(",", ":"))

    def begin(self, manifest: dict[str, Any], records: dict[Key, Record]) -> None:
        """Leaves just `manifest` and `records`. Each file is replaced whole or not at all."""
        self._id = manifest["id"]
        header = {"format": FORMAT, "version": VERSION}
        self._replace(self._manifest, _encode(header | manifest, indent=1))
        self._replace(self._runs, b"".join(map(self._line, records.values())))

    def append(self, record: Record) -> None:
        with self._runs.open("ab") as file:
            file.write(self._line(record))
