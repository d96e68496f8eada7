"""Summaries for a terminal."""

import textwrap
from typing import Any


def listing(names: list[Any], most: int = 30) -> str:
    more = f", and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more


def wrapped(lines: list[str]) -> str:
    return "\n".join(
        textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False) for line in lines
    )
