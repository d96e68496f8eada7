"""The result of `select`, for the terminal, for programs and for a browser."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pyhyperopt import __version__
from pyhyperopt._io.readers import Dataset
from pyhyperopt._report.html import html_figures, html_note, html_page, html_picture, html_text
from pyhyperopt._report.tables import as_html, grid_of
from pyhyperopt._util.text import listing, wrapped
from pyhyperopt.fs import Assessment, Selection


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


@dataclass(frozen=True)
class Outcome:
    source: str
    data: Dataset
    selection: Selection
    assessment: Assessment | None

    def _title(self) -> str:
        return (
            f"{self.source}: {len(self.data.y):,} rows, {len(self.data.columns):,} columns, "
            f"target {self.data.y.name!r} ({self.selection.task})"
        )

    def _notes(self) -> list[str]:
        return [*self.data.notes, *self.selection.notes()]

    def _classes(self) -> list[str]:
        """Listed so that a stray spelling, or a mark for a gap, shows."""
        if self.selection.task != "classification":
            return []
        counts = self.data.y.value_counts()
        named = [f"{label} ({count:,})" for label, count in counts[counts > 0].items()]
        return [f"Classes: {listing(named, 12)}"]

    def _chosen(self) -> pd.DataFrame:
        chosen = pd.DataFrame({"column": self.selection.names})
        if self.assessment is not None:
            shares = dict(self.assessment.most_frequent())
            chosen["folds that chose it"] = [f"{shares.get(n, 0):.0%}" for n in chosen["column"]]
        return chosen

    def _scores(self) -> list[str]:
        found, held = self.selection, self.assessment
        search = (
            f"Search: {found.algo} with {found.estimator}, {found.nfev:,} evaluations, "
            f"seed {found.seed}; its own score, {found.search_score:.4f}, is optimistic."
        )
        if held is None:
            return [search]
        stability = [f"Stability: {held.agreement}"] if len(held.selections) > 1 else []
        return [
            f"Held-out {held.scoring}: {held.score:.4f} (the whole selection repeated in "
            f"{held.spread})",
            f"Baseline with all columns: {held.baseline:.4f}. {held.by_guessing}".rstrip(),
            *stability,
            search,
        ]

    def as_text(self) -> str:
        names = self.selection.names
        lines = [
            wrapped([self._title(), *self._classes(), *self._notes()]),
            f"\nSelected {len(names):,} of {len(self.data.columns):,} columns:",
            *(f"  {name}" for name in names),
            "",
            *self._scores(),
        ]
        return "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))

    def as_json(self) -> str:
        found, held = self.selection, self.assessment
        result: dict[str, Any] = {
            "version": __version__,
            "file": self.source,
            "target": self.data.y.name,
            "n_rows": len(self.data.y),
            "n_columns": len(self.data.columns),
            "selected": found.names,
            "search_score": _finite(found.search_score),
            "search_scoring": found.scoring,
            **{key: getattr(found, key) for key in ("task", "algo", "estimator", "nfev", "seed")},
            "notes": self._notes(),
            "held_out": held
            and {
                "scoring": held.scoring,
                "score": _finite(held.score),
                "baseline": _finite(held.baseline),
                "scores": list(map(_finite, held.scores.tolist())),
                "stability": _finite(held.stability),
                "frequency": dict(held.most_frequent()),
            },
        }
        return json.dumps(result, indent=2, allow_nan=False)

    def _figures(self) -> Iterator[str]:
        plots: dict[str, Any] = {"Search score by number of columns": self.selection.plot_front}
        if self.assessment is not None:
            plots["How often each column was chosen"] = self.assessment.plot_frequency
        plots["The search's loss, with the price of its columns"] = self.selection.plot_convergence
        for title, plot in plots.items():
            ax = plot()
            ax.set_title(title)
            yield html_picture(ax, title)

    def as_html(self) -> str:
        parts = [
            *(html_text("p", line) for line in (self._title(), *self._classes(), *self._scores())),
            *map(html_note, self._notes()),
            as_html(grid_of(self._chosen())),
            *html_figures(self._figures()),
            html_text("p", f"pyhyperopt {__version__}"),
        ]
        return html_page("Selected columns", parts)
