"""The results of papers.py beside the published ones, as Markdown."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import pyhyperopt as ph

BASELINE, DEFAULT = "all columns", "default"
CHECKED_BASELINES = ["mpeg7-bas", "isolet", "coil20", "orl", "segment", "sonar", "vehicle", "wine"]
FEWEST_RUNS_TO_TEST = 10  # with fewer, no result survives Holm's correction for 22 tests


def published(paper: str, metric: str) -> pd.DataFrame:
    path = Path(__file__).with_name("published") / f"{paper}.csv"
    return pd.read_csv(path, comment="#", index_col=["metric", "problem"]).loc[metric]


def by_set(study: ph.study.Study, metric: str, how: str = "mean") -> pd.DataFrame:
    """Data sets by entrants. The baseline and the default have a column even before they ran."""
    table = study.runs.pivot_table(metric, "problem", "algorithm", how, sort=False)
    return table.reindex(study.problems, columns=dict.fromkeys([*table, BASELINE, DEFAULT]))


def gains(study: ph.study.Study, metric: str) -> pd.DataFrame:
    """Points above the baseline on the same splits, since not every entrant has every run."""
    wide = study.runs.pivot_table(metric, ["problem", "run"], "algorithm", sort=False)
    wide = wide.reindex(columns=by_set(study, metric).columns)
    return 100 * wide.sub(wide[BASELINE], axis=0).groupby("problem", sort=False).mean()


def searches(table: pd.DataFrame) -> pd.DataFrame:
    """The paper's own algorithms, on the sets where all of them ran."""
    return table.drop(columns=[BASELINE, DEFAULT], errors="ignore").dropna()


def shown(values: pd.Series, layout: str = ".1f") -> pd.Series:
    return values.dropna().map(lambda value: format(value, layout)).astype(object)


def beside(ours: pd.Series, theirs: pd.Series, layout: str = ".1f") -> pd.Series:
    return shown(ours, layout).add(" (" + shown(theirs, layout) + ")", fill_value="").str.strip()


