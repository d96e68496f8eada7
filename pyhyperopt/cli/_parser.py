"""The commands and their flags. A flag has the name of the argument that it is passed to."""

import argparse
from typing import Any, NoReturn

from pyhyperopt import __version__
from pyhyperopt._util import formats

EXAMPLES = ("breast_cancer", "wine", "iris", "digits", "diabetes")
MOST_SKIPPED_ROWS = 100_000
JUDGES = ("linear", "trees", "knn", "opf")
# Listed here so that a slip is refused before the library is loaded.
NAMES = {
    "estimator": JUDGES,
    "model": JUDGES,
    "preset": ("hbo", "hypercomplex"),
    "task": ("auto", "classification", "regression"),
    "scale": ("auto", "minmax", "standard", "rank", "none"),
    "transfer": ("threshold", "S1", "S2", "S3", "S4", "V1", "V2", "V3", "V4"),
    "test": ("corrected-t", "signed-rank", "rank-sum"),
}


def number(text: str) -> int | float:
    return int(text) if text.lstrip("-").isdigit() else float(text)


def splits(text: str) -> int | float | str:
    return text if text == "loo" else number(text)


def row_limit(text: str) -> int | float | str:
    return text if text in ("auto", "all") else number(text)


def rows(text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        first, _, last = part.partition("-")
        stretch = range(int(first), int(last or first) + 1)
        if not 0 < len(stretch) <= MOST_SKIPPED_ROWS:
            raise ValueError(text)
        numbers += stretch
    return numbers


def cost(text: str) -> tuple[str, float]:
    name, amount = text.rsplit("=", 1)
    return name, float(amount)


def _flag(metavar: str, text: str, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": text, **more}


def _named(flag: str, text: str) -> dict[str, Any]:
    return _flag("NAME", f"{text}: {', '.join(NAMES[flag])}")


def _repeated(metavar: str, text: str) -> dict[str, Any]:
    return _flag(metavar, f"{text}; may be repeated", action="append")


READING = {
    "target": _flag("COLUMN", "what to predict"),
    "group": _flag("COLUMN", "rows that share its value are never on both sides of a split"),
    "ignore": _repeated("COLUMN", "leave it out"),
    "categorical": _repeated("COLUMN", "it holds labels, however they look"),
    "missing": _repeated("MARK", "one more mark for a gap, such as unknown or -999"),
    "format": _flag("NAME", f"{', '.join(formats.NAMES)} (default: by the file's name)"),
    "encoding": _flag("NAME", "such as cp1252 or utf-16 (default: UTF-8)"),
    "sep": _flag("MARK", "between cells, such as ';', tab or space"),
    "decimal": _flag("MARK", "'.' or ','"),
    "date_order": _flag("ORDER", "dmy or mdy, for dates such as 01/02/2024"),
    "header_row": _flag("N", "the row of names, counted from 1; 0 if there is none", type=int),
    "skip_rows": _flag("ROWS", "rows that are not data, as in 2,90-95", type=rows, action="extend"),
    "pad_rows": {"action": "store_true", "help": "rows with too few cells end in gaps"},
    "sheet": _flag("NAME", "of an Excel file"),
    "matrix": _flag("NAME", "the MAT or NPZ variable that holds the features"),
    "transpose": {"action": "store_true", "help": "the file has a column for each sample"},
    "labels": _flag("FILE", "a second file, which holds the target"),
}
SEARCHING = {
    "estimator": _named("estimator", "what judges the columns"),
    "preset": _named("preset", "a paper's set-up"),
    "n_neighbors": _flag("N", "of knn", type=number),
    "scoring": _flag("NAME", "such as accuracy, balanced_accuracy, roc_auc or r2"),
    "cv": _flag("SPLITS", "of the search: folds, a share to hold out, or loo", type=splits),
    "task": _named("task", "what the target is"),
    "scale": _named("scale", "of the columns"),
    "min_features": _flag("N", "choose at least N columns", type=number),
    "max_features": _flag("N", "choose at most N columns", type=number),
    "penalty": _flag("SHARE", "the weight of a subset's size against its error", type=float),
    "transfer": _named("transfer", "from positions to subsets"),
    "max_rows": _flag("N", "search on a sample of N rows; also auto or all", type=row_limit),
    "n_agents": _flag("N", "the size of the population", type=number),
    "max_evals": _flag("N", "evaluations for each search", type=number),
    "max_iter": _flag("N", "iterations for each search", type=number),
    "max_time": _flag("SECONDS", "for each search", type=float),
    "n_jobs": _flag("N", "threads, or in compare, processes", type=int),
    "seed": _flag("N", "default: 0", type=number, default=0),
}
SELECTING = {
    "example": _flag("NAME", f"in place of FILE: {', '.join(EXAMPLES)}", choices=EXAMPLES),
    "algo": _flag("NAME", "see: pyhyperopt algorithms"),
    "keep": _repeated("COLUMN", "always choose it"),
    "sample_weight": _flag("COLUMN", "how much each row counts"),
    "cost": _repeated("COLUMN=AMOUNT", "what it costs to measure") | {"type": cost},
    "costs": _flag("FILE", "two columns: a column's name and its cost"),
    "max_cost": _flag("AMOUNT", "the most that the chosen columns may cost together", type=float),
    "model": _named("model", "what gets the held-out score"),
    "repeats": _flag("N", "of the outer folds, each time shuffled anew", type=number),
    "outer_cv": _flag("SPLITS", "for the held-out score (5; 0: none)", type=splits),
    "json": _flag("PATH", "the result as JSON; with no PATH, printed", nargs="?", const="-"),
    "output": _flag("PATH", "the chosen columns, the group and the target, as csv, tsv or xlsx"),
    "carry": _repeated("COLUMN", "never choose it, but copy it to --output"),
    "report": _flag("PATH", "an HTML page"),
}
COMPARING = {
    "algo": _repeated("NAMES", "as in HBO,QCS,PSO") | {"required": True},
    "function": _repeated("NAME:DIMENSIONS", "a test function, as in rastrigin:10"),
    "runs": _flag("N", "of each algorithm on each problem (default: 25)", type=number, default=25),
    "baseline": {"action": "store_true", "help": "add all the columns as an entrant"},
    "test_size": _flag("SHARE", "of the rows, held out from every search", type=float),
    "test": _named("test", "of significance, in --output and --report"),
    "out": _flag("FOLDER", "save runs as they end, and resume from there"),
    "output": _flag("PATH", "the table of results, as csv, md or tex"),
    **{name: SELECTING[name] for name in ("report", "sample_weight", "cost", "costs", "max_cost")},
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"pyhyperopt: error: {message}. See: {self.prog} --help\n")


def _add_flags(command: argparse.ArgumentParser, own: dict[str, Any]) -> None:
    groups: dict[str, dict[str, Any]] = {"this command": own, "files": READING, "search": SEARCHING}
    for title, flags in groups.items():
        group = command.add_argument_group(title)
        for name, settings in flags.items():
            group.add_argument("--" + name.replace("_", "-"), **settings)


def make_parser() -> Parser:
    parser = Parser(prog="pyhyperopt", description="Feature selection by metaheuristic search.")
    parser.add_argument("--version", action="version", version=f"pyhyperopt {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, text: str) -> argparse.ArgumentParser:
        usage = None if name == "algorithms" else "%(prog)s [FILE --target COLUMN] [options]"
        return commands.add_parser(name, help=text, description=text, usage=usage)

    select = command("select", "Choose the columns of a table that predict its target.")
    select.add_argument("file", nargs="?", metavar="FILE", help="default: the breast cancer data")
    _add_flags(select, SELECTING)
    compare = command("compare", "Compare algorithms on tables or test functions.")
    compare.add_argument("files", nargs="*", metavar="FILE", help="one or more tables")
    _add_flags(compare, COMPARING)
    command("algorithms", "List the algorithms, with their options and defaults.")
    return parser
