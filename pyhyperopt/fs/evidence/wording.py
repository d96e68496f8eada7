"""A selection and its assessment in words."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyhyperopt import __version__
from pyhyperopt._data.sample import Sample
from pyhyperopt._util.text import listing
from pyhyperopt.fs._field import with_budget
from pyhyperopt.fs._plan import Plan
from pyhyperopt.fs._settings import DEFAULTS
from pyhyperopt.fs.evidence.answers import Answers
from pyhyperopt.fs.evidence.folds import Folds
from pyhyperopt.fs.evidence.intervals import INFLATION
from pyhyperopt.fs.evidence.scores import from_predictions
from pyhyperopt.fs.judges.base import Model

LABELS = {
    "roc_auc": "AUC",
    "r2": "R2",
    "neg_root_mean_squared_error": "RMSE",
    "neg_mean_absolute_error": "MAE",
    "d2_brier_score": "Brier skill",
    "neighbors": "smoothed accuracy",
}
BY_ROW = ("groups", "sample_weight")


def label(name: str) -> str:
    """A loss is shown as it is published, without its minus sign."""
    return LABELS.get(name, name.removeprefix("neg_").replace("_", " "))


def shown(name: str, value: float, sign: str = "", beside: float | None = None) -> str:
    """With the decimals that suit the figure `beside` it, or else itself."""
    loss, size = name.startswith("neg_"), abs(value if beside is None else beside)
    if not np.isfinite(value):
        return "n/a"
    if max(size, abs(value)) >= 1e12 or (loss and 0 < size < 0.01):
        return f"{-value if loss else value:{sign}z.3g}"
    return f"{-value if loss else value:{sign}z,.{0 if size >= 1000 else 1 if size >= 10 else 3}f}"


def span(name: str, row: Any, key: str, lead: str = "") -> str:
    """One of a metric's figures with its interval, as in "0.912 (0.850 to 0.950)"."""
    prefix, sign = "" if key == "score" else f"{key}_", "+" * (key in ("gain", "added"))
    keys = key, f"{prefix}low", f"{prefix}high"
    value, *ends = (shown(name, row[each], sign, row["score"]) for each in keys)
    interval = " to ".join(ends[::-1] if name.startswith("neg_") else ends)
    return value + f" ({lead}{interval})" * ("n/a" not in ends)


def columns(n: int) -> str:
    return f"{n:,} column{'s' * (n != 1)}"


