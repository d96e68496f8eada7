"""The checksummed log, in both of its forms."""

import json
from pathlib import Path

import pytest

from pyhyperopt._io.log import Log

FIXTURES = Path(__file__).parents[1] / "fixtures"
ENTRIES = [{"n": n, "text": "é\n"} for n in range(3)]


class BusyError(Exception):
    pass


@pytest.fixture(params=[False, True])
def log(request, tmp_path):
    made = Log(tmp_path / "log", BusyError, plain_json=request.param)
    made.replace(ENTRIES[:1])
    for entry in ENTRIES[1:]:
        made.append(entry)
    return made


@pytest.mark.parametrize("name", ["checkpoint-v1.txt", "study-v1/runs.jsonl"])
def test_released_files_are_read_and_written_alike(tmp_path, name):
    copy = Log(tmp_path / "copy", BusyError, plain_json=name.endswith("jsonl"))
    copy.replace(Log(FIXTURES / name, BusyError).read())
    assert copy.path.read_bytes() == (FIXTURES / name).read_bytes()


def test_a_damaged_line_is_never_an_entry(log):
    assert (log.first(), list(log.read())) == (ENTRIES[0], ENTRIES)
    first, second, third = log.path.read_bytes().splitlines(keepends=True)
    for damaged in (second.replace(b"text", b"next"), json.dumps(ENTRIES[1]).encode() + b"\n"):
        log.path.write_bytes(first + damaged + third)
        assert (list(log.read(past_damage=True)), log.n_damaged) == (ENTRIES[::2], 1)
        assert list(log.read()) == ENTRIES[:1]
        log.append(ENTRIES[1])
        assert log.path.read_bytes() == first + second


def test_a_second_writer_is_refused(log):
    other = Log(log.path, BusyError)
    with log.locked():
        assert list(other.read()) == ENTRIES
        for write in (lambda: other.append({}), lambda: other.replace([])):
            with pytest.raises(BusyError, match="Another call"):
                write()
        log.append({"n": 3})
    with pytest.raises(BusyError, match="Another call"):  # it has not seen that line
        other.append({})
    assert list(other.read()) == [*ENTRIES, {"n": 3}]
    assert list(log.path.parent.iterdir()) == [log.path]
