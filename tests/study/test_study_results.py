"""Statistics, tables, figures and the report, on results that are known beforehand."""

import base64
import csv
import io
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris

from pyhyperopt.study import Study, compare, load
from pyhyperopt.study.analysis.plots import cliques
from pyhyperopt.study.analysis.statistics import holm

FIXTURE = Path(__file__).parents[1] / "fixtures" / "study-v1"
NAMES = [
    "<script>alert(1)</script>",
    "=1+1",
    r"[a]_b & 50% \input{x} $\nope$",
    '_a|b\n"**c**"',
    "中",
]
STEPS = np.arange(10.0)
few_runs = pytest.mark.filterwarnings("ignore:With . run")


def study_of(values, metric="fitness"):
    """A study whose runs gave `values[problem][algorithm]`."""
    blank = {"settings": {}, "code": []}
    labels = dict.fromkeys((label for each in values.values() for label in each), blank)
    manifest = {"seed": 0, "shared": blank, "versions": [{}], "entrants": labels}
    usual = {"seed": 0, "error": None, "fitness": 0.0, "nfev": 2, "time": 1.0}
    records = [
        usual
        | {"problem": problem, "algorithm": label, "run": run, metric: value}
        | {"history": [[2, value]]}
        for problem, samples in values.items()
        for label, sample in samples.items()
        for run, value in enumerate(sample)
    ]
    return Study(manifest | {"problems": dict.fromkeys(values, blank)}, records)


@pytest.fixture(scope="module")
def named():
    problems = {NAMES[0]: load_iris(return_X_y=True), NAMES[2]: load_iris(return_X_y=True)}
    return compare(dict.fromkeys(NAMES, "HBO"), problems, runs=2, seed=0, max_evals=9)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([0.6, 0.9]).tolist() == [1, 1]


@pytest.mark.parametrize(
    ("test", "oracle"), [("rank-sum", stats.mannwhitneyu), ("signed-rank", stats.wilcoxon)]
)
@pytest.mark.parametrize("tied", [False, True])
def test_wilcoxon_is_scipys(test, oracle, tied):
    samples = np.random.default_rng(0).normal([[0], [0], [6]], 3, (3, 25))
    samples = dict(zip("abc", samples.round() if tied else samples, strict=True))
    table = study_of({"p": samples}).wilcoxon(test=test)
    how = {"method": "approx"} if tied and test == "signed-rank" else {}
    expected = [oracle(samples[a], samples[b], **how).pvalue for a, b in ("ab", "ac", "bc")]
    assert table["p"].tolist() == pytest.approx(expected)
    assert table["p_holm"].tolist() == pytest.approx(holm(expected))
    assert table["outcome"].tolist() == ["tie", "win", "win"]


@pytest.mark.parametrize("test", ["rank-sum", "signed-rank", "corrected-t"])
def test_a_pair_is_tested_alike_among_others(test):
    rng = np.random.default_rng(0)
    samples = {f"a{n}": rng.normal(size=n).round(n % 2 * 9) for n in (1, 4, 5, 7, 19, 20, 60, 61)}
    for row in study_of({"p": samples}).wilcoxon(test=test).itertuples():
        pair = {name: samples[name] for name in (row.algorithm, row.other)}
        assert row.p == pytest.approx(study_of({"p": pair}).wilcoxon(test=test)["p"].item())


def test_data_sets_are_tested_in_pairs():
    study = compare(["HBO"], [load_iris(return_X_y=True)], runs=7, seed=0, baseline=True)
    assert study.wilcoxon("fitness").equals(study.wilcoxon("fitness", test="signed-rank"))
    assert not study.wilcoxon("fitness").equals(study.wilcoxon("fitness", test="rank-sum"))


@pytest.mark.parametrize(("metric", "best"), [("fitness", "ab"), ("test_accuracy", "c")])
def test_the_best_follow_the_direction_of_the_metric(metric, best):
    study = study_of({"p": {"a": STEPS, "b": STEPS + 0.5, "c": STEPS + 20}}, metric)
    assert "".join(name for name in "abc" if study.table(metric)["best"].at["p", name]) == best
    assert study.friedman(metric).ranks.index[0] == best[0]
    assert study.to_markdown(metric=metric).count("**") == 2 * len(best)
    assert study.to_latex(metric=metric).count(r"\textbf") == len(best)


