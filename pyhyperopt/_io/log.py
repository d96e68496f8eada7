"""A file that gains a JSON object per line, each with its CRC-32, so damage is never a result.

Checkpoints put the checksum before the object, and study folders inside it, so that their files
stay plain JSON. Both are read alike. A kill or a full disk can tear only the last line.
"""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pyhyperopt._io.atomic import write_atomically

Entry = dict[str, Any]
LONGEST_FIRST_LINE = 1 << 26  # so that a large file of another kind is not read whole


def _crc(entry: Entry) -> str:
    return f"{zlib.crc32(json.dumps(entry).encode()):08x}"


def _prefixed(text: bytes) -> bytes:
    return b"%08x %s\n" % (zlib.crc32(text), text)


def as_plain_json(entry: Entry, indent: int | None = None) -> bytes:
    """`entry` with its checksum as one more key."""
    separators = None if indent else (",", ":")
    text = json.dumps(entry | {"crc": _crc(entry)}, indent=indent, separators=separators)
    return text.encode() + b"\n"


def decode(text: bytes) -> Entry | None:
    """The object, or None if it is damaged."""
    prefixed = text == _prefixed(text[9:-1])
    try:
        entry = json.loads(text[9:] if prefixed else text)
        intact = isinstance(entry, dict) and (prefixed or entry.pop("crc", None) == _crc(entry))
    except ValueError, RecursionError:
        return None
    return entry if intact else None


class Log:
    """`append` follows `replace`, or a `read` to the end. A second writer gets `error`."""

    def __init__(
        self,
        path: Path,
        error: type[Exception],
        *,
        plain_json: bool = False,
        lock: Path | None = None,
    ) -> None:
        self.path, self._error, self._plain_json = path, error, plain_json
        self.n_damaged = 0
        self._lock = FileLock(lock or f"{path.resolve()}.lock", timeout=0, thread_local=False)
        self._end = 0  # of the lines that are kept
        self._size = -1  # as this object last saw it

    def _second_writer(self) -> Exception:
        return self._error(
            f"Another call is writing to {self.path}. Wait for it to end, or choose another path; "
            "n_jobs and Dask spread one call over cores and machines."
        )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other writers out. It may be nested."""
        if self._lock.is_locked:
            yield
            return
        try:
            self._lock.acquire()
        except Timeout:
            raise self._second_writer() from None
        try:
            yield
        finally:
            # Two who come at this instant may both get a lock; `append` then stops the slower.
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release()

    def first(self) -> Entry | None:
        with self.path.open("rb") as file:
            return decode(file.readline(LONGEST_FIRST_LINE))

    def read(self, *, past_damage: bool = False) -> Iterator[Entry]:
        """The entries before the first damaged line, or all that are intact."""
        end = size = self.n_damaged = 0
        with self.path.open("rb") as file:
            for line in file:
                size += len(line)
                if (entry := decode(line)) is None:
                    self.n_damaged += bool(line.strip()) or not past_damage
                elif past_damage or not self.n_damaged:
                    end = size
                    yield entry
        self._end, self._size = end, size

    def _line(self, entry: Entry) -> bytes:
        return as_plain_json(entry) if self._plain_json else _prefixed(json.dumps(entry).encode())

    def replace(self, entries: Iterable[Entry]) -> None:
        """Leaves just `entries`, or the file as it was."""
        content = b"".join(map(self._line, entries))
        with self.locked():
            write_atomically(self.path, content)
        self._end = self._size = len(content)

    def append(self, entry: Entry) -> None:
        """Writes over what was damaged. After a failure it may be called again."""
        line = self._line(entry)
        with self.locked():
            if self.path.stat().st_size != self._size:  # someone wrote between two locks
                raise self._second_writer()
            try:
                with self.path.open("r+b") as file:
                    file.seek(self._end)
                    file.write(line)
                    file.truncate()
            finally:
                self._size = self.path.stat().st_size
        self._end = self._size
