"""The `pyhyperopt` command. Nothing heavy is imported until a command runs."""

import io
import re
import sys
import traceback
import warnings
from collections.abc import Collection, Sequence
from importlib import import_module

from pyhyperopt.cli._checks import check
from pyhyperopt.cli._parser import make_parser

WORDS = {"X": "the table", "y": "the target", "pyhyperopt.algorithms()": "pyhyperopt algorithms"}
QUOTED = r"""'[^']*'|"[^"]*\""""


def in_flags(message: str, arguments: Collection[str]) -> str:
    """A message of the library on one line, with its arguments spelt as flags."""

    def respelt(match: re.Match[str]) -> str:
        name, equals = match["name"], match["equals"]
        has_value = equals == "=" and match.string[match.end() :] != "."
        if name in arguments and (equals or "_" in name):
            return "--" + name.replace("_", "-") + (" " if has_value else "")
        return WORDS.get(match[0], match[0])

    words = rf"(?<![\w-])(?:{QUOTED}|pyhyperopt\.algorithms\(\)|(?P<name>\w+)(?P<equals>=True|=)?)"
    return re.sub(words, respelt, " ".join(message.split()))


def _is_refusal(error: Exception) -> bool:
    """Whether a check raised it on purpose. Others are bugs, and keep their trace."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    place = traceback.extract_tb(error.__traceback__)[-1]
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    on_purpose = "raise " in (place.line or "raise ") or not place.filename.endswith(".py")
    return on_purpose and package in ("pyhyperopt", "sklearn", "joblib", "concurrent")


def _say(kind: str, message: str) -> None:
    print(f"pyhyperopt: {kind}: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = make_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # any column name, on any terminal
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say("warning", str(message))
            if arguments.command != "algorithms":
                check(arguments)
            return int(import_module(f"pyhyperopt.cli._{arguments.command}").run(arguments))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except MemoryError:
        message = "There is not enough memory. Use fewer rows or columns."
    except OSError as error:
        message = f"{error.filename!r}: {error.strerror}." if error.filename else str(error)
    except (ValueError, TypeError, ImportError) as error:
        if not _is_refusal(error):
            raise
        message = in_flags(str(error), vars(arguments))
    _say("error", message)
    return 2
