import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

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
