"""A folder in format 1, which every later release must open. Never write it again."""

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