def test_tables_and_counts():
    study = study_of(
        {
            "p": {"a": STEPS, "b": STEPS + 0.5, "c": STEPS + 20},
            "q": {"a": STEPS + 20, "b": STEPS, "c": STEPS + 40},
        }
    )
    assert study.win_tie_loss().to_numpy().tolist() == [[2, 1, 1], [3, 1, 0], [0, 0, 4]]
    assert study.win_tie_loss(reference="a").T.to_dict("list") == {"b": [1, 1, 0], "c": [0, 0, 2]}
    assert study.summary().loc[("q", "c"), "fitness"].tolist() == [44.5, STEPS.std(ddof=1)]
    assert study.to_markdown().splitlines()[3] == "| q | 24.5 ± 3 | **4.5 ± 3** | 44.5 ± 3 |"
    assert study.to_markdown(transpose=True).splitlines()[0] == "| algorithm | p | q |"
    assert r"q & 24.5 $\pm$ 3 & \textbf{4.5 $\pm$ 3} & 44.5 $\pm$ 3 \\" in study.to_latex()
    saved = pd.read_csv(io.StringIO(study.to_csv()))
    assert saved.iloc[4][["problem", "algorithm", "mean", "best"]].tolist() == ["q", "b", 4.5, True]
    with pytest.raises(ValueError, match="Did you mean 'fitness'"):
        study.table("fitnes")


def test_friedman_is_scipys():
    means = np.random.default_rng(0).normal([0, 0.5, 1, 2], 1, (14, 4))
    values = {f"p{i}": dict(zip("abcd", row[:, None], strict=True)) for i, row in enumerate(means)}
    result = study_of(values).friedman()
    assert (result.statistic, result.pvalue) == pytest.approx(stats.friedmanchisquare(*means.T))
    assert result.ranks.sort_index().tolist() == pytest.approx(
        stats.rankdata(means, axis=1).mean(0)
    )
    assert result.critical_difference == pytest.approx(1.25, abs=0.005)  # Demšar's worked example
    assert study_of({"p": {"a": STEPS, "b": STEPS + 1}}).friedman().pvalue == 2 / 2**10


def test_cliques():
    assert cliques([1, 1.5, 2.2, 4, 4.5], 1) == [(0, 1), (1, 2), (3, 4)]


@pytest.mark.filterwarnings("error", "ignore:.*deprecated")  # old matplotlib on new pyparsing
@pytest.mark.parametrize("value", [0.0, np.inf])
@pytest.mark.parametrize(("labels", "runs"), [("a", 1), ("ab", 1), ("ab", 8), ("abc", 20)])
def test_all_tied(value, labels, runs, tmp_path):
    study = study_of(dict.fromkeys("pq", dict.fromkeys(labels, [value] * runs)))
    for test in ("rank-sum", "signed-rank"):
        assert (study.wilcoxon(test=test)[["p", "p_holm"]] == 1).all(axis=None)
        assert study.table(test=test)["best"].all(axis=None)
    assert study.win_tie_loss()["tie"].tolist() == [2 * len(labels) - 2] * len(labels)
    result = study.friedman()
    assert (result.pvalue, set(result.ranks)) == (1, {(len(labels) + 1) / 2})
    assert study.report(tmp_path / "report.html").exists()


def test_infinity_loses():
    study = study_of({"p": {"a": [np.inf] * 10, "b": STEPS}})
    for test in ("rank-sum", "signed-rank"):
        assert study.wilcoxon(test=test)["outcome"].tolist() == ["loss"]


@few_runs
def test_an_entrant_that_fails_on_a_problem_ranks_last_there():
    study = study_of({"p": {"a": [1], "b": [2]}, "q": {"b": [2]}})
    assert study.friedman().ranks.tolist() == [1.5, 1.5]
    assert "| q | n/a | **2** |" in study.to_markdown()


