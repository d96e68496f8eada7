import errno
import os
import subprocess
import sys

import pytest

from pyhyperopt._io.atomic import write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failed_write_keeps_the_earlier_file_and_leaves_no_draft(tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    (path := tmp_path / "kept.csv").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)) as caught:
        write_atomically(path, b"later")
    assert getattr(caught.value, "filename", str(path)) == str(path)
    assert path.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [path]


@posix
def test_permissions_and_links_are_kept(tmp_path):
    (real := tmp_path / "real").write_bytes(b"earlier")
    real.chmod(0o640)
    (link := tmp_path / "link").symlink_to(real)
    write_atomically(link, b"later")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"later", 0o640)


@posix
def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(path, b"through")
    assert os.read(reader, 99) == b"through"
    os.close(reader)


@posix
def test_redirected_standard_output_keeps_what_was_printed(tmp_path):
    program = (
        "from pyhyperopt._io.atomic import write_atomically as write;"
        "print('first', flush=True); write('/dev/stdout', b'second')"
    )
    with (tmp_path / "out").open("wb") as out:
        subprocess.run([sys.executable, "-c", program], stdout=out, check=True)
    assert (tmp_path / "out").read_text() == "first\nsecond"
