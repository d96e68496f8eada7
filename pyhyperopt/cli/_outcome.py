"""The result of `select`, for the terminal, for programs and for a browser."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyhyperopt import __version__
from pyhyperopt._io.readers import Dataset
from pyhyperopt._util.text import wrapped
from pyhyperopt.fs import Assessment, Selection
from pyhyperopt.fs.evidence import wording


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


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
        return [*self.data.notes, *(self.assessment or self.selection).notes()]

    def _chosen(self) -> list[str]:
        names, held = self.selection.names, self.assessment
        if held is None or len(held.selections) == 1:
            return [f"  {name}" for name in names]
        counts, width = held._supports[:, self.selection.support].sum(axis=0), max(map(len, names))
        return [
            f"  {name:{min(width, 60)}}  chosen in {count} of {len(held.selections)} folds"
            for name, count in sorted(zip(names, counts, strict=True), key=lambda pair: -pair[1])
        ]

    def as_text(self) -> str:
        found, held = self.selection, self.assessment
        cost = "" if found.cost is None else f", which cost {found.cost:g}"
        heading = f"Selected {len(found.names):,} of {len(self.data.columns):,} columns{cost}:"
        scores = [
            f"The search's own {wording.label(found.scoring)}, "
            f"{wording.shown(found.scoring, found.search_score)}, is optimistic. Drop --outer-cv 0 "
            "for a held-out score."
        ]
        lines = [
            wrapped([self._title(), *wording.classes(found), *self._notes()]),
            f"\n{heading}",
            *self._chosen(),
            "",
            wrapped(scores if held is None else wording.summary(held)),
        ]
        return "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))

    def as_json(self) -> str:
        found, held = self.selection, self.assessment
        table = (held or found).table()
        result: dict[str, Any] = {
            "version": __version__,
            "file": self.source,
            "target": self.data.y.name,
            "n_rows": len(self.data.y),
            "n_columns": len(self.data.columns),
            "selected": found.names,
            "search_score": found.search_score,
            "search_scoring": found.scoring,
            **{k: getattr(found, k) for k in ("task", "algo", "estimator", "nfev", "seed", "cost")},
            "notes": self._notes(),
            "table": table.reset_index().to_dict("records"),
            "held_out": held
            and {
                "verdict": wording.verdict(held, table),
                **{k: getattr(held, k) for k in ("scoring", "score", "baseline", "stability")},
                "scores": held.scores.tolist(),
                "frequency": dict(held.most_frequent()),
                **{key: getattr(held, key) for key in ("headline", "models", "repeats")},
                "metrics": held.metrics.to_dict("index"),
                "by_size": held.by_size.to_dict("records"),
            },
            "settings": wording.settings(found, held),
            "methods": wording.methods(found, held),
        }
        return json.dumps(_finite(result), indent=2, allow_nan=False)

    def report(self, path: Path) -> None:
        from pyhyperopt.fs.evidence.report import write_page

        write_page(path, self.selection, self.assessment, self._title(), self.data.notes)
