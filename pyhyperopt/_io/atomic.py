"""The one way in which a file is replaced."""

import errno
import os
import secrets
import shutil
from pathlib import Path

DESCRIPTORS = ("/dev", "/dev/fd", "/proc/self/fd")  # these may lead to a file that is held open


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Afterwards `path` holds all of `content` or, if that fails, what it held before.

    Permissions and symbolic links are kept. A device or a pipe is written to, not replaced.
    """
    given = Path(path).expanduser()
    if str(given.parent) in DESCRIPTORS or (given.exists() and not given.is_file()):
        with given.open("ab") as stream:
            stream.write(content)
        return
    real = Path(os.path.realpath(given))
    draft = real.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        if real.exists() and not os.access(real, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        with draft.open("xb") as stream:
            if real.exists():
                shutil.copymode(real, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(real)
    except OSError as error:  # name the user's file, not the draft
        raise OSError(error.errno, error.strerror, str(given)) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
