"""Names that load on first use, so that importing a package costs next to nothing."""

import sys
from importlib import import_module
from typing import Any


def load(package: str, homes: dict[str, str], name: str) -> Any:
    """`name` from the module that `homes` gives; the module itself if it has that name."""
    if name not in homes:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    module = import_module(f"{package}.{homes[name]}")
    found = module if homes[name] == name else getattr(module, name)
    setattr(sys.modules[package], name, found)
    return found
