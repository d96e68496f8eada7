"""A study on disk: `study.json` says what it is, and `runs.jsonl` gains a line for each run.

Both are plain JSON. Each object carries the CRC-32 of the rest of it, so damage is never read as
a result. A later line for the same run replaces an earlier one.
"""

import math
import os
import warnings
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from pyhyperopt._io.atomic import write_atomically
from pyhyperopt._io.log import Log, as_plain_json, decode
from pyhyperopt.study._cell import Key, Record, key_of

FORMAT = "pyhyperopt study"
VERSION = 2  # format 1 has digests of code in place of the editions of the defaults


class StudyError(ValueError):
    """A folder cannot be read, or belongs to another study. It is left as it is.

    Examples
    --------
    >>> import tempfile, pyhyperopt as ph
    >>> with tempfile.TemporaryDirectory() as empty:
    ...     try:
    ...         ph.study.load(empty)
    ...     except ph.study.StudyError as error:
    ...         print("has no study.json" in str(error))
    True
    """


def as_json(value: Any) -> Any:
    """As it will be read back. JSON has no infinity or NaN, so those become text."""
    if isinstance(value, dict):
        return {key: as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        if self.path.exists() and not self.path.is_dir():
            raise StudyError(f"{self.path} is a file, but a study is a folder. Name a folder.")
        self._manifest, self._runs = self.path / "study.json", self.path / "runs.jsonl"
        self._log = Log(self._runs, StudyError, plain_json=True, lock=self.path / "study.lock")

    def locked(self) -> AbstractContextManager[None]:
        """Two writers would each drop the other's entrants and runs."""
        self.path.mkdir(parents=True, exist_ok=True)
        return self._log.locked()

    def read_manifest(self) -> dict[str, Any] | None:
        if not self._manifest.exists():
            if self._runs.exists():
                raise StudyError(
                    f"{self.path} has a runs.jsonl but no study.json. Restore that file, or "
                    "choose another folder."
                )
            return None
        manifest = decode(self._manifest.read_bytes())
        if manifest is None or manifest.get("format") != FORMAT:
            raise StudyError(
                f"{self._manifest} is damaged, edited, or not from a pyhyperopt study. Restore it, "
                "or choose another folder."
            )
        if manifest["version"] not in (1, VERSION):
            raise StudyError(
                f"{self._manifest} has format version {manifest['version']!r:.20}, and this "
                f"release reads up to {VERSION}. Upgrade pyhyperopt."
            )
        return manifest

    def read_records(self, manifest: dict[str, Any]) -> dict[Key, Record]:
        records = {}
        for record in self._log.read(past_damage=True) if self._runs.exists() else ():
            if not (
                record.pop("study", None) == manifest["id"]
                and record["problem"] in manifest["problems"]
                and record["algorithm"] in manifest["entrants"]
            ):
                raise StudyError(
                    f"{self._runs} has runs of another study than study.json describes. Restore "
                    "the folder, or choose another."
                )
            records[key_of(record)] = record
        if self._log.n_damaged:
            warnings.warn(
                f"{self._runs} has {self._log.n_damaged} unfinished or damaged line(s), which are "
                "left out. compare() repeats the runs that are missing.",
                stacklevel=3,
            )
        return records

    def begin(self, manifest: dict[str, Any], records: dict[Key, Record]) -> None:
        """Leaves just `manifest` and `records`. Each file is replaced whole or not at all."""
        self._mark = {"study": manifest["id"]}
        header = {"format": FORMAT, "version": VERSION}
        write_atomically(self._manifest, as_plain_json(header | manifest, indent=1))
        self._log.replace(record | self._mark for record in records.values())

    def append(self, record: Record) -> None:
        self._log.append(record | self._mark)
