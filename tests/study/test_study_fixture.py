"""A folder in each format, which every later release must open. Never write them again."""

from pathlib import Path

from pyhyperopt.study import load
from pyhyperopt.study._cell import derived_seed


def test_format_1_opens(tmp_path):
    study = load(Path(__file__).parents[1] / "fixtures" / "study-v1")
    assert (study.seed, study.problems, len(study.runs)) == (7, ["iris", "sphere"], 21)
    assert study.algorithms == ["HBO", "small QCS", "fails", "all columns"]
    assert study.failures["error"].tolist() == ["RuntimeError: no luck"] * 6
    row = study.runs.iloc[1]
    assert row["fitness"] == -1.9289509975262538
    assert (row["test_accuracy"], row["selected"]) == (42 / 45, (0, 2, 3))
    assert study.history("sphere", "HBO", 0).tolist() == [
        (1, 5.287085663566064),
        (4, 0.09021753769913979),
        (40, 0.09021753769913979),
    ]
    assert row["seed"] == 65910144 == derived_seed(7, "iris", "HBO", 1)
    assert "no luck" in study.report(tmp_path / "report.html").read_text(encoding="utf-8")


def test_format_2_opens(tmp_path):
    study = load(Path(__file__).parents[1] / "fixtures" / "study-v2")
    assert (study.seed, study.problems, study.algorithms) == (7, ["iris", "box"], ["HBO", "PSO"])
    assert study.table("fitness")["infeasible"].loc["box"].to_dict() == {"HBO": 0, "PSO": 3}
    assert study.wilcoxon("test_score")["outcome"].tolist() == ["tie"]
    assert "3 runs ended infeasible" in study.report(tmp_path / "a.html").read_text("utf-8")
