import subprocess
import sys
from pathlib import Path

import pytest

from pyhyperopt.cli import _inputs, in_flags, main
from pyhyperopt.cli._parser import make_parser
from pyhyperopt.study import load


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("a,b=c,w,y\n1,2,1,u\n2,3,2.5,v\n")


def parsed(*flags):
    arguments = make_parser().parse_args(["select", "t.csv", "--target", "y", *flags])
    return arguments, _inputs.read("t.csv", arguments)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("select none.csv", "'none.csv'"),
        ("select t.csv --labels none.csv", "'none.csv'"),
        ("select t.csv --estimator tres", "Did you mean 'trees'"),
        ("select t.csv --format parket", "Did you mean 'parquet'"),
        ("select t.csv --algo HB0", "--algo 'HB0' is unknown"),
        ("select --costs t.csv --output t.csv", "overwrite the input"),
        ("select t.csv --max-evals -5", "--max-evals -5 is out of range"),
        ("select t.csv --max-cost 4", "needs --cost"),
        ("select t.csv --example iris", "not both"),
        ("select --target y", "needs a file"),
        ("compare --algo HBO", "Give a FILE"),
        ("compare t.csv --algo HBO --test-size 3", "from 0 to 1"),
        ("compare t.csv --algo HBO --test signed", "--test 'signed' is not one of"),
        ("compare --algo HBO --function sfere:3", "Did you mean 'sphere'"),
    ],
)
def test_slips_are_named_before_heavy_libraries_load(words, message):
    command = [sys.executable, "-X", "importtime", "-m", "pyhyperopt", *words.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert message in done.stderr.splitlines()[-1]
    assert not any(f" {name}\n" in done.stderr for name in ("pandas", "sklearn", "scipy"))


def test_a_bug_keeps_its_traceback(monkeypatch):
    monkeypatch.setattr(_inputs, "read_table", int)
    with pytest.raises(TypeError):
        main(["select", "t.csv", "--target", "y"])


def test_weights_are_no_feature():
    _, data = parsed("--sample-weight", "w")
    assert (data.columns, data.weights.tolist()) == (["a", "b=c"], [1, 2.5])


@pytest.mark.parametrize("file", ["test,price\na,1.5\nw,2\ny,9\n", "A;1,50 EUR\nw;2,00 EUR\n"])
def test_costs_come_from_a_file_and_from_flags(file):
    Path("c.csv").write_text(file)
    flags = ("--costs", "c.csv", "--cost", "b=c=4", "--cost", "w=3")
    assert _inputs.costs(*parsed(*flags)) == {"a": 1.5, "b=c": 4, "w": 3}


@pytest.mark.parametrize(
    ("file", "message"),
    [("a,1\nz,2\n", "'z'"), ("a,1\na,2\n", "twice"), ("a,1\nw,\n", "number"), ("a,1,2\n", "two")],
)
def test_bad_costs(file, message):
    Path("c.csv").write_text(file)
    with pytest.raises(ValueError, match=message):
        _inputs.costs(*parsed("--costs", "c.csv"))


def test_compare_takes_weights_and_costs():
    rows = [f"{i % 2}.{i},{i % 2}.{99 - i},{1 + i % 3},{'uv'[i % 2]}\n" for i in range(60)]
    Path("m.csv").write_text("dear,cheap,w,y\n" + "".join(rows))
    words = "compare m.csv --target y --algo HBO --runs 1 --max-evals 20 --estimator trees --out s"
    prices = "--cost dear=9 --cost cheap=2 --max-cost 5 --sample-weight w"
    assert main(f"{words} {prices}".split()) == 0
    assert load("s").runs[["selected", "cost"]].iloc[0].tolist() == [(1,), 2]
    assert "sample_weight" in Path("s", "study.json").read_text()


def test_genes_as_rows_through_the_command():
    samples = [f"S{number}" for number in range(20)]
    rows = [["gene", *samples], ["G1", *["0.5", "9.5"] * 10], ["G2", *["1", "1", "2", "2"] * 5]]
    Path("g.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    labels = [f"{name},{'uv'[number % 2]}\n" for number, name in enumerate(samples)]
    Path("l.csv").write_text("id,y\n" + "".join(reversed(labels)))
    words = "select g.csv --transpose --labels l.csv --max-features 1 --max-evals 20 --outer-cv 0"
    assert main([*words.split(), "--carry", "sample", "--output", "r.csv"]) == 0
    assert Path("r.csv").read_text().split()[:2] == ['"sample","G1","y"', '"S0","0.5","u"']


def test_a_flag_can_end_a_message():
    assert in_flags("Try sep=';', or pass format=.", ["sep", "format"]) == (
        "Try --sep ';', or pass --format."
    )
