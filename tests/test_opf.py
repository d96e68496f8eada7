import numpy as np
import oracles
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyhyperopt as ph
from pyhyperopt._util import floats

REFERENCE_SETS = ["wine", "sonar", "wdbc", "vowel", "ionosphere", "mpeg7-bas", "isolet", "waveform"]


@pytest.mark.parametrize("name", REFERENCE_SETS)
def test_predictions_equal_libopfs(isa, shared, dataset, name):
    X, y = dataset(name)
    with np.load(shared / "reference" / "libopf.npz") as file:
        train, test, predicted, score = (
            file[f"{name}/{part}"] for part in ("train", "test", "predicted", "opf_accuracy")
        )
    assert (
        ph.OPFClassifier().fit(X[train], y[train]).predict(X[test]).tolist() == predicted.tolist()
    )
    fitness = ph.fs.Fitness(X, y, "opf", cv=[(train, test)], scoring="opf_accuracy", scale=None)
    assert fitness.score(np.ones(X.shape[1], bool)) == pytest.approx(score, abs=1e-6)


@pytest.mark.parametrize("matrix_bytes", [0, 2**28])
@pytest.mark.parametrize(
    ("n", "d", "levels"),
    [
        (2, 1, 9),
        (7, 2, 3),
        (65, 3, 4),
        (129, 40, 2),
        (200, 60, 5),
        (150, 1100, 2),
        (333, 70, 200),
        (1300, 64, 99),
    ],
)
def test_matrix_and_stream_match_the_oracle(isa, monkeypatch, matrix_bytes, n, d, levels):
    monkeypatch.setattr(floats, "OPF_MATRIX_BYTES", matrix_bytes)
    rng = np.random.default_rng(n)
    X = rng.integers(levels, size=(n + 50, d)).astype(float)
    y = (X[:, 0] + rng.integers(2, size=n + 50) > levels / 2).astype(int)
    y[:2] = 0, 1
    expected = oracles.opf_predict(X[:n], y[:n], X[n:])
    assert ph.OPFClassifier(n_jobs=2).fit(X[:n], y[:n]).predict(X[n:]).tolist() == expected.tolist()
    fitness = ph.fs.Fitness(X, y, "opf", cv=[(np.arange(n), np.arange(n, n + 50))], scale=None)
    assert fitness.score(np.ones(d, bool)) == np.mean(expected == y[n:])


def test_mostly_zero_columns_match_the_oracle(isa):
    rng = np.random.default_rng(0)
    X = rng.integers(1, 60, size=(400, 900)) * (rng.random((400, 900)) < 0.01)
    y = rng.integers(3, size=400)
    expected = oracles.opf_predict(X[:300], y[:300], X[300:])
    fitness = ph.fs.Fitness(X, y, "opf", cv=[(np.arange(300), np.arange(300, 400))], scale=None)
    assert fitness._judge.predict(np.ones(900, bool)).tolist() == expected.tolist()


def test_one_class_is_always_predicted():
    model = ph.OPFClassifier().fit([[0.0], [1.0]], ["a", "a"])
    assert model.predict([[5.0]]).tolist() == ["a"]
    assert model.prototypes_.tolist() == [0]


def test_queries_far_outside_the_training_rows_get_a_label():
    assert set(ph.OPFClassifier().fit([[0.0], [1.0]], [0, 1]).predict([[1e300], [-1e300]])) <= {
        0,
        1,
    }


def test_opf_accuracy():
    assert ph.opf_accuracy([1, 1, 2, 2, 3, 3], [1, 2, 2, 2, 3, 3]) == 0.875
    assert ph.opf_accuracy(list("aabbbc"), list("aaaaaa")) == 0.5
    assert ph.opf_accuracy([1, 1], [1, 2]) == 0.75
    truth, predicted = np.random.default_rng(0).random((2, 99)) < 0.3
    assert ph.opf_accuracy(truth, predicted) == pytest.approx(
        balanced_accuracy_score(truth, predicted)
    )
    with pytest.raises(ValueError, match="shape"):
        ph.opf_accuracy([1, 2], [1])


@parametrize_with_checks([ph.OPFClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