@few_runs
def test_names_stay_text_in_tables(named, tmp_path):
    for write in (named.to_csv, named.runs_to_csv):
        write(tmp_path / "table.csv")
        with (tmp_path / "table.csv").open(encoding="utf-8", newline="") as file:
            labels = {row["algorithm"] for row in csv.DictReader(file)}
        assert labels == {*NAMES, "'=1+1"} - {"=1+1"}
    assert r"{[}a{]}\_b \& 50\% \textbackslash{}input\{x\} \$" in named.to_latex()
    assert "<" not in named.to_latex() + named.to_markdown()
    lines = named.to_markdown().replace(r"\|", "").splitlines()
    assert [line.count("|") for line in lines] == [7] * 4


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = set(), set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.add(data)


def test_the_report_stands_alone_and_names_stay_text(named, tmp_path):
    page = Page(named.report(tmp_path / "report.html"))
    assert not page.tags & {"script", "link", "svg"}
    assert {NAMES[0], NAMES[2], "中", np.__version__} <= page.texts
    assert all(str(seed) in " ".join(page.texts) for seed in named.runs["seed"])
    assert len(page.links) == 2 + 3 * 2
    for link in page.links:
        kind, data = link.split(",")
        assert kind == "data:image/svg+xml;base64"
        assert NAMES[2] in "".join(ElementTree.fromstring(base64.b64decode(data)).itertext())


def test_figures_show_the_data():
    study = load(FIXTURE)
    runs = study.runs.query("problem == 'iris' and algorithm == 'HBO'")
    curve = study.plot_convergence("iris").lines[0]
    assert curve.get_xydata()[-1].tolist() == [runs["nfev"].max(), runs["fitness"].median()]
    point = study.plot_tradeoff("iris").lines[0].get_xydata()[0]
    assert point == pytest.approx(runs[["n_features", "test_accuracy"]].mean().tolist())
    assert study.plot_time("iris").patches[0].get_width() == pytest.approx(runs["time"].mean())
    ax = study.plot_box("iris", "test_f1")
    assert [runs["test_f1"].median()] * 2 in [list(line.get_xdata()) for line in ax.lines]
    assert study.plot_critical_difference(ax=ax) is ax
    with pytest.raises(ValueError, match="'iris', 'sphere'"):
        study.plot_box()


def test_without_matplotlib_the_report_has_its_tables(tmp_path):
    script = """if True:
        import sys, pyhyperopt as ph
        sys.modules["matplotlib"] = None
        study = ph.study.load(sys.argv[1])
        study.report(sys.argv[2])
        study.plot_box("iris")
    """
    command = [sys.executable, "-c", script, FIXTURE, tmp_path / "report.html"]
    assert "pyhyperopt[plot]" in subprocess.run(command, capture_output=True, text=True).stderr
    page = Page(tmp_path / "report.html")
    assert "table" in page.tags
    assert not page.links


@pytest.mark.parametrize(
    "gaps", [[1, 1, -2, 3, 3, 3, 5], [1, -2, 3, 4, 5, -6, 7, 8, 9, 10, 11, 12, 13], [-1, 1]]
)
def test_small_signed_rank_tests_equal_scipys(gaps):
    p = study_of({"p": {"a": gaps, "b": [0] * len(gaps)}}).wilcoxon(test="signed-rank")["p"].item()
    assert p == pytest.approx(stats.wilcoxon(gaps).pvalue)


def test_tables_show_small_differences_failures_and_too_few_runs():
    offset = study_of({"p": {"a": 79.48 + 1e-7 * STEPS, "b": 79.48 + 1e-4 * STEPS}})
    assert "| **79.48 ± 3e-07** | 79.48045 ± 0.0003 |" in offset.to_markdown()
    study = load(FIXTURE)
    with pytest.warns(UserWarning, match="With 3 run.*no difference can be significant"):
        assert "n/a (3 failed)" in study.to_markdown()
    assert study.friedman().ranks.index[-1] == "fails"


def test_convergence_keeps_its_log_axis_at_zero():
    study = study_of({"p": {"a": [0.0], "b": [1e-8], "c": [1.0]}})
    assert study.plot_convergence().get_yscale() == "symlog"
