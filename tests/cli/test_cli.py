import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pyhyperopt
from pyhyperopt.cli import main

QUICK = ["--target", "y", "--max-evals", "60"]
HOSTILE = "=<b>x</b>"


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    noise = np.random.default_rng(0).normal(size=(60, 2))
    rows = [["id", HOSTILE, "noise", "y"]]
    rows += [
        [f"{i:020}", f"{a - 9 * (i % 2):.2f}", f"{b:.2f}", "=A1" if i % 2 else "b"]
        for i, (a, b) in enumerate(noise)
    ]
    Path("t.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    return rows


def test_first_command(capsys):
    assert main(["select", "--max-evals", "60"]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("  worst ", "Held-out accuracy: 0.9", "all columns"))


def test_outputs_keep_values_and_text(table):
    files = ["--json", "r.json", "--output", "r.csv", "--report", "r.html"]
    assert main(["select", "t.csv", *QUICK, "--carry", "id", "--max-features", "1", *files]) == 0
    result = json.loads(Path("r.json").read_text())
    assert result["selected"] == [HOSTILE]
    assert result["held_out"]["score"] == 1
    header, *rows = csv.reader(Path("r.csv").read_text().splitlines())
    assert header == ["id", "'" + HOSTILE, "y"]
    assert rows == [[i, x, y.replace("=", "'=")] for i, x, _, y in table[1:]]
    page = Path("r.html").read_text("utf-8")
    assert "=&lt;b&gt;x" in page
    assert HOSTILE not in page


def test_xlsx_output_has_no_formula(table):
    openpyxl = pytest.importorskip("openpyxl")
    flags = ["--carry", "id", "--max-features", "1", "--output", "r.xlsx"]
    assert main(["select", "t.csv", *QUICK, *flags]) == 0
    cells = [(cell.value, cell.data_type) for cell in openpyxl.load_workbook("r.xlsx").active[3]]
    assert cells == [(table[2][0], "s"), (float(table[2][1]), "n"), ("=A1", "s")]


def test_report_without_matplotlib(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert main(["select", "t.csv", *QUICK, "--report", "r.html"]) == 0
    assert "Figures need matplotlib" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--output", "./t.csv"], "overwrite the input"),
        (["--json", "link.json"], "overwrite the input"),
        (["--report", "nowhere/r.html"], "does not exist"),
        (["--target", "noize"], "Did you mean 'noise'"),
        (["--max-features", "0"], "--max-features 0"),
        (["--algo", "TSA"], "TreeSeed"),
    ],
)
def test_a_mistake_gets_one_line(table, capsys, flags, message):
    Path("link.json").hardlink_to("t.csv")
    before = Path("t.csv").read_bytes()
    assert main(["select", "t.csv", *QUICK, *flags]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert Path("t.csv").read_bytes() == before


def test_compare(table):
    flags = ["--algo", "HBO,QCS", "--runs", "2", "--function", "sphere:3", "--output", "r.md"]
    assert main(["compare", "t.csv", *QUICK, *flags]) == 0
    assert Path("r.md").read_text("utf-8").startswith("| problem | HBO | QCS |")


def test_algorithms(capsys):
    assert main(["algorithms"]) == 0
    assert "degree=" in capsys.readouterr().out


def test_version_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pyhyperopt", "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("pyhyperopt 0.")
    assert "numpy" not in done.stderr


def test_compare_may_write_into_its_folder_but_not_over_it(table, capsys):
    command = ["compare", "t.csv", *QUICK, "--algo", "HBO", "--runs", "1", "--out", "saved"]
    assert main([*command, "--report", "saved/r.html"]) == 0
    assert "as identifiers: id" in capsys.readouterr().out
    assert main([*command, "--report", "saved/runs.jsonl"]) == 2
    assert "overwrite the saved study" in capsys.readouterr().err


def test_classes_are_listed_and_few_groups_make_few_folds(table, capsys):
    rows = [f"{i % 3},{i % 7}.5,{'ab'[i % 4 == 0]}\n" for i in range(40)]
    Path("g.csv").write_text("site,x,y\n" + "".join(rows))
    assert main(["select", "g.csv", *QUICK, "--group", "site"]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("a (30), b (10)", "3 folds", "class scores 0.7500"))


def test_the_reduced_table_keeps_numbers_readable(table):
    openpyxl = pytest.importorskip("openpyxl")
    rows = [f"1.{i:03},5\t{i},25\t{'ab'[i % 2]}\n" for i in range(30)]
    Path("de.tsv").write_text("pay\tweight\ty\n" + "".join(rows))
    for name in ("r.xlsx", "r.csv"):
        assert main(["select", "de.tsv", *QUICK, "--carry", "weight", "--output", name]) == 0
    assert list(openpyxl.load_workbook("r.xlsx").active.values)[2] == (1001.5, 1.25, "b")
    assert Path("r.csv").read_text().splitlines()[2] == '"1.001,5";"1,25";"b"'


def test_names_that_look_like_numbers_stay_names_in_a_sheet(table):
    openpyxl = pytest.importorskip("openpyxl")
    wells = [f"{i}{'EFGHK'[i % 5]}3" for i in range(1, 40)]
    rows = [f"{well},1.{i % 2 + 1}0,{i % 2}\n" for i, well in enumerate(wells)]
    Path("w.csv").write_text("well,release,y\n" + "".join(rows))
    flags = ["--carry", "well", "--categorical", "release", "--output", "r.xlsx"]
    assert main(["select", "w.csv", *QUICK, *flags]) == 0
    written, releases, _ = zip(*openpyxl.load_workbook("r.xlsx").active.values, strict=True)
    assert (list(written[1:]), releases[1]) == (wells, "1.10")


def test_json_carries_the_assessment(table, capsys):
    flags = ["--model", "knn", "--repeats", "2", "--keep", "noise", "--json"]
    assert main(["select", "t.csv", *QUICK, *flags]) == 0
    result = json.loads(capsys.readouterr().out)
    held = result["held_out"]
    assert held["models"] == ["knn"] * 10
    assert held["metrics"]["accuracy"]["score"] == held["score"] > 0.9
    assert held["metrics"]["accuracy"]["added_low"] > 0
    assert [row["size"] for row in held["by_size"]] == [1, 2]
    assert {row["column"]: row["standing"] for row in result["table"]} == {
        HOSTILE: "stable",
        "noise": "forced",
    }


def test_costs_and_names_reach_a_sparse_table(table, capsys):
    rng = np.random.default_rng(0)
    rows = [
        f"{i % 2} 1:{i % 2 * 9 + a:.2f} 2:{i % 2 * 3 + b:.2f} 3:{c:.2f}\n"
        for i, (a, b, c) in enumerate(rng.random((60, 3)))
    ]
    Path("s.libsvm").write_text("".join(rows))
    best, second, _ = pyhyperopt.read_table("s.libsvm").columns
    flags = ["--cost", f"{best}=9", "--cost", f"{second}=2", "--max-cost", "5", "--json"]
    assert main(["select", "s.libsvm", *flags, "--report", "r.html"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["table"][0]["column"], result["cost"]) == (second, 2)
    assert result["table"][0]["substitutes"] == []  # the best is like it, but too dear


def test_weights_decide_which_rows_count(table, capsys):
    rows = [f"{i % 2 ^ (i >= 20)},{int(i < 20)},{i % 2}\n" for i in range(60)]
    Path("w.csv").write_text("x,w,y\n" + "".join(rows))
    assert main(["select", "w.csv", *QUICK, "--sample-weight", "w", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["held_out"]["score"] == 1


def test_a_report_without_a_held_out_score_says_so(table):
    assert main(["select", "t.csv", *QUICK, "--outer-cv", "0", "--report", "r.html"]) == 0
    assert "not tested on held-out" in Path("r.html").read_text("utf-8")
    assert main(["select", "t.csv", *QUICK, "--outer-cv", "0", "--model", "knn"]) == 2