def markdown(title: str, rows: pd.Index, columns: dict[str, pd.Series]) -> str:
    frame = pd.DataFrame(columns).reindex(rows).fillna("")
    lines = [[title, *frame], ["---", *["---:"] * len(columns)], *frame.itertuples()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def outcomes(study: ph.study.Study, metric: str, reference: str, others: list[str]) -> str:
    """The verdicts of the papers' test on `reference`, on the sets with enough runs."""
    tests = study.wilcoxon(metric, reference=reference, test="signed-rank")
    runs = by_set(study, metric, "count")[[reference, *others]].min(axis=1, skipna=False)
    sets = runs.index[runs >= FEWEST_RUNS_TO_TEST]
    verdicts = tests.loc[tests["problem"].isin(sets) & tests["other"].isin(others), "outcome"]
    counts = "/".join(str((verdicts == each).sum()) for each in ("win", "tie", "loss"))
    return f"{reference} in {metric}, win/tie/loss on {len(sets)} sets: {counts}\n"


def hypercomplex_tables(out: Path) -> Iterator[str]:
    study, metric = ph.study.load(out / "hypercomplex"), "test_opf_accuracy"
    accuracy, their_accuracy = 100 * by_set(study, metric), 100 * published("hypercomplex", metric)
    size, their_size = by_set(study, "n_features"), published("hypercomplex", "n_features")
    gain, their_gain = gains(study, metric), their_accuracy.sub(their_accuracy[BASELINE], axis=0)
    runs = by_set(study, metric, "count")
    yield markdown(
        "Data set",
        accuracy.index,
        {
            "All columns": beside(accuracy[BASELINE], their_accuracy[BASELINE]),
            "Runs": shown(searches(runs).min(axis=1), ".0f"),
            "21 variants": beside(*(searches(t).mean(axis=1) for t in (gain, their_gain)), "+.1f"),
            "Their columns": beside(*(searches(t).mean(axis=1) for t in (size, their_size)), ".0f"),
            "Default: runs": shown(runs[DEFAULT], ".0f"),
            "Default": shown(gain[DEFAULT], "+.1f"),
            "Its columns": shown(size[DEFAULT], ".0f"),
        },
    )
    gaps = (accuracy - their_accuracy)[BASELINE].reindex(CHECKED_BASELINES).dropna().round(2)
    yield f"Baseline less the published one, to be within 1.5 points: {gaps.to_dict()}\n"

    sets, variants = searches(accuracy).index, list(searches(accuracy))
    if not variants:
        return
    share, their_share = (100 * t.div(t[BASELINE], axis=0) for t in (size, their_size))
    yield markdown(
        f"Mean over {len(sets)} sets",
        pd.Index([*variants, DEFAULT]),
        {
            "Points over all columns": beside(
                *(t.loc[sets].mean(skipna=False) for t in (gain, their_gain)), "+.1f"
            ),
            "Columns kept, %": beside(
                *(t.loc[sets].mean(skipna=False) for t in (share, their_share)), ".0f"
            ),
            "Validation error, %": shown(100 * searches(by_set(study, "fitness")).mean()),
            "Evaluations": shown(by_set(study, "nfev").loc[sets].mean(), ".0f"),
        },
    )
    yield outcomes(study, metric, BASELINE, variants)
    fitness = searches(by_set(study, "fitness"))
    real = [name for name in variants if f"Q{name}" in variants]
    for space in "QO":
        lower = fitness[[space + name for name in real]].to_numpy() < fitness[real].to_numpy()
        yield f"{space} below real in validation error: {lower.sum()} of {lower.size}\n"
    yield f"Fewest columns: {searches(size).idxmin(axis=1).to_dict()}\n"


def _hbo_as_published(study: ph.study.Study) -> Iterator[str]:
    fitness, theirs = searches(by_set(study, "fitness")), published("hbo", "fitness")
    size, their_size = by_set(study, "n_features"), published("hbo", "n_features")
    ranks, their_ranks = (t.round(12).rank(axis=1, method="min") for t in (fitness, theirs))
    yield markdown(
        "Data set",
        fitness.index,
        {
            "Runs": shown(searches(by_set(study, "fitness", "count")).min(axis=1), ".0f"),
            "HBO's fitness": beside(fitness["HBO"], theirs["HBO"], ".4f"),
            "Its place": beside(ranks["HBO"], their_ranks["HBO"], ".0f"),
            "Best fitness": beside(fitness.min(axis=1), theirs.min(axis=1), ".4f"),
            "HBO's columns": beside(size["HBO"], their_size["HBO"], ".0f"),
        },
    )
    mean_ranks = study.friedman("fitness").ranks
    their_mean_ranks = theirs.rank(axis=1).mean().rename({"TSA": "TreeSeed"})
    yield markdown(
        "Algorithm",
        mean_ranks.index,
        {
            "Mean rank": beside(mean_ranks, their_mean_ranks),
            "Accuracy on the guiding rows": shown(100 * by_set(study, "search_accuracy").mean()),
            "Evaluations": shown(by_set(study, "nfev").mean(), ",.0f"),
        },
    )
    for metric in ("fitness", "search_accuracy"):
        yield outcomes(study, metric, "HBO", list(fitness.columns.drop("HBO")))


def _hbo_held_out(study: ph.study.Study) -> Iterator[str]:
    guiding, held_out = (100 * by_set(study, f"{rows}_accuracy") for rows in ("search", "test"))
    size = by_set(study, "n_features")
    for table in (guiding, held_out, size):
        table.loc["mean"] = table.mean(skipna=False)
    yield markdown(
        "Data set",
        held_out.index,
        {
            "Runs": shown(by_set(study, "fitness", "count").min(axis=1), ".0f"),
            "HBO, guiding rows": shown(guiding["HBO"]),
            "HBO, held out": shown(held_out["HBO"]),
            "All columns": shown(held_out[BASELINE]),
            "Default": shown(held_out[DEFAULT]),
            "HBO's columns": shown(size["HBO"]),
            "Default's columns": shown(size[DEFAULT]),
        },
    )
    for each in sorted(set(study.algorithms) - {BASELINE}):
        yield outcomes(study, "test_accuracy", each, [BASELINE])


def hbo_tables(out: Path) -> Iterator[str]:
    for name, tables in (("hbo", _hbo_as_published), ("hbo-held-out", _hbo_held_out)):
        if (out / name).exists() and "HBO" in (study := ph.study.load(out / name)).algorithms:
            yield from tables(study)
