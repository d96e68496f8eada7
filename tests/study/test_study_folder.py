"""Saving, resuming and refusing; and reading folders that are old or damaged."""

import json
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

import pyhyperopt as ph
from pyhyperopt._io.log import as_plain_json, decode
from pyhyperopt.study import StudyError, compare, load

FIXTURE = Path(__file__).parents[1] / "fixtures" / "study-v1"
X, Y = load_iris(return_X_y=True)
BOX = [(-1, 2)] * 2


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".lock"}


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.runs.drop(columns="time"), second.runs.drop(columns="time"))


def test_only_missing_runs_are_done(tmp_path):
    calls = []

    def fn(x):
        calls.append(x)
        return x @ x

    def cost(algorithms, names, runs):
        calls.clear()
        problems = dict.fromkeys(names, (fn, BOX))
        study = compare(algorithms, problems, runs=runs, max_evals=40, out=tmp_path / "a" / "b")
        assert len(study.runs) == len(algorithms) * len(names) * runs
        assert len(calls) % 40 <= 7  # each stored best point, and one first point
        return len(calls) // 40

    assert cost(["HBO"], "f", 2) == 2
    assert cost(["HBO"], "f", 2) == 0
    assert cost(["HBO"], "f", 3) == 1
    assert cost(["HBO", "PSO"], "f", 3) == 3
    assert cost(["PSO"], "f", 1) == 0
    assert cost(["HBO", "PSO"], "fg", 3) == 6
    saved = load(tmp_path / "a" / "b")
    problems = dict.fromkeys("fg", (fn, BOX))
    assert_same(saved, compare(["HBO", "PSO"], problems, runs=3, max_evals=40, seed=saved.seed))


def test_files_are_strict_json_and_load_as_they_ran(tmp_path):
    problems = {"iris\n\u2028é": (X, Y), "infinite": (lambda x: np.inf, BOX)}
    study = compare(["HBO"], problems, runs=2, seed=0, max_evals=40, baseline=True, out=tmp_path)
    pd.testing.assert_frame_equal(load(tmp_path).runs, study.runs)
    files = contents(tmp_path)
    assert json.loads(files.pop("study.json"))["version"] == 2
    lines = files.pop("runs.jsonl").splitlines()
    assert len([json.loads(line, parse_constant=pytest.fail) for line in lines]) == 6
    assert not files


def test_a_killed_study_resumes_to_the_same_result(tmp_path):
    script = """if True:
        import os, sys, pyhyperopt as ph
        calls = []
        def fn(x):
            calls.append(x)
            if len(calls) == int(sys.argv[2]):
                os._exit(9)
            return x @ x
        problem = {"f": (fn, [(-1, 2)] * 2)}
        ph.study.compare(["HBO", "QCS"], problem, runs=3, seed=0, max_evals=40, out=sys.argv[1])
    """
    assert subprocess.run([sys.executable, "-c", script, tmp_path, "170"]).returncode == 9
    before = load(tmp_path).runs
    assert len(before) == 4
    arguments = {"problems": {"f": (lambda x: x @ x, BOX)}, "runs": 3, "seed": 0, "max_evals": 40}
    resumed = compare(["HBO", "QCS"], out=tmp_path, **arguments)
    assert_same(resumed, compare(["HBO", "QCS"], **arguments))
    assert set(before["time"]) < set(resumed.runs["time"])


def test_ctrl_c_keeps_the_finished_runs(tmp_path):
    def interrupted(objective):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(["HBO", interrupted], [ph.functions.sphere(2)], max_evals=40, out=tmp_path)
    assert load(tmp_path).runs["algorithm"].tolist() == ["HBO"]


def test_failed_runs_are_tried_again(tmp_path):
    arguments = {"problems": [ph.functions.sphere(2)], "runs": 2, "max_evals": 9, "out": tmp_path}
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        compare({"HBO": "HBO", "own": lambda objective: 1 / 0}, **arguments)
    assert len(load(tmp_path).failures) == 2
    compare({"HBO": "HBO", "own": lambda objective: objective([0, 0])}, **arguments)
    assert load(tmp_path).runs["fitness"].notna().tolist() == [True] * 4


