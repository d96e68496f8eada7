"""How often the 95% intervals of `fs.assess` hold the final model's true score.

Each cell draws tables of one kind and assesses them. The truth is the score, on fresh rows, of the
model fitted on the panel that was chosen on all rows. Cells without signal also count how often
the interval lies above chance.

    python bench/coverage.py [--tables 100] [--only PATTERN]
"""

import argparse
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.model_selection import TimeSeriesSplit

import pyhyperopt as ph
from pyhyperopt.fs._plan import make_plan
from pyhyperopt.fs._settings import Settings
from pyhyperopt.fs.evidence.answers import Examiner, deployed
from pyhyperopt.fs.evidence.scores import scorer

FRESH_ROWS = 10_000
EFFECTS = np.array([4, 3, 2, 1]) / np.sqrt(30)
STRENGTHS = {"none": 0, "weak": 0.6, "strong": 2.5}  # the signal's deviation over the noise's
GROUP_ROWS, MEMORY = 5, 0.8  # of a subject; the correlation of one moment with the next


@dataclass(frozen=True)
class Cell:
    kind: str
    n_rows: int
    strength: str
    n_columns: int = 12
    estimator: str | None = "linear"

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The table's rows, then the fresh ones."""
        draws = rng.normal(size=(self.n_rows + FRESH_ROWS, self.n_columns + 1))
        if self.kind == "groups":
            draws = 0.5 * draws + 0.87 * rng.normal(size=draws.shape)[self.groups(len(draws))]
        if self.kind == "time":
            draws = lfilter([np.sqrt(1 - MEMORY**2)], [1, -MEMORY], draws, axis=0)
        X, strength = draws[:, 1:], STRENGTHS[self.strength]
        y = (strength * X[:, :4] @ EFFECTS + draws[:, 0]) / np.hypot(strength, 1)
        if self.kind in ("amounts", "time"):
            return X, y
        return X, np.digitize(y, {"rare": [1.4], "three": [-0.5, 0.5]}.get(self.kind, [0]))

    def groups(self, n_rows: int) -> np.ndarray | None:
        return np.arange(n_rows) // GROUP_ROWS if self.kind == "groups" else None

    def trial(self, seed: int) -> pd.DataFrame:
        (X, y), n = self.draw(np.random.default_rng([seed, self.n_rows])), self.n_rows
        check = ph.fs.assess(
            X[:n],
            y[:n],
            repeats=3 if self.kind == "repeats" else 1,
            groups=self.groups(n),
            cv=TimeSeriesSplit(3) if self.kind == "time" else None,
            estimator=self.estimator,
            seed=seed,
            n_jobs=1,
        )
        plan = make_plan(X, y, Settings(estimator=self.estimator, seed=seed, n_jobs=1), False)
        fresh, searched = np.arange(n, len(y)), check.selection._source.sample
        final = Examiner(plan, deployed(plan, None), searched, np.arange(n), fresh)
        found, sample = check.metrics, plan.sample.take(fresh)
        panel, everything = (
            np.array([scorer(name, sample, said)(fresh - n) for name in found.index])
            for mask in (check.selection.support, np.ones(self.n_columns, bool))
            for said in [final.answers(mask).by_method]
        )
        gain = panel - everything
        return pd.DataFrame(
            {
                "panel": found["low"].le(panel) & found["high"].ge(panel),
                "all": found["baseline_low"].le(everything) & found["baseline_high"].ge(everything),
                "gain": found["gain_low"].le(gain) & found["gain_high"].ge(gain),
                "beats chance": found["low"] > found["chance"],
                "width": found["high"] - found["low"],
            }
        )


CELLS = [
    *(Cell(k, n, s) for k in ("two", "amounts") for n in (50, 200, 1000) for s in STRENGTHS),
    *(Cell(k, 200, s) for k in ("rare", "three", "groups", "time") for s in STRENGTHS),
    *(Cell("two", 60, strength, n_columns=300) for strength in STRENGTHS),
    Cell("repeats", 50, "none"),
    Cell("repeats", 50, "weak"),
    *(Cell("two", 100, strength, estimator=None) for strength in STRENGTHS),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tables", type=int, default=100, help="in each cell")
    parser.add_argument("--only", default="", help="the cells whose names match this pattern")
    arguments = parser.parse_args()
    print("Coverage as mean/least over the metrics; the first metric's width; the most over chance")
    for cell in CELLS:
        judge = cell.estimator or "default"
        name = f"{cell.kind} {cell.n_rows}x{cell.n_columns} {cell.strength} {judge}"
        if re.search(arguments.only, name):
            trials = pd.concat(map(cell.trial, range(arguments.tables)))
            shares = trials.groupby(level=0, sort=False).mean()
            covered = (
                f"{key} {shares[key].mean():4.0%}/{shares[key].min():4.0%}"
                for key in ("panel", "all", "gain")
            )
            noise = f"beats chance {shares['beats chance'].max():.0%}" * (cell.strength == "none")
            width = f"width {shares['width'].iloc[0]:.2f}"
            print(f"{name:32}", *covered, width, noise, sep="  ", flush=True)


if __name__ == "__main__":
    main()
