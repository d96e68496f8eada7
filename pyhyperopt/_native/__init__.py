"""The compiled extension. Private: it checks only what memory safety needs."""

from importlib.util import find_spec

if find_spec(f"{__name__}.core") is None:
    raise ImportError(
        f"pyhyperopt's C extension is not built in {__path__[0]}. In a checkout, run "
        "`pip install -e .`, or start Python from another folder to use an installed copy."
    )