def _edited(array, at, value):
    array = array.copy()
    array[at] = value
    return array


FRAME = pd.DataFrame(X).assign(text=["a", "b"] * 75)
ORIGINAL = {
    "algorithms": {"a": "HBO", "own": lambda objective: objective(objective.bounds[:, 1])},
    "problems": {
        "iris": (X, Y),
        "frame": (FRAME, Y),
        "f": (lambda x: x @ x, BOX),
        "native": ph.functions.sphere(2),
    },
    "runs": 1,
    "seed": 0,
    "max_evals": 8,
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    compare(**ORIGINAL, out=folder)
    return folder


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed = 0, and now has 1"),
        ({"max_evals": 9, "algorithms": ["PSO"]}, "max_evals = 8, and now has 9"),
        ({"estimator": GaussianNB()}, "estimator = unset"),
        ({"scale": None}, "scale = unset"),
        ({"test_size": 0.4}, "test_size = 0.3"),
        ({"algorithms": {"a": "PSO"}}, "entrant 'a' had algo = 'HBO'"),
        ({"algorithms": {"a": {"algo": "HBO", "n_agents": 9}}}, "n_agents"),
        ({"algorithms": {"own": lambda f: f(f.bounds[:, 1] * 0.9)}}, "entrant 'own' has changed"),
        ({"problems": {"iris": (_edited(X, (70, 1), 9), Y)}}, "problem 'iris' had X"),
        ({"problems": {"iris": (X, _edited(Y, 70, 0))}}, "had y"),
        ({"problems": {"iris": (X, Y, np.arange(150) // 2)}}, "had groups"),
        ({"problems": {"frame": (FRAME.assign(text=["b", "a"] * 75), Y)}}, "had X"),
        ({"problems": {"f": (lambda x: x @ x + 1, BOX)}}, "problem 'f'.*no longer gives"),
        ({"problems": {"f": (lambda x: x @ x, [(-1, 3)] * 2)}}, "had bounds"),
        ({"problems": {"native": ph.functions.sphere(2, shift=1)}}, "had objective"),
    ],
)
def test_another_study_is_refused_and_the_folder_untouched(original, change, message):
    before = contents(original)
    with pytest.raises(StudyError, match=message):
        compare(**ORIGINAL | change, out=original)
    assert contents(original) == before


def test_equal_data_and_settings_are_accepted(original):
    problems = {"iris": (np.asfortranarray(X), Y.tolist()), "frame": (FRAME.copy(), Y)}
    before = contents(original)
    same = {"problems": problems, "max_evals": 8.0, "max_iter": None, "n_jobs": 1, "seed": None}
    compare(**ORIGINAL | same, out=original)
    assert contents(original) == before


def test_a_function_is_known_by_the_lists_that_it_reads(tmp_path):
    def shifted(centre):
        return {"f": (lambda x: np.abs(x - centre[-2:]).sum(), BOX)}

    compare(["HBO"], shifted([0] * 2000 + [0, 1]), runs=1, max_evals=9, out=tmp_path)
    with pytest.raises(StudyError, match="no longer gives"):
        compare(["HBO"], shifted([0] * 2000 + [1, 1]), runs=1, max_evals=9, out=tmp_path)


def test_what_is_no_study_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        load(tmp_path / "missing")
    with pytest.raises(StudyError, match=r"no study\.json"):
        load(tmp_path)
    for name in ("runs.jsonl", "study.json"):
        (tmp_path / name).write_text("{}")
        for out in (tmp_path, tmp_path / name):
            with pytest.raises(StudyError, match=name):
                compare(**ORIGINAL, out=out)
    assert set(contents(tmp_path).values()) == {b"{}"}


@pytest.fixture
def copied(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "copy")


def test_a_newer_format_is_refused(copied):
    manifest = copied / "study.json"
    manifest.write_bytes(as_plain_json(decode(manifest.read_bytes()) | {"version": 99}))
    with pytest.raises(StudyError, match=r"version 99.*Upgrade"):
        load(copied)


def test_runs_of_another_study_are_refused(copied, original):
    shutil.copy(original / "runs.jsonl", copied)
    with pytest.raises(StudyError, match="another study"):
        load(copied)


def test_a_torn_line_is_run_again(tmp_path):
    arguments = {"algorithms": ["HBO"], "problems": [(X, Y)], "max_evals": 9, "out": tmp_path}
    whole = compare(runs=3, **arguments)
    runs = tmp_path / "runs.jsonl"
    runs.write_bytes(runs.read_bytes()[:-20])
    with pytest.warns(UserWarning, match="1 unfinished or damaged"):
        compare(runs=3, **arguments)
    assert_same(load(tmp_path), whole)


def damaged_versions(content, rng):
    for at in rng.integers(len(content), size=60).tolist():
        yield content[:at]
        yield content[:at] + bytes([content[at] ^ 1 << rng.integers(8)]) + content[at + 1 :]
        yield content[:at] + rng.bytes(9) + content[at + rng.integers(300) :]
    yield from (b"", b"\0" * 99, b"[" * 10**5, b"null", b"[1]", b'{"crc": null}', b"9" * 10**4)


@pytest.mark.parametrize("name", ["study.json", "runs.jsonl"])
def test_damage_gives_a_clear_error_or_the_intact_part(copied, name):
    whole = load(copied)
    content = (copied / name).read_bytes()
    lines = (copied / "runs.jsonl").read_bytes().splitlines()
    rows = set(whole.runs.astype(object).fillna(0).itertuples(index=False))
    known = {row[:3]: row._asdict() for row in rows}
    n_refused = 0
    for damaged in damaged_versions(content, np.random.default_rng(0)):
        (copied / name).write_bytes(damaged)
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                study = load(copied)
        except StudyError:
            n_refused += 1
            continue
        intact = set(lines).intersection((copied / "runs.jsonl").read_bytes().splitlines())
        assert len(study.runs) >= len(intact)
        for row in study.runs.astype(object).fillna(0).itertuples(index=False):
            assert row._asdict().items() <= known[row[:3]].items()
        assert repr(study)
    assert n_refused > 150 if name == "study.json" else n_refused == 0


def test_a_second_writer_is_refused(tmp_path):
    def intruder(objective):
        with pytest.raises(StudyError, match="Another call"):
            compare(["PSO"], [ph.functions.sphere(2)], runs=1, seed=0, out=tmp_path)
        objective([0, 0])

    compare([intruder], [ph.functions.sphere(2)], runs=1, seed=0, out=tmp_path)
    assert load(tmp_path).runs["error"].isna().tolist() == [True]


def test_edited_methods_are_noticed(tmp_path, monkeypatch):
    class Search:
        def __call__(self, objective):
            objective(self.point(len(objective.bounds)))

        def point(self, n):
            return np.ones(n)

    class Model(GaussianNB):
        pass

    def study():
        compare([Search()], [(X, Y)], runs=1, seed=0, estimator=Model(), out=tmp_path, preset="hbo")

    study()
    for kind, name, method in [
        (Search, "point", lambda self, n: np.eye(n)[0]),
        (Model, "predict", lambda self, X: np.zeros(len(X), int)),
    ]:
        with monkeypatch.context() as edit, pytest.raises(StudyError, match="has changed"):  # noqa: PT012
            edit.setattr(kind, name, method, raising=False)
            study()


@pytest.mark.parametrize("seed", range(4))
def test_an_edit_that_changes_only_one_run_is_noticed(tmp_path, seed):
    same = {"algorithms": ["HBO", "PSO"], "runs": 5, "seed": seed, "max_evals": 9, "out": tmp_path}
    found = compare(problems={"f": (lambda x: x @ x, BOX)}, **same).runs["x"].iloc[-1]
    with pytest.raises(StudyError, match="no longer gives"):
        compare(problems={"f": (lambda x: x @ x + (tuple(x) == found), BOX)}, **same)


def test_timed_runs_of_the_same_function_can_be_added_to(tmp_path):
    for runs, fn in [(1, lambda x: x @ x), (2, lambda x: 1 * (x @ x))]:
        study = compare(["PSO"], {"f": (fn, BOX)}, runs=runs, max_time=0.01, out=tmp_path)
    assert len(study.runs) == 2
