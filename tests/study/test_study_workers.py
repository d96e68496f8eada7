"""Studies on joblib's workers and on a Dask cluster, also when workers die."""

import os
import sys

import joblib
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import pyhyperopt as ph
from pyhyperopt.fs import _trials
from pyhyperopt.study import compare, load

SETTINGS = {"runs": 3, "seed": 0, "max_evals": 60}
PROBLEMS = {"wine": load_wine(return_X_y=True), "rastrigin": ph.functions.rastrigin(3)}


def entrants(marker=None):
    """With a `marker`, the first run of "own" kills its process."""

    def own(objective, bounds):
        if marker is not None and not marker.exists():
            marker.touch()
            os._exit(1)
        objective(bounds[:, 1])

    return {"HBO": "HBO", "QCS": "QCS", "own": own}


@pytest.fixture(scope="module")
def serial():
    return compare(entrants(), PROBLEMS, baseline=True, **SETTINGS).runs.drop(columns="time")


@pytest.fixture
def client():
    distributed = pytest.importorskip("distributed")
    import dask

    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "allowed_failures": 1},
    )
    # On a busy machine, the cluster would give up a worker that is still restarting.
    patient = dask.config.set({"distributed.deploy.lost-worker-timeout": "10 minutes"})
    with patient, cluster, distributed.Client(cluster, set_as_default=False) as connected:
        yield connected


@pytest.fixture(params=["loky", "dask"])
def workers(request):
    extra = {"client": request.getfixturevalue("client")} if request.param == "dask" else {}
    with joblib.parallel_config(backend=request.param, n_jobs=2, **extra):
        yield


def test_workers_give_the_serial_result_although_one_dies(workers, serial, tmp_path):
    marker = tmp_path / "died"
    study = compare(entrants(marker), PROBLEMS, baseline=True, out=tmp_path / "out", **SETTINGS)
    assert marker.exists()
    for each in (study, load(tmp_path / "out")):
        pd.testing.assert_frame_equal(each.runs.drop(columns="time"), serial)


def test_a_run_that_always_kills_its_worker_fails_alone(workers):
    deadly = {"HBO": "HBO", "deadly": lambda objective: os._exit(1), "QCS": "QCS"}
    with pytest.warns(UserWarning, match="1 of 3 runs failed"):
        study = compare(deadly, [ph.functions.sphere(2)], runs=1, max_evals=40)
    assert study.failures["algorithm"].tolist() == ["deadly"]


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_entrants_share_the_start_of_a_split(n_jobs, monkeypatch):
    prepared, prepare = [], _trials.prepare
    monkeypatch.setattr(_trials, "prepare", lambda *given: prepared.append(1) or prepare(*given))
    others = {"few": {"algo": "PSO", "n_agents": 5}, "small": {"algo": "PSO", "max_features": 3}}
    wine = {"wine": PROBLEMS["wine"]}
    with joblib.parallel_config(backend="threading"):
        study = compare(entrants() | others, wine, baseline=True, n_jobs=n_jobs, **SETTINGS)
    assert len(prepared) == 2 * SETTINGS["runs"]
    for name, settings in others.items():
        alone = compare({name: settings}, wine, **SETTINGS).runs["fitness"]
        assert study.runs.query("algorithm == @name")["fitness"].tolist() == alone.tolist()


def test_each_worker_uses_one_thread():
    def threads(x):
        from threadpoolctl import threadpool_info

        from pyhyperopt._util.machine import thread_count

        return max(thread_count(None), *(pool["num_threads"] for pool in threadpool_info()))

    study = compare(["Random"], [(threads, [(0, 1)])], runs=2, max_evals=1, n_jobs=-1)
    assert study.runs["fitness"].tolist() == [1, 1]


def test_dask_workers_do_the_runs_and_never_touch_the_folder(client, tmp_path):
    def watch():
        opened = sys.opened = []
        sys.addaudithook(lambda event, details: event == "open" and opened.append(str(details[0])))

    client.run(watch)
    with joblib.parallel_config(backend="dask", client=client):
        study = compare(["Random"], [(lambda x: os.getpid(), [(0, 1)])], out=tmp_path, **SETTINGS)
    assert set(study.runs["fitness"]) <= set(client.run(os.getpid).values())
    assert len(load(tmp_path).runs) == 3
    assert str(tmp_path) not in str(client.run(lambda: sys.opened))
