import os
import subprocess
import sys
from itertools import count

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

import pyhyperopt as ph

BOX = [(-5, 5)] * 3
SAME = {"algo": "QCS", "max_evals": 400}


def bowl(x):
    return float(x @ x)


def test_a_killed_process_resumes_without_repeating_its_work(tmp_path):
    code = f"""
import os, sys, time, pyhyperopt as ph
calls = []
def bowl(x):
    calls.append(time.sleep(0.11 * (len(calls) == 150)))
    if len(calls) == 160:
        os._exit(9)
    return float(x @ x)
ph.optimize(bowl, {BOX}, seed=3, checkpoint=sys.argv[1], **{SAME})
"""
    path, calls = tmp_path / "run", []
    assert subprocess.run([sys.executable, "-c", code, path], check=False).returncode == 9
    with path.open("ab") as file:
        file.write(b'1234abcd {"nfev": 1')
    resumed = ph.optimize(lambda x: calls.append(x) or bowl(x), BOX, checkpoint=path, **SAME)
    assert resumed.history.tolist() == ph.optimize(bowl, BOX, seed=3, **SAME).history.tolist()
    assert len(calls) <= 250 + 3  # these check the objective
    assert ph.read_checkpoint(path).x.tolist() == resumed.x.tolist()


def test_a_noisy_objective_resumes_after_a_few_calls(tmp_path):
    rng, calls = np.random.default_rng(0), count()

    def noisy(x):
        next(calls)
        return bowl(x) + rng.normal()

    ph.optimize(noisy, BOX, checkpoint=tmp_path / "run", callback=lambda result: True, **SAME)
    assert ph.optimize(noisy, BOX, checkpoint=tmp_path / "run", **SAME).nfev == 400
    assert 402 <= next(calls) <= 408


@pytest.mark.parametrize(
    "change",
    [
        {"bounds": [(-5, 6)] * 3},
        {"algo": "CS"},
        {"max_evals": 401},
        {"seed": 1},
        {"maximize": True},
        {"fn": np.sum},
        {"fn": lambda x: bowl(x - 1)},
    ],
)
def test_another_problems_file_is_refused_intact_with_its_best(tmp_path, change):
    arguments = {"fn": bowl, "bounds": BOX, "seed": 0, "checkpoint": tmp_path / "run", **SAME}
    first = ph.optimize(**arguments)
    before = (tmp_path / "run").read_bytes()
    with pytest.raises(ph.CheckpointError, match="another problem") as caught:
        ph.optimize(**arguments | change)
    assert (tmp_path / "run").read_bytes() == before
    assert (caught.value.best.x.tolist(), caught.value.best.fun) == (first.x.tolist(), first.fun)


