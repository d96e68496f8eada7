"""The page of a selection, and its tables in a notebook."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from pyhyperopt._io.atomic import write_atomically
from pyhyperopt._report.page import render
from pyhyperopt._util.text import listing
from pyhyperopt.fs.evidence import wording
from pyhyperopt.fs.evidence.wording import label, shown, span

STANDINGS = ("forced", "stable", "interchangeable", "may be chance")
HEADINGS = {
    "score": "Panel",
    "baseline": "All columns",
    "gain": "Difference from all",
    "kept": "Kept columns alone",
    "added": "Difference from kept",
}


def _metrics(check: Any) -> pd.DataFrame:
    return pd.DataFrame(
        {"Score": label(name) + " (lower is better)" * name.startswith("neg_")}
        | {heading: span(name, row, key) for key, heading in HEADINGS.items() if key in row}
        | {"Guessing": shown(name, row["chance"])}
        for name, row in check._metrics.items()
    )


def _sizes(check: Any) -> pd.DataFrame:
    name, panel = check.headline, check.selection
    masks = panel._masks(check.by_size["size"].tolist())
    return pd.DataFrame(
        {
            "Columns": row["size"],
            f"Held-out {label(name)}": span(name, row, "score"),
            "Panel chosen on all rows": listing(
                [panel.columns[at] for at in masks[row["size"]].nonzero()[0]]
                if row["size"] in masks
                else [],
                12,
            ),
        }
        for row in check.by_size.to_dict("records")
    )


def _columns(table: pd.DataFrame, scoring: str) -> pd.DataFrame:
    if "standing" in table:
        table = table.sort_values("standing", key=lambda s: s.map(STANDINGS.index), kind="stable")
    percent, loss = "{:.0%}".format, -1 if scoring.startswith("neg_") else 1
    cells: dict[str, tuple[str, Callable[[Any], str]]] = {
        "standing": ("Standing", str),
        "frequency": ("Folds that chose it", percent),
        "frequency_with_substitutes": ("… or a substitute", percent),
        "alone": ("Score alone*", lambda value: shown(scoring, value)),
        "loss_if_dropped": ("Loss if dropped*", lambda value: shown(scoring, loss * value)),
        "direction": ("Direction*", lambda sign: ("", "↑", "↓")[sign]),
        "cost": ("Cost", "{:g}".format),
        "substitutes": ("Substitutes*", lambda names: listing(names, 4)),
    }
    names = [f"{name}{' (forced)' * kept}" for name, kept in table["kept"].items()]
    return pd.DataFrame(
        {"Column": names if "standing" not in table else list(map(str, table.index))}
        | {head: list(map(show, table[key])) for key, (head, show) in cells.items() if key in table}
    )


def _render(template: str, panel: Any, check: Any, table: Any, **more: Any) -> str:
    return render(
        f"fs/evidence/{template}.html",
        panel=panel,
        check=check,
        wording=wording,
        verdict=check and wording.verdict(check, table),
        metrics=check and _metrics(check),
        columns=None if table is None else _columns(table, table.attrs["scoring"]),
        scored=None if table is None else table.attrs,
        **more,
    )


def for_notebook(panel: Any, check: Any) -> str:
    """Showing a result fits no estimator of the user's."""
    result = check or panel
    at_hand = "_parts" in vars(result) or (panel._source is not None and panel._source.quick)
    return _render("notebook", panel, check, result.table() if at_hand else None)


def write_page(
    path: str | os.PathLike[str], panel: Any, check: Any, title: str = "", notes: Sequence[str] = ()
) -> None:
    """`title` and `notes` are about the file that the data came from."""
    page = _render(
        "report",
        panel,
        check,
        (check or panel).table(),
        title=title or wording.title(panel),
        all_notes=[*notes, *(check or panel).notes()],
        sizes=check and _sizes(check),
        settings=pd.DataFrame(wording.settings(panel, check).items(), columns=["Setting", "Value"]),
    )
    write_atomically(path, page.encode("utf-8", "replace"))
