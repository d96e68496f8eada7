"""How often the 95% intervals of `fs.assess` hold the final model's true score.

Each cell draws tables of one kind and assesses them. The truth is the score, on fresh rows, of the
model fitted on the panel that was chosen on all rows. Cells without signal also count how often
the interval lies above chance.

    python bench/coverage.py [--tables 50] [--only PATTERN]
"""

import argparse
import re
from dataclasses import dataclass
from itertools import product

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
COVERED = ("panel", "all", "gain")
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
        return X, y > (1.4 if self.kind == "rare" else 0)  # 8% or half of the rows

    def groups(self, n_rows: int) -> np.ndarray | None:
        return np.arange(n_rows) // GROUP_ROWS if self.kind == "groups" else None

    def trial(self, seed: int) -> pd.DataFrame:
        (X, y), n = self.draw(np.random.default_rng([seed, *repr(self).encode()])), self.n_rows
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
                "fooled": found["low"].gt(found["chance"]) * 1.0
                if self.strength == "none"
                else np.nan,
                "width": found["high"] - found["low"],
            }
        )


KINDS = {  # each at every strength
    "two classes": [{"kind": "two", "n_rows": n} for n in (50, 200, 1000)],
    "regression": [{"kind": "amounts", "n_rows": n} for n in (50, 200, 1000)],
    "default judge": [{"kind": "two", "n_rows": 100, "estimator": None}],
    "300 columns": [{"kind": "two", "n_rows": 60, "n_columns": 300}],
    **{kind: [{"kind": kind, "n_rows": 200}] for kind in ("groups", "time", "rare")},
    "3 repeats": [{"kind": "repeats", "n_rows": 50}],
}


def line(name: str, trials: pd.DataFrame) -> str:
    shares = trials.groupby(level=0, sort=False).mean()
    covered = (f"{key} {shares[key].mean():4.0%}/{shares[key].min():4.0%}" for key in COVERED)
    fooled = shares["fooled"].max()
    noise = "" if np.isnan(fooled) else f"beats chance {fooled:.1%}"
    return f"{name:24} {'  '.join(covered)}  width {shares['width'].iloc[0]:.2f}  {noise}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tables", type=int, default=50, help="in each cell")
    parser.add_argument("--only", default="", help="the kinds whose names match this pattern")
    arguments = parser.parse_args()
    print("Coverage as mean/least over the metrics; the first metric's width; the most over chance")
    for name in filter(re.compile(arguments.only).search, KINDS):
        found = []
        for shape, strength in product(KINDS[name], STRENGTHS):
            cell = Cell(**shape, strength=strength)
            found.append(pd.concat(map(cell.trial, range(arguments.tables))))
            print(line(f"  {cell.n_rows} rows, {strength}", found[-1]), flush=True)
        print(line(name, pd.concat(found)), flush=True)


if __name__ == "__main__":
    main()