def test_another_kind_of_file_is_never_overwritten(tmp_path):
    (tmp_path / "notes").write_text("precious")
    with pytest.raises(ph.CheckpointError, match="not a pyhyperopt checkpoint"):
        ph.optimize(bowl, BOX, checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "precious"


def test_ask_and_tell_resume_with_named_variables(tmp_path):
    def drive(rounds, **more):
        optimizer = ph.Optimizer(
            {"k": ph.Integer(0, 999), "f": ph.Choice([min, "b"])},
            "PSO",
            max_evals=120,
            seed=0,
            **more,
        )
        while rounds and not optimizer.done:
            optimizer.tell([abs(point["k"] - 77) for point in optimizer.ask()])
            rounds -= 1
        return optimizer.result()

    drive(2, checkpoint=tmp_path / "run")
    assert drive(2, checkpoint=tmp_path / "run").history.tolist() == drive(4).history.tolist()
    assert ph.read_checkpoint(tmp_path / "run").x["k"] == drive(4).x["k"]


@pytest.mark.parametrize("estimator", ["knn", "opf", DecisionTreeClassifier()])
def test_a_selection_resumes_and_refuses_other_data(tmp_path, blobs, estimator):
    X, y = blobs(60, 40)
    same = {"estimator": estimator, "max_evals": 90, "cv": 2}
    first = ph.fs.select(X, y, checkpoint=tmp_path / "run", callback=lambda result: True, **same)
    resumed = ph.fs.select(X, y, checkpoint=tmp_path / "run", **same)
    unbroken = ph.fs.select(X, y, seed=first.seed, **same)
    assert first.nfev < resumed.nfev == 90
    assert (resumed.names, resumed.search_score) == (unbroken.names, unbroken.search_score)
    assert resumed.front["names"].tolist() == unbroken.front["names"].tolist()
    assert ph.read_checkpoint(tmp_path / "run").x.tolist() == resumed.support.tolist()
    X[0, resumed.indices[0]] += 0.01
    with pytest.raises(ph.CheckpointError):
        ph.fs.select(X, y, checkpoint=tmp_path / "run", **same)


@pytest.mark.parametrize("hold", [dict, pd.Series, lambda data: data.copy().get])
def test_the_same_code_on_other_data_is_another_problem(tmp_path, hold):
    def objective(centre):
        data = hold({"m": centre})
        return lambda x: bowl(x - (data("m") if callable(data) else data["m"]))

    ph.optimize(objective(1), BOX, checkpoint=tmp_path / "run", **SAME)
    with pytest.raises(ph.CheckpointError):
        ph.optimize(objective(-3), BOX, checkpoint=tmp_path / "run", **SAME)


def test_a_failed_write_leaves_no_hole(tmp_path):
    path = tmp_path / "run"
    optimizer = ph.Optimizer(BOX, checkpoint=path, seed=0, **SAME)
    optimizer.tell([bowl(x) for x in optimizer.ask()])
    path.rename(tmp_path / "away")
    with pytest.raises(FileNotFoundError):
        optimizer.tell([bowl(x) for x in optimizer.ask()])
    (tmp_path / "away").rename(path)
    expected = optimizer.run(bowl)
    assert ph.optimize(bowl, BOX, checkpoint=path, **SAME).fun == expected.fun


def test_a_stored_choice_can_start_a_new_search(tmp_path):
    space = {"layers": ph.Choice([(8,), (8, 8)]), "k": ph.Choice(np.arange(3))}
    first = ph.optimize(
        lambda p: p["k"] - len(p["layers"]), space, checkpoint=tmp_path / "run", **SAME
    )
    assert (
        ph.optimize(lambda p: 0, space, x0=ph.read_checkpoint(tmp_path / "run").x, max_evals=1).x
        == first.x
    )


def test_a_users_estimator_is_checkpointed_on_any_cells(tmp_path):
    X = pd.DataFrame({"text": [f"{i},5" for i in range(60)], "lists": [[i] for i in range(60)]})
    same = {"estimator": DummyClassifier(), "max_evals": 3, "checkpoint": tmp_path / "run"}
    first, again = (ph.fs.select(X, np.arange(60) % 2, **same) for _ in range(2))
    assert (again.seed, again.names) == (first.seed, first.names)
    with pytest.raises(ph.CheckpointError, match="data differ"):
        ph.fs.select(X.assign(text=X["text"] + "0"), np.arange(60) % 2, **same)


@pytest.mark.parametrize(
    "changed",
    [
        lambda x, level: bowl(x) + level,
        lambda x, level: bowl(x) * (1 + level),  # the same at the best point
        lambda x, level: bowl(x) if level else np.nan,
    ],
)
def test_a_change_that_no_code_shows_is_noticed(tmp_path, monkeypatch, changed):
    def objective(x):
        return changed(x, float(os.environ["LEVEL"]))

    monkeypatch.setenv("LEVEL", "0")
    ph.optimize(objective, BOX, x0=[0, 0, 0], checkpoint=tmp_path / "run", **SAME)
    monkeypatch.setenv("LEVEL", "1e-3")
    with pytest.raises(ph.CheckpointError, match="no longer gives"):
        ph.optimize(objective, BOX, x0=[0, 0, 0], checkpoint=tmp_path / "run", **SAME)


def test_a_second_writer_is_refused_and_the_first_loses_nothing(tmp_path):
    same = {"checkpoint": tmp_path / "run", "seed": 0, **SAME}

    def intrude(result):
        with pytest.raises(ph.CheckpointError, match="Another call is writing"):
            ph.optimize(bowl, BOX, **same)

    late = ph.Optimizer(BOX, **same)
    points = late.ask()
    first = ph.optimize(bowl, BOX, callback=intrude, **same)
    with pytest.raises(ph.CheckpointError):
        late.tell([bowl(x) for x in points])
    stored = ph.read_checkpoint(tmp_path / "run")
    assert (stored.nfev, stored.fun) == (400, first.fun)


def test_numpy_numbers_in_a_choice_are_stored_as_numbers(tmp_path):
    space = {"size": ph.Choice(np.array([32, 8])), "share": ph.Choice(np.float32([0.1, 2]))}
    ph.optimize(lambda p: p["size"] + p["share"], space, checkpoint=tmp_path / "run")
    assert ph.read_checkpoint(tmp_path / "run").x == {"size": 8, "share": float(np.float32(0.1))}


@pytest.mark.parametrize(("algo", "n"), [("PSO", None), ("auto", 3)])
def test_each_ask_and_each_tell_may_come_from_a_new_process(tmp_path, algo, n):
    def reopened():
        return ph.Optimizer(BOX, algo, max_evals=90, seed=0, checkpoint=tmp_path / "run")

    for _ in range(90 // (n or 30)):
        points = reopened().ask(n)
        reopened().tell([bowl(x) for x in points], points)
    assert (reopened().done, reopened().result().nfev) == (True, 90)
