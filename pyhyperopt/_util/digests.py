"""Short stand-ins for arrays and objects, by which stored work recognises its problem."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

import numpy as np


def digest(*arrays: Any) -> str:
    hasher = hashlib.sha256()
    for array in arrays:
        hasher.update(repr(np.shape(array)).encode())
        hasher.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return hasher.hexdigest()[:16]


def with_digests(settings: Any) -> Any:
    """Settings that JSON can hold: each array gives way to its digest."""
    if isinstance(settings, Mapping):
        return {key: with_digests(value) for key, value in settings.items()}
    return digest(settings) if isinstance(settings, np.ndarray) else settings


def stable_repr(value: Any) -> str:
    """A repr without the memory address, which differs between processes."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