def _series(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def described(model: Model, task: str) -> str:
    if model.name == "linear":
        return "ridge regression" if task == "regression" else "logistic regression"
    return model.traits.description or model.name


def _setting(name: str, value: Any) -> str:
    """No row of the data is shown."""
    if value is not None and (name in BY_ROW or (name.endswith("cv") and isinstance(value, list))):
        return "given"
    return f"{' '.join(str(getattr(value, '__name__', value)).split()):.500}"


def _splits(cv: Any) -> str:
    if isinstance(cv, float):
        return f"a hold-out of {cv:.0%}"
    if isinstance(cv, int | str):
        return "leave-one-out cross-validation" if cv == "loo" else f"{cv}-fold cross-validation"
    return "given splits" if isinstance(cv, list) else f"splits by {type(cv).__name__}"


def set_up(plan: Plan, searched: Sample) -> dict[str, Any]:
    """What a report says of the problem and the search, with the defaults filled in."""
    model, target = plan.model, plan.sample.target
    settings = with_budget(plan.settings, model, searched)
    in_effect = {
        "algo": settings.variant.name,
        "estimator": model.estimator,
        "scoring": model.scoring_name,
        "cv": plan.cv,
        "scale": model.scale,
        "task": target.task,
        "max_rows": plan.max_rows,
        "penalty": settings.size_share,
        "transfer": plan.limits.transfer,
        "n_agents": settings.population,
        **dict(zip(("max_evals", "max_iter", "max_time"), settings.budget, strict=True)),
    }
    counts = () if target.codes is None else np.bincount(target.codes).tolist()
    return {
        "settings": {n: _setting(n, in_effect.get(n, getattr(settings, n))) for n in DEFAULTS},
        "judge": described(model, target.task),
        "splits": _splits(plan.cv),
        "informed": settings.base.informed,
        "classes": dict(zip(target.classes.tolist() if counts else (), counts, strict=True)),
        "kept": list(plan.sample.vouched_for),
        "costs": [] if plan.costs is None else plan.costs.tolist(),
    }


@dataclass(frozen=True)
class Design:
    """How an assessment was made."""

    model: str
    tally: str  # the same in short
    folds: str
    intervals: str
    settings: dict[str, str]
    notes: list[str]


def design(
    folds: Folds,
    outer_cv: Any,
    repeats: int,
    answers: dict[str, list[Answers]],
    n_trained: list[int],
    n_tested: int,
) -> Design:
    sample, models, n_folds = folds.plan.sample, folds.models, len(folds.splits)
    names = {model.name: described(model, sample.target.task) for model in models}
    used = Counter(names[each.model] for each in answers["score"]).most_common()
    model = tally = used[0][0]
    if len(used) > 1:
        tally = _series([f"{name} in {count}" for name, count in used]) + f" of {n_folds} folds"
    if len(models) > 1:
        model = (
            f"whichever of {_series(list(names.values()))} did best on the fold's training rows "
            f"({tally}{' every time' * (len(used) == 1)})"
        )
    each = n_folds // folds.repeats
    words = "one split" if each == 1 else f"{each} folds{', pooled' * folds.pool}"
    words += f", repeated {folds.repeats} times" * (folds.repeats > 1)
    words += ", each tested on rows later than those it trained on" * folds.in_time
    words += ", with no group on both sides" * (sample.groups is not None)
    units = "stretches of time" if folds.in_time else "rows" if sample.groups is None else "groups"
    intervals = f"a block jackknife of the out-of-fold predictions over {units}"
    if not from_predictions(models[0].scoring, sample.target):
        intervals += f" (for {models[0].scoring_name}, from the spread of the folds' scores)"

    notes = ["The outer folds are not shuffled, so they were used once."] * (
        repeats > folds.repeats
    )
    for key, what in (("baseline", "all columns"), ("kept", "the kept columns alone")):
        refusals = [each.refusal for each in answers.get(key, ()) if each.refusal is not None]
        notes += [f"There is no score for {what}: {each:.300}" for each in refusals[:1]]
    whole = np.sum([[len(train), len(test)] for train, test in folds.splits], axis=0)
    if sum(n_trained) < whole[0] or n_tested < whole[1]:
        notes.append(
            f"Each outer fold trained on at most {max(n_trained):,} rows and tested about "
            f"{n_tested // n_folds:,} (max_rows=None uses all)."
        )
    settings = {
        "outer_cv": _setting("outer_cv", outer_cv),
        "repeats": str(folds.repeats),
        "model": " or ".join(_setting("model", each.estimator) for each in models),
    }
    return Design(model, tally, words, intervals, settings, notes)


def summary(check: Any) -> list[str]:
    """For a terminal."""
    name, row = check.headline, check._metrics[check.headline]
    lines = [
        f"Held-out {label(each)}: {span(each, check._metrics[each], 'score', '95% interval ')}, "
        f"against {shown(each, check._metrics[each]['baseline'])} with all columns."
        for each in dict.fromkeys([name, check.scoring])
    ]
    lines += filter(None, [check.by_guessing])
    if row["low"] <= row["chance"]:
        lines.append(f"The {label(name)} is not clearly better than that of guessing.")
    if "kept" in row:
        lines.append(
            f"The kept columns alone have {label(name)} {shown(name, row['kept'])}; the others "
            f"change it by {span(name, row, 'added')}."
        )
    lines.append(f"The whole selection was redone in {check._design.folds}.")
    lines.append(f"Model: {check._design.tally}.")
    return lines + [f"Stability: {check.agreement}."] * (len(check.selections) > 1)


def _compared(row: Any, key: str) -> int:
    return int(row[f"{key}_low"] > 0) - int(row[f"{key}_high"] < 0)


def verdict(check: Any, table: Any) -> list[str]:
    """In plain words, the most important first. `table` is `Assessment.table`, if it is at hand."""
    name, panel = check.headline, check.selection
    row, what = check._metrics[name], f"The panel of {columns(len(panel.indices))}"
    claim = f"{what} was scored on new rows"
    if row["low"] > row["chance"]:
        claim = f"{what} predicts new rows better than chance"
    elif row["low"] <= row["chance"]:
        claim = f"{what} is not shown to predict new rows better than chance"
    guess = f", where guessing scores {shown(name, row['chance'])}" * (not np.isnan(row["chance"]))
    lines = [f"{claim}: {label(name)} {span(name, row, 'score', '95% interval ')}{guess}."]
    if np.isfinite(row["baseline"]):
        how = ("It does not clearly differ from", "It does better than", "It does worse than")
        lines.append(
            f"{how[_compared(row, 'gain')]} all {columns(len(panel.support))}, which score "
            f"{shown(name, row['baseline'])}: the difference is {span(name, row, 'gain')}."
        )
    if np.isfinite(row.get("kept", np.nan)):
        how = ("do not clearly add to", "add to", "take away from")
        lines.append(
            f"The other columns {how[_compared(row, 'added')]} the kept ones, which alone score "
            f"{shown(name, row['kept'])}: the difference is {span(name, row, 'added')}."
        )
    if table is not None and len(check.selections) > 1:
        counts = Counter(table["standing"])
        meanings = {
            "forced": "that you forced",
            "stable": "that came back most times",
            "interchangeable": "that gave way to substitutes",
            "may be chance": "that may be there by chance",
        }
        if counts["forced"] < len(table):
            said = [
                f"{columns(counts[key])} {text}" for key, text in meanings.items() if counts[key]
            ]
            lines.append(
                f"The selection was redone {len(check.selections)} times on part of the rows. The "
                f"panel has {_series(said)}."
            )
    return lines


def methods(panel: Any, check: Any) -> str:
    """A paragraph for a paper."""
    facts, settings = panel._set_up, panel._set_up["settings"]
    kept = listing([panel.columns[each] for each in facts["kept"]])
    start = "from rankings of the features" if facts["informed"] else "at random"
    sampled = f" on a sample of {len(panel.rows):,} rows" * (len(panel.rows) < panel.n_rows_given)
    text = [
        f"We selected {len(panel.indices):,} of {len(panel.support):,} features from "
        f"{panel.n_rows_given:,} rows with pyhyperopt {__version__} (seed {panel.seed}).",
        f"A wrapper search ({panel.algo}, started {start}) evaluated {panel.nfev:,} subsets, each "
        f"by the {label(panel.scoring)} of {facts['judge']} under {facts['splits']}{sampled}.",
        f"Every subset included {kept}." * bool(kept),
        f"Subsets could cost at most {settings['max_cost']}." * (settings["max_cost"] != "None"),
        "Rows were weighted." * (settings["sample_weight"] != "None"),
    ]
    if check is not None:
        name, made = check.headline, check._design
        row = check._metrics[name]
        text += [
            f"To estimate performance, preprocessing and selection were repeated inside "
            f"an outer cross-validation ({made.folds}), and the held-out rows were "
            f"predicted by {made.model}.",
            f"95% confidence intervals came from {made.intervals}, with the variance multiplied "
            f"by {INFLATION} to allow for overlapping training sets.",
            f"The held-out {label(name)} was {span(name, row, 'score', '95% CI ')} with the "
            f"selected features, and {span(name, row, 'baseline')} with all features.",
        ]
    return " ".join(filter(None, text))


def settings(panel: Any, check: Any) -> dict[str, str]:
    facts, names = panel._set_up, panel.columns
    kept = [names[each] for each in facts["kept"]]
    costs = {names[at]: cost for at, cost in enumerate(facts["costs"]) if cost}
    named = {"keep": _setting("keep", kept or None), "costs": _setting("costs", costs or None)}
    return dict(facts["settings"] | named | (check._design.settings if check else {}))


def smallest(check: Any) -> str:
    """By the rule of one standard error, which is about half the way to the interval's end."""
    name, row = check.headline, check._metrics[check.headline]
    for each in check.by_size.to_dict("records"):
        enough = each["score"] >= (row["score"] + row["low"]) / 2
        if enough and each["size"] < len(check.selection.indices) and row["low"] > row["chance"]:
            return (
                f"As few as {columns(each['size'])} came within one standard error of the panel: "
                f"{label(name)} {span(name, each, 'score')}."
            )
    return ""


def title(panel: Any) -> str:
    return f"{panel.n_rows_given:,} rows, {columns(len(panel.support))} ({panel.task})"


def classes(panel: Any) -> list[str]:
    """Listed so that a stray spelling, or a mark for a gap, shows."""
    named = [f"{name} ({count:,})" for name, count in panel._set_up["classes"].items()]
    return [f"Classes: {listing(named, 12)}"] * bool(named)
